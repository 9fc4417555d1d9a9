//! The stored form of a channel's pooled cells, as docs/summary-format.md lays it out.

use super::bytes::{Reader, Writer, check};
use super::layer::{EXPONENTS, FARTHEST_CELL, Layer, cell_of, finest_exponent};
use super::{MOST_POOLED, Sketch};
use crate::model::Result;
use crate::model::stats::Extent;

pub fn encode(out: &mut Writer, Sketch { extent, layers }: &Sketch) -> Result<()> {
    out.integers([extent.nan, extent.infinite[0], extent.infinite[1], layers.len() as u64])?;
    if !layers.is_empty() {
        out.floats(&[extent.low, extent.high])?;
    }
    for Layer { exponent, exact, cells } in layers {
        out.integers([(exponent - EXPONENTS.start) as u64, u64::from(*exact), cells.len() as u64])?;
        let mut next = -FARTHEST_CELL;
        for &(cell, count) in cells {
            out.integers([(cell - next) as u64, count])?;
            next = cell + 1;
        }
    }
    Ok(())
}

pub fn decode(input: &mut Reader) -> Result<Sketch> {
    let (mut extent, count) = decode_head(input)?;
    let layers = input.items(count, 5, |input| {
        let exponent = input.integer("an exponent", 0..=EXPONENTS.len() as u64 - 1)? as i32 + EXPONENTS.start;
        let (exact, count) = (input.flag("a flag")?, input.integer("a count of cells", 1..=usize::MAX as u64)?);
        let cells = decode_cells(input, count as usize, -FARTHEST_CELL, &mut extent)?;
        let [least, most] = [extent.low, extent.high].map(|value| cell_of(value, exponent));
        check(cells[0].0 as f64 >= least && cells[cells.len() - 1].0 as f64 <= most, "a cell")?;
        Ok(Layer { exponent, exact, cells })
    })?;
    check(layers.is_sorted_by(|a, b| a.kind() < b.kind()), "a list of layers")?;
    Ok(Sketch { extent, layers })
}

/// Format 1 has one layer: the finest that covers the whole range.
pub fn decode_format_1(input: &mut Reader) -> Result<Sketch> {
    let (mut extent, count) = decode_head(input)?;
    if count == 0 {
        return Ok(Sketch { extent, layers: Vec::new() });
    }
    let range = [extent.low, extent.high];
    let (exponent, exact) = (finest_exponent(range), input.flag("a flag")?);
    let [first, last] = range.map(|value| cell_of(value, exponent) as i64);
    let cells = decode_cells(input, count, first, &mut extent)?;
    check(cells[0].0 == first && cells[count - 1].0 == last, "a cell")?;
    Ok(Sketch { extent, layers: vec![Layer { exponent, exact, cells }] })
}

/// All of the extent but the count of finite values, and the number of items that follow.
fn decode_head(input: &mut Reader) -> Result<(Extent, usize)> {
    let mut extent = Extent::NOTHING;
    extent.nan = decode_count(input, 0, &extent)?;
    for side in 0..2 {
        extent.infinite[side] = decode_count(input, 0, &extent)?;
    }
    let items = input.integer("a count of cells", 0..=1 << 16)? as usize;
    if items > 0 {
        (extent.low, extent.high) = (input.float()? + 0.0, input.float()? + 0.0);
        check(extent.low.is_finite() && extent.high.is_finite() && extent.low <= extent.high, "a pooled range")?;
    }
    Ok((extent, items))
}

/// `count` cells from the cell `next` on, whose values are added to `extent`.
fn decode_cells(input: &mut Reader, count: usize, mut next: i64, extent: &mut Extent) -> Result<Vec<(i64, u64)>> {
    input.items(count, 2, |input| {
        let cell = next + input.integer("a cell", 0..=2 * FARTHEST_CELL as u64)? as i64;
        check(cell < FARTHEST_CELL, "a cell")?;
        let values = decode_count(input, 1, extent)?;
        (next, extent.finite) = (cell + 1, extent.finite + values);
        Ok((cell, values))
    })
}

/// A count of values for which there is room beside those of `extent`.
fn decode_count(input: &mut Reader, least: u64, extent: &Extent) -> Result<u64> {
    input.integer("a pooled count", least..=MOST_POOLED - extent.ordered() - extent.nan)
}
