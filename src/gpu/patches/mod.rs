//! Extraction, scores, stitching and argmax. Each is one launch, and a regular grid reaches it as a few numbers for each
//! axis.

mod argmax;
mod convert;
mod extract;
mod geometry;
mod params;
pub mod sample;
mod score;
mod source;
mod stitch;

pub use argmax::argmax;
pub use convert::convert;
pub use extract::extract;
pub use score::totals;
pub use stitch::stitch;

use super::Session;

const THREADS: usize = params::PATCH_THREADS as usize;
const WARP: usize = 32;
/// For each multiprocessor: several times what it holds, since threads differ in cost.
const ENOUGH_THREADS: usize = 4096;

/// How many of a launch's `pieces` of work each thread takes: enough to repay finding its place, if that leaves enough
/// threads.
fn repeats(session: &Session, pieces: usize) -> usize {
    [4, 2].into_iter().find(|repeats| pieces / repeats >= session.multiprocessors() * ENOUGH_THREADS).unwrap_or(1)
}
