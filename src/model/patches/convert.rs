//! What extraction does to each voxel on its way into a patch: clip, subtract, divide, and change its type.

use bytemuck::{Pod, Zeroable};

use crate::ensure;
use crate::model::options::ExtractOptions;
use crate::model::{DType, Result, View, alloc};

/// An `f64` holds each whole number up to here.
const EXACT: f64 = (1u64 << 53) as f64;

/// The steps of one channel. Each that was not asked for changes nothing.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Scaling {
    pub low: f64,
    pub high: f64,
    pub subtract: f64,
    pub divide: f64,
}

pub struct Conversion {
    /// One for each channel.
    pub scalings: Vec<Scaling>,
    pub channel_axis: usize,
    /// Whether the arithmetic is in `f64`. Otherwise both the image and the patches fit `f32`, and it is in that.
    pub is_wide: bool,
}

impl Conversion {
    /// `None` for a plain copy. `image` has four axes.
    pub fn new(options: &ExtractOptions, image: &View, channel_axis: usize, patches: &View) -> Result<Option<Self>> {
        let (from, to, channels) = (image.dtype(), patches.dtype(), image.shape()[channel_axis]);
        let lists =
            [("clip", options.clip.len()), ("subtract", options.subtract.len()), ("divide", options.divide.len())];
        for (name, length) in lists {
            ensure!(
                length <= 1 || length == channels,
                Shape,
                "{name} is for {length} channels, but image has {channels}"
            );
        }
        if from == to && lists.iter().all(|list| list.1 == 0) {
            return Ok(None);
        }
        let fits_f32 = |dtype: DType| dtype.size() <= 2 || dtype == DType::F32;
        let is_wide = !(fits_f32(from) && fits_f32(to) && to.is_float());
        let scalings = alloc::try_collect((0..channels).map(|channel| {
            let scaling = Scaling::new(options, channel, is_wide)?;
            if !to.is_float() {
                scaling.ensure_whole(from, patches)?;
            }
            Ok(scaling)
        }))?;
        Ok(Some(Self { scalings, channel_axis, is_wide }))
    }

    /// `order` with the channels first, so that all of a row has one scaling.
    pub fn channels_first(&self, mut order: [usize; 4]) -> [usize; 4] {
        order.sort_by_key(|&axis| axis != self.channel_axis);
        order
    }
}

fn of_channel<T: Copy>(values: &[T], channel: usize) -> Option<T> {
    values.get(channel).or(values.first()).copied()
}

impl Scaling {
    fn new(options: &ExtractOptions, channel: usize, is_wide: bool) -> Result<Self> {
        let [low, high] = of_channel(&options.clip, channel).unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        let subtract = of_channel(&options.subtract, channel).unwrap_or(0.0);
        let divide = of_channel(&options.divide, channel).unwrap_or(1.0);
        let as_used = |value: f64| if is_wide { value } else { (value as f32).into() };
        ensure!(low <= high, Argument, "clip is ({low:?}, {high:?}), but must be a low number and then a high one");
        ensure!(as_used(subtract).is_finite(), Argument, "subtract is {subtract:?}, but must be finite");
        let can_divide = as_used(divide).is_finite() && as_used(divide) != 0.0;
        ensure!(can_divide, Argument, "divide is {divide:?}, but must be finite and not 0");
        Ok(Self { low, high, subtract, divide })
    }

    /// Integer patches must hold every value that can come, exactly.
    fn ensure_whole(&self, from: DType, patches: &View) -> Result<()> {
        let (name, to) = (patches.name(), patches.dtype().name());
        let [least, most] = from.whole_range().map(|end| (end as f64).clamp(self.low, self.high));
        let is_whole =
            !from.is_float() && (self.subtract, self.divide, least.fract(), most.fract()) == (0.0, 1.0, 0.0, 0.0);
        ensure!(
            is_whole,
            Type,
            "{name} has type {to}, but a float image, subtract, divide or a fraction in clip needs a float type"
        );
        let [lowest, highest] = patches.dtype().whole_range().map(|end| (end as f64).clamp(-EXACT, EXACT));
        ensure!(
            lowest <= least && most <= highest,
            Type,
            "{name} has type {to}, but {} can hold {least} to {most}: give clip within {lowest} to {highest}",
            from.name()
        );
        Ok(())
    }
}
