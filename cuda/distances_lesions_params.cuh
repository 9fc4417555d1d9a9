// Generated from src/gpu/distances/lesions/params.rs (checksum 04067df3).
// Do not edit: run `make cuda-params`.
#pragma once

#include "params.cuh"

constexpr const u32 LESION_THREADS = 256;

// The voxels of a map that hold some labels, or that are set in some of its channels.
struct Chosen {
  // The first channel.
  Volume map;
  i64 channel_stride;
  u64 has_channels;
  // Ascending.
  Ptr<i64> sources;
  u64 source_count;
  // As for `load_label`.
  Ptr<u64> bad;
};

struct ChooseParams {
  Chosen chosen;
  // These get 0.
  Chosen ignored;
  // 1 if every other voxel keeps its element. Otherwise those that are chosen get 1, and the rest 0.
  u64 keeps_labels;
  Volume out;
};

// Two masks of bytes, with the same strides.
struct DilateParams {
  Volume mask;
  Volume out;
};
