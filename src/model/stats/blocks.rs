//! The figures that describe one set of intensities.

use bytemuck::{Pod, Zeroable};

use crate::model::percentile::{self, Position};
use crate::model::{Result, Role, Table, alloc};

/// The places of the figures in a block. The percentiles follow. Counts are exact, being under 2^53.
pub const COUNT: usize = 0;
pub const NAN_COUNT: usize = 1;
pub const MIN: usize = 2;
pub const MAX: usize = 3;
pub const MEAN: usize = 4;
pub const STDEV: usize = 5;
pub const MEDIAN: usize = 6;
pub const PERCENTILES: usize = 7;

/// How many values of each kind a set holds, and the range of the finite ones.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Extent {
    pub finite: u64,
    pub nan: u64,
    /// The counts of minus and plus infinity.
    pub infinite: [u64; 2],
    pub low: f64,
    pub high: f64,
}

impl Extent {
    pub const NOTHING: Self = Self { finite: 0, nan: 0, infinite: [0; 2], low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// The values that have a rank: all but NaN.
    pub fn ordered(&self) -> u64 {
        self.finite + self.infinite[0] + self.infinite[1]
    }

    pub fn join(&self, other: &Self) -> Self {
        Self {
            finite: self.finite + other.finite,
            nan: self.nan + other.nan,
            infinite: [0, 1].map(|side| self.infinite[side] + other.infinite[side]),
            // Adding 0 turns -0 into 0, which `min` and `max` do not tell apart.
            low: self.low.min(other.low) + 0.0,
            high: self.high.max(other.high) + 0.0,
        }
    }

    /// The ranks among the finite values that a block needs: the median's, then two for each percentile. There must be
    /// a finite value.
    pub fn ranks(&self, percentiles: &[f64]) -> impl Iterator<Item = u64> {
        let pairs = percentiles.iter().map(|&q| Position::new(q, self.ordered())).flat_map(|at| [at.low, at.high]);
        let ranks = std::iter::once((self.ordered() - 1) / 2).chain(pairs);
        ranks.map(|rank| rank.saturating_sub(self.infinite[0]).min(self.finite - 1))
    }
}

/// What a back end finds in a set. Without a finite value, only `extent` is read.
pub struct Found<'a> {
    pub extent: Extent,
    /// The mean and standard deviation of the finite values.
    pub moments: (f64, f64),
    /// The values at [`Extent::ranks`].
    pub ranked: &'a [f64],
}

impl Found<'_> {
    pub fn finish(&self, percentiles: &[f64], block: &mut [f64]) {
        let Extent { finite, nan, infinite, low, high } = self.extent;
        let ordered = self.extent.ordered();
        block.fill(f64::NAN);
        (block[COUNT], block[NAN_COUNT]) = ((ordered + nan) as f64, nan as f64);
        if ordered == 0 {
            return;
        }
        let at = |rank: u64, value: Option<&f64>| match value {
            _ if rank < infinite[0] => f64::NEG_INFINITY,
            Some(value) if rank < infinite[0] + finite => value + 0.0,
            _ => f64::INFINITY,
        };
        (block[MIN], block[MAX]) = (at(0, Some(&low)), at(ordered - 1, Some(&high)));
        block[MEDIAN] = at((ordered - 1) / 2, self.ranked.first());
        (block[MEAN], block[STDEV]) = match infinite {
            [0, 0] => (self.moments.0.max(low).min(high) + 0.0, self.moments.1),
            [0, _] => (f64::INFINITY, f64::NAN),
            [_, 0] => (f64::NEG_INFINITY, f64::NAN),
            _ => (f64::NAN, f64::NAN),
        };
        for (i, &q) in percentiles.iter().enumerate() {
            let place = Position::new(q, ordered);
            let (low, high) = (at(place.low, self.ranked.get(2 * i + 1)), at(place.high, self.ranked.get(2 * i + 2)));
            block[PERCENTILES + i] = place.between(low, high);
        }
    }
}

/// Blocks for one list of percentiles.
#[derive(Debug)]
pub struct Blocks {
    pub width: usize,
    pub figures: Vec<f64>,
}

impl Blocks {
    /// `rows` blocks of sets without a value.
    pub fn new(rows: usize, percentiles: usize) -> Result<Self> {
        let width = PERCENTILES + percentiles;
        let mut figures = alloc::filled(alloc::product("the result", &[rows, width])?, f64::NAN)?;
        figures.chunks_exact_mut(width).for_each(|block| block[..MIN].fill(0.0));
        Ok(Self { width, figures })
    }

    pub fn percentiles(&self) -> usize {
        self.width - PERCENTILES
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.figures[row * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.figures[row * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.figures.chunks_exact(self.width)
    }

    /// Adds a block of a set without a value, and lends it.
    pub fn push(&mut self) -> Result<&mut [f64]> {
        alloc::reserve(&mut self.figures, self.width)?;
        let start = self.figures.len();
        self.figures.extend((0..self.width).map(|place| if place < MIN { 0.0 } else { f64::NAN }));
        Ok(&mut self.figures[start..])
    }

    /// Makes every figure NaN where a voxel is.
    pub fn propagate_nan(&mut self) {
        let blocks = self.figures.chunks_exact_mut(self.width);
        blocks.filter(|block| block[NAN_COUNT] > 0.0).for_each(|block| block[MIN..].fill(f64::NAN));
    }

    /// Adds the counts and the figures to `table`.
    pub fn add_columns(&self, table: &mut Table, percentiles: &[f64]) -> Result<()> {
        table.add_ints("count", Role::Score, self.rows().map(|block| block[COUNT] as i64))?;
        table.add_ints("nan_count", Role::Score, self.rows().map(|block| block[NAN_COUNT] as i64))?;
        self.add_figures(table, percentiles)
    }

    pub fn add_figures(&self, table: &mut Table, percentiles: &[f64]) -> Result<()> {
        let fixed = ["min", "max", "mean", "stdev", "median"].map(String::from);
        let names = fixed.into_iter().chain(percentiles.iter().map(|&q| percentile::column("p", q)));
        (MIN..)
            .zip(names)
            .try_for_each(|(place, name)| table.add_floats(&name, Role::Score, self.rows().map(|block| block[place])))
    }
}
