// Generated from src/gpu/labels/clean_up/params.rs (checksum 6bbe19dd).
// Do not edit: run `make cuda-params`.
#pragma once

#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 CLEAN_UP_THREADS = 256;

// What becomes of a component's voxels.
struct Fate {
  // 1 if they are rewritten.
  u64 changes;
  // An element of the map's type, in the low bits.
  u64 bits;
};

// The least and the greatest label but 0 that a component touches.
struct Touched {
  i64 least;
  i64 most;
};

struct TouchParams {
  // Each voxel's component, from 1.
  LabelMap numbers;
  Volume labels;
  // For each component.
  Ptr<u8> is_hole;
  Ptr<Touched> touched;
  // The most axes on which two neighbours differ.
  i64 steps;
};

struct RewriteParams {
  // Each voxel's component, from 1, or 0.
  LabelMap numbers;
  Volume labels;
  // For each component.
  Ptr<Fate> fates;
};
