//! What each way of losing the GPU means to the caller.

use super::fatbins::{ARCHITECTURES, TOOLKIT_VERSION};
use crate::error;
use crate::model::{Error, Result, Status};

const FORK_ADVICE: &str = "CUDA cannot be used in a process forked from one that had already used it: \
    start workers with spawn, or use the CPU in them";

/// Compute capabilities. `__grid_constant__` and `__match_any_sync` set the first.
const OLDEST_FOR_KERNELS: u32 = 70;
const OLDEST_FOR_NVCC_13: u32 = 75;

/// The error for a driver call that returned the `CUresult` `code`, whose name is `name`.
#[cold]
pub fn from_driver(call: &str, code: u32, name: &str) -> Error {
    let what = format!("{call} returned {name} ({code})");
    match code {
        2 => error!(OutOfMemory, "out of device memory: {what}"),
        3 => error!(NoGpu, "the CUDA driver did not start: {what}. Note that {FORK_ADVICE}"),
        34 => {
            error!(NoGpu, "no GPU is available: the libcuda.so.1 in this process is the toolkit's link stub ({what})")
        }
        100 | 802..=804 => error!(NoGpu, "no GPU is available: {what}"),
        // What `no_kernel` cannot foresee, such as a driver whose PTX compiler is missing or turned off.
        209 | 218 | 221..=223 => error!(
            NoGpu,
            "medvox has no kernel that this GPU can run: {what}. It was built with CUDA {} for compute capabilities \
             {ARCHITECTURES:?}: update the driver, or rebuild with this GPU's in MEDVOX_CUDA_ARCHS",
            release(TOOLKIT_VERSION)
        ),
        // After these, every call in the context fails, whoever caused them.
        214 | 220 | 226 | 700 | 702 | 709 | 710 | 714..=719 | 721 | 810 | 911 => error!(
            DeviceLost,
            "the GPU is lost to this process: {what}. Any earlier work on it may be the cause; restart the process"
        ),
        _ => error!(Driver, "the CUDA driver failed: {what}"),
    }
}

/// For a step that frees something: a lost device's memory cannot be freed, and is of no more use.
pub fn unless_lost(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.status == Status::DeviceLost { Ok(()) } else { Err(error) })
}

/// For a GPU whose compute capability, such as 70, the build does not cover.
#[cold]
pub fn no_kernel(number: i32, capability: u32) -> Error {
    let rebuild = format!("rebuild with {capability} in MEDVOX_CUDA_ARCHS");
    let advice = if capability < OLDEST_FOR_KERNELS {
        format!("the kernels need {OLDEST_FOR_KERNELS} or later, so use the CPU or another GPU")
    } else if capability < OLDEST_FOR_NVCC_13 {
        format!("{rebuild}, and with NVCC naming nvcc 12, since nvcc 13 cannot build for it")
    } else if ARCHITECTURES.last().is_some_and(|&built| built <= capability) {
        format!("update the driver to one that supports CUDA {}, or {rebuild}", release(TOOLKIT_VERSION))
    } else {
        rebuild
    };
    error!(
        NoGpu,
        "medvox has no kernel that cuda:{number} can run. That GPU has compute capability {capability}, and the build \
         is for {ARCHITECTURES:?}: {advice}"
    )
}

#[cold]
pub fn forked() -> Error {
    error!(NoGpu, "{FORK_ADVICE}")
}

#[cold]
pub fn old_driver(version: i32) -> Error {
    error!(
        NoGpu,
        "the NVIDIA driver is too old: it supports CUDA {}, and medvox was built with CUDA {}. Update the driver, \
         or rebuild with NVCC naming an nvcc of the driver's major version (12 or later)",
        release(version),
        release(TOOLKIT_VERSION)
    )
}

fn release(version: i32) -> String {
    format!("{}.{}", version / 1000, version % 1000 / 10)
}
