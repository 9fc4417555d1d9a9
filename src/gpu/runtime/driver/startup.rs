//! Starts the driver, and finds the GPUs that can run the kernels. Nothing here creates a CUDA context.

use std::sync::atomic::{AtomicU32, Ordering};

use cudarc::driver::sys::{CUdevice, CUdevice_attribute};
use once_cell::sync::OnceCell;

use super::api::{self, call};
use crate::gpu::runtime::{failure, fatbins};
use crate::model::Result;
use crate::{ensure, error};

/// The process that first reached for the driver.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Whether CUDA state came through `fork`. If so, neither the driver nor a lock of this layer may be touched.
pub fn inherited() -> bool {
    let owner = OWNER.load(Ordering::Acquire);
    owner != 0 && owner != std::process::id()
}

pub struct Gpu {
    pub handle: CUdevice,
    /// Why the kernels cannot run here. Its memory can be used all the same.
    pub fitness: Result<()>,
}

impl Gpu {
    fn survey(number: i32, driver_version: i32) -> Result<Self> {
        let mut handle = 0;
        // SAFETY: the driver writes one integer.
        unsafe { call!(cuDeviceGet(&mut handle, number)) }?;
        let major = attribute(handle, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(handle, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let capability = (10 * major + minor) as u32;
        let fitness = match fatbins::run_on(capability, driver_version) {
            true => Ok(()),
            false => Err(failure::no_kernel(number, capability)),
        };
        Ok(Self { handle, fitness })
    }
}

pub fn attribute(device: CUdevice, attribute: CUdevice_attribute) -> Result<i32> {
    let mut value = 0;
    // SAFETY: the driver writes one integer.
    unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value)
}

/// Starts the driver. Only a missing one is remembered: other failures may pass.
pub fn gpus() -> Result<&'static [Gpu]> {
    static GPUS: OnceCell<Vec<Gpu>> = OnceCell::new();
    ensure!(fatbins::TOOLKIT_VERSION != 0, NoGpu, "no GPU is available: medvox was built without CUDA");
    if let Some(absence) = api::known_absence() {
        return Err(absence);
    }
    // Before the cell, on which a child would wait for ever if a thread of its parent was filling it.
    let _ = OWNER.compare_exchange(0, std::process::id(), Ordering::AcqRel, Ordering::Acquire);
    if inherited() {
        return Err(failure::forked());
    }
    GPUS.get_or_try_init(start).map(Vec::as_slice)
}

fn start() -> Result<Vec<Gpu>> {
    let (mut version, mut count) = (0, 0);
    // SAFETY: the driver writes one integer through each pointer.
    unsafe {
        call!(cuInit(0))?;
        call!(cuDriverGetVersion(&mut version))?;
        call!(cuDeviceGetCount(&mut count))?;
    }
    // Machine code runs on any driver of its toolkit's major version.
    if version / 1000 < fatbins::TOOLKIT_VERSION / 1000 {
        return Err(failure::old_driver(version));
    }
    (0..count).map(|number| Gpu::survey(number, version)).collect()
}

pub fn gpu(number: i32) -> Result<&'static Gpu> {
    let gpus = gpus()?;
    let count = gpus.len();
    gpus.get(number as usize).ok_or_else(|| error!(NoGpu, "there is no cuda:{number}: the driver has {count} GPUs"))
}

/// One more than the number of the last GPU that can run the kernels.
pub fn device_count() -> usize {
    gpus().ok().and_then(|gpus| gpus.iter().rposition(|gpu| gpu.fitness.is_ok())).map_or(0, |last| last + 1)
}

/// Fails, with the reason, unless GPU `number` exists and can run the kernels.
pub fn ensure_device(number: i32) -> Result<()> {
    gpu(number)?.fitness.clone()
}
