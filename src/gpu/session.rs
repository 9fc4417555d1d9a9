//! One call's use of a GPU: its stream, its scratch memory and its launches.

use std::cell::{Cell, RefCell};

use bytemuck::NoUninit;

use super::driver::{Device, Queue, Stream};
use super::kernel::{Extent, Kernel};
use super::scratch::{self, Block, Pool};
use crate::model::{Error, Result, Status};

/// The most threads that a multiprocessor holds at once, on any supported GPU.
const RESIDENT_THREADS: usize = 2048;

/// Everything is enqueued on the caller's stream, in order. `buffer.rs` and `staging.rs` add the memory methods.
pub struct Session<'a> {
    queue: Queue,
    pool: &'a Pool,
    /// Blocks of dropped buffers. Stream order makes them safe to use again within the call.
    spare: RefCell<Vec<Block>>,
    /// Whether work of this call may still be pending.
    busy: Cell<bool>,
}

impl<'a> Session<'a> {
    pub fn open(pool: &'a Pool, device: i32, stream: Stream) -> Result<Self> {
        let queue = Device::get(device)?.enter()?.with_stream(stream)?;
        Ok(Self { queue, pool, spare: RefCell::default(), busy: Cell::new(false) })
    }

    pub fn device(&self) -> i32 {
        self.queue.current.device.number
    }

    pub fn multiprocessors(&self) -> usize {
        self.queue.current.device.multiprocessors
    }

    /// The context's cap on device memory, or `usize::MAX`.
    pub fn max_bytes(&self) -> usize {
        self.pool.max_bytes()
    }

    /// Blocks of `threads` for a grid-stride loop that has work for `items` threads: no more than fill the GPU.
    pub fn grid_for(&self, items: usize, threads: usize) -> usize {
        items.div_ceil(threads).min(self.multiprocessors() * (RESIDENT_THREADS / threads))
    }

    /// Enqueues a kernel. An empty grid does nothing.
    pub fn launch<P: NoUninit>(&self, kernel: Kernel<P>, grid: impl Into<Extent>, params: &P) -> Result<()> {
        let grid = grid.into();
        if grid.is_empty() {
            return Ok(());
        }
        let launched = self.enqueue().launch(kernel, grid, params);
        launched.map_err(|e| Error::new(e.status, format!("{e} (kernel {}/{})", kernel.module, kernel.name)))
    }

    /// Enqueues a grid-stride kernel that has work for `items` threads.
    pub fn launch_for<P: NoUninit>(&self, kernel: Kernel<P>, items: usize, params: &P) -> Result<()> {
        self.launch(kernel, self.grid_for(items, kernel.threads), params)
    }

    /// For kernels whose parameters are not generated yet.
    pub fn launch_named(
        &self,
        module: &'static str,
        name: &'static str,
        grid: impl Into<Extent>,
        threads: usize,
        params: &impl NoUninit,
    ) -> Result<()> {
        self.launch(Kernel::new(module, name, threads as u32), grid, params)
    }

    /// Likewise.
    pub fn launch_named_for(
        &self,
        module: &'static str,
        name: &'static str,
        items: usize,
        params: &impl NoUninit,
    ) -> Result<()> {
        self.launch_for(Kernel::new(module, name, 256), items, params)
    }

    /// Waits for the stream.
    pub fn synchronize(&self) -> Result<()> {
        self.read_back(&mut [])
    }

    pub(super) fn enqueue(&self) -> &Queue {
        self.busy.set(true);
        &self.queue
    }

    pub(super) fn read_back(&self, copies: &mut [(&mut [u8], usize)]) -> Result<()> {
        self.enqueue().download(copies).inspect(|()| self.busy.set(false))
    }

    pub(super) fn take_block(&self, bytes: usize) -> Result<Block> {
        let size = scratch::size_class(bytes);
        let mut spare = self.spare.borrow_mut();
        let best = (0..spare.len()).filter(|&index| spare[index].suits(size)).min_by_key(|&index| spare[index].size);
        if let Some(index) = best {
            return Ok(spare.swap_remove(index));
        }
        match self.pool.take(self.enqueue(), size) {
            // Spare blocks of other sizes can make room.
            Err(error) if error.status == Status::OutOfMemory && !spare.is_empty() => {
                self.return_blocks(std::mem::take(&mut spare));
                self.pool.take(self.enqueue(), size)
            }
            outcome => outcome,
        }
    }

    pub(super) fn keep_block(&self, block: Block) {
        self.spare.borrow_mut().push(block);
    }

    fn return_blocks(&self, blocks: Vec<Block>) {
        if blocks.is_empty() {
            return;
        }
        // With no fence to be had, waiting is as safe. If that fails too, the device runs nothing more.
        let fence = self.busy.get().then(|| self.queue.fence().inspect_err(|_| drop(self.synchronize())).ok());
        self.pool.give_back(blocks, fence.flatten());
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.return_blocks(self.spare.take());
    }
}
