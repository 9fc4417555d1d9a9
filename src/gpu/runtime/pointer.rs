//! Device addresses, as kernels take them.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::model::{Place, View};

/// A `T*` for a kernel. It has no lifetime: `Session::launch` says what its user must keep.
#[derive(Debug)]
#[repr(transparent)]
pub struct Ptr<T>(u64, PhantomData<T>);

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

// SAFETY: it is a `u64`, and never followed on the host.
unsafe impl<T> Zeroable for Ptr<T> {}
// SAFETY: likewise.
unsafe impl<T: 'static> Pod for Ptr<T> {}

impl<T> Ptr<T> {
    pub const NULL: Self = Self(0, PhantomData);

    pub(super) fn new(address: usize) -> Self {
        Self(address as u64, PhantomData)
    }

    /// The element at index 0 of a view in device memory.
    pub fn of(view: &View) -> Self {
        assert_ne!(view.place(), Place::Host, "{} was not staged", view.name());
        Self::new(view.data() as usize)
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn cast<U>(self) -> Ptr<U> {
        Ptr(self.0, PhantomData)
    }
}
