//! What calls share, and where each one runs.

use crate::model::options::{self, ContextOptions};
use crate::model::{Place, Progress, Result, View};
use crate::{cpu, ensure, gpu};

const MOST_THREADS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Device {
    /// The GPU that holds any of a call's tensors, else the CPU.
    Auto,
    Cpu,
    Cuda(i32),
}

pub struct Context {
    device: Device,
    threads: cpu::Pool,
    pub scratch: gpu::Pool,
}

impl Context {
    pub fn new(options: &ContextOptions) -> Result<Self> {
        let (threads, max_device_bytes) = (options.threads, Some(options.max_device_bytes).filter(|&bytes| bytes > 0));
        let device = match options.device {
            options::Device::Auto => Device::Auto,
            options::Device::Cpu => Device::Cpu,
            options::Device::Cuda => Device::Cuda(options.device_id),
        };
        ensure!(threads <= MOST_THREADS, Argument, "threads is {threads}, but must be at most {MOST_THREADS}");
        if let Device::Cuda(number) = device {
            gpu::ensure_device(number)?;
        }
        Ok(Self { device, threads: cpu::Pool::new(threads), scratch: gpu::Pool::new(max_device_bytes) })
    }
}

pub struct Call<'a> {
    pub context: &'a Context,
    pub stream: gpu::Stream,
    pub progress: Progress<'a>,
}

pub enum Backend<'a> {
    Cpu(cpu::Workers<'a>),
    Gpu(gpu::Session<'a>),
}

impl Backend<'_> {
    /// On a GPU, the tensor in device memory, for as long as the result lives. Steps that share a host tensor then need
    /// only one upload.
    pub fn stage(&self, view: &View) -> Result<Option<gpu::Input<'_>>> {
        if let Self::Gpu(session) = self { session.input(view).map(Some) } else { Ok(None) }
    }

    pub fn place(&self) -> Place {
        if let Self::Gpu(session) = self { Place::Cuda(session.device()) } else { Place::Host }
    }
}

impl<'a> Call<'a> {
    /// The back end for a call on `tensors`: every input and output.
    pub fn backend(&'a self, tensors: &[&View]) -> Result<Backend<'a>> {
        let mut chosen = self.context.device;
        let mut reason = "the context";
        for tensor in tensors {
            let (name, Place::Cuda(number)) = (tensor.name(), tensor.place()) else { continue };
            ensure!(chosen != Device::Cpu, Device, "{name} is on cuda:{number}, but the context is for the CPU");
            match chosen {
                Device::Cuda(other) => {
                    ensure!(other == number, Device, "{name} is on cuda:{number}, but {reason} is on cuda:{other}");
                }
                _ => (chosen, reason) = (Device::Cuda(number), name),
            }
        }
        self.progress.report(0.0)?;
        Ok(match chosen {
            Device::Cuda(number) => Backend::Gpu(gpu::Session::open(&self.context.scratch, number, self.stream)?),
            _ => Backend::Cpu(self.workers()),
        })
    }

    /// For work on host results, wherever the voxels were.
    pub fn workers(&'a self) -> cpu::Workers<'a> {
        cpu::Workers::new(&self.context.threads, &self.progress)
    }
}
