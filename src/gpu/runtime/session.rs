//! One call's use of a GPU: its stream, its scratch memory and its launches.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use bytemuck::NoUninit;

use super::driver::{self, Device, Queue, Stream};
use super::kernel::{Extent, Kernel};
use super::memory;
use super::pinned::Transfers;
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
    transfers: Transfers<'a>,
    /// The allocations from [`memory::allocate`] that the call's tensors lie in.
    owners: RefCell<Vec<usize>>,
    /// Whether work of this call may still be pending.
    busy: Cell<bool>,
}

impl<'a> Session<'a> {
    pub fn open(pool: &'a Pool, device: i32, stream: Stream) -> Result<Self> {
        driver::ensure_device(device)?;
        Ok(Self {
            queue: Device::get(device)?.enter()?.with_stream(stream)?,
            pool,
            spare: RefCell::default(),
            transfers: Transfers::new(&pool.pinned),
            owners: RefCell::default(),
            busy: Cell::new(false),
        })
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
    ///
    /// # What the caller must keep
    ///
    /// 1. Each address in `params` comes from a `Buffer`, `Input` or `Output` of this session, which still lives when
    ///    this is called. It may be dropped straight after.
    /// 2. The sizes in `params`, and `grid`, keep the kernel inside those.
    ///
    /// Then no kernel touches the host's arrays, during the call or after it. Those three hold scratch memory or a
    /// caller's device tensor, since a host tensor is only ever copied: it is read before `input` returns, and written
    /// inside `finish`. Nor does a pending kernel lose its memory. A dropped buffer's block is reused only by later
    /// work on this stream, and leaves the session behind a fence. A device tensor stays valid by the C header's rule.
    ///
    /// No type enforces the two rules. A lifetime on `Ptr` would cover the first alone, since the second is a claim
    /// about CUDA code. Breaking the first gives wrong numbers, as the block goes to the next buffer. A stray address
    /// most often loses the device, but it can reach pinned memory, and on some systems any host memory. So this is
    /// private to `gpu`, whose launchers answer for it as a module does for its `unsafe` blocks. `make gpu-asan` checks
    /// their kernels' bounds.
    pub(in crate::gpu) fn launch<P: NoUninit>(
        &self,
        kernel: Kernel<P>,
        grid: impl Into<Extent>,
        params: &P,
    ) -> Result<()> {
        let grid = grid.into();
        if grid.is_empty() {
            return Ok(());
        }
        let launched = self.enqueue().launch(kernel, grid, params);
        launched.map_err(|e| Error::new(e.status, format!("{e} (kernel {}/{})", kernel.module, kernel.name)))
    }

    /// Enqueues a grid-stride kernel that has work for `items` threads, under the rules of [`Self::launch`].
    pub(in crate::gpu) fn launch_for<P: NoUninit>(&self, kernel: Kernel<P>, items: usize, params: &P) -> Result<()> {
        self.launch(kernel, self.grid_for(items, kernel.threads), params)
    }

    /// Waits for the stream.
    pub fn synchronize(&self) -> Result<()> {
        self.read_back(&mut [])
    }

    pub(super) fn enqueue(&self) -> &Queue {
        self.busy.set(true);
        &self.queue
    }

    pub(super) fn send(&self, to: usize, from: &[u8]) -> Result<()> {
        self.transfers.upload(self.enqueue(), to, from)
    }

    pub(super) fn read_back(&self, copies: &mut [(&mut [u8], usize)]) -> Result<()> {
        self.transfers.download(self.enqueue(), copies).inspect(|()| self.busy.set(false))
    }

    /// Checks that kernels can reach a caller's memory.
    pub(super) fn borrow_device_memory(&self, name: &str, span: Range<usize>) -> Result<()> {
        memory::ensure_on_device(name, span.clone(), &self.queue.current)?;
        self.owners.borrow_mut().extend(memory::owner_of(span.start));
        Ok(())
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
                self.pool.give_back(&self.queue, std::mem::take(&mut spare), self.queue.fence_or_wait());
                self.pool.take(self.enqueue(), size)
            }
            outcome => outcome,
        }
    }

    pub(super) fn keep_block(&self, block: Block) {
        self.spare.borrow_mut().push(block);
    }
}

impl Drop for Session<'_> {
    /// Everything that the call used goes back behind one fence.
    fn drop(&mut self) {
        let (blocks, owners) = (self.spare.take(), self.owners.take());
        let holds_memory = !blocks.is_empty() || !owners.is_empty() || self.transfers.holds_memory();
        let fence = if holds_memory && self.busy.get() { self.queue.fence_or_wait() } else { None };
        if let Some(fence) = &fence {
            memory::keep_until(&owners, fence, &self.queue.current);
        }
        self.transfers.give_back(&self.queue, fence.as_ref());
        self.pool.give_back(&self.queue, blocks, fence);
    }
}
