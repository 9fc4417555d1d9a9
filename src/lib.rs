//! Label statistics, grid patching and surface distances for medical images, on the CPU or an NVIDIA GPU.
//!
//! Views of [`ndarray`] arrays go in, with any strides and any [`Element`] type. [`Table`]s and arrays come out.
//!
//! ```
//! use medvox::ndarray::{Array3, s};
//! use medvox::{CompareOptions, Context};
//!
//! let mut reference = Array3::<u8>::zeros((8, 8, 8));
//! let mut pred = reference.clone();
//! reference.slice_mut(s![2..6, 2..6, 2..6]).fill(1);
//! pred.slice_mut(s![3..7, 2..6, 2..6]).fill(1);
//!
//! let (context, spacing) = (Context::default(), [2.5, 1.0, 1.0]);
//! let scores = medvox::compare(&context, pred.view(), reference.view(), &spacing, &CompareOptions::default())?;
//! assert_eq!(scores.float64("dice")?, [0.75]);
//! assert_eq!(scores.float64("hd")?, [2.5]);
//! # Ok::<(), medvox::Error>(())
//! ```
//!
//! | job | start at |
//! |---|---|
//! | Distances | [`compare`], [`compare_lesions`], [`distance_transform`], [`morphological_hausdorff`] |
//! | Statistics | [`label_stats`], [`label_shapes`], [`case_stats`], [`Summary`] |
//! | Patches | [`Grid`], [`Stitcher`], [`argmax`], [`pad`] |
//! | Labels | [`components`], [`keep_largest`], [`remove_small`], [`fill_holes`] |
//!
//! These rules hold for every function:
//!
//! - The first argument is a `&`[`Context`], which says where the work runs, or a [`Call`], which adds progress.
//! - Spatial axes come last. `spacing` has a step in mm for each, so its length says whether there are 2 or 3.
//! - Options start from `default()`, and have a method that sets each field.
//! - Bad input gives an [`Error`], and so does a result that is too large to allocate.
//! - Results are bit-equal from run to run and for any number of threads.

// The hidden modules link to their private parts, for those who read the source.
#![allow(rustdoc::private_intra_doc_links)]

// Imports run one way: `{api, ffi} -> ops -> {cpu, gpu} -> model`. The hidden modules are public only for tests and
// fuzzing, and promise nothing.
mod api;
#[doc(hidden)]
pub mod cpu;
#[doc(hidden)]
pub mod ffi;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod ops;

pub use api::*;
#[doc(no_inline)]
pub use {half, ndarray};

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
