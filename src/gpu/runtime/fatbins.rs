//! The compiled kernels that `build.rs` embeds: one module for each `cuda/*.cu`.

/// The driver reads a fatbin's headers in place.
#[repr(C, align(16))]
struct Aligned<T: ?Sized>(T);

// Defines TOOLKIT_VERSION (0 in a build without CUDA), ARCHITECTURES and MODULES.
include!(concat!(env!("OUT_DIR"), "/fatbins.rs"));

pub fn image(module: &str) -> Option<&'static [u8]> {
    MODULES.iter().find(|entry| entry.0 == module).map(|entry| &entry.1.0)
}

/// Whether the kernels run on a GPU of a compute capability, such as 86.
pub fn run_on(capability: u32, driver_version: i32) -> bool {
    // Machine code runs on the later GPUs of its own generation.
    let has_machine_code = ARCHITECTURES.iter().any(|&built| built <= capability && built / 10 == capability / 10);
    // The last one's PTX runs on any later GPU, if the driver is new enough to compile it.
    let has_ptx = ARCHITECTURES.last().is_some_and(|&built| built <= capability);
    has_machine_code || (has_ptx && driver_version >= TOOLKIT_VERSION)
}
