//! The kernels that one context has loaded. Each is loaded at its first launch, and none is ever unloaded.

use std::collections::hash_map::Entry;
use std::ffi::CString;
use std::ptr::null_mut;

use cudarc::driver::sys::CUfunction;
use rustc_hash::FxHashMap;

use super::api::call;
use crate::error;
use crate::gpu::runtime::fatbins;
use crate::model::Result;

#[derive(Default)]
pub struct Modules(FxHashMap<&'static str, Module>);

impl Modules {
    /// The context that these belong to must be current.
    pub fn function(&mut self, module: &'static str, kernel: &'static str) -> Result<CUfunction> {
        match self.0.entry(module) {
            Entry::Occupied(loaded) => loaded.into_mut().function(kernel),
            Entry::Vacant(place) => place.insert(Module::load(module)?).function(kernel),
        }
    }
}

/// The kernels of one file in `cuda/`.
struct Module {
    handle: usize,
    functions: FxHashMap<&'static str, usize>,
}

impl Module {
    fn load(name: &str) -> Result<Self> {
        let image = fatbins::image(name).ok_or_else(|| error!(Internal, "there is no cuda/{name}.cu"))?;
        let mut handle = null_mut();
        // SAFETY: the image is a whole fatbin, and static.
        unsafe { call!(cuModuleLoadData(&mut handle, image.as_ptr().cast())) }?;
        Ok(Self { handle: handle as usize, functions: FxHashMap::default() })
    }

    fn function(&mut self, kernel: &'static str) -> Result<CUfunction> {
        if let Some(&function) = self.functions.get(kernel) {
            return Ok(function as _);
        }
        let (name, mut function) = (CString::new(kernel).unwrap_or_default(), null_mut());
        // SAFETY: modules are never unloaded, and the name ends in a NUL.
        unsafe { call!(cuModuleGetFunction(&mut function, self.handle as _, name.as_ptr())) }?;
        self.functions.insert(kernel, function as usize);
        Ok(function)
    }
}
