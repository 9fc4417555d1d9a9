// Generated from src/gpu/params.rs (checksum 7ac3d24a).
// Do not edit: run `make cuda-params`.
#pragma once

#include "common.cuh"

// The discriminants are also the type codes that the CUDA kernels switch on.
enum class DType : i32 {
  Bool = 0,
  U8 = 1,
  I8 = 2,
  U16 = 3,
  I16 = 4,
  U32 = 5,
  I32 = 6,
  U64 = 7,
  I64 = 8,
  F16 = 9,
  BF16 = 10,
  F32 = 11,
  F64 = 12,
};

// A choice among the options.
enum class Metric : i32 {
  // The straight line.
  Euclidean = 0,
  // The sum of the distances along the axes, each in mm.
  Taxicab = 1,
  // The largest of the distances along the axes, each in mm.
  Chessboard = 2,
};

// A strided 3D array whose element type is known at run time.
struct Volume {
  // The element at index 0.
  Ptr<u8> data;
  DType dtype;
  i32 element_bytes;
  i64 shape[3];
  // In elements, of any sign.
  i64 stride[3];
  // The addresses of the tensor's lowest byte and of the one past its highest. A wide load may read any between.
  u64 span[2];
};

// Divides by multiplying: see `divide` in `cuda/divide.cuh`.
struct Divisor {
  u32 value;
  u32 multiplier;
  u32 shift;
  u32 unused;
};
