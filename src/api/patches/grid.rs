//! Where patches lie, and which of them are kept.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array, Array1, Array2, Array3, ArrayView, ArrayView2, Dimension, Order};

use crate::api::array::{Element, input, zeros};
use crate::api::context::Call;
use crate::api::error::{Result, guard};
use crate::model::options::{GridOptions, SampleOptions, SelectOptions, WindowsOptions};
use crate::model::patches::grid;
use crate::model::{self, Progress, alloc};
use crate::ops::patches::sample::sample;
use crate::{ensure, error};

/// The index of a filler: a patch that lies nowhere and holds only the fill.
pub const FILLER: i64 = grid::FILLER;

/// A list of patches of one size, for images of one shape. It never changes, and a clone shares its memory.
///
/// ```
/// use medvox::{Grid, GridOptions};
///
/// let grid = Grid::new(&[8, 6], &[4, 0], &GridOptions::default().overlap_fraction([0.5, 0.0]))?;
/// assert_eq!((grid.len(), grid.is_empty()), (3, false));
/// assert_eq!(grid.shape(), [8, 6]);
/// assert_eq!(grid.patch(), [4, 6]);
/// assert_eq!(grid.stride(), Some(vec![2, 6]));
/// assert_eq!(grid.offset(), Some(vec![0, 0]));
/// # Ok::<(), medvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Grid(pub(super) Arc<grid::Grid>);

impl Grid {
    /// A regular grid, with the last axis fastest. Its memory does not grow with its size, and it may be empty.
    ///
    /// `shape` and `patch` cover the 1, 2 or 3 spatial axes only. A patch size of 0 takes the whole axis.
    ///
    /// ```
    /// use medvox::{Border, Grid, GridOptions, ndarray::array};
    ///
    /// let grid = Grid::new(&[10], &[4], &GridOptions::default().border(Border::Shift))?;
    /// assert_eq!(grid.locations()?, array![[0], [4], [6]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn new(shape: &[usize], patch: &[usize], options: &GridOptions) -> Result<Self> {
        Self::make(|| {
            let [shape, patch] = sizes(shape, patch)?;
            grid::Grid::regular(&shape, &patch, options)
        })
    }

    /// Patches at the caller's corners, one in each row of `locations`. They may lie outside the image.
    ///
    /// ```
    /// use medvox::{Grid, ndarray::array};
    ///
    /// let grid = Grid::at(&[8, 8], &[4, 4], array![[0, 3], [-2, 6]].view())?;
    /// assert_eq!(grid.len(), 2);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn at(shape: &[usize], patch: &[usize], locations: ArrayView2<'_, i64>) -> Result<Self> {
        Self::make(|| {
            let [shape, patch] = sizes(shape, patch)?;
            let (given, axes) = (locations.ncols(), shape.len());
            ensure!(given == axes, Shape, "locations has {given} columns, but shape has {axes} axes");
            grid::Grid::listed(&shape, &patch, &alloc::collect(locations.iter().copied())?)
        })
    }

    /// The sliding windows that MONAI or nnU-Net would give a model. A short axis is padded on both sides.
    ///
    /// ```
    /// use medvox::{Grid, Sliding, WindowsOptions, ndarray::array};
    ///
    /// let grid = Grid::windows(&[200], &[96], &WindowsOptions::default().convention(Sliding::Nnunet))?;
    /// assert_eq!(grid.locations()?, array![[0], [35], [69], [104]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn windows(shape: &[usize], patch: &[usize], options: &WindowsOptions) -> Result<Self> {
        Self::make(|| {
            let [shape, patch] = sizes(shape, patch)?;
            grid::Grid::windows(&shape, &patch, options)
        })
    }

    /// `count` patches round voxels of `labels` that are drawn by class, and a row for each of those voxels.
    ///
    /// ```
    /// use medvox::{Context, Grid, SampleOptions, ndarray::array};
    ///
    /// let (labels, options) = (array![0u8, 0, 0, 7], SampleOptions::default().weight_labels([7]).weights([1.0]));
    /// let (grid, centres) = Grid::sample(&Context::default(), labels.view(), &[3], 1, &options)?;
    /// assert_eq!((centres, grid.locations()?), (array![[3]], array![[1]]));
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn sample<'c>(
        call: impl Into<Call<'c>>,
        labels: ArrayView<'_, impl Element, impl Dimension>,
        patch: &[usize],
        count: usize,
        options: &SampleOptions,
    ) -> Result<(Self, Array2<i64>)> {
        call.into().run(|call| {
            let labels = input("labels", labels)?;
            let [_, patch] = sizes(labels.shape(), patch)?;
            let (grid, centres) = sample(call, &labels, &patch, count, options)?;
            let centres = Array2::from_shape_vec((count, patch.len()), centres);
            Ok((Self(Arc::new(grid)), centres.map_err(|cause| error!(Internal, "centres: {cause}"))?))
        })
    }

    /// A new grid of the patches at `indices`, in that order. An index may repeat, or be [`FILLER`].
    ///
    /// ```
    /// use medvox::{FILLER, Grid, ndarray::array};
    ///
    /// let subset = Grid::new(&[12], &[4], &Default::default())?.subset(&[2, 1, FILLER])?;
    /// assert_eq!(subset.locations()?, array![[8], [4], [0]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn subset(&self, indices: &[i64]) -> Result<Self> {
        Self::make(|| self.0.subset(Progress::default().stage(), indices))
    }

    /// A new grid of the patches that pass the thresholds, put in order and cut to a count. Fillers are never kept.
    ///
    /// `scores` has a value for each patch, from [`Self::score`] or from anywhere else. It may be `None` if no
    /// threshold or order needs it.
    ///
    /// ```
    /// use medvox::{Grid, Order, SelectOptions, ndarray::array};
    ///
    /// let grid = Grid::new(&[12], &[4], &Default::default())?;
    /// let best = grid.select(Some(&[0.5, 0.0, 0.9]), &SelectOptions::default().above(0.0).order(Order::Highest))?;
    /// assert_eq!(best.indices()?, array![2, 0]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn select(&self, scores: Option<&[f64]>, options: &SelectOptions) -> Result<Self> {
        Self::make(|| options.apply(Progress::default().stage(), &self.0, scores))
    }

    /// As [`Self::select`], with the progress of `call`.
    pub fn select_with(&self, call: Call, scores: Option<&[f64]>, options: &SelectOptions) -> Result<Self> {
        call.run(|call| options.apply(call.progress.stage(), &self.0, scores)).map(|grid| Self(Arc::new(grid)))
    }

    /// The number of patches, fillers included.
    pub fn len(&self) -> usize {
        self.0.count()
    }

    /// Whether there are no patches.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The spatial shape of the images.
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// The size of a patch, with 0 resolved.
    pub fn patch(&self) -> &[usize] {
        self.0.patch()
    }

    /// From one start to the next on each axis. `None` for a grid that is not from [`Self::new`].
    pub fn stride(&self) -> Option<Vec<i64>> {
        Some(self.0.axes()?.iter().map(|axis| axis.stride).collect())
    }

    /// The offset in use on each axis. `None` for a grid that is not from [`Self::new`].
    pub fn offset(&self) -> Option<Vec<i64>> {
        Some(self.0.axes()?.iter().map(|axis| axis.offset).collect())
    }

    /// A row for each patch: its start on each spatial axis. A filler has 0.
    ///
    /// ```
    /// # use medvox::{Grid, ndarray::array};
    /// let grid = Grid::new(&[4, 6], &[4, 3], &Default::default())?;
    /// assert_eq!(grid.locations()?, array![[0, 0], [0, 3]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn locations(&self) -> Result<Array2<i64>> {
        self.describe("locations", &[self.shape().len()], |patch| self.0.location(patch))
    }

    /// For each patch and spatial axis, the start and stop of the part that is not padding, counted from the patch's
    /// corner. It is empty for a filler.
    ///
    /// ```
    /// # use medvox::{Grid, ndarray::array};
    /// let grid = Grid::new(&[6], &[4], &Default::default())?;
    /// assert_eq!(grid.valid()?, array![[[0, 4]], [[0, 2]]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn valid(&self) -> Result<Array3<i64>> {
        self.describe("valid", &[self.shape().len(), 2], |patch| self.0.valid(patch).flatten())
    }

    /// Each patch's index in the grid that it was taken from (else its own), or [`FILLER`].
    ///
    /// ```
    /// # use medvox::{Grid, ndarray::array};
    /// let grid = Grid::new(&[12], &[4], &Default::default())?;
    /// assert_eq!(grid.subset(&[2, 2])?.indices()?, array![2, 2]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn indices(&self) -> Result<Array1<i64>> {
        self.describe("indices", &[], |patch| [self.0.index(patch)])
    }

    fn make(body: impl FnOnce() -> model::Result<grid::Grid>) -> Result<Self> {
        guard(|| body().map(|grid| Self(Arc::new(grid))))
    }

    /// Stacks the `values` of each patch, which have the shape `each`.
    fn describe<D: Dimension, I: IntoIterator<Item = i64>>(
        &self,
        name: &str,
        each: &[usize],
        values: impl Fn(usize) -> I,
    ) -> Result<Array<i64, D>> {
        guard(|| {
            let mut out = zeros(name, &[&[self.len()], each].concat(), Order::RowMajor)?;
            out.iter_mut().zip((0..self.len()).flat_map(values)).for_each(|(slot, value)| *slot = value);
            Ok(out)
        })
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Grid");
        fields.field("shape", &self.shape()).field("patch", &self.patch()).field("len", &self.len());
        fields.finish_non_exhaustive()
    }
}

/// The shape and the patch's size, as the model takes them.
fn sizes(shape: &[usize], patch: &[usize]) -> model::Result<[Vec<i64>; 2]> {
    let axes = grid::spatial_axes(shape.len().try_into().unwrap_or(i32::MAX))?;
    ensure!(patch.len() == axes, Shape, "patch has {} values, but shape has {axes}", patch.len());
    let signed = |name: &str, lengths: &[usize]| {
        let values: Result<Vec<i64>, _> = lengths.iter().map(|&length| length.try_into()).collect();
        values.map_err(|_| error!(Overflow, "{name} is {lengths:?}, which overflows"))
    };
    Ok([signed("shape", shape)?, signed("patch", patch)?])
}
