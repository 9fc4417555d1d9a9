//! A borrowed strided array, in host or device memory.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::dtype::not_a_label;
use super::line::Line;
use super::{DType, Element, Result, alloc};
use crate::{ensure, error, with_element};

pub const MAX_RANK: usize = 8;
/// More than any memory holds. Strides of 0 can claim more, and a call on that would never end.
const MOST_ELEMENTS: u64 = 1 << 42;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Host,
    Cuda(i32),
}

/// Strides count elements, and may be zero or negative. Only a host view can be read through its methods.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    name: &'static str,
    data: *mut u8,
    dtype: DType,
    place: Place,
    rank: usize,
    shape: [usize; MAX_RANK],
    strides: [isize; MAX_RANK],
    memory: PhantomData<&'a [u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity(usize, DType, Place, usize, [usize; MAX_RANK], [isize; MAX_RANK]);

// SAFETY: a view only reads memory that nothing writes while it lives, as a shared slice does.
unsafe impl Send for View<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for View<'_> {}

impl<'a> View<'a> {
    /// `name` is the argument's name in messages. No `strides` means C order.
    ///
    /// # Safety
    /// Each element that the shape and strides reach from `data` must be readable in `place`, and unchanged, for `'a`.
    pub unsafe fn new(
        name: &'static str,
        data: *mut u8,
        dtype: DType,
        place: Place,
        shape: &[usize],
        strides: Option<&[isize]>,
    ) -> Result<Self> {
        let rank = shape.len();
        ensure!(rank <= MAX_RANK, Shape, "{name} has {rank} axes, and at most {MAX_RANK} are supported");
        let count = alloc::product(name, shape)?;
        ensure!(count as u64 <= MOST_ELEMENTS, Overflow, "{name} has shape {shape:?}: over the limit of 2^42 elements");
        let mut view =
            Self { name, data, dtype, place, rank, shape: [1; MAX_RANK], strides: [0; MAX_RANK], memory: PhantomData };
        view.shape[..rank].copy_from_slice(shape);
        // The strides of an empty array, and of an axis of length 1, are arbitrary: 0 keeps later arithmetic in range.
        if count == 0 {
            return Ok(view);
        }
        for axis in (0..rank).filter(|&axis| shape[axis] > 1) {
            view.strides[axis] = strides.map_or(shape[axis + 1..].iter().product::<usize>() as isize, |s| s[axis]);
        }
        ensure!(!data.is_null(), NullPointer, "{name}: the data pointer is null");
        ensure!(
            (data as usize).is_multiple_of(dtype.size()),
            Layout,
            "{name}: the address {data:p} is not aligned for {}",
            dtype.name()
        );
        view.checked_span().ok_or_else(|| {
            error!(Overflow, "{name}: the shape {shape:?} with strides {:?} overflows", view.strides())
        })?;
        Ok(view)
    }

    /// A C-order view of host values.
    pub fn from_slice<T: Element>(name: &'static str, values: &'a [T], shape: &[usize]) -> Result<Self> {
        ensure!(alloc::product(name, shape)? == values.len(), Shape, "{name}: {shape:?} does not match its length");
        // SAFETY: the shape covers exactly the borrowed slice.
        unsafe { Self::new(name, values.as_ptr().cast_mut().cast(), T::DTYPE, Place::Host, shape, None) }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Equal for two views that give each index the same element.
    pub fn identity(&self) -> Identity {
        let (mut shape, mut strides) = ([1; MAX_RANK], [0; MAX_RANK]);
        shape[..self.rank].copy_from_slice(self.shape());
        strides[..self.rank].copy_from_slice(self.strides());
        Identity(self.data.addr(), self.dtype, self.place, self.rank, shape, strides)
    }

    /// The address of the element at index 0, which is not the lowest where a stride is negative.
    pub fn data(&self) -> *mut u8 {
        self.data
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn place(&self) -> Place {
        self.place
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.rank]
    }

    /// 0 on every axis of length 1.
    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.rank]
    }

    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.shape().contains(&0)
    }

    /// The addresses from the lowest element to the end of the highest.
    pub fn span(&self) -> Range<usize> {
        self.checked_span().filter(|_| !self.is_empty()).unwrap_or(0..0)
    }

    fn checked_span(&self) -> Option<Range<usize>> {
        let size = self.dtype.size();
        let (mut low, mut high) = (self.data as usize, (self.data as usize).checked_add(size)?);
        for (&length, &stride) in self.shape().iter().zip(self.strides()) {
            let reach = length.saturating_sub(1).checked_mul(stride.unsigned_abs())?.checked_mul(size)?;
            if stride < 0 {
                low = low.checked_sub(reach)?;
            } else {
                high = high.checked_add(reach)?;
            }
        }
        (high - low <= isize::MAX as usize).then_some(low..high)
    }

    pub fn ensure_shape(&self, shape: &[usize], because: &str) -> Result<()> {
        ensure!(self.shape() == shape, Shape, "{} has shape {:?}, but {because} {shape:?}", self.name, self.shape());
        Ok(())
    }

    pub fn slice(mut self, axis: usize, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.shape()[axis]);
        if !range.is_empty() {
            self.data =
                self.data.wrapping_offset(range.start as isize * self.strides[axis] * self.dtype.size() as isize);
        }
        self.shape[axis] = range.len();
        self
    }

    /// The view at one position of `axis`, without that axis.
    pub fn index(self, axis: usize, position: usize) -> Self {
        let mut view = self.slice(axis, position..position + 1);
        view.shape.copy_within(axis + 1.., axis);
        view.strides.copy_within(axis + 1.., axis);
        view.rank -= 1;
        view
    }

    /// Puts axes of length 1 in front until there are `rank`: a 2D array as a 3D one.
    pub fn with_rank(mut self, rank: usize) -> Self {
        let added = rank - self.rank;
        self.shape.copy_within(..self.rank, added);
        self.strides.copy_within(..self.rank, added);
        self.shape[..added].fill(1);
        self.strides[..added].fill(0);
        self.rank = rank;
        self
    }

    /// Axis `i` of the result is axis `order[i]` of this view.
    pub fn permuted(self, order: &[usize]) -> Self {
        assert!(order.len() == self.rank && (0..self.rank).all(|axis| order.contains(&axis)));
        let mut view = self;
        for (to, &from) in order.iter().enumerate() {
            (view.shape[to], view.strides[to]) = (self.shape[from], self.strides[from]);
        }
        view
    }

    /// The permutation that walks memory forwards: the smallest stride last, axes that do not move first.
    pub fn memory_order<const RANK: usize>(&self) -> [usize; RANK] {
        assert_eq!(RANK, self.rank);
        let mut order = std::array::from_fn(|axis| axis);
        let step = |axis: usize| self.strides[axis].unsigned_abs().wrapping_sub(1);
        order.sort_by_key(|&axis| (self.shape[axis] > 1, std::cmp::Reverse(step(axis))));
        order
    }

    /// The elements along the last axis, at `index` of the others. `T` is any type of the elements' size.
    #[inline(always)]
    pub fn line<T: Pod, const OUTER: usize>(&self, index: [usize; OUTER]) -> Line<'a, T> {
        let (start, length, stride) = self.locate(index);
        // SAFETY: `locate` checked the place, the element size and the bounds; `new` vouches for the memory.
        unsafe { Line::new(start, length, stride) }
    }

    #[inline(always)]
    pub(super) fn locate<T, const OUTER: usize>(&self, index: [usize; OUTER]) -> (*mut T, usize, isize) {
        assert!(self.place == Place::Host && self.rank == OUTER + 1 && size_of::<T>() == self.dtype.size());
        let mut offset = 0;
        for (axis, position) in index.into_iter().enumerate() {
            assert!(position < self.shape[axis]);
            offset += position as isize * self.strides[axis];
        }
        (self.data.cast::<T>().wrapping_offset(offset), self.shape[OUTER], self.strides[OUTER])
    }

    /// Whether the elements lie one after another in C order.
    pub fn is_packed(&self) -> bool {
        let after = |axis: usize| self.shape()[axis + 1..].iter().product::<usize>() as isize;
        (0..self.rank).all(|axis| self.shape[axis] == 1 || self.strides[axis] == after(axis))
    }

    /// All the elements of a packed host view. `T` is any type of the elements' size.
    pub fn packed<T: Pod>(&self) -> Option<&'a [T]> {
        assert!(self.place == Place::Host && size_of::<T>() == self.dtype.size());
        // SAFETY: the elements are adjacent and aligned, and `new` vouches for them.
        (!self.is_empty() && self.is_packed())
            .then(|| unsafe { std::slice::from_raw_parts(self.data.cast(), self.len()) })
    }

    /// The label ids of a line from position `start`, as many as `out` holds.
    pub fn read_labels<const OUTER: usize>(&self, index: [usize; OUTER], start: usize, out: &mut [i64]) -> Result<()> {
        with_element!(self.dtype, T => {
            let line = self.line::<T, OUTER>(index).slice(start..start + out.len());
            for (label, value) in out.iter_mut().zip(line.iter()) {
                *label = value.to_label().ok_or_else(|| not_a_label(self.name, value))?;
            }
        });
        Ok(())
    }
}
