// Generated from src/gpu/labels/region/params.rs (checksum e9302530).
// Do not edit: run `make cuda-params`.
#pragma once

#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 REGION_THREADS = 256;

struct RegionParams {
  LabelMap map;
  LabelList labels;
  // Of bytes.
  Volume mask;
};
