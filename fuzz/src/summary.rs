//! Damaged bytes of a summary or a case.

use medvox::model::stats::summary::format::{Kind, decode, encode};
use medvox::model::{Progress, Result, Status};
use medvox::ops;

const TABLES: [&str; 8] =
    ["counts", "geometry", "crop", "foreground", "pooled", "labels", "label_geometry", "histogram"];

fn no_bug<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert_ne!(error.status, Status::Internal, "{error}")).ok()
}

pub fn check(bytes: &[u8]) {
    // A right checksum lets the damage reach the parser.
    let mut bytes = bytes[..bytes.len().saturating_sub(4)].to_vec();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    for kind in [Kind::Summary, Kind::Case] {
        let Some(mut summary) = no_bug(decode(&bytes, kind)) else { continue };
        let stored = encode(&summary, kind).unwrap();
        let restored = decode(&stored, kind).unwrap();
        assert_eq!(encode(&restored, kind).unwrap(), stored);
        for _ in 0..2 {
            for name in TABLES {
                no_bug(ops::stats::summary::table(Progress::default().stage(), &summary, name));
            }
            no_bug(summary.merge(&restored));
        }
        decode(&encode(&summary, Kind::Summary).unwrap(), Kind::Summary).unwrap();
    }
}
