//! The floating-point mode that results are defined in: round to nearest, keep denormals, and trap on nothing.
//!
//! The mode belongs to a thread, and a new thread inherits it. Audio code, `-ffast-math` and torch all change it.

use register::{DEFAULT, read, write};

/// Holds the calling thread in the default mode, and gives it its own back when dropped.
pub struct DefaultFloats {
    callers: u64,
}

impl DefaultFloats {
    pub fn enter() -> Self {
        let callers = read();
        set(DEFAULT);
        Self { callers }
    }
}

impl Drop for DefaultFloats {
    fn drop(&mut self) {
        set(self.callers);
    }
}

/// For a thread of our own, and after a callback, which may have changed the mode.
pub fn reset() {
    set(DEFAULT);
}

fn set(mode: u64) {
    if read() != mode {
        write(mode);
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u64 = 0x1f80;
    /// The bits of MXCSR that record past exceptions, and so are no part of the mode.
    const FLAGS: u32 = 0x3f;

    pub fn read() -> u64 {
        let mut bits = 0u32;
        // SAFETY: writes the four bytes of `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        (bits & !FLAGS).into()
    }

    pub fn write(mode: u64) {
        let bits = mode as u32;
        // SAFETY: `mode` is the default or came from `read`, and no float is computed in any but the default.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u64 = 0;

    pub fn read() -> u64 {
        let mode;
        // SAFETY: only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: u64) {
        // SAFETY: `mode` is the default or came from `read`, and no float is computed in any but the default.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
    }
}

/// On other processors the caller's mode stands.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub const DEFAULT: u64 = 0;

    pub fn read() -> u64 {
        DEFAULT
    }

    pub fn write(_: u64) {}
}
