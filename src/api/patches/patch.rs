//! What a grid does with voxels: extract, score, stitch and write back.

use ndarray::{Array, ArrayView, ArrayViewMut, Dimension, Order};

use super::grid::Grid;
use crate::api::array::{Element, input, output, zeros};
use crate::api::context::Call;
use crate::api::error::Result;
use crate::ensure;
use crate::model::options::{ExtractOptions, ScoreOptions, StitchOptions, WriteBackOptions};
use crate::model::{self, View, alloc};
use crate::ops::patches::{patch, stitch};

impl Grid {
    /// Copies the patches of `image`, with no padded copy of the image.
    ///
    /// `image` has the grid's shape, or a channel axis C before it. The result has the shape (N, patch...) or
    /// (N, C, patch...). With [`ExtractOptions::first`] it holds the patches from there on.
    ///
    /// ```
    /// use medvox::{Context, ExtractOptions, Grid, ndarray::array};
    ///
    /// let (image, grid) = (array![1i16, 2, 3], Grid::new(&[3], &[2], &Default::default())?);
    /// let patches = grid.extract(&Context::default(), image.view(), &ExtractOptions::default().fill(-1))?;
    /// assert_eq!(patches, array![[1, 2], [3, -1]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn extract<'c, T: Element, D: Dimension>(
        &self,
        call: impl Into<Call<'c>>,
        image: ArrayView<'_, T, D>,
        options: &ExtractOptions,
    ) -> Result<Array<T, D::Larger>> {
        self.extract_new(call.into(), image, options)
    }

    /// As [`Self::extract`], with patches of the type `O`.
    ///
    /// ```
    /// use medvox::{Context, ExtractOptions, Grid, ndarray::{Array2, array}};
    ///
    /// let (image, grid) = (array![-900i16, 40, 80], Grid::new(&[3], &[2], &Default::default())?);
    /// let options = ExtractOptions::default().clip([[0.0, 100.0]]).subtract([40.0]).divide([20.0]);
    /// let patches: Array2<f32> = grid.extract_as(&Context::default(), image.view(), &options)?;
    /// assert_eq!(patches, array![[-2.0, 0.0], [2.0, 0.0]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn extract_as<'c, O: Element, D: Dimension>(
        &self,
        call: impl Into<Call<'c>>,
        image: ArrayView<'_, impl Element, D>,
        options: &ExtractOptions,
    ) -> Result<Array<O, D::Larger>> {
        self.extract_new(call.into(), image, &options.clone().convert(true))
    }

    /// As [`Self::extract_into`], with patches of any type.
    pub fn extract_as_into<'c>(
        &self,
        call: impl Into<Call<'c>>,
        image: ArrayView<'_, impl Element, impl Dimension>,
        patches: ArrayViewMut<'_, impl Element, impl Dimension>,
        options: &ExtractOptions,
    ) -> Result<()> {
        call.into().run(|call| {
            let (image, options) = (input("image", image)?, options.clone().convert(true));
            patch::extract(call, &self.0, &image, &options, output("patches", patches, &[&image])?)
        })
    }

    /// As [`Self::extract`], into the caller's array. With [`ExtractOptions::first`] that is a batch of any length.
    ///
    /// ```
    /// use medvox::{Context, ExtractOptions, Grid, ndarray::{Array2, array}};
    ///
    /// let (image, grid) = (array![1u8, 2, 3, 4, 5, 6], Grid::new(&[6], &[2], &Default::default())?);
    /// let mut batch = Array2::zeros((1, 2));
    /// grid.extract_into(&Context::default(), image.view(), batch.view_mut(), &ExtractOptions::default().first(1))?;
    /// assert_eq!(batch, array![[3, 4]]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn extract_into<'c, T: Element>(
        &self,
        call: impl Into<Call<'c>>,
        image: ArrayView<'_, T, impl Dimension>,
        patches: ArrayViewMut<'_, T, impl Dimension>,
        options: &ExtractOptions,
    ) -> Result<()> {
        self.extract_as_into(call, image, patches, options)
    }

    /// Scores each patch without extracting it, for [`Self::select`]. `image` is as for [`Self::extract`].
    ///
    /// ```
    /// use medvox::{Context, Grid, Score, ScoreOptions, ndarray::array};
    ///
    /// let (labels, grid) = (array![0u8, 0, 0, 7], Grid::new(&[4], &[2], &Default::default())?);
    /// let scores = grid.score(&Context::default(), labels.view(), &ScoreOptions::default().score(Score::Foreground))?;
    /// assert_eq!(scores, [0.0, 0.5]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn score<'c>(
        &self,
        call: impl Into<Call<'c>>,
        image: ArrayView<'_, impl Element, impl Dimension>,
        options: &ScoreOptions,
    ) -> Result<Vec<f64>> {
        call.into().run(|call| {
            let (image, mut scores) = (input("image", image)?, alloc::zeroed(self.len())?);
            patch::score(call, &self.0, &image, options, &mut scores)?;
            Ok(scores)
        })
    }

    /// Blends `patches`, of shape (N, patch...) or (N, C, patch...), into the grid's shape or (C, shape...).
    ///
    /// `O` is `f32` or `f64`; for [`Blend::Crop`](crate::Blend::Crop) it is the patches' type. Padding and fillers are
    /// left out. Where all of a voxel's patches agree, it gets exactly their value.
    ///
    /// ```
    /// use medvox::{Context, Grid, GridOptions, ndarray::{Array1, array}};
    ///
    /// let (patches, grid) = (array![[1u8, 1], [2, 2]], Grid::new(&[3], &[2], &GridOptions::default().stride([1]))?);
    /// let image: Array1<f32> = grid.stitch(&Context::default(), patches.view(), &Default::default())?;
    /// assert_eq!(image, array![1.0, 1.5, 2.0]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn stitch<'c, O: Element, D: Dimension>(
        &self,
        call: impl Into<Call<'c>>,
        patches: ArrayView<'_, impl Element, D>,
        options: &StitchOptions,
    ) -> Result<Array<O, D::Smaller>> {
        call.into().run(|call| {
            let (patches, first) = (input("patches", patches)?, options.first.unwrap_or(0));
            ensure!(first == 0, Argument, "first is {first}, but only stitch_into can go on from earlier batches");
            let mut out = zeros("out", &self.stitched_shape(&patches)?, Order::RowMajor)?;
            stitch::stitch(call, &self.0, &patches, options, output("out", out.view_mut(), &[])?)?;
            Ok(out)
        })
    }

    /// As [`Self::stitch`], into the caller's array.
    ///
    /// To stitch batch by batch, pass the batches in order with the same `out`, and set [`StitchOptions::first`]. The
    /// batch at 0 writes all of `out`. After each, `out` is the blend of the patches so far.
    ///
    /// ```
    /// use medvox::{Context, Grid, GridOptions, StitchOptions, ndarray::{Array1, array}};
    ///
    /// let (context, grid) = (Context::default(), Grid::new(&[3], &[2], &GridOptions::default().stride([1]))?);
    /// let mut out = Array1::<f64>::zeros(3);
    /// for (first, batch) in [array![[1u8, 1]], array![[2, 2]]].iter().enumerate() {
    ///     grid.stitch_into(&context, batch.view(), out.view_mut(), &StitchOptions::default().first(first))?;
    /// }
    /// assert_eq!(out, array![1.0, 1.5, 2.0]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn stitch_into<'c>(
        &self,
        call: impl Into<Call<'c>>,
        patches: ArrayView<'_, impl Element, impl Dimension>,
        out: ArrayViewMut<'_, impl Element, impl Dimension>,
        options: &StitchOptions,
    ) -> Result<()> {
        call.into().run(|call| {
            let patches = input("patches", patches)?;
            stitch::stitch(call, &self.0, &patches, options, output("out", out, &[&patches])?)
        })
    }

    /// Writes `patches` over their places in `image`: the reverse of [`Self::extract`], with the same shapes.
    ///
    /// Where patches overlap, the last wins. Padding and fillers are left out, and other voxels keep their values.
    ///
    /// ```
    /// use medvox::{Context, Grid, ndarray::array};
    ///
    /// let (mut image, grid) = (array![1u8, 1, 1, 1], Grid::at(&[4], &[2], array![[1]].view())?);
    /// grid.write_back(&Context::default(), array![[8, 9]].view(), image.view_mut(), &Default::default())?;
    /// assert_eq!(image, array![1, 8, 9, 1]);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn write_back<'c, T: Element>(
        &self,
        call: impl Into<Call<'c>>,
        patches: ArrayView<'_, T, impl Dimension>,
        image: ArrayViewMut<'_, T, impl Dimension>,
        options: &WriteBackOptions,
    ) -> Result<()> {
        call.into().run(|call| {
            let patches = input("patches", patches)?;
            stitch::write_back(call, &self.0, &patches, options, output("image", image, &[&patches])?)
        })
    }

    fn extract_new<O: Element, D: Dimension>(
        &self,
        call: Call,
        image: ArrayView<'_, impl Element, D>,
        options: &ExtractOptions,
    ) -> Result<Array<O, D::Larger>> {
        call.run(|call| {
            let (image, count) = (input("image", image)?, self.len().saturating_sub(options.first.unwrap_or(0)));
            let shape = [vec![count], patch::patch_shape(&self.0, &image)?].concat();
            let mut patches = zeros("patches", &shape, Order::RowMajor)?;
            patch::extract(call, &self.0, &image, options, output("patches", patches.view_mut(), &[])?)?;
            Ok(patches)
        })
    }

    fn stitched_shape(&self, patches: &View) -> model::Result<Vec<usize>> {
        let (shape, patch) = (patches.shape(), self.patch());
        let leading = shape.strip_suffix(patch).unwrap_or_default();
        let fits = matches!(leading.len(), 1 | 2);
        ensure!(fits, Shape, "patches has shape {shape:?}, but needs a count, any channels, and then {patch:?}");
        Ok([&leading[1..], self.shape()].concat())
    }
}
