//! Counting and finding the voxels of classes. Only the counts and the chosen voxels' indices come to the host.

mod params;

use params::{COUNTED_STRIPS, ClassCountParams, ClassMap, LocateParams, SAMPLE_THREADS};

use crate::gpu::labels::{LabelList, LabelMap};
use crate::gpu::{Buffer, Input, Session, ensure_labels};
use crate::model::patches::sample::{Classes, Pick};
use crate::model::{Result, View, alloc};

crate::kernels!("patches_sample");

/// A 3D map that is not empty. Both methods wait for the stream.
pub struct Sampled<'s> {
    session: &'s Session<'s>,
    map: Input<'s>,
    labels: Buffer<'s, i64>,
    bad: Buffer<'s, u64>,
}

impl<'s> Sampled<'s> {
    pub fn new(session: &'s Session, map: &View, classes: &Classes) -> Result<Self> {
        Ok(Self {
            session,
            map: session.input(map)?,
            labels: session.upload(&classes.labels)?,
            bad: session.zeroed(1)?,
        })
    }

    fn classes(&self) -> ClassMap {
        let map = LabelMap::new(&self.map.view(), self.bad.ptr());
        let strips_per_plane = map.strips / self.map.view().shape()[0] as u64;
        ClassMap { map, strips_per_plane, labels: LabelList::of(&self.labels) }
    }

    /// A row for each class, with its voxels in each plane.
    pub fn count(&self) -> Result<Vec<u64>> {
        let (classes, planes) = (self.classes(), self.map.view().shape()[0]);
        let counts = self.session.zeroed(alloc::product("weights", &[self.labels.len() + 1, planes])?)?;
        let parts = planes * classes.strips_per_plane.div_ceil(COUNTED_STRIPS.into()) as usize;
        let params = ClassCountParams { classes, counts: counts.ptr() };
        self.session.launch_for(COUNT_CLASSES, parts * COUNT_CLASSES.threads, &params)?;
        let (counts, bad) = self.session.download((&counts, &self.bad))?;
        ensure_labels(&self.map.view(), bad[0]).map(|()| counts)
    }

    /// The C-order index of each pick within its plane.
    pub fn locate(&self, picks: &[Pick]) -> Result<Vec<u64>> {
        let (picks, indices) = (self.session.upload(picks)?, self.session.zeroed(picks.len())?);
        let params = LocateParams { classes: self.classes(), picks: picks.ptr(), indices: indices.ptr() };
        self.session.launch(LOCATE_PICKS, picks.len(), &params)?;
        self.session.download(&indices)
    }
}
