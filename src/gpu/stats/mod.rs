//! Statistics on a GPU. A channel's intensities are first sorted by label, so that each group is one range of values.

mod values;

use std::ops::Range;

use bytemuck::NoUninit;

use self::values::Values;
use super::ensure_labels;
use super::{Buffer, Ptr, Session, Volume};
use crate::model::stats::{self, Bins, Blocks, Bounds, Extent, Region, Scope, Tally};
use crate::model::{Progress, Result, View, alloc};
use crate::{ensure, error};

/// As in `cuda/stats_strips.cuh`.
const THREADS: usize = 256;
const STRIP: usize = 8;
const ROWS: usize = 8;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Tiling {
    count: i64,
    across: i64,
    down: i64,
    threads_across: i32,
    threads_down: i32,
}

impl Tiling {
    fn new(shape: &[usize]) -> Self {
        let threads_across = shape[2].div_ceil(STRIP).next_power_of_two().min(64);
        let threads_down = THREADS / threads_across;
        let (across, down) = (shape[2].div_ceil(threads_across * STRIP), shape[1].div_ceil(threads_down * ROWS));
        Self {
            count: (shape[0] * across * down) as i64,
            across: across as i64,
            down: down as i64,
            threads_across: threads_across as i32,
            threads_down: threads_down as i32,
        }
    }

    fn launch(self, session: &Session, kernel: &'static str, params: &impl NoUninit) -> Result<()> {
        // Tiles differ in cost, so there are more blocks than fit at once.
        let blocks = (self.count as usize).min(4 * session.grid_for(usize::MAX, THREADS));
        session.launch_named("stats_labels", kernel, blocks, THREADS, params)
    }
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct DiscoverParams {
    labels: Volume,
    tiling: Tiling,
    table: Ptr<u64>,
    list: Ptr<i64>,
    room: u64,
    found: Ptr<[u64; 3]>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Parts {
    labels: Volume,
    tiling: Tiling,
    ids: Ptr<i64>,
    count: i64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct LocateParams {
    parts: Parts,
    regions: Ptr<Region>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct GatherParams {
    parts: Parts,
    image: Volume,
    starts: Ptr<u64>,
    taken: Ptr<[u64; 2]>,
    values: Ptr<u8>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct ImageParams {
    image: Volume,
    tiling: Tiling,
    out: Ptr<u8>,
}

pub struct Engine<'a> {
    session: &'a Session<'a>,
    progress: &'a Progress<'a>,
    /// Both views are on the device, with their spatial axes permuted by `order`.
    image: View<'a>,
    labels: Option<View<'a>>,
    order: [usize; 3],
    ids: Option<Buffer<'a, i64>>,
    /// Where each label starts among the sorted values, and where the last ends.
    label_starts: Vec<u64>,
    /// Room for one channel.
    room: Option<Buffer<'a, u8>>,
    selected: Ptr<u8>,
    /// The size of the selected box, if labels are not selected.
    boxed: Option<u64>,
}

impl<'a> Engine<'a> {
    pub fn new(
        session: &'a Session<'a>,
        progress: &'a Progress<'a>,
        image: View<'a>,
        labels: Option<View<'a>>,
    ) -> Self {
        let (image, labels, order) = stats::along_memory(image, labels);
        let (ids, label_starts, room, selected) = (None, vec![0], None, Ptr::NULL);
        Self { session, progress, image, labels, order, ids, label_starts, room, selected, boxed: None }
    }

    /// The labels that are present, in no order.
    fn discover(&self, labels: &View) -> Result<Vec<i64>> {
        let (session, tiling) = (self.session, Tiling::new(labels.shape()));
        let most = labels.len().min(1 << (8 * labels.dtype().size()).min(40));
        // The first room is enough unless the result is about as large as the second.
        for room in [most.min((labels.len() / 32).max(1 << 17)), most].map(usize::next_power_of_two) {
            let (table, list, found) = (session.zeroed(2 * room)?, session.uninit(room)?, session.zeroed(1)?);
            let params = DiscoverParams {
                labels: Volume::of(labels),
                tiling,
                table: table.ptr(),
                list: list.ptr(),
                room: room as u64,
                found: found.ptr(),
            };
            tiling.launch(session, "discover", &params)?;
            let [count, has_zero, bad] = session.download(&found)?[0];
            ensure_labels(labels, bad)?;
            ensure!(count < 1 << 31, Overflow, "labels holds {count} labels, and a GPU takes fewer than 2^31");
            if count as usize <= room {
                let mut ids = session.download(list.slice(0..count as usize))?;
                return (0..has_zero).try_for_each(|_| alloc::push(&mut ids, 0)).map(|()| ids);
            }
        }
        Err(error!(Internal, "labels changed during the call"))
    }

    /// None if every label is ignored.
    fn parts(&self) -> Option<Parts> {
        let (labels, ids) = self.labels.as_ref().zip(self.ids.as_ref().filter(|ids| !ids.is_empty()))?;
        let (labels, tiling) = (Volume::of(labels), Tiling::new(labels.shape()));
        Some(Parts { labels, tiling, ids: ids.ptr(), count: ids.len() as i64 })
    }

    fn room(&mut self) -> Result<Ptr<u8>> {
        let bytes = self.image.index(0, 0).len() * self.image.dtype().size();
        Ok(match &mut self.room {
            Some(room) => room.ptr(),
            empty => empty.insert(self.session.uninit(bytes)?).ptr(),
        })
    }

    fn range(&self, group: &Range<usize>) -> [u64; 2] {
        self.boxed.map_or_else(|| [self.label_starts[group.start], self.label_starts[group.end]], |size| [0, size])
    }
}

impl stats::Engine for Engine<'_> {
    fn stage(&mut self, from: f64, _to: f64) -> Result<()> {
        self.progress.report(from)
    }

    fn regions(&mut self, ignore: Option<i64>) -> Result<Vec<Region>> {
        let mut ids = self.discover(&self.labels.ok_or_else(|| error!(Internal, "there is no label map"))?)?;
        ids.retain(|&label| Some(label) != ignore);
        ids.sort_unstable();
        self.ids = Some(self.session.upload(&ids)?);
        let Some(parts) = self.parts() else { return Ok(Vec::new()) };
        let regions = self.session.upload(&alloc::collect(ids.into_iter().map(Region::new))?)?;
        parts.tiling.launch(self.session, "locate", &LocateParams { parts, regions: regions.ptr() })?;
        let mut regions = self.session.download(&regions)?;
        for region in &mut regions {
            *region = region.unpermuted(self.order);
            let end = self.label_starts[self.label_starts.len() - 1] + region.count;
            alloc::push(&mut self.label_starts, end)?;
        }
        Ok(regions)
    }

    fn positive_box(&mut self, channel: usize) -> Result<Bounds> {
        let (image, bounds) = (self.image.index(0, channel), self.session.upload(&[Bounds::NOTHING])?);
        let params =
            ImageParams { image: Volume::of(&image), tiling: Tiling::new(image.shape()), out: bounds.ptr().cast() };
        params.tiling.launch(self.session, "positive_box", &params)?;
        Ok(self.session.download(&bounds)?[0].unpermuted(self.order))
    }

    fn select(&mut self, channel: usize, scope: Scope) -> Result<()> {
        let (session, image) = (self.session, self.image.index(0, channel));
        let Scope::Box(bounds) = scope else {
            (self.selected, self.boxed) = (self.room()?, None);
            let Some(parts) = self.parts() else { return Ok(()) };
            let (starts, taken) = (session.upload(&self.label_starts)?, session.zeroed(parts.count as usize)?);
            let (image, values) = (Volume::of(&image), self.selected);
            let params = GatherParams { parts, image, starts: starts.ptr(), taken: taken.ptr(), values };
            return params.parts.tiling.launch(session, "gather", &params);
        };
        let image = (0..3).fold(image, |view, axis| view.slice(axis, bounds.range(self.order[axis])));
        self.boxed = Some(image.len() as u64);
        if image.is_packed() {
            self.selected = Ptr::of(&image);
            return Ok(());
        }
        self.selected = self.room()?;
        let params = ImageParams { image: Volume::of(&image), tiling: Tiling::new(image.shape()), out: self.selected };
        params.tiling.launch(session, "pack", &params)
    }

    fn measure(&mut self, groups: &[Range<usize>], percentiles: &[f64]) -> Result<(Blocks, Vec<Extent>)> {
        let ranges = alloc::collect(groups.iter().map(|group| self.range(group)))?;
        Values::new(self.selected, self.image.dtype()).measure(self.session, &ranges, percentiles)
    }

    fn tally(&mut self, group: Range<usize>, bins: &Bins) -> Result<Tally> {
        Values::new(self.selected, self.image.dtype()).tally(self.session, self.range(&group), bins)
    }
}
