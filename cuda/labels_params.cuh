// Generated from src/gpu/labels/params.rs (checksum a79847fa).
// Do not edit: run `make cuda-params`.
#pragma once

#include "params.cuh"

// A count of voxels that stands for "nothing to reach". One more still fits a `u32`.
constexpr const u32 FAR = (u32)INT32_MAX;

// The voxels of a row that a thread loads at once.
constexpr const u32 LABEL_STRIP = 16;

// A label as a test on the bits of one element type: it is where `bits & keep == wanted`.
struct LabelBits {
  u64 keep;
  u64 wanted;
};

struct LabelMap {
  Volume volume;
  // Each row is cut into strips, of which the last may be short. Strips are numbered in C order.
  u64 strips_per_row;
  u64 strips;
  // All the bits of an element but a float's sign. Label 0 has none of them set.
  u64 magnitude;
  // 1 if the type has values that are no label.
  u64 validates;
  // As for `load_label`.
  Ptr<u64> bad;
};

// The voxels of a label map that hold one label, or all the rest.
struct MaskedMap {
  LabelMap labels;
  LabelBits label;
  // 1 for the rest.
  u64 others;
};

// Ascending and distinct.
struct LabelList {
  Ptr<i64> labels;
  u64 count;
};
