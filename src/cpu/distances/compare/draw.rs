//! Turns two lists of segments into bricks for all rows at once, as `scan` does with two maps.

use rustc_hash::FxHashMap;

use super::brick::{self, Bits, Key};
use super::masks::{Choices, Piece};
use super::memory_order;
use super::scan::Scanned;
use crate::cpu::Workers;
use crate::cpu::labels::segments::{Segment, on_lines};
use crate::model::distances::compare::Request;
use crate::model::{Result, alloc};
use crate::vectorised;

/// The lines of a 2D image in one item of work. In 3D an item is one layer of bricks.
const LINES: u32 = 128;

/// Each label's bricks in one item.
#[derive(Default)]
struct Canvas {
    slots: FxHashMap<(i64, Key), usize>,
    bricks: Vec<(i64, Key, Bits)>,
}

impl Canvas {
    fn draw(&mut self, &Segment { line: [z, y], start, stop, label }: &Segment) -> Result<()> {
        for x in start / 8..stop.div_ceil(8) {
            let key = brick::key([z / 8, y / 8, x].map(|position| position as usize));
            alloc::reserve_key(&mut self.slots)?;
            let slot = *self.slots.entry((label, key)).or_insert(self.bricks.len());
            if slot == self.bricks.len() {
                alloc::push(&mut self.bricks, (label, key, [0; 8]))?;
            }
            let (from, to) = (start.saturating_sub(8 * x), (stop - 8 * x).min(8));
            self.bricks[slot].2[z as usize % 8] |= ((1 << to) - (1 << from)) << (y % 8 * 8);
        }
        Ok(())
    }
}

/// A segment's label is a source of the request's rows.
pub fn draw(workers: Workers, request: &Request, maps: &[Vec<Segment>; 2]) -> Result<Scanned> {
    let choices = Choices::new(request.rows.unwrap_or_default())?;
    let [depth, height, _] = memory_order(request).map(|axis| request.maps[1].shape()[axis + 1] as u32);
    let items = if depth == 1 { height.div_ceil(LINES) } else { depth.div_ceil(8) };
    let first_line = |item: u32| if depth == 1 { [0, item * LINES] } else { [8 * item, 0] };
    let pieces = workers.at_most((maps[0].len() + maps[1].len()) >> 12).map_with(
        0..items,
        || Ok((Canvas::default(), Piece::default())),
        |(canvas, piece), item| {
            piece.clear();
            for (segments, side) in maps.iter().zip(0..) {
                canvas.slots.clear();
                let segments = on_lines(segments, first_line(item)..first_line(item + 1));
                segments.iter().try_for_each(|segment| canvas.draw(segment))?;
                for (label, key, bits) in canvas.bricks.drain(..) {
                    choices.holding(label).try_for_each(|row| piece.add(row, side, key, &bits))?;
                }
            }
            vectorised!(_ => piece.sorted())
        },
    )?;
    Ok(Scanned { pieces, is_in_step: true })
}
