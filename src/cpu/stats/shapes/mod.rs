//! The sums of each structure's shape, from the runs of a label map.
//!
//! A row of cells lies between four rows of voxels. Its cells change only where a run of one of those ends, so the four
//! lists of runs are merged, and each stretch between two ends is added at once. The work follows the surfaces.

mod tips;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use crate::cpu::Workers;
use crate::cpu::labels::runs::{Plane, Run};
use crate::cpu::labels::segments::{Tile, tiles_of};
use crate::model::stats::shapes::cells::Cells;
use crate::model::stats::shapes::{Request, Sums, Surveyed};
use crate::model::{Result, View, alloc};
use crate::vectorised;

/// A tile also reads the plane before it, so it has several where that still leaves each thread some tiles.
const TILE_VOXELS: [usize; 2] = [1 << 17, 1 << 22];

pub fn survey(workers: Workers, map: &View, request: &Request) -> Result<Surveyed> {
    let voxels = (map.len() / (8 * workers.threads())).clamp(TILE_VOXELS[0], TILE_VOXELS[1]);
    let summing = workers.stage(0.0, if request.tip_axes.is_some() { 0.6 } else { 1.0 });
    let start = || Ok((Structures::default(), <[Plane; 2]>::default()));
    let work = |(structures, planes): &mut (Structures, [Plane; 2]), tile| {
        structures.add_tile(map, request.cells, tile, planes)
    };
    let states = summing.fold(tiles_of(map, voxels), start, work)?;
    let tips = request.tip_axes.map(|axes| tips::find(workers.stage(0.6, 1.0), map, axes)).transpose()?;
    Ok(Surveyed {
        sums: alloc::collect(states.into_iter().flat_map(|state| state.0.sums))?,
        tips: tips.unwrap_or_default(),
    })
}

/// A thread's sums for each label that it has met.
struct Structures {
    sums: Vec<(i64, Sums)>,
    places: FxHashMap<i64, usize>,
    /// By a label's lowest byte: the last such label, and its place. It spares most look-ups.
    recent: [(i64, usize); 256],
}

impl Default for Structures {
    fn default() -> Self {
        Self { sums: Vec::new(), places: FxHashMap::default(), recent: [(0, 0); 256] }
    }
}

impl Structures {
    /// `label` is not 0.
    #[inline(always)]
    fn of(&mut self, label: i64) -> Result<&mut Sums> {
        let recent = label as u8 as usize;
        if self.recent[recent].0 != label {
            self.recent[recent] = (label, self.place(label)?);
        }
        Ok(&mut self.sums[self.recent[recent].1].1)
    }

    #[cold]
    fn place(&mut self, label: i64) -> Result<usize> {
        alloc::reserve_key(&mut self.places)?;
        let place = *self.places.entry(label).or_insert(self.sums.len());
        if place == self.sums.len() {
            alloc::push(&mut self.sums, (label, Sums::zeroed()))?;
        }
        Ok(place)
    }

    /// A tile has the cells that lie before its voxels, and at the end of an axis those after them too.
    fn add_tile(&mut self, map: &View, cells: &Cells, tile: Tile, [behind, here]: &mut [Plane; 2]) -> Result<()> {
        let [depth, height, width] = [0, 1, 2].map(|axis| map.shape()[axis]);
        let (first_line, outside) =
            (tile.lines.start.saturating_sub(1), [Run { start: 0, stop: width, label: 0, part: 0 }]);
        let lines = map.slice(1, first_line..tile.lines.end);
        if tile.planes.start > 0 {
            here.read(&lines, tile.planes.start - 1, None)?;
        }
        for z in tile.planes.start..tile.planes.end + usize::from(tile.planes.end == depth && !cells.is_flat) {
            std::mem::swap(behind, here);
            if z < depth {
                here.read(&lines, z, None)?;
            }
            let layers = [if cells.is_flat { (&*here, z) } else { (&*behind, z.wrapping_sub(1)) }, (&*here, z)];
            for y in tile.lines.start..tile.lines.end + usize::from(tile.lines.end == height) {
                let rows: [&[Run]; 4] = std::array::from_fn(|row| {
                    let ((plane, z), y) = (layers[row / 2], (y + row % 2).wrapping_sub(1));
                    if z < depth && y < height { plane.row(y - first_line) } else { &outside }
                });
                for run in rows[3].iter().filter(|run| run.label != 0) {
                    self.of(run.label)?.add_run([z as u64, y as u64], run.start as u64, run.stop as u64);
                }
                vectorised!(_ => self.add_cells(cells, rows, width))?;
            }
        }
        Ok(())
    }

    /// Each of `rows` has runs for its whole `width`.
    #[inline(always)]
    fn add_cells(&mut self, cells: &Cells, rows: [&[Run]; 4], width: usize) -> Result<()> {
        let (mut next, mut left, mut x) = ([0; 4], [0; 4], 0);
        while x < width {
            let runs: [&Run; 4] = std::array::from_fn(|row| &rows[row][next[row]]);
            let (right, stop) = (runs.map(|run| run.label), runs.iter().fold(width, |stop, run| stop.min(run.stop)));
            self.add_stretch(cells, left, right, (stop - x - 1) as u64)?;
            (0..4).for_each(|row| next[row] += usize::from(runs[row].stop == stop));
            (left, x) = (right, stop);
        }
        self.add_stretch(cells, left, [0; 4], 0)
    }

    /// Adds the cell between two columns of labels, and `more` cells that have the right one on both sides.
    #[inline(always)]
    fn add_stretch(&mut self, cells: &Cells, left: [i64; 4], right: [i64; 4], more: u64) -> Result<()> {
        let labels: [i64; 8] = std::array::from_fn(|bit| if bit < 4 { left[bit] } else { right[bit - 4] });
        let code_of = |label: i64| (0..8).fold(0u8, |code, bit| code | u8::from(labels[bit] == label) << bit);
        let mut todo = !code_of(0);
        while todo != 0 {
            let label = labels[todo.trailing_zeros() as usize];
            let code = code_of(label);
            let [first, others] = [code, code & 0xF0 | code >> 4].map(|code| cells.by_code[usize::from(code)]);
            let sums = self.of(label)?;
            sums.area += first.area + more * others.area;
            sums.surplus = sums.surplus.wrapping_add(first.surplus).wrapping_add(more.wrapping_mul(others.surplus));
            todo &= !code;
        }
        Ok(())
    }
}
