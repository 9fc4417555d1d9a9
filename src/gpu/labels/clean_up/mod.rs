//! Cleaning a label map in place, by way of a map of its components. Only their records come to the host.

mod params;

use params::{CLEAN_UP_THREADS, RewriteParams, TouchParams};

use super::{LabelMap, components};
use crate::gpu::{Ptr, Session, Volume};
use crate::model::labels::clean_up::{CleanUp, Rule, Touched};
use crate::model::labels::components::Options;
use crate::model::{DType, Result, Stage, ViewMut, alloc};

crate::kernels!("labels_clean_up");

/// For a 3D map that is not empty. The last launch alone changes it.
pub fn clean(session: &Session, stage: Stage, clean_up: &CleanUp, map: ViewMut) -> Result<()> {
    let map = session.update(map)?;
    let number_type = if u32::try_from(map.view().len()).is_ok() { DType::U32 } else { DType::U64 };
    let mut numbered = session.temporary(&map.view(), number_type)?;
    let background = clean_up.rule == Rule::FillHoles;
    let options = Options { connectivity: clean_up.connectivity, background, ignore: None };
    let components =
        components::find(session, stage.part(0.0, 0.7), &map.view(), &options, Some(numbered.view_mut()?), 0)?;

    let order: [usize; 3] = map.view().memory_order();
    let labels = Volume::of(&map.view().permuted(&order));
    // Both maps hold nothing but labels by now.
    let numbers = LabelMap { validates: 0, ..LabelMap::new(&numbered.view().permuted(&order), Ptr::NULL) };
    let fates = clean_up.fates(stage.part(0.7, 1.0), &components, || {
        let is_hole =
            session.upload(&alloc::collect(components.iter().map(|each| u8::from(clean_up.is_hole(each))))?)?;
        let touched = session.upload(&alloc::filled(components.len(), Touched::NOTHING)?)?;
        let steps = clean_up.connectivity as i64;
        let params = TouchParams { numbers, labels, is_hole: is_hole.ptr(), touched: touched.ptr(), steps };
        session.launch_for(TOUCH_WALLS, numbers.strips as usize, &params)?;
        session.download(&touched)
    })?;
    let fates = session.upload(&fates)?;
    let params = RewriteParams { numbers, labels, fates: fates.ptr() };
    session.launch_for(REWRITE_COMPONENTS, numbers.strips as usize, &params)?;
    map.finish()
}
