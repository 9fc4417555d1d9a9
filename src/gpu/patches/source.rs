//! What extraction and scores share: the host's side of `cuda/patches_source.cuh`.

use bytemuck::Zeroable;

use super::geometry::{Order, renumbered};
use super::params::{FEW_STARTS, Listing, Loops, NOWHERE, Point, Radix, Schedule, Source, Starts, Steps, Tensor};
use crate::gpu::{Buffer, Ptr, Session};
use crate::model::patches::patch::{Size, Windows};
use crate::model::{Result, View, alloc};

/// Rows of more elements than this are long enough by themselves.
const MOST_INTERLEAVED: usize = 1024;

/// How a kernel's axes follow from the image's.
#[derive(Clone, Copy)]
pub struct Axes {
    pub order: Order,
    /// If above 1, the length of the kernel's axis 0, which has been folded into the rows.
    pub interleaved: usize,
}

impl Axes {
    pub fn plain(order: Order) -> Self {
        Self { order, interleaved: 1 }
    }

    /// `order`, but for a short last axis, such as RGB, that each window takes whole. That is folded into the axis
    /// before it, provided that the two are dense in all `tensors`, of which the first is the image.
    pub fn with_long_rows(order: Order, windows: &Windows, tensors: &[Tensor]) -> Self {
        let [slowest, slower, voxels, channels] = order;
        let length = windows.size[channels];
        let is_dense = |tensor: &Tensor| {
            let bytes = i64::from(tensor.element_bytes);
            tensor.stride[channels] == bytes && tensor.stride[voxels] == bytes * length as i64
        };
        let folds = length <= MOST_INTERLEAVED
            && tensors[0].shape[channels] == length as i64
            && tensors.iter().all(is_dense)
            && start_at_zero(windows, channels);
        if folds {
            Self { order: [channels, slowest, slower, voxels], interleaved: length }
        } else {
            Self::plain(order)
        }
    }

    pub fn size(&self, size: Size) -> Size {
        let [a, b, c, row] = self.order.map(|axis| size[axis]);
        [a / self.interleaved, b, c, row * self.interleaved]
    }

    pub fn tensor(&self, tensor: Tensor) -> Tensor {
        let shape = self.size(tensor.shape.map(|length| length as usize)).map(|length| length as i64);
        let mut tensor = Tensor { shape, ..tensor.permuted(self.order) };
        tensor.stride[3] /= self.interleaved as i64;
        tensor
    }
}

fn regular_steps(windows: &Windows) -> Option<[Steps; 4]> {
    Steps::of(windows.grid?.0, windows.size, [0; 4])
}

fn start_at_zero(windows: &Windows, axis: usize) -> bool {
    match regular_steps(windows) {
        Some(steps) => steps[axis].count == 1 && steps[axis].last == 0,
        None => (0..windows.count).filter_map(windows.start).all(|start| start[axis] == 0),
    }
}

impl Starts {
    fn new<'s>(session: &'s Session, windows: &Windows, order: Order) -> Result<(Self, Option<Buffer<'s, Point>>)> {
        let mut starts = Self {
            listing: Listing::Few,
            first: 0,
            indices: Loops::zeroed(),
            steps: Zeroable::zeroed(),
            few: Zeroable::zeroed(),
            many: Ptr::NULL,
        };
        let listed = (0..windows.count).map(windows.start).map(|start| start.unwrap_or([NOWHERE; 4]));
        let listed = listed.map(|start| Point { at: order.map(|axis| start[axis]) });
        if windows.count <= FEW_STARTS {
            starts.few.iter_mut().zip(listed).for_each(|(slot, start)| *slot = start);
            return Ok((starts, None));
        }
        if let Some((steps, (_, first))) = regular_steps(windows).zip(windows.grid) {
            let steps = order.map(|axis| steps[axis]);
            let indices = Loops::new(steps.map(|steps| steps.count as usize), [1; 4], renumbered([0, 1, 2, 3], order));
            return Ok((Self { listing: Listing::Regular, first: first as u32, indices, steps, ..starts }, None));
        }
        let table = session.upload(&alloc::collect(listed)?)?;
        Ok((Self { listing: Listing::Many, many: table.ptr(), ..starts }, Some(table)))
    }
}

impl Source {
    /// To be read in packs of `pack_bytes`. The buffer must be kept until the launch.
    pub fn new<'s>(
        session: &'s Session,
        image: &View,
        windows: &Windows,
        axes: Axes,
        pack_bytes: usize,
    ) -> Result<(Self, Option<Buffer<'s, Point>>)> {
        let (starts, table) = Starts::new(session, windows, axes.order)?;
        let element = image.dtype().size();
        let source = Self {
            image: axes.tensor(Tensor::of(image)),
            span: [image.span().start as u64, image.span().end as u64],
            starts,
            size: axes.size(windows.size).map(|length| length as i64),
            fill: (0..8).step_by(element).fold(0, |repeated, byte| repeated | windows.fill << (8 * byte)),
            interleaved: Radix::new(axes.interleaved),
            pad: windows.pad,
            pack_elements: (pack_bytes / element) as i32,
        };
        Ok((source, table))
    }
}

impl Schedule {
    /// With even turns of about `most` tasks. Where a window has several, each is a multiple of `unit`.
    pub fn new(tasks: Loops, windows: usize, most: usize, unit: usize) -> Self {
        let count = tasks.iterations as usize;
        let turn = if count <= most { count } else { count.div_ceil(count.div_ceil(most)).next_multiple_of(unit) };
        Self { tasks, turn: Radix::new(turn), windows: Radix::new(windows) }
    }

    /// Of each window.
    pub fn turns(&self) -> usize {
        (self.tasks.iterations as usize).div_ceil(self.turn.value as usize)
    }
}
