//! The mask of a region.

mod params;

use params::{REGION_THREADS, RegionParams};

use super::{LabelList, LabelMap};
use crate::gpu::{Session, Volume, ensure_labels};
use crate::model::{Result, View, ViewMut};

crate::kernels!("labels_region");

/// Writes 1 to the bytes of `mask` where a 3D map that is not empty holds one of `labels`, which ascend, and else 0.
/// Waits for the stream if the map's type can hold what is no label.
pub fn paint(session: &Session, map: &View, labels: &[i64], mask: ViewMut) -> Result<()> {
    let (staged, mask) = (session.input(map)?, session.output(mask)?);
    let (order, labels, bad) = (staged.view().memory_order::<3>(), session.upload(labels)?, session.zeroed(1)?);
    let params = RegionParams {
        map: LabelMap::new(&staged.view().permuted(&order), bad.ptr()),
        labels: LabelList::of(&labels),
        mask: Volume::of(&mask.view().permuted(&order)),
    };
    session.launch_for(PAINT_REGION, params.map.strips as usize, &params)?;
    if params.map.validates == 1 {
        ensure_labels(map, session.download(&bad)?[0])?;
    }
    mask.finish()
}
