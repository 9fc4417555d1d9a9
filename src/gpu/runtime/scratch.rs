//! A context's cache of device memory.
//!
//! A call borrows blocks and returns them all when it ends, behind a fence. Blocks are matched by size class alone,
//! so a repeated call finds just what it left and allocates nothing. The cache stays small: a large call keeps none of
//! its blocks, and the others displace the oldest. Blocks come from the driver's stream-ordered allocator, so freeing
//! one that is still in use is enqueued like any other work.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use super::driver::{self, Device, Fence, Origin, Pending, Queue};
use super::pinned::Slabs;
use super::recovery::{lock, try_twice, unless_lost};
use crate::model::{Result, Status};
use crate::{ensure, error};

const SMALLEST_BLOCK: usize = 512;
/// The pool keeps at most twice the most that calls have held at once, plus this.
const SLACK: usize = 8 << 20;
/// Nor does it keep more than this between calls. It is enough for distances or statistics of a whole-body CT.
const MOST_IDLE: usize = 256 << 20;

/// Rounded and reused blocks would hide an overrun from a memory checker.
static EXACT: LazyLock<bool> = LazyLock::new(|| std::env::var_os("MEDVOX_EXACT_SCRATCH").is_some_and(|v| v == "1"));

/// Rounds up by less than an eighth.
pub fn size_class(bytes: usize) -> usize {
    if *EXACT { bytes } else { bytes.next_multiple_of((bytes.next_power_of_two() / 16).max(SMALLEST_BLOCK)) }
}

pub struct Block {
    device: &'static Device,
    origin: Origin,
    pub address: usize,
    pub size: usize,
    /// The end of the work that last used the block, unless that is known to be over.
    fence: Option<Arc<Fence>>,
}

impl Block {
    /// Whether a call that holds this block should reuse it for a size class.
    pub fn suits(&self, size: usize) -> bool {
        self.size == size || (!*EXACT && self.size > size && self.size / 4 <= size)
    }

    fn is_on(&self, queue: &Queue) -> bool {
        self.device.number == queue.current.device.number
    }

    /// Whether `queue` can use or free it without being tied to another stream.
    fn is_ready_for(&self, queue: &Queue) -> bool {
        let over = |fence: &Arc<Fence>| fence.stream == queue.stream || fence.passed(&queue.current);
        self.is_on(queue) && self.fence.as_ref().is_none_or(over)
    }

    /// If work may still use the block, this enqueues the freeing on `queue` where it can, and adds it to `freeing`.
    /// Otherwise the host waits for that work.
    fn free(&self, queue: Option<&Queue>, freeing: &mut Pending) -> Result<()> {
        let queue = queue.filter(|queue| self.origin == Origin::Pool && self.is_on(queue));
        if let (Some(queue), Some(fence)) = (queue, &self.fence)
            && !fence.passed(&queue.current)
        {
            queue.wait_for(fence)?;
            queue.free(self.address)?;
            if let Some(freed) = queue.fence_or_wait() {
                freeing.add(&freed, &queue.current);
            }
            return Ok(());
        }
        let current = self.device.enter()?;
        self.fence.as_ref().map_or(Ok(()), |fence| fence.wait(&current))?;
        current.free(self.address)
    }
}

#[derive(Default)]
struct Blocks {
    /// The first to be freed comes first.
    idle: VecDeque<Block>,
    lent_bytes: usize,
    peak_lent_bytes: usize,
    /// The devices whose memory pool may hold what was freed here, each with the frees that are still enqueued.
    freeing: BTreeMap<i32, Pending>,
}

pub struct Pool {
    max_bytes: usize,
    /// Idle and lent. Changed only under the lock.
    bytes: AtomicUsize,
    blocks: Mutex<Blocks>,
    pub(super) pinned: Slabs,
}

impl Pool {
    pub fn new(max_bytes: Option<usize>) -> Self {
        let max_bytes = max_bytes.unwrap_or(usize::MAX);
        Self { max_bytes, bytes: AtomicUsize::new(0), blocks: Mutex::default(), pinned: Slabs::default() }
    }

    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// The device memory held now, which in a forked child is none.
    pub fn bytes(&self) -> usize {
        if driver::inherited() { 0 } else { self.held() }
    }

    fn held(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Frees all device and pinned memory that no running call holds, and waits until others can have it.
    pub fn release(&self) -> Result<()> {
        if driver::inherited() {
            return Ok(());
        }
        self.empty(&mut lock(&self.blocks))?;
        self.pinned.release()
    }

    fn empty(&self, blocks: &mut Blocks) -> Result<()> {
        self.shrink(blocks, 0, None)?;
        while let Some(mut entry) = blocks.freeing.first_entry() {
            unless_lost(Device::get(*entry.key())?.enter().and_then(|current| {
                entry.get_mut().wait(&current)?;
                current.trim_memory_pool()
            }))?;
            entry.remove();
        }
        Ok(())
    }

    /// Frees idle blocks until at most `target` bytes are held, or none is idle.
    fn shrink(&self, blocks: &mut Blocks, target: usize, queue: Option<&Queue>) -> Result<()> {
        while self.held() > target && !blocks.idle.is_empty() {
            let ready = queue.and_then(|queue| blocks.idle.iter().position(|block| block.is_ready_for(queue)));
            let index = ready.unwrap_or(0);
            let block = &blocks.idle[index];
            unless_lost(block.free(queue, blocks.freeing.entry(block.device.number).or_default()))?;
            self.bytes.fetch_sub(block.size, Ordering::Relaxed);
            blocks.idle.remove(index);
        }
        Ok(())
    }

    /// Lends a block of a size class, which work on `queue` may use at once.
    pub(super) fn take(&self, queue: &Queue, size: usize) -> Result<Block> {
        let blocks = &mut *lock(&self.blocks);
        let (cap, lent) = (self.max_bytes, blocks.lent_bytes.saturating_add(size));
        ensure!(lent <= cap, OutOfMemory, "max_device_bytes is {cap}, but at least {lent} bytes are needed");
        let budget = lent.max(blocks.peak_lent_bytes).saturating_mul(2).saturating_add(SLACK).min(cap);

        let fits = |block: &Block| block.size == size && block.is_on(queue);
        // A block that is busy on another stream would tie this one to it, so it is taken only to stay in budget.
        let full = self.held() > budget - size;
        let cached = blocks.idle.iter().rposition(|block| fits(block) && block.is_ready_for(queue));
        let block = match cached.or_else(|| blocks.idle.iter().position(|block| full && fits(block))) {
            Some(index) => {
                blocks.idle[index].fence.as_deref().map_or(Ok(()), |fence| queue.wait_for(fence))?;
                blocks.idle.remove(index).ok_or_else(|| error!(Internal, "a scratch block went missing"))?
            }
            None => {
                self.shrink(blocks, budget - size, Some(queue))?;
                self.allocate(blocks, queue, size)?
            }
        };
        blocks.lent_bytes = lent;
        blocks.peak_lent_bytes = blocks.peak_lent_bytes.max(lent);
        Ok(block)
    }

    fn allocate(&self, blocks: &mut Blocks, queue: &Queue, size: usize) -> Result<Block> {
        let (address, origin) = match queue.allocate(size) {
            Err(error) if error.status == Status::OutOfMemory => self.empty(blocks).and_then(|()| queue.allocate(size)),
            outcome => outcome,
        }?;
        self.bytes.fetch_add(size, Ordering::Relaxed);
        Ok(Block { device: queue.current.device, origin, address, size, fence: None })
    }

    /// `fence` follows the work on `queue` that uses the blocks, unless that is over.
    pub(super) fn give_back(&self, queue: &Queue, returned: Vec<Block>, fence: Option<Arc<Fence>>) {
        if returned.is_empty() {
            return;
        }
        let blocks = &mut *lock(&self.blocks);
        let returned_bytes: usize = returned.iter().map(|block| block.size).sum();
        blocks.lent_bytes -= returned_bytes;
        let returned = returned.into_iter().map(|block| Block { fence: fence.clone(), ..block });
        let target = if returned_bytes > MOST_IDLE {
            // A part would not spare the next such call its allocations, and would displace what smaller calls need.
            returned.for_each(|block| blocks.idle.push_front(block));
            self.held() - returned_bytes
        } else {
            blocks.idle.extend(returned);
            blocks.lent_bytes + MOST_IDLE
        };
        if self.held() > target {
            // The call has succeeded. What cannot be freed now stays idle, for a later call to free.
            let _ = self.shrink(blocks, target, Some(queue)).and_then(|()| queue.current.trim_memory_pool());
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if driver::inherited() {
            // The fences are the parent's events.
            std::mem::forget((std::mem::take(&mut self.blocks), std::mem::take(&mut self.pinned)));
        } else {
            try_twice(|| self.release());
        }
    }
}
