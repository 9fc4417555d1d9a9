//! Passes over one group, shared among threads.

use super::keys::{Coding, Key, Seen};
use super::pieces::{Piece, voxels};
use super::source::{Batch, LARGEST_BATCH, Source};
use crate::cpu::Workers;
use crate::model::{DType, Result, alloc};

/// A group of up to this many voxels is left to one thread, which holds its keys in memory.
pub const SMALL_GROUP: usize = 1 << 18;

/// A group, and the threads that share it.
pub struct Team<'a> {
    pub workers: Workers<'a>,
    pub source: Source<'a>,
    pub pieces: &'a [Piece],
}

impl Team<'_> {
    pub fn dtype(&self) -> DType {
        self.source.image.dtype()
    }

    pub fn voxels(&self) -> usize {
        voxels(self.pieces)
    }

    /// Works the bytes of each batch into a state for each thread.
    pub fn fold<S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, &[u8]) + Sync,
    ) -> Result<Vec<S>> {
        self.fold_pieces(start, |state, source, piece, batch| {
            source.read(piece, batch, &mut |bytes| work(state, bytes))
        })
    }

    /// As [`Self::fold`], by pieces. No state gets 2^32 voxels.
    pub fn fold_pieces<S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        add: impl Fn(&mut S, &Source, &Piece, &mut Batch) + Sync,
    ) -> Result<Vec<S>> {
        let (source, mut all) = (self.source, Vec::new());
        for pieces in self.pieces.chunks(1 << 15) {
            let read = |(batch, state): &mut (Batch, S), piece| {
                add(state, &source, piece, batch);
                Ok(())
            };
            all.extend(
                self.workers
                    .fold(pieces.iter(), || Ok((Batch::new()?, start()?)), read)?
                    .into_iter()
                    .map(|state| state.1),
            );
        }
        Ok(all)
    }

    /// As [`Self::fold`], with the finite keys of each batch. Also gives the extent of all the values.
    pub fn fold_keys<K: Key, S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, &mut [K]) + Sync,
    ) -> Result<(Seen<K>, Vec<S>)> {
        let coding = Coding::<K>::new(self.dtype());
        let states = self.fold(
            || Ok((Seen::NOTHING, alloc::zeroed::<K>(LARGEST_BATCH)?, start()?)),
            |(seen, room, state), bytes| work(state, coding.finite_keys(bytes, room, seen)),
        )?;
        let seen = states.iter().fold(Seen::NOTHING, |seen, state| seen.join(state.0));
        Ok((seen, states.into_iter().map(|state| state.2).collect()))
    }
}

/// The sum of the threads' counts, bin by bin. There is at least one thread.
pub fn sum_counts(parts: &[Vec<u32>]) -> Result<Vec<u64>> {
    let mut total = alloc::zeroed::<u64>(parts[0].len())?;
    for part in parts {
        total.iter_mut().zip(part).for_each(|(sum, &count)| *sum += u64::from(count));
    }
    Ok(total)
}
