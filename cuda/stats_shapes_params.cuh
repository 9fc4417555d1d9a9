// Generated from src/gpu/stats/shapes/params.rs (checksum 17a3a146).
// Do not edit: run `make cuda-params`.
#pragma once

#include "distances_compare_params.cuh"
#include "labels_params.cuh"
#include "params.cuh"

constexpr const u32 SHAPE_THREADS = 128;

// The rows of a plane in which a thread takes the same strip. It adds to global sums only when the label changes.
constexpr const u32 SHAPE_ROWS = 16;

struct Cell {
  // In the unit of the table.
  u64 area;
  // The parts of a voxel that the mesh encloses here, less those that the voxels themselves fill. It wraps, and is 0
  // inside a structure as well as outside.
  u64 surplus;
};

// Of one structure, or a part of one. It starts as zeros, and its sums wrap.
struct Sums {
  u64 count;
  // Of the voxels' indices on each axis.
  u64 indices[3];
  // Of their squares, and then of the products of the other two axes.
  u64 products[6];
  // Of the cells, as in `Cell`.
  u64 area;
  u64 surplus;
  // The box. Its starts are inverted, so that both ends grow from 0.
  u32 inverted_start[3];
  u32 stop[3];
};

// A voxel at which its structure may reach farthest in some direction.
struct Tip {
  i64 label;
  u32 at[3];
  u32 unused;
};

struct SumParams {
  LabelMap map;
  // The planes of cells, and the bands of `SHAPE_ROWS` rows of them in each.
  u64 planes;
  u64 bands;
  // As in `Cells`.
  u64 is_flat;
  Ptr<Cell> cells;
  KeySet labels;
  // By slot of `labels`. They start at 0.
  Ptr<Sums> sums;
  // Becomes 1 if a label found no slot.
  Ptr<u64> is_full;
};

struct TipParams {
  LabelMap map;
  // 1 for each of the request's `tip_axes`.
  u64 axes[3];
  // Those beyond its room are only counted.
  Ptr<Tip> tips;
  u64 room;
  Ptr<u64> count;
};
