//! A strided array to write into. No two of its indices share an element, so its parts can go to different threads.

use std::ops::Range;

use bytemuck::Pod;

use super::line::LineMut;
use super::{Element, Place, Result, View, alloc};
use crate::ensure;

#[derive(Debug)]
pub struct ViewMut<'a>(View<'a>);

impl<'a> ViewMut<'a> {
    /// Refuses a view that may overlap itself or one of `others`. Overlap with `others` is judged by address range.
    ///
    /// # Safety
    /// The elements must be writable, and for `'a` reached by nothing else that is not in `others`.
    pub unsafe fn new(view: View<'a>, others: &[&View]) -> Result<Self> {
        let (name, span) = (view.name(), view.span());
        let mut axes: Vec<_> = view.strides().iter().map(|s| s.unsigned_abs()).zip(view.shape()).collect();
        axes.sort_unstable();
        let mut reach = 1;
        for (stride, &length) in axes.into_iter().filter(|axis| *axis.1 > 1 && !view.is_empty()) {
            ensure!(stride >= reach, Layout, "{name}: with strides {:?} its elements overlap", view.strides());
            reach += stride * (length - 1);
        }
        for other in others {
            let apart = other.span().end <= span.start || span.end <= other.span().start;
            ensure!(apart, Layout, "{name} overlaps {} in memory", other.name());
        }
        Ok(Self(view))
    }

    /// A C-order view of host values.
    pub fn from_slice<T: Element>(name: &'static str, values: &'a mut [T], shape: &[usize]) -> Result<Self> {
        ensure!(alloc::product(name, shape)? == values.len(), Shape, "{name}: {shape:?} does not match its length");
        // SAFETY: the shape covers exactly the uniquely borrowed slice.
        unsafe { View::new(name, values.as_mut_ptr().cast(), T::DTYPE, Place::Host, shape, None).map(Self) }
    }

    /// For the shape, the type and reading.
    pub fn view(&self) -> View<'_> {
        self.0
    }

    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0)
    }

    pub fn named(self, name: &'static str) -> Self {
        Self(self.0.named(name))
    }

    pub fn slice(self, axis: usize, range: Range<usize>) -> Self {
        Self(self.0.slice(axis, range))
    }

    pub fn index(self, axis: usize, position: usize) -> Self {
        Self(self.0.index(axis, position))
    }

    pub fn with_rank(self, rank: usize) -> Self {
        Self(self.0.with_rank(rank))
    }

    pub fn permuted(self, order: &[usize]) -> Self {
        Self(self.0.permuted(order))
    }

    /// Consecutive parts of `axis`, each with its first position there.
    pub fn chunks(self, axis: usize, size: usize) -> impl ExactSizeIterator<Item = (usize, ViewMut<'a>)> + Send {
        let (view, length) = (self.0, self.0.shape()[axis]);
        (0..length).step_by(size).map(move |start| (start, Self(view.slice(axis, start..length.min(start + size)))))
    }

    /// As [`View::line`].
    #[inline(always)]
    pub fn line<T: Pod, const OUTER: usize>(&mut self, index: [usize; OUTER]) -> LineMut<'_, T> {
        let (start, length, stride) = self.0.locate(index);
        // SAFETY: `locate` checked the place, the element size and the bounds, and `self` is borrowed uniquely.
        unsafe { LineMut::new(start, length, stride) }
    }
}
