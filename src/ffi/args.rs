//! Turning C arguments into Rust values. Each function needs its pointer to be null or valid as the header says.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::model::choice::Choice;
use crate::model::labels::selection::Region;
use crate::model::{Result, Spacing, alloc, spacing};
use crate::{ensure, error};

/// No struct will grow past this, so a larger `struct_size` is an uninitialised one.
const LARGEST_STRUCT: usize = 4096;

fn ensure_usable<T>(name: &str, pointer: *const T) -> Result<()> {
    ensure!(!pointer.is_null(), NullPointer, "{name} is null");
    ensure!(pointer.is_aligned(), Layout, "{name}: the address {pointer:p} is misaligned");
    Ok(())
}

pub unsafe fn required<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    ensure_usable(name, pointer)?;
    // SAFETY: not null, so valid.
    Ok(unsafe { &*pointer })
}

/// A place for a result, which the caller need not have initialised.
pub unsafe fn output<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    ensure_usable(name, pointer)?;
    // SAFETY: not null, so writable.
    Ok(unsafe { &mut *pointer.cast() })
}

/// A place for a new handle. It holds null until [`give`] fills it, so a failed call leaves nothing to free.
pub unsafe fn handle_output<'a, T>(name: &str, pointer: *mut *mut T) -> Result<&'a mut *mut T> {
    // SAFETY: passed on from the caller.
    Ok(unsafe { output(name, pointer) }?.write(std::ptr::null_mut()))
}

pub fn give<T>(place: &mut *mut T, handle: T) {
    *place = Box::into_raw(Box::new(handle));
}

/// Drops a handle from [`give`]. Null is ignored.
pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the handle came from `give`, and the caller does not use it again.
        let handle = std::panic::AssertUnwindSafe(unsafe { Box::from_raw(handle) });
        drop(std::panic::catch_unwind(move || drop(handle)));
    }
}

/// `count` values; the pointer may be null if there are none.
pub unsafe fn list<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    ensure_usable(name, pointer)?;
    ensure!(count <= isize::MAX as usize / size_of::<T>(), Overflow, "{name}: the count {count} overflows");
    // SAFETY: not null, so valid for `count` values.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// As [`list`], where a null pointer with no count means the default rather than an empty list.
pub unsafe fn optional_list<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<Option<&'a [T]>> {
    // SAFETY: passed on from the caller.
    (count > 0 || !pointer.is_null()).then(|| unsafe { list(name, pointer, count) }).transpose()
}

/// As [`list`], where the count belongs to another list too, and a null pointer leaves this one out.
pub unsafe fn nullable_list<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<Option<&'a [T]>> {
    // SAFETY: passed on from the caller.
    (!pointer.is_null()).then(|| unsafe { list(name, pointer, count) }).transpose()
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    ensure_usable(name, pointer)?;
    // SAFETY: not null, so a string that ends in a zero byte.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| error!(Argument, "{name} is not UTF-8"))
}

/// A stated number of spatial axes with one step for each, or null for steps of 1.
pub unsafe fn spacing(spatial_axes: i32, steps: *const f64) -> Result<Spacing> {
    let axes = spacing::spatial_axes(spatial_axes)?;
    // SAFETY: `steps` is null or holds one value per axis.
    Spacing::new(axes, unsafe { nullable_list("spacing", steps, axes) }?)
}

pub fn flag(name: &str, value: i32) -> Result<bool> {
    ensure!(matches!(value, 0 | 1), Argument, "{name} is {value}, but must be one of [0, 1]");
    Ok(value == 1)
}

/// A number that is refused without its flag, since passing over it would give a wrong result.
pub fn flagged<T: Default + PartialEq + std::fmt::Display>(name: &str, is_set: bool, value: T) -> Result<Option<T>> {
    ensure!(is_set || value == T::default(), Argument, "{name} is {value}, but has_{name} is 0");
    Ok(is_set.then_some(value))
}

/// A field that a later version may use, so it is refused like an unknown tail.
pub fn reserved(name: &str, value: i32) -> Result<()> {
    ensure!(value == 0, StructSize, "{name}.reserved is {value}, which needs a later version of medvox");
    Ok(())
}

/// What an enumerated option stands for.
pub fn choice<T: Choice>(name: &str, value: i32) -> Result<T> {
    T::all().find(|choice| choice.code() == value).ok_or_else(|| {
        let known: Vec<_> = T::all().map(T::code).collect();
        error!(Argument, "{name} is {value}, but must be one of {known:?}")
    })
}

/// As [`choice`], where 0 leaves the option out.
pub fn optional_choice<T: Choice>(name: &str, value: i32) -> Result<Option<T>> {
    (value != 0).then(|| choice(name, value)).transpose()
}

/// Cuts `ids` into `count` consecutive groups. There are none if `sizes` is null, and they have no names if `names` is.
pub unsafe fn regions(
    ids: Option<&[i64]>,
    sizes: *const usize,
    names: *const *const c_char,
    count: usize,
) -> Result<Option<Vec<Region>>> {
    // SAFETY: each list is null or holds `count` values, and each name is a string.
    unsafe {
        let Some(sizes) = optional_list("region_sizes", sizes, count)? else { return Ok(None) };
        let (names, mut rest) = (nullable_list("region_names", names, count)?, ids.unwrap_or_default());
        let total = sizes.iter().fold(0usize, |total, &size| total.saturating_add(size));
        ensure!(total == rest.len(), Argument, "region_sizes add up to {total}, but labels has {}", rest.len());
        let regions = sizes.iter().enumerate().map(|(position, &size)| {
            let name = names.map(|names| text("region_names", names[position])).transpose()?;
            let labels = alloc::copied(rest.split_off(..size).unwrap_or_default())?;
            Ok(Region { name: name.map(String::from), labels })
        });
        alloc::try_collect(regions).map(Some)
    }
}

/// A copy of an options struct of any version. Null, and fields that an older caller lacks, read as zero.
///
/// # Safety
/// `T` is `repr(C)` with no padding, starts with `struct_size: usize`, and is valid as zero bytes.
pub unsafe fn options<T>(name: &str, pointer: *const T) -> Result<T> {
    let mut copy = MaybeUninit::<T>::zeroed();
    // SAFETY: a struct that is not null is readable for `struct_size` bytes, and any bytes make a valid `T`.
    unsafe {
        if !pointer.is_null() {
            let size = *required(name, pointer.cast::<usize>())?;
            ensure!(
                (size_of::<usize>()..=LARGEST_STRUCT).contains(&size) && size.is_multiple_of(size_of::<usize>()),
                StructSize,
                "{name}.struct_size is {size}: set it to the sizeof of the struct"
            );
            let (known, tail) = list(name, pointer.cast::<u8>(), size)?.split_at(size.min(size_of::<T>()));
            ensure!(
                tail.iter().all(|&byte| byte == 0),
                StructSize,
                "{name} sets a field past byte {}, which needs a later version of medvox",
                size_of::<T>()
            );
            copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len());
        }
        Ok(copy.assume_init())
    }
}
