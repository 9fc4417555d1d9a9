//! Statistics of an image under a label map.

pub mod case;
pub mod case_tables;
pub mod label_stats;
pub mod shapes;
pub mod summary;

use super::{Backend, Call};
use crate::model::stats::{Blocks, Engine, Geometry};
use crate::model::{Result, Spacing, View};
use crate::{cpu, ensure, gpu};

/// An image with a channel axis and three spatial axes, and its label map.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    image: View<'a>,
    labels: Option<View<'a>>,
    geometry: Geometry,
}

impl<'a> Inputs<'a> {
    fn new(image: View<'a>, labels: Option<View<'a>>, spacing: Spacing) -> Result<Self> {
        let (shape, axes) = (image.shape(), spacing.axes());
        ensure!(
            shape.len() == axes || shape.len() == axes + 1,
            Shape,
            "image has shape {shape:?}, but must have {axes} spatial axes and at most a channel axis before them"
        );
        let (channels, spatial) = shape.split_at(shape.len() - axes);
        if let Some(labels) = &labels {
            labels.ensure_shape(spatial, "the spatial shape of image is")?;
        }
        let geometry = Geometry::new(channels.iter().product(), spatial, spacing)?;
        let image = match (channels.is_empty(), axes) {
            (false, 2) => image.with_rank(4).permuted(&[1, 0, 2, 3]),
            _ => image.with_rank(4),
        };
        Ok(Self { image, labels: labels.map(|labels| labels.with_rank(3)), geometry })
    }

    /// Runs `work` on the call's back end, unless there are no voxels. It also gets the labels where they are fastest.
    fn with_engine(
        &self,
        call: &Call,
        backend: &Backend,
        work: impl FnOnce(&mut dyn Engine, Option<View>) -> Result<()>,
    ) -> Result<()> {
        match backend {
            _ if self.image.is_empty() => Ok(()),
            Backend::Cpu(workers) => work(&mut cpu::stats::Engine::new(*workers, self.image, self.labels), self.labels),
            Backend::Gpu(session) => {
                let (image, labels) =
                    (session.input(&self.image)?, self.labels.map(|view| session.input(&view)).transpose()?);
                let labels = labels.as_ref().map(|staged| staged.view());
                work(&mut gpu::stats::Engine::new(session, &call.progress, image.view(), labels)?, labels)
            }
        }
    }

    fn backend<'c>(&self, call: &'c Call<'c>) -> Result<Backend<'c>> {
        call.backend(&std::iter::once(&self.image).chain(&self.labels).collect::<Vec<_>>())
    }
}

/// Puts one channel's blocks among those of all `channels`, which go by label and then by channel.
fn place_channel(all: &mut Blocks, blocks: Blocks, channel: usize, channels: usize) -> Result<()> {
    if channels == 1 {
        *all = blocks;
        return Ok(());
    }
    if channel == 0 {
        *all = Blocks::new(blocks.rows().len() * channels, all.percentiles())?;
    }
    blocks.rows().enumerate().for_each(|(row, block)| all.row_mut(row * channels + channel).copy_from_slice(block));
    Ok(())
}
