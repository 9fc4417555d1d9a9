// Generated from src/gpu/distances/transform/params.rs (checksum a12e8847).
// Do not edit: run `make cuda-params`.
#pragma once

#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 COLUMN_THREADS = 128;

constexpr const u32 LOWER_THREADS = 64;

// The voxels of a `Column`.
constexpr const u32 COLUMN_BITS = 32;

// The sites in a stretch of a line along axis 0, and the nearest on either side of it.
struct alignas(16) Column {
  u32 sites;
  // Positions along the axis. Without a site, one that is at least `FAR` away in wrapping arithmetic.
  u32 before;
  u32 after;
  u32 unused;
};

// What the first kernel writes for the other two.
struct Tables {
  // In the volume's C order, with `COLUMN_BITS` planes taken as one.
  Ptr<Column> columns;
  // For each axis, the key of each number of steps, as the CPU rounds it.
  Ptr<double> ways[3];
};

struct ColumnParams {
  MaskedMap sites;
  Tables tables;
  double steps[3];
  Metric metric;
  u32 unused;
};

// For `cuda/distances_transform_whole.cuh`.
struct WholeKeys {
  // Every key is a whole number of these.
  double unit;
  // The key of one step along each axis, in units.
  u32 weights[3];
  // 1 over the line's weight.
  float per_unit;
  u32 position_bits;
  u32 position_mask;
};

// For `cuda/distances_transform_rounded.cuh`.
struct RoundedKeys {
  // 1 over the key of one step along the line.
  double per_unit;
  // The keys of one step along axes 0 and 1, over that of one along the line.
  float weights[2];
  // In voxels: the part of an estimate's error that does not depend on the candidates.
  float slack;
  // Where the three numbers of a candidate lie in its word. `count` is lowest.
  u32 count_mask;
  u32 across_shift;
  u32 across_mask;
  u32 position_shift;
  u32 unused;
};

struct LowerParams {
  Volume out;
  Tables tables;
  // A word for each position of each line in progress.
  Ptr<u8> stacks;
  // The warps that have stacks, and the lines that each takes at a time.
  u32 warps;
  u32 lanes;
  // A kernel reads one of these two.
  WholeKeys whole;
  RoundedKeys rounded;
  Metric metric;
  u32 unused;
};
