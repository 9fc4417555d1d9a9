//! Typed scratch memory, and the copies to and from it.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{NoUninit, Pod};

use super::pointer::Ptr;
use super::scratch::Block;
use super::session::Session;
use crate::model::{Result, alloc};

/// Device memory for the length of a call, aligned to 256 bytes. Work enqueued before it is dropped still sees it.
pub struct Buffer<'s, T> {
    session: &'s Session<'s>,
    /// None if the buffer is empty.
    block: Option<Block>,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Buffer<'_, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn ptr(&self) -> Ptr<T> {
        Ptr::new(self.block.as_ref().map_or(0, |block| block.address))
    }

    pub fn slice(&self, range: Range<usize>) -> Span<'_, T> {
        Span::from(self).slice(range)
    }
}

impl<T> Drop for Buffer<'_, T> {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            self.session.keep_block(block);
        }
    }
}

/// A part of a buffer. Methods that take one also take a `&Buffer`.
#[derive(Clone, Copy)]
pub struct Span<'b, T> {
    start: Ptr<T>,
    len: usize,
    buffer: PhantomData<&'b ()>,
}

impl<'b, T> From<&'b Buffer<'_, T>> for Span<'b, T> {
    fn from(buffer: &'b Buffer<'_, T>) -> Self {
        Self { start: buffer.ptr(), len: buffer.len, buffer: PhantomData }
    }
}

impl<T> Span<'_, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn ptr(&self) -> Ptr<T> {
        self.start
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Self { start: Ptr::new(self.start.address() + range.start * size_of::<T>()), len: range.len(), ..self }
    }

    fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }
}

impl Session<'_> {
    /// Holds whatever its last user left.
    pub fn uninit<T>(&self, len: usize) -> Result<Buffer<'_, T>> {
        let bytes = alloc::product("device scratch memory", &[len, size_of::<T>()])?;
        let block = (bytes > 0).then(|| self.take_block(bytes)).transpose()?;
        Ok(Buffer { session: self, block, len, element: PhantomData })
    }

    pub fn zeroed<T>(&self, len: usize) -> Result<Buffer<'_, T>> {
        self.filled(len, 0)
    }

    /// Every byte is `byte`.
    pub fn filled<T>(&self, len: usize, byte: u8) -> Result<Buffer<'_, T>> {
        let buffer = self.uninit(len)?;
        self.fill(&buffer, byte).map(|()| buffer)
    }

    pub fn upload<T: NoUninit>(&self, values: &[T]) -> Result<Buffer<'_, T>> {
        let buffer = self.uninit(values.len())?;
        self.write(&buffer, values).map(|()| buffer)
    }

    pub fn fill<'b, T>(&self, to: impl Into<Span<'b, T>>, byte: u8) -> Result<()> {
        let to = to.into();
        if to.is_empty() { Ok(()) } else { self.enqueue().fill(to.start.address(), byte, to.bytes()) }
    }

    /// `values` has been read on return. More than 1 MiB makes this wait for the stream.
    pub fn write<'b, T: NoUninit>(&self, to: impl Into<Span<'b, T>>, values: &[T]) -> Result<()> {
        let to = to.into();
        assert_eq!(to.len, values.len());
        if to.is_empty() { Ok(()) } else { self.send(to.start.address(), bytemuck::cast_slice(values)) }
    }

    /// The two must be of one length, and apart.
    pub fn copy<'b, T>(&self, to: impl Into<Span<'b, T>>, from: impl Into<Span<'b, T>>) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        assert_eq!(to.len, from.len);
        if to.is_empty() { Ok(()) } else { self.enqueue().copy(to.start.address(), from.start.address(), to.bytes()) }
    }

    /// Waits for the stream, once, and gives a `Vec` for a buffer or span, or a tuple of them for a tuple.
    pub fn download<D: Download>(&self, from: D) -> Result<D::Host> {
        let (mut host, mut copies) = (from.allocate()?, Vec::new());
        from.plan(&mut host, &mut copies);
        self.read_back(&mut copies)?;
        Ok(host)
    }
}

/// What [`Session::download`] takes.
pub trait Download {
    type Host;
    fn allocate(&self) -> Result<Self::Host>;
    /// Lists each part of `host` with the device address that fills it.
    fn plan<'h>(&self, host: &'h mut Self::Host, copies: &mut Vec<(&'h mut [u8], usize)>);
}

impl<T: Pod> Download for Span<'_, T> {
    type Host = Vec<T>;

    fn allocate(&self) -> Result<Vec<T>> {
        alloc::zeroed_dense(self.len)
    }

    fn plan<'h>(&self, host: &'h mut Vec<T>, copies: &mut Vec<(&'h mut [u8], usize)>) {
        copies.push((bytemuck::cast_slice_mut(host), self.start.address()));
    }
}

impl<T: Pod> Download for &Buffer<'_, T> {
    type Host = Vec<T>;

    fn allocate(&self) -> Result<Vec<T>> {
        Span::from(*self).allocate()
    }

    fn plan<'h>(&self, host: &'h mut Vec<T>, copies: &mut Vec<(&'h mut [u8], usize)>) {
        Span::from(*self).plan(host, copies);
    }
}

macro_rules! download_tuple {
    ($($part:ident $index:tt),+) => {
        impl<$($part: Download),+> Download for ($($part,)+) {
            type Host = ($($part::Host,)+);

            fn allocate(&self) -> Result<Self::Host> {
                Ok(($(self.$index.allocate()?,)+))
            }

            fn plan<'h>(&self, host: &'h mut Self::Host, copies: &mut Vec<(&'h mut [u8], usize)>) {
                $(self.$index.plan(&mut host.$index, copies);)+
            }
        }
    };
}

download_tuple!(A 0, B 1);
download_tuple!(A 0, B 1, C 2);
download_tuple!(A 0, B 1, C 2, D 3);
download_tuple!(A 0, B 1, C 2, D 3, E 4);
download_tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
