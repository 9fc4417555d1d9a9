// Generated from src/gpu/distances/morphological/params.rs (checksum 5438cfc2).
// Do not edit: run `make cuda-params`.
#pragma once

#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 MORPHOLOGICAL_THREADS = 256;

// Stands for `FAR` in a count of 16 bits.
constexpr const u32 NARROW_FAR = 65535;

// The sizes of two masks, and the box that holds both.
struct Survey {
  u64 counts[2];
  u64 shared;
  u64 start[3];
  // Exclusive.
  u64 stop[3];
};

struct MaskPair {
  MaskedMap a;
  MaskedMap b;
};

struct SurveyParams {
  MaskPair masks;
  Ptr<Survey> survey;
};

// For each voxel of the box that holds both masks, in C order, a count of steps to each mask.
struct Field {
  Ptr<u8> steps;
  // 2 or 4.
  u64 count_bytes;
  u64 start[3];
  u64 shape[3];
};

struct RowParams {
  // Cropped to the box.
  MaskPair masks;
  Field field;
};

struct SpreadParams {
  Field field;
  // 0 or 1.
  u64 axis;
};

struct ReachParams {
  Field field;
  // The model's `Histogram`.
  Ptr<u64> histogram;
};

struct MapParams {
  Field field;
  // The whole volume.
  Volume map;
};
