// A strided 3D array whose element type is known at run time, and what its elements mean.
#pragma once

#include "params.cuh"

__device__ inline i64 offset_of(const Volume& volume, i64 i, i64 j, i64 k) {
  return i * volume.stride[0] + j * volume.stride[1] + k * volume.stride[2];
}

// Any byte but 0 is a true bool. This makes it 1, for work that compares bits. T is an unsigned type.
template <class T>
__device__ inline T plain_bits(DType dtype, T bits) {
  return sizeof(T) == 1 && dtype == DType::Bool ? T(bits != 0) : bits;
}

// An element's bits, zero-extended. The volume must not be written during the launch.
__device__ inline u64 load_bits(const Volume& volume, i64 offset) {
  if (volume.element_bytes == 1) return __ldg(reinterpret_cast<const u8*>(volume.data) + offset);
  if (volume.element_bytes == 2) return __ldg(reinterpret_cast<const u16*>(volume.data) + offset);
  if (volume.element_bytes == 4) return __ldg(reinterpret_cast<const u32*>(volume.data) + offset);
  return __ldg(reinterpret_cast<const u64*>(volume.data) + offset);
}

__device__ inline void store_bits(const Volume& volume, i64 offset, u64 bits) {
  if (volume.element_bytes == 1) {
    reinterpret_cast<u8*>(volume.data)[offset] = u8(bits);
  } else if (volume.element_bytes == 2) {
    reinterpret_cast<u16*>(volume.data)[offset] = u16(bits);
  } else if (volume.element_bytes == 4) {
    reinterpret_cast<u32*>(volume.data)[offset] = u32(bits);
  } else {
    reinterpret_cast<u64*>(volume.data)[offset] = bits;
  }
}

__device__ inline bool is_float(DType dtype) { return dtype >= DType::F16; }

// Scaling by 2^(127 - 15) rebiases the exponent, and is exact for subnormals too.
__device__ inline float half_to_float(u32 bits) {
  const u32 shifted = (bits & 0x7FFF) << 13;
  const bool finite = (bits & 0x7C00) != 0x7C00;
  const float magnitude = finite ? __uint_as_float(shifted) * 0x1p112f : __uint_as_float(shifted | 0x7F800000);
  return bits & 0x8000 ? -magnitude : magnitude;
}

// For integer types. A uint64 above 2^63 - 1 wraps.
__device__ inline i64 bits_to_integer(DType dtype, u64 bits) {
  if (dtype == DType::Bool) return bits != 0;
  return dtype == DType::I8 ? i8(bits) : dtype == DType::I16 ? i16(bits) : dtype == DType::I32 ? i32(bits) : i64(bits);
}

__device__ inline double bits_to_value(DType dtype, u64 bits) {
  if (dtype == DType::F32) return __uint_as_float(u32(bits));
  if (dtype == DType::F64) return __longlong_as_double(i64(bits));
  if (dtype == DType::F16) return half_to_float(u32(bits));
  if (dtype == DType::BF16) return __uint_as_float(u32(bits) << 16);
  return dtype == DType::U64 ? double(bits) : double(bits_to_integer(dtype, bits));
}

// The label id of an element. One that is no whole number within int64 gives 0, and is reported in `*bad`: a word
// that starts at 0, ends as the largest such element's bits, and goes to `ensure_labels` in src/gpu/volume.rs.
__device__ inline i64 bits_to_label(DType dtype, u64 bits, u64* bad) {
  if (is_float(dtype)) {
    const double value = bits_to_value(dtype, bits);
    if (value >= -0x1p63 && value < 0x1p63 && double(i64(value)) == value) return i64(value);
  } else if (dtype != DType::U64 || i64(bits) >= 0) {
    return bits_to_integer(dtype, bits);
  }
  if (bits > load_relaxed(bad)) atomicMax(bad, bits);
  return 0;
}

__device__ inline double load_value(const Volume& volume, i64 offset) {
  return bits_to_value(volume.dtype, load_bits(volume, offset));
}

__device__ inline i64 load_label(const Volume& volume, i64 offset, u64* bad) {
  return bits_to_label(volume.dtype, load_bits(volume, offset), bad);
}
