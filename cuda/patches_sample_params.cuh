// Generated from src/gpu/patches/sample/params.rs (checksum c261d150).
// Do not edit: run `make cuda-params`.
#pragma once

#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 SAMPLE_THREADS = 256;

// The strips of a plane that a block counts at once.
constexpr const u32 COUNTED_STRIPS = 2048;

// The voxel of a class that `rank` others precede in its plane, in C order.
struct Pick {
  u64 plane;
  u64 class_number;
  u64 rank;
};

// A label map whose voxels fall into classes: one for each of `labels`, and a last for all the others.
struct ClassMap {
  LabelMap map;
  u64 strips_per_plane;
  LabelList labels;
};

struct ClassCountParams {
  ClassMap classes;
  // A row for each class, with an entry for each plane. They start at 0.
  Ptr<u64> counts;
};

struct LocateParams {
  ClassMap classes;
  Ptr<Pick> picks;
  // For each pick, its C-order index within its plane.
  Ptr<u64> indices;
};
