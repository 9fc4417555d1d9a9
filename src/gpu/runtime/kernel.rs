//! Kernels as typed values, and the grids that they run on.

use std::marker::PhantomData;

/// The threads of a warp.
pub const WARP: usize = 32;

/// A kernel whose one argument is a `P`. [`kernels!`](crate::kernels) declares them.
pub struct Kernel<P> {
    /// The stem of its file in `cuda/`.
    pub module: &'static str,
    pub name: &'static str,
    /// In each block.
    pub threads: usize,
    params: PhantomData<fn(&P)>,
}

impl<P> Kernel<P> {
    pub(in crate::gpu) const fn new(module: &'static str, name: &'static str, threads: u32) -> Self {
        Self { module, name, threads: threads as usize, params: PhantomData }
    }
}

impl<P> Clone for Kernel<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Kernel<P> {}

/// `kernels!("scan")` declares a constant for each kernel of `cuda/scan.cu`, which `build.rs` has read:
/// `MEDVOX_KERNEL(sum_chunks, THREADS, ScanParams p)` gives `SUM_CHUNKS: Kernel<ScanParams>`.
/// The structs and constants that the declarations name must be in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! kernels {
    ($module:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $module, ".kernels.rs"));
    };
}

/// The size of a grid, in blocks: a number, or `[x, y]`, or `[x, y, z]`.
#[derive(Clone, Copy, Debug)]
pub struct Extent([usize; 3]);

impl Extent {
    pub(super) fn is_empty(self) -> bool {
        self.0.contains(&0)
    }

    /// Saturates, so that the driver refuses a size that is too large.
    pub(super) fn dimensions(self) -> [u32; 3] {
        self.0.map(|size| size.try_into().unwrap_or(u32::MAX))
    }
}

impl From<usize> for Extent {
    fn from(x: usize) -> Self {
        Self([x, 1, 1])
    }
}

impl From<[usize; 2]> for Extent {
    fn from([x, y]: [usize; 2]) -> Self {
        Self([x, y, 1])
    }
}

impl From<[usize; 3]> for Extent {
    fn from(sizes: [usize; 3]) -> Self {
        Self(sizes)
    }
}
