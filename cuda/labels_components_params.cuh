// Generated from src/gpu/labels/components/params.rs (checksum 9cb7d70f).
// Do not edit: run `make cuda-params`.
#pragma once

#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 COMPONENT_THREADS = 256;

// The strips whose bits share a word of `Runs`.
constexpr const u32 STRIPS_PER_WORD = 4;

// One component, or a part of one, in the array taken as 3D: a 2D array has a first axis of length 1.
struct Component {
  i64 label;
  u64 count;
  // The lowest C-order index among its voxels.
  u64 first;
  u64 start[3];
  // Exclusive.
  u64 stop[3];
};

// The runs of a label map in the walk's axes, numbered in the order of their voxels.
struct Runs {
  LabelMap labels;
  // The length of each array below: the strips, padded to a whole number of warps.
  u64 words;
  // A bit for each voxel that starts a run.
  Ptr<u64> starts;
  // A bit for each voxel in a run.
  Ptr<u64> inside;
  // How many runs start in earlier words.
  Ptr<u64> before;
  // The most axes on which two neighbours differ.
  i64 steps;
};

// What the kernels count, from 0.
struct ComponentCounts {
  // Runs that may touch no earlier one. Each component's first run is among them.
  u64 seeds;
  u64 components;
};

struct MarkParams {
  Runs runs;
  // The labels that have no runs.
  LabelBits skipped[2];
};

struct SeedParams {
  Runs runs;
  Ptr<u64> run_count;
  Ptr<ComponentCounts> counts;
};

struct ForestParams {
  Runs runs;
  u64 run_count;
  // One for each run, from 0: see `Forest`.
  Ptr<u64> links;
  Ptr<ComponentCounts> counts;
  // A slot for each seed.
  Ptr<Component> components;
  // As in `Walk`.
  u64 weights[3];
};

struct PaintParams {
  Runs runs;
  Ptr<u64> links;
  // By slot.
  Ptr<u64> numbers;
  // In the walk's axes.
  Volume map;
};
