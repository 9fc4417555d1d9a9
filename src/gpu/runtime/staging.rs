//! Brings a call's tensors to the device, and host outputs back.
//!
//! A host tensor without gaps is copied as it lies, and keeps its strides. Any other is packed, with its axes in the
//! same order in memory. Gaps are never read or written: they may belong to someone else.

use std::slice;

use super::buffer::Buffer;
use super::session::Session;
use crate::model::view::MAX_RANK;
use crate::model::{DType, Place, Result, View, ViewMut, alloc};
use crate::with_bits;

const OUTER: usize = MAX_RANK - 1;

/// A tensor that kernels can read, for as long as this lives.
pub struct Input<'s> {
    view: View<'s>,
    /// The device copy of a host tensor.
    copy: Option<Buffer<'s, u8>>,
}

impl Input<'_> {
    /// The tensor in device memory. Its strides may differ from the original's.
    pub fn view(&self) -> View<'_> {
        self.view
    }
}

/// A tensor that kernels can write.
#[must_use = "a host output is written by `finish`"]
pub struct Output<'s> {
    session: &'s Session<'s>,
    staged: Input<'s>,
    target: ViewMut<'s>,
}

impl Output<'_> {
    /// The tensor in device memory. Its strides may differ from the original's.
    pub fn view(&self) -> View<'_> {
        self.staged.view()
    }

    /// Copies a host output back, and waits for that. Does nothing for one on the device.
    pub fn finish(self) -> Result<()> {
        let Some(copy) = &self.staged.copy else { return Ok(()) };
        let span = self.target.view().span();
        if is_gapless(&self.target.view()) {
            // SAFETY: every byte of the span belongs to an element, and `target` is the only way to them.
            let bytes = unsafe { slice::from_raw_parts_mut(span.start as *mut u8, span.len()) };
            return self.session.read_back(&mut [(bytes, copy.ptr().address())]);
        }
        let order = memory_order(&self.target.view());
        let mut target = self.target.with_rank(MAX_RANK).permuted(&order);
        with_bits!(target.view().dtype(), T => {
            let mut packed = alloc::zeroed_dense::<T>(target.view().len())?;
            self.session.read_back(&mut [(bytemuck::cast_slice_mut(&mut packed), copy.ptr().address())])?;
            for (index, line) in lines(&target.view()).zip(packed.chunks(target.view().shape()[OUTER])) {
                target.line(index).copy_from(line);
            }
        });
        Ok(())
    }
}

/// A tensor in scratch memory, for one kernel to write and others to read.
pub struct Temporary<'s> {
    view: View<'s>,
    _memory: Buffer<'s, u8>,
}

impl Temporary<'_> {
    pub fn view(&self) -> View<'_> {
        self.view
    }

    pub fn view_mut(&mut self) -> Result<ViewMut<'_>> {
        // SAFETY: the memory is this tensor's own, and `self` is borrowed uniquely.
        unsafe { ViewMut::new(self.view, &[]) }
    }
}

impl Session<'_> {
    /// An uninitialised tensor that has the name and the shape of `like`, and its order in memory.
    pub fn temporary(&self, like: &View, dtype: DType) -> Result<Temporary<'_>> {
        let memory = self.uninit(alloc::product(like.name(), &[like.len(), dtype.size()])?)?;
        let (address, place, strides) = (memory.ptr().address(), Place::Cuda(self.device()), packed_strides(like));
        let strides = &strides[MAX_RANK - like.rank()..];
        // SAFETY: a device view is never read on the host, and its extent was allocated above.
        let view = unsafe { View::new(like.name(), address as _, dtype, place, like.shape(), Some(strides)) }?;
        Ok(Temporary { view, _memory: memory })
    }

    /// Checks a device tensor, or uploads a host one, which has been read on return.
    pub fn input(&self, view: &View) -> Result<Input<'_>> {
        let staged = self.reserve(view)?;
        let Some(copy) = &staged.copy else { return Ok(staged) };
        if is_gapless(view) {
            // SAFETY: every byte of the span belongs to an element of the view.
            self.write(copy, unsafe { slice::from_raw_parts(view.span().start as *const u8, view.span().len()) })?;
        } else {
            let view = view.with_rank(MAX_RANK).permuted(&memory_order(view));
            with_bits!(view.dtype(), T => {
                let mut packed = alloc::zeroed_dense::<T>(view.len())?;
                for (index, line) in lines(&view).zip(packed.chunks_mut(view.shape()[OUTER])) {
                    view.line(index).copy_to(line);
                }
                self.write(copy, bytemuck::cast_slice(&packed))?;
            });
        }
        Ok(staged)
    }

    /// For a tensor of which kernels write every element.
    pub fn output<'s>(&'s self, target: ViewMut<'s>) -> Result<Output<'s>> {
        Ok(Output { session: self, staged: self.reserve(&target.view())?, target })
    }

    /// For a tensor that kernels read too, or write only in part.
    pub fn update<'s>(&'s self, target: ViewMut<'s>) -> Result<Output<'s>> {
        Ok(Output { session: self, staged: self.input(&target.view())?, target })
    }

    /// The view that kernels will use, with uninitialised device memory behind it if `view` is on the host.
    fn reserve(&self, view: &View) -> Result<Input<'_>> {
        let mut strides = [0; MAX_RANK];
        strides[MAX_RANK - view.rank()..].copy_from_slice(view.strides());
        let (address, copy) = if view.place() != Place::Host {
            self.borrow_device_memory(view.name(), view.span())?;
            (view.data() as usize, None)
        } else if view.is_empty() {
            (0, None)
        } else if is_gapless(view) {
            let copy = self.uninit(view.span().len())?;
            (copy.ptr().address() + (view.data() as usize - view.span().start), Some(copy))
        } else {
            strides = packed_strides(view);
            let copy = self.uninit(alloc::product(view.name(), &[view.len(), view.dtype().size()])?)?;
            (copy.ptr().address(), Some(copy))
        };
        let (place, strides) = (Place::Cuda(self.device()), &strides[MAX_RANK - view.rank()..]);
        // SAFETY: a device view is never read on the host, and its extent was checked or allocated above.
        let view = unsafe { View::new(view.name(), address as _, view.dtype(), place, view.shape(), Some(strides)) }?;
        Ok(Input { view, copy })
    }
}

/// Of the view with `MAX_RANK` axes.
fn memory_order(view: &View) -> [usize; MAX_RANK] {
    view.with_rank(MAX_RANK).memory_order()
}

/// Those of a copy that has no gaps, with `MAX_RANK` axes in the same order in memory.
fn packed_strides(view: &View) -> [isize; MAX_RANK] {
    let (mut strides, mut step) = ([0; MAX_RANK], 1);
    for axis in memory_order(view).into_iter().rev() {
        strides[axis] = step as isize;
        step *= view.with_rank(MAX_RANK).shape()[axis];
    }
    strides
}

fn is_gapless(view: &View) -> bool {
    let view = view.with_rank(MAX_RANK);
    let mut reach = 1;
    memory_order(&view).into_iter().rev().all(|axis| {
        let step = view.strides()[axis].unsigned_abs();
        let adjoins = step <= reach;
        reach += step * (view.shape()[axis] - 1);
        adjoins
    })
}

/// The index of each line of a view with `MAX_RANK` axes, in C order.
fn lines(view: &View) -> impl Iterator<Item = [usize; OUTER]> + use<> {
    let shape: [usize; OUTER] = std::array::from_fn(|axis| view.shape()[axis]);
    std::iter::successors(Some([0; OUTER]), move |&(mut index)| {
        let axis = (0..OUTER).rfind(|&axis| index[axis] + 1 < shape[axis])?;
        index[axis] += 1;
        index[axis + 1..].fill(0);
        Some(index)
    })
}
