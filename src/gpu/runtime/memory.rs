//! Device memory that belongs to the caller, for languages that have no CUDA toolkit at hand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::slice;
use std::sync::{Arc, Mutex};

use super::driver::{self, Current, Device, Fence, Pending, Stream};
use super::recovery::lock;
use crate::model::Result;
use crate::{ensure, error};

struct Allocation {
    device: &'static Device,
    end: usize,
    /// What medvox has enqueued on the memory.
    work: Pending,
}

/// What `allocate` has handed out, by its address.
static ALLOCATED: Mutex<BTreeMap<usize, Allocation>> = Mutex::new(BTreeMap::new());

/// Null for 0 bytes.
pub fn allocate(device: i32, bytes: usize) -> Result<*mut u8> {
    let current = Device::get(device)?.enter()?;
    if bytes == 0 {
        return Ok(std::ptr::null_mut());
    }
    let address = current.allocate(bytes)?;
    lock(&ALLOCATED)
        .insert(address, Allocation { device: current.device, end: address + bytes, work: Pending::default() });
    Ok(address as _)
}

/// Waits for the work that medvox has enqueued on the memory. Does nothing for null, or in a forked child.
///
/// Work that others have enqueued is left to `cuMemFree`, as PyTorch and CuPy leave theirs. That call waits for the
/// device in practice, and any call that promises to would invalidate a graph capture in another thread.
pub fn free(pointer: *mut u8) -> Result<()> {
    if pointer.is_null() || driver::inherited() {
        return Ok(());
    }
    let address = pointer as usize;
    let found = lock(&ALLOCATED).remove(&address);
    let mut found =
        found.ok_or_else(|| error!(Argument, "pointer {pointer:p} is no live allocation made by medvox"))?;
    let freed = found.device.enter().and_then(|current| found.work.wait(&current).and_then(|()| current.free(address)));
    freed.inspect_err(|_| drop(lock(&ALLOCATED).insert(address, found)))
}

/// The start of the allocation from `allocate` that holds an address, if there is one.
pub(super) fn owner_of(address: usize) -> Option<usize> {
    lock(&ALLOCATED).range(..=address).next_back().filter(|(_, found)| address < found.end).map(|(&start, _)| start)
}

/// Makes `free` of each of `owners` wait for `fence`.
pub(super) fn keep_until(owners: &[usize], fence: &Arc<Fence>, current: &Current) {
    let mut allocated = lock(&ALLOCATED);
    for owner in owners {
        if let Some(allocation) = allocated.get_mut(owner) {
            allocation.work.add(fence, current);
        }
    }
}

/// The GPU that holds an address, or `None` for host memory.
pub fn device_of(pointer: *const u8) -> Result<Option<i32>> {
    Ok(driver::locate(pointer as usize)?.map(|location| location.device))
}

pub fn synchronize(device: i32, stream: Stream) -> Result<()> {
    Device::get(device)?.enter()?.with_stream(stream)?.synchronize()
}

/// Holds back further work on `later` until the work now on `earlier` is done. The host does not wait.
pub fn order(device: i32, later: Stream, earlier: Stream) -> Result<()> {
    let device = Device::get(device)?;
    let later = device.enter()?.with_stream(later)?;
    let fence = device.enter()?.with_stream(earlier)?.fence()?;
    later.wait_for(&fence)
}

/// Copies to, from or within one GPU. A copy within is only enqueued; the others wait for the stream.
///
/// # Safety
/// Whichever of `to` and `from` is in host memory must be valid for `bytes`.
pub unsafe fn copy(to: *mut u8, from: *const u8, bytes: usize, stream: Stream) -> Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let span = |name: &str, start: usize| {
        ensure!(start != 0, NullPointer, "{name} is null");
        let end = start.checked_add(bytes).filter(|_| bytes <= isize::MAX as usize);
        Ok(start..end.ok_or_else(|| error!(Overflow, "bytes is {bytes}, which overflows"))?)
    };
    let (target, source) = (span("destination", to as usize)?, span("source", from as usize)?);
    ensure!(target.end <= source.start || source.end <= target.start, Layout, "destination overlaps source in memory");
    let (to_device, from_device) = (device_of(to)?, device_of(from)?);
    let device = to_device.or(from_device);
    let device = device.ok_or_else(|| error!(Device, "neither destination {to:p} nor source {from:p} is on a GPU"))?;
    let queue = Device::get(device)?.enter()?.with_stream(stream)?;
    to_device.map_or(Ok(()), |_| ensure_on_device("destination", target, &queue.current))?;
    from_device.map_or(Ok(()), |_| ensure_on_device("source", source, &queue.current))?;
    match (to_device, from_device) {
        // SAFETY: `from` is host memory, valid for `bytes`.
        (_, None) => queue.upload(to as usize, unsafe { slice::from_raw_parts(from, bytes) }),
        // SAFETY: `to` is host memory, valid for `bytes`.
        (None, _) => queue.download(&mut [(unsafe { slice::from_raw_parts_mut(to, bytes) }, from as usize)]),
        _ => {
            queue.copy(to as usize, from as usize, bytes)?;
            let owners: Vec<usize> = [to as usize, from as usize].into_iter().filter_map(owner_of).collect();
            if let Some(fence) = queue.fence_or_wait() {
                keep_until(&owners, &fence, &queue.current);
            }
            Ok(())
        }
    }
}

/// Fails unless kernels on the current device can reach all of `span`: an illegal access would end the host's CUDA
/// work too.
pub(super) fn ensure_on_device(name: &str, span: Range<usize>, current: &Current) -> Result<()> {
    let device = current.device.number;
    // Memory from cuMemMap, such as PyTorch's expandable segments, lies in many mappings.
    let mut next = span.start;
    while next < span.end {
        let mapped_end = match driver::locate(next)? {
            Some(found) => {
                let reachable = found.managed || found.device == device;
                ensure!(reachable, Device, "{name} should be on cuda:{device}, but is on cuda:{}", found.device);
                found.mapped_end(current)?
            }
            None => None,
        };
        let Some(mapped_end) = mapped_end else {
            ensure!(next != span.start, Device, "{name} should be on cuda:{device}, but {next:#x} is not on a GPU");
            return Err(error!(Layout, "{name} reaches {} bytes past its device allocation", span.end - next));
        };
        // A driver that gives no range leaves nothing to check.
        next = if mapped_end > next { mapped_end } else { span.end };
    }
    Ok(())
}
