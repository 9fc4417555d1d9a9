// Generated from src/gpu/distances/overlaps/params.rs (checksum b231e2a0).
// Do not edit: run `make cuda-params`.
#pragma once

#include "distances_compare_params.cuh"
#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 OVERLAP_THREADS = 256;

// The voxels that hold `labels[0]` in one map and `labels[1]` in another.
struct Overlap {
  i64 labels[2];
  u64 count;
};

struct OverlapParams {
  // Of one shape.
  LabelMap pred;
  LabelMap reference;
  // The slots of two labels in `names` make a key in `pairs`.
  KeySet names;
  KeySet pairs;
  // By slot of `pairs`. They start at 0.
  Ptr<Overlap> overlaps;
  // Becomes 1 if a key found no slot.
  Ptr<u64> is_full;
};
