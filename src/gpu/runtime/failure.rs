//! What each way of losing the GPU means to the caller.

use super::fatbins::{ARCHITECTURES, TOOLKIT_VERSION};
use crate::error;
use crate::model::Error;

const FORK_ADVICE: &str = "CUDA cannot be used in a process forked from one that had already used it: \
    start workers with spawn, or use the CPU in them";

/// Compute capabilities. `__grid_constant__` and `__match_any_sync` set the first.
const OLDEST_FOR_KERNELS: u32 = 70;
const OLDEST_FOR_NVCC_13: u32 = 75;

// The `CUresult` codes that have a meaning of their own here, by their names in cuda.h. Some are newer than cudarc's
// list.
const OUT_OF_MEMORY: u32 = 2;
const NOT_INITIALIZED: u32 = 3;
const STUB_LIBRARY: u32 = 34;

const NO_USABLE_DEVICE: &[u32] = &[
    100, // NO_DEVICE
    802, // SYSTEM_NOT_READY
    803, // SYSTEM_DRIVER_MISMATCH
    804, // COMPAT_NOT_SUPPORTED_ON_DEVICE
];

/// What `no_kernel` cannot foresee, such as a driver whose PTX compiler is missing or turned off.
const NO_USABLE_KERNEL: &[u32] = &[
    209, // NO_BINARY_FOR_GPU
    218, // INVALID_PTX
    221, // JIT_COMPILER_NOT_FOUND
    222, // UNSUPPORTED_PTX_VERSION
    223, // JIT_COMPILATION_DISABLED
];

/// After these, every call in the context fails, whoever caused them.
const FATAL: &[u32] = &[
    214, // ECC_UNCORRECTABLE
    220, // NVLINK_UNCORRECTABLE
    226, // CONTAINED
    700, // ILLEGAL_ADDRESS
    702, // LAUNCH_TIMEOUT
    709, // CONTEXT_IS_DESTROYED
    710, // ASSERT
    714, // HARDWARE_STACK_ERROR
    715, // ILLEGAL_INSTRUCTION
    716, // MISALIGNED_ADDRESS
    717, // INVALID_ADDRESS_SPACE
    718, // INVALID_PC
    719, // LAUNCH_FAILED
    721, // TENSOR_MEMORY_LEAK
    810, // MPS_CLIENT_TERMINATED
    911, // EXTERNAL_DEVICE
];

/// The error for a driver call that returned the `CUresult` `code`, whose name is `name`.
#[cold]
pub fn from_driver(call: &str, code: u32, name: &str) -> Error {
    let what = format!("{call} returned {name} ({code})");
    match code {
        OUT_OF_MEMORY => error!(OutOfMemory, "out of device memory: {what}"),
        NOT_INITIALIZED => error!(NoGpu, "the CUDA driver did not start: {what}. Note that {FORK_ADVICE}"),
        STUB_LIBRARY => {
            error!(NoGpu, "no GPU is available: the libcuda.so.1 in this process is the toolkit's link stub ({what})")
        }
        _ if NO_USABLE_DEVICE.contains(&code) => error!(NoGpu, "no GPU is available: {what}"),
        _ if NO_USABLE_KERNEL.contains(&code) => error!(
            NoGpu,
            "medvox has no kernel that this GPU can run: {what}. It was built with CUDA {} for compute capabilities \
             {ARCHITECTURES:?}: update the driver, or rebuild with this GPU's in MEDVOX_CUDA_ARCHS",
            release(TOOLKIT_VERSION)
        ),
        _ if FATAL.contains(&code) => error!(
            DeviceLost,
            "the GPU is lost to this process: {what}. Any earlier work on it may be the cause; restart the process"
        ),
        _ => error!(Driver, "the CUDA driver failed: {what}"),
    }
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
