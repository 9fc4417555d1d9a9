//! The passes over a large group after its first look, which find the keys at the wanted ranks.
//!
//! ```text
//! windows = the coarse bins that hold a wanted rank
//! while the windows hold too many keys to copy, and are more than one key wide:
//!     count the keys inside them in finer bins; windows = those that hold a wanted rank
//! copy the keys inside the windows, and select among those
//! ```
//!
//! Few keys lie in a window, so a pass drops the rest by their coarse bins, 64 at a time, before it looks at any
//! singly.

use bytemuck::cast_slice;

use super::coarse::{self, Coarse};
use super::counting::count_by;
use super::float32;
use super::keys::{Coding, Key, Seen, range};
use super::select::{self, Wanted, Window};
use super::source::LARGEST_BATCH;
use super::team::{SMALL_GROUP, Team, sum_counts};
use crate::model::stats::Extent;
use crate::model::stats::moments::{Frame, Sums};
use crate::model::{Result, alloc};
use crate::vectorised;

/// What the first pass over a group found.
pub struct FirstLook<K> {
    pub coarse: Coarse<K>,
    /// The finite keys in each coarse bin.
    pub counts: Vec<u64>,
    /// Its counts are exact, but its range may be too wide by up to a bin at each end.
    pub extent: Extent,
    /// Whether [`float32::sift`] can read the group.
    pub is_finite_float32: bool,
}

pub struct Narrowed<K> {
    /// The keys at the wanted ranks.
    pub keys: Vec<K>,
    /// The exact extent.
    pub seen: Seen<K>,
    /// The rough sums of the moments, and the frame that they were taken in.
    pub sums: Sums,
    pub frame: Frame,
}

pub struct Narrowing<'a, K> {
    team: &'a Team<'a>,
    look: &'a FirstLook<K>,
    coding: Coding<K>,
    /// Ascending.
    ranks: &'a [u64],
    /// Ascending, each `1 << width` keys wide and inside one coarse bin.
    windows: Vec<Window<K>>,
    width: u32,
    frame: Frame,
    /// `None` until the first pass, which adds them up on its way.
    sums: Option<Sums>,
    seen: Seen<K>,
}

/// The window that holds `rank`.
fn holding<K: Key>(windows: &[Window<K>], rank: u64) -> Window<K> {
    windows[windows.partition_point(|window| window.below <= rank) - 1]
}

impl<'a, K: Key> Narrowing<'a, K> {
    /// The group has a finite value, and `ranks` ascend and include the median's.
    pub fn new(team: &'a Team<'a>, look: &'a FirstLook<K>, ranks: &'a [u64]) -> Self {
        let (coding, FirstLook { coarse, counts, extent, .. }) = (Coding::new(team.dtype()), look);
        let (all, mut windows) = (Window { low: coarse.low, below: 0, count: extent.finite }, Vec::new());
        select::narrow_down(all, coarse.shift, counts, ranks, &mut windows);
        let median = extent.ranks(&[]).next().unwrap_or(0);
        let frame = Frame::new(extent.low, extent.high, coding.value(holding(&windows, median).low));
        Self { team, look, coding, ranks, windows, width: coarse.shift, frame, sums: None, seen: Seen::NOTHING }
    }

    /// Makes at least one pass, since the sums need it.
    pub fn run(mut self) -> Result<Narrowed<K>> {
        let keys = loop {
            if self.windows.iter().map(|window| window.count).sum::<u64>() <= SMALL_GROUP as u64 {
                break self.gather()?;
            }
            self.refine()?;
            if self.width == 0 {
                break self.ranks.iter().map(|&rank| holding(&self.windows, rank).low).collect();
            }
        };
        Ok(Narrowed { keys, seen: self.seen, sums: self.sums.unwrap_or_default(), frame: self.frame })
    }

    /// Copies the keys inside the windows, and selects among those.
    fn gather(&mut self) -> Result<Vec<K>> {
        let sizes: Vec<_> = self.windows.iter().map(|window| window.count as usize).collect();
        let mut by_thread = self.pass(
            || alloc::try_collect(sizes.iter().map(|&size| alloc::with_capacity(size))),
            |kept: &mut Vec<Vec<K>>, window, key, times| kept[window].extend(std::iter::repeat_n(key, times as usize)),
        )?;
        let (mut found, mut later_ranks) = (Vec::with_capacity(self.ranks.len()), self.ranks);
        for (i, window) in self.windows.iter().enumerate() {
            let mut keys = std::mem::take(&mut by_thread[0][i]);
            by_thread[1..].iter().for_each(|kept| keys.extend_from_slice(&kept[i]));
            let ranks;
            (ranks, later_ranks) =
                later_ranks.split_at(later_ranks.partition_point(|&rank| rank < window.below + window.count));
            let (mut bins, ends) = (alloc::zeroed(keys.len().next_multiple_of(64))?, range(keys.iter().copied()));
            found.extend(select::in_memory(
                self.coding,
                (&keys, &mut bins),
                ends,
                &select::ranks_inside(&[*window], ranks),
            )?);
        }
        Ok(found)
    }

    /// Cuts each window into `1 << bits` bins, and makes those that hold a wanted rank the new windows.
    fn refine(&mut self) -> Result<()> {
        // All threads' counts together take no more than a byte for each voxel, but for a floor of 16 bins a window.
        let affordable = self.team.voxels() / 4 / self.team.workers.threads() / self.windows.len();
        let bits = affordable.max(16).ilog2().min(16).min(self.width);
        let (shift, bins, low) = (self.width - bits, self.windows.len() << bits, self.look.coarse.low);
        let count = move |counts: &mut Vec<u32>, window: usize, key: K, times| {
            let bin = (key.above(low) >> shift) as usize & ((1 << bits) - 1);
            counts[window << bits | bin] += times;
        };
        let (counts, mut windows) = (sum_counts(&self.pass(|| alloc::zeroed(bins), count)?)?, Vec::new());
        for (&window, counts) in self.windows.iter().zip(counts.chunks(1 << bits)) {
            select::narrow_down(window, shift, counts, self.ranks, &mut windows);
        }
        (self.windows, self.width) = (windows, shift);
        Ok(())
    }

    /// One pass that calls `add(state, window, key, times)` for the keys inside the windows, with a state for each
    /// thread.
    fn pass<S: Send>(
        &mut self,
        start: impl Fn() -> Result<S> + Sync,
        add: impl Fn(&mut S, usize, K, u32) + Sync + Copy,
    ) -> Result<Vec<S>> {
        let (coding, coarse) = (self.coding, self.look.coarse);
        let summing = self.sums.is_none().then_some(self.frame);
        let sieve = Sieve::new(coarse, &self.windows, self.width)?;
        let read_batch = |visitor: &mut Visitor<K, S>, bytes: &[u8]| {
            let Visitor { state, seen, sums, keys, bins, room } = visitor;
            let keys = coding.finite_keys(bytes, keys, seen);
            if let Some(frame) = summing {
                coding.add_terms::<false>(keys, frame, sums);
            }
            vectorised!(_ => bins.iter_mut().zip(&*keys).for_each(move |(bin, &key)| *bin = coarse.bin(key)));
            sieve.sort_in(keys, bins, room, state, add);
        };
        let start = || Visitor::new(start()?);
        let visitors = match summing.filter(|_| self.look.is_finite_float32) {
            None => self.team.fold(start, read_batch)?,
            Some(frame) => self.team.fold_pieces(start, |visitor, source, piece, batch| {
                let Visitor { state, seen, sums, room, .. } = visitor;
                let visit = &mut |keys: &[i32], bins: &[u16]| sieve.sort_in(cast_slice(keys), bins, room, state, add);
                let (ends, rest) = float32::sift((source, piece, batch), (frame, sums), visit);
                seen.add_finite(piece.voxels - rest.len(), ends.map(|key| K::wrap(key.into())));
                read_batch(visitor, cast_slice(rest));
            })?,
        };
        self.seen = visitors.iter().fold(Seen::NOTHING, |seen, visitor| seen.join(visitor.seen));
        let sums = self.sums.get_or_insert_default();
        visitors.iter().for_each(|visitor| sums.add(visitor.sums.0));
        Ok(visitors.into_iter().map(|visitor| visitor.state).collect())
    }
}

/// Tells which window a key lies in, if any.
struct Sieve<'a, K> {
    coarse: Coarse<K>,
    windows: &'a [Window<K>],
    width: u32,
    /// The coarse bins that hold a window.
    wanted: Wanted,
    /// For each of those, its last window.
    last: Box<[u16; coarse::BINS]>,
}

impl<'a, K: Key> Sieve<'a, K> {
    fn new(coarse: Coarse<K>, windows: &'a [Window<K>], width: u32) -> Result<Self> {
        let mut last: Box<[u16; coarse::BINS]> = alloc::zeroed(coarse::BINS)?.try_into().expect("the length is right");
        windows.iter().zip(0..).for_each(|(window, number)| last[coarse.index(window.low)] = number);
        let wanted = Wanted::new(windows.iter().map(|window| coarse.bin(window.low)))?;
        Ok(Self { coarse, windows, width, wanted, last })
    }

    /// Calls `add(state, window, key, times)` for those of `keys` that lie in a window. `bins` has their coarse bins.
    #[inline]
    fn sort_in<S>(
        &self,
        keys: &[K],
        bins: &[u16],
        room: &mut [K],
        state: &mut S,
        add: impl Fn(&mut S, usize, K, u32) + Copy,
    ) {
        let keys = self.wanted.keep(keys, bins, room);
        vectorised!(_ => {
            // Copies, which stay in registers while `add` writes to memory.
            let (coarse, windows, width, last, add) = (self.coarse, self.windows, self.width, &*self.last, add);
            if width == coarse.shift {
                // Each window is a whole coarse bin. Sparing the search gains about 10% on the body as floats.
                return count_by(keys, #[inline(always)] |key, times| {
                    add(state, last[coarse.index(key)].into(), key, times)
                });
            }
            count_by(keys, |key, times| {
                let window = windows.partition_point(|window| window.low <= key).checked_sub(1);
                if let Some(window) = window.filter(|&window| key.above(windows[window].low) >> width == 0) {
                    add(state, window, key, times);
                }
            })
        })
    }
}

/// One thread's part in [`Narrowing::pass`].
struct Visitor<K, S> {
    state: S,
    seen: Seen<K>,
    sums: Sums,
    /// Room for a batch's keys, their bins, and the keys that are wanted.
    keys: Vec<K>,
    bins: Vec<u16>,
    room: Vec<K>,
}

impl<K: Key, S> Visitor<K, S> {
    fn new(state: S) -> Result<Self> {
        let (keys, room) = (alloc::zeroed(LARGEST_BATCH)?, alloc::zeroed(LARGEST_BATCH)?);
        let bins = alloc::zeroed(LARGEST_BATCH.next_multiple_of(64))?;
        Ok(Self { state, seen: Seen::NOTHING, sums: Sums::default(), keys, bins, room })
    }
}
