// Generated from src/gpu/scan/params.rs (checksum 00877cfb).
// Do not edit: run `make cuda-params`.
#pragma once

#include "params.cuh"

constexpr const u32 SCAN_THREADS = 256;

// The values that a thread takes at a time.
constexpr const u32 SCAN_PER_THREAD = 4;

struct ScanParams {
  Ptr<u8> values;
  // One for each block.
  Ptr<u64> chunk_sums;
  Ptr<u64> total;
  i64 count;
  // The values of each block.
  i64 chunk;
};
