//! Numbers as bytes: integers in LEB128, floats in 8 bytes, both with the least significant first.

use std::ops::RangeInclusive;

use crate::model::{Error, Result, alloc};
use crate::{ensure, error};

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        alloc::reserve(&mut self.0, bytes.len()).map(|()| self.0.extend_from_slice(bytes))
    }

    pub fn integers(&mut self, values: impl IntoIterator<Item = u64>) -> Result<()> {
        for mut value in values {
            while value >= 0x80 {
                alloc::push(&mut self.0, value as u8 | 0x80)?;
                value >>= 7;
            }
            alloc::push(&mut self.0, value as u8)?;
        }
        Ok(())
    }

    pub fn count(&mut self, count: usize) -> Result<()> {
        self.integers([count as u64])
    }

    /// Every NaN is written alike.
    pub fn floats(&mut self, values: &[f64]) -> Result<()> {
        let bits = |value: &f64| if value.is_nan() { 0x7FF8 << 48 } else { value.to_bits() };
        values.iter().try_for_each(|value| self.bytes(&bits(value).to_le_bytes()))
    }
}

pub fn invalid(what: &str) -> Error {
    error!(Format, "bytes is damaged: {what} is not valid")
}

pub fn check(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(what)) }
}

pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(|| invalid("its length"))?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn integer(&mut self, what: &str, allowed: RangeInclusive<u64>) -> Result<u64> {
        let mut value = 0u128;
        for shift in (0..64).step_by(7) {
            let [byte] = self.take()?;
            value |= u128::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return value.try_into().ok().filter(|value| allowed.contains(value)).ok_or_else(|| invalid(what));
            }
        }
        Err(invalid(what))
    }

    pub fn flag(&mut self, what: &str) -> Result<bool> {
        Ok(self.integer(what, 0..=1)? == 1)
    }

    pub fn float(&mut self) -> Result<f64> {
        self.take().map(f64::from_le_bytes)
    }

    /// Fails unless `count` items of `least_bytes` each can follow. This bounds every allocation by the input's size.
    pub fn ensure_room(&self, count: usize, least_bytes: usize) -> Result<()> {
        ensure!(count <= self.0.len() / least_bytes, Format, "bytes is damaged: it is too short for {count} items");
        Ok(())
    }

    pub fn items<T>(
        &mut self,
        count: usize,
        least_bytes: usize,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.ensure_room(count, least_bytes)?;
        alloc::try_collect((0..count).map(|_| item(self)))
    }

    /// A count, and that many items.
    pub fn list<T>(&mut self, least_bytes: usize, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.integer("a count", 0..=usize::MAX as u64)?;
        self.items(count as usize, least_bytes, item)
    }
}
