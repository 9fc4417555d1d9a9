//! Extraction that changes the values.

use super::THREADS;
use super::extract::schedule;
use super::geometry::nest_near;
use super::params::{ConvertParams, ELEMENT_ROWS, ExtractParams, Loops, PATCH_THREADS, Source, Tensor};
use super::source::Axes;
use crate::gpu::Session;
use crate::model::patches::convert::Conversion;
use crate::model::patches::patch::Windows;
use crate::model::{Result, View, ViewMut};

crate::kernels!("patches_convert");

pub fn convert(
    session: &Session,
    image: &View,
    windows: &Windows,
    conversion: &Conversion,
    out: ViewMut,
) -> Result<()> {
    let (image, out) = (session.input(image)?, session.output(out)?);
    // Neighbouring lanes follow the output. If the image has another fastest axis, each thread's rows follow that.
    let order = nest_near(out.view().index(0, 0).memory_order(), image.view().memory_order::<4>()[3]);
    let axes = Axes::plain(conversion.channels_first(order));
    let tasks = Loops::new(axes.size(windows.size), [1, 1, ELEMENT_ROWS, 1], [0, 1, 2, 3]);
    let (schedule, threads) = schedule(tasks, windows, 1);
    let unfilled = Windows { fill: 0, ..*windows };
    let (source, _starts) = Source::new(session, &image.view(), &unfilled, axes, image.view().dtype().size())?;
    let scalings = session.upload(&conversion.scalings)?;
    let extract = ExtractParams { source, out: axes.tensor(Tensor::of(&out.view())), schedule };
    let params = ConvertParams { extract, scalings: scalings.ptr(), fill: windows.fill };
    session.launch(if conversion.is_wide { CONVERT_64 } else { CONVERT_32 }, threads.div_ceil(THREADS), &params)?;
    out.finish()
}
