//! A model's batches in, values or labels out.

use std::fmt;

use ndarray::{ArrayD, ArrayView, Dimension, Order};

use super::grid::Grid;
use crate::api::array::{Element, input, output, zeros};
use crate::api::context::Call;
use crate::api::error::{Result, guard};
use crate::model::options::StitcherOptions;
use crate::ops::patches::stitcher;

/// Takes a grid's patches batch by batch, and keeps count. For labels it holds one patch's depth of logits.
///
/// `O` is the result's type: as for [`Grid::stitch`], or for labels an integer type.
///
/// ```
/// use medvox::{Context, Grid, Stitched, Stitcher, StitcherOptions, ndarray::array};
///
/// let (context, grid) = (Context::default(), Grid::windows(&[3], &[2], &Default::default())?);
/// let mut stitcher = Stitcher::<u8>::new(&grid, 2, &StitcherOptions::default().output(Stitched::Labels))?;
/// stitcher.add(&context, array![[[1f32, 1.], [0., 0.]]].view())?;
/// stitcher.add(&context, array![[[0f32, 0.], [3., 3.]]].view())?;
/// assert_eq!(stitcher.finish()?, array![0, 1, 1].into_dyn());
/// # Ok::<(), medvox::Error>(())
/// ```
pub struct Stitcher<O> {
    state: stitcher::Stitcher,
    out: ArrayD<O>,
}

impl<O: Element> Stitcher<O> {
    /// For patches of `channels` channels.
    pub fn new(grid: &Grid, channels: usize, options: &StitcherOptions) -> Result<Self> {
        guard(|| {
            let state = stitcher::Stitcher::new(grid.0.clone(), channels, options)?;
            Ok(Self { out: zeros("out", &state.out_shape(), Order::RowMajor)?, state })
        })
    }

    /// Adds the grid's next patches, of shape (N, C, patch...). A batch that is refused changes nothing.
    pub fn add<'c>(
        &mut self,
        call: impl Into<Call<'c>>,
        patches: ArrayView<'_, impl Element, impl Dimension>,
    ) -> Result<()> {
        call.into()
            .run(|call| self.state.add(call, &input("patches", patches)?, output("out", self.out.view_mut(), &[])?))
    }

    /// The values, of shape (C, shape...), or the labels. Fails unless every patch has been added.
    pub fn finish(mut self) -> Result<ArrayD<O>> {
        guard(|| self.state.finish()).map(|()| self.out)
    }
}

impl<O> fmt::Debug for Stitcher<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stitcher").field("shape", &self.out.shape()).finish_non_exhaustive()
    }
}
