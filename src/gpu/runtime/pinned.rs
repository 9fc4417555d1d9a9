//! Small copies between host and device, through pinned memory of our own.
//!
//! The driver may wait for the stream at each copy from or to pageable memory, and does not say when it has read the
//! source. A copy from or to pinned memory is only enqueued. So a table is first copied into a slab of pinned memory,
//! and several results land in one before a single wait.
//!
//! A slab is filled from its start, by one call after another, and begins again when all their work is over. So a host
//! that runs far ahead of the GPU still needs few slabs.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use super::driver::{Device, Fence, Pending, Queue};
use super::recovery::{lock, unless_lost};
use crate::model::{Result, Status};

/// Also the largest copy that goes through a slab.
const SLAB_BYTES: usize = 1 << 20;
/// In a context. Pinned memory cannot be paged out.
const MOST_SLABS: usize = 32;
/// Of each copy's place: a cache line.
const ALIGNMENT: usize = 64;

struct Slab {
    /// Whose context allocated it. Every device can use it.
    device: &'static Device,
    address: usize,
    used: usize,
    /// The copies that use the first `used` bytes, apart from those of a call that holds the slab.
    copies: Pending,
}

impl Slab {
    fn has_room(&self, bytes: usize) -> bool {
        bytes <= SLAB_BYTES - self.used
    }

    fn claim(&mut self, bytes: usize) -> *mut u8 {
        assert!(self.has_room(bytes));
        let place = self.address + self.used;
        self.used += bytes.next_multiple_of(ALIGNMENT);
        place as _
    }

    fn free(&mut self) -> Result<()> {
        let current = self.device.enter()?;
        self.copies.wait(&current)?;
        // SAFETY: no call holds the slab, and its copies are over.
        unsafe { current.free_pinned(self.address) }
    }
}

/// A context's pinned memory.
#[derive(Default)]
pub struct Slabs(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    idle: Vec<Slab>,
    lent: usize,
}

impl Slabs {
    /// A slab with room for `bytes`, unless there is no more pinned memory to be had.
    fn take(&self, queue: &Queue, bytes: usize) -> Result<Option<Slab>> {
        let (stock, current) = (&mut *lock(&self.0), &queue.current);
        let roomy = stock.idle.iter_mut().rposition(|slab| {
            if slab.copies.is_over(current) {
                slab.used = 0;
            }
            slab.has_room(bytes)
        });
        let slab = match roomy {
            Some(index) => stock.idle.remove(index),
            None if stock.idle.len() + stock.lent == MOST_SLABS => return Ok(None),
            None => match current.allocate_pinned(SLAB_BYTES) {
                Err(error) if error.status == Status::OutOfMemory => return Ok(None),
                address => Slab { device: current.device, address: address?, used: 0, copies: Pending::default() },
            },
        };
        stock.lent += 1;
        Ok(Some(slab))
    }

    /// Frees every slab that no running call holds.
    pub fn release(&self) -> Result<()> {
        let idle = &mut lock(&self.0).idle;
        while let Some(slab) = idle.last_mut() {
            unless_lost(slab.free())?;
            idle.pop();
        }
        Ok(())
    }
}

/// One call's copies, and the slabs that it holds for them.
pub struct Transfers<'a> {
    slabs: &'a Slabs,
    held: RefCell<Vec<Slab>>,
}

impl<'a> Transfers<'a> {
    pub fn new(slabs: &'a Slabs) -> Self {
        Self { slabs, held: RefCell::default() }
    }

    /// `from` has been read on return. This waits for the stream only if `from` has no place in a slab.
    pub fn upload(&self, queue: &Queue, to: usize, from: &[u8]) -> Result<()> {
        let Some(place) = self.place_for(queue, from.len())? else { return queue.upload(to, from) };
        // SAFETY: the place has room, and is this copy's alone until the call's work is over.
        unsafe {
            place.copy_from_nonoverlapping(from.as_ptr(), from.len());
            queue.enqueue_upload(to, place, from.len())
        }
    }

    /// Fills each slice from its device address, and waits for the stream.
    pub fn download(&self, queue: &Queue, copies: &mut [(&mut [u8], usize)]) -> Result<()> {
        let (mut staged, mut direct) = (Vec::new(), Vec::new());
        for (to, from) in copies.iter_mut().filter(|(to, _)| !to.is_empty()) {
            match self.place_for(queue, to.len())? {
                Some(place) => {
                    // SAFETY: the place has room, and is this copy's alone until the call's work is over.
                    unsafe { queue.enqueue_download(place, *from, to.len()) }?;
                    staged.push((to, place));
                }
                None => direct.push((&mut **to, *from)),
            }
        }
        queue.download(&mut direct)?;
        for (to, place) in staged {
            // SAFETY: the stream has passed the copy that filled the place.
            to.copy_from_slice(unsafe { std::slice::from_raw_parts(place, to.len()) });
        }
        self.give_back(queue, None);
        Ok(())
    }

    pub fn holds_memory(&self) -> bool {
        !self.held.borrow().is_empty()
    }

    /// `fence` follows the call's copies, unless they are over.
    pub fn give_back(&self, queue: &Queue, fence: Option<&Arc<Fence>>) {
        for mut slab in self.held.take() {
            if let Some(fence) = fence {
                slab.copies.add(fence, &queue.current);
            }
            let mut stock = lock(&self.slabs.0);
            stock.lent -= 1;
            stock.idle.push(slab);
        }
    }

    fn place_for(&self, queue: &Queue, bytes: usize) -> Result<Option<*mut u8>> {
        if bytes > SLAB_BYTES {
            return Ok(None);
        }
        let mut held = self.held.borrow_mut();
        if !held.iter().any(|slab| slab.has_room(bytes)) {
            held.extend(self.slabs.take(queue, bytes)?);
        }
        Ok(held.iter_mut().find(|slab| slab.has_room(bytes)).map(|slab| slab.claim(bytes)))
    }
}
