// Which patches cover a run of the output.
//
// A thread owns a band: a line of voxels along the axis `along`. It takes the band in runs of up to RUN_VOXELS, and a
// run ends where a patch begins or ends. So the same patches cover all of a run, and each is found once for all of it.
//
// A cover walks down a band. `visit(length, add)` shortens `length` to the next run, and calls `add` with each of the
// run's patches in grid order, though it may skip a run that no patch of the batch covers. `advance(length)` goes on
// to the next run.
#pragma once

#include "patches.cuh"

// Reads axis 1, 2 or 3 of an array that must stay in registers.
template <class T>
__device__ inline T on_axis(const T (&values)[4], int axis) {
  return axis == 1 ? values[1] : axis == 2 ? values[2] : values[3];
}

// A patch that covers a run.
template <class Index>
struct Hit {
  // Whether it is in this batch. Otherwise it came earlier, and `offset` means nothing.
  bool is_given;
  // The bytes from the stack's first element to the run's. Unsigned, since it may wrap for an earlier patch.
  u64 offset;
  // The same voxel's coordinates in the patch, on axes 1 to 3.
  Index inner[4];
};

// On each axis of a regular grid, the patches that cover a voxel are a range that follows from two divisions.
class RegularCover {
 public:
  __device__ RegularCover(const StitchParams& p, const Point& first)
      : p(p), origin(first.at[0] * p.patches.stride[0] - u64(p.batch[0]) * p.patches.next) {
#pragma unroll
    for (int axis = 1; axis < 4; ++axis) {
      at[axis] = i32(first.at[axis]);
      find_range(axis);
    }
  }

  template <class Add>
  __device__ void visit(int& length, Add add) const {
    length = min(length, unchanged);
    if (p.batch[0] > 0 && !meets_batch()) return;
    const auto bytes = [](u32 index, i64 stride) { return u64(index) * stride; };
#pragma unroll 1
    for (i32 i = begin[1]; i < end[1]; ++i) {
      const i32 plane = inner(1, i);
      const u64 plane_offset = origin + bytes(plane, p.patches.stride[1]);
#pragma unroll 1
      for (i32 j = begin[2]; j < end[2]; ++j) {
        const i32 row = inner(2, j), before = patches_before(i, j);
        const i32 first_given = p.batch[0] - before, stop = min(end[3], p.batch[1] - before);
        if (stop <= begin[3]) return;
        u64 row_offset = plane_offset + bytes(row, p.patches.stride[2]) + bytes(before + begin[3], p.patches.next);
#pragma unroll 1
        for (i32 k = begin[3]; k < stop; ++k, row_offset += p.patches.next) {
          const i32 column = inner(3, k);
          add(Hit<i32>{k >= first_given, row_offset + bytes(column, p.patches.stride[3]), {0, plane, row, column}});
        }
      }
    }
  }

  __device__ void advance(int length) {
    unchanged -= length;
#pragma unroll
    for (int axis = 1; axis < 4; ++axis) {
      if (axis != p.along) continue;
      at[axis] += length;
      if (unchanged == 0) find_range(axis);
    }
  }

 private:
  // How many patches start at or before a position.
  __device__ static i32 started(const Steps& steps, i32 position) {
    const i32 evenly = divide_small(max(position - steps.offset + i32(steps.stride.value), 0), steps.stride).quotient;
    return position >= steps.last ? steps.count : evenly;
  }

  __device__ i32 inner(int axis, i32 index) const { return at[axis] - start_of(p.steps[axis], index); }

  // In the grid, before the first with the indices `i` and `j`.
  __device__ i32 patches_before(i32 i, i32 j) const { return (i * p.steps[2].count + j) * p.steps[3].count; }

  __device__ bool meets_batch() const {
#pragma unroll 1
    for (i32 i = begin[1]; i < end[1]; ++i) {
#pragma unroll 1
      for (i32 j = begin[2]; j < end[2]; ++j) {
        const i32 before = patches_before(i, j);
        if (before + end[3] > p.batch[0]) return before + begin[3] < p.batch[1];
      }
    }
    return false;
  }

  __device__ void find_range(int axis) {
    const Steps& steps = p.steps[axis];
    begin[axis] = started(steps, at[axis] - steps.size);
    end[axis] = started(steps, at[axis]);
    if (axis != p.along) return;
    const i32 to_next_end = begin[axis] < steps.count ? steps.size - inner(axis, begin[axis]) : INT32_MAX;
    const i32 to_next_start = end[axis] < steps.count ? -inner(axis, end[axis]) : INT32_MAX;
    unchanged = min(to_next_end, to_next_start);
  }

  const StitchParams& p;
  // The offset that this channel of the grid's first patch would have.
  u64 origin;
  i32 at[4], begin[4], end[4];
  // For how many voxels of the band the ranges hold.
  i32 unchanged = 0;
};

// For any other grid, the host lists the patches that touch each cell of the output. A patch that begins or ends
// within the run shortens it on the way, which leaves what was added to its first voxels right.
class ListedCover {
 public:
  __device__ ListedCover(const StitchParams& p, const Point& first) : p(p), point(first) { find_cell(); }

  template <class Add>
  __device__ void visit(int& length, Add add) const {
    length = int(min(i64(length), left_in_cell));
    Hit<i64> hit;
    for (const Member* member = members; member < members_end; ++member) {
      // A loop of its own, so that lanes with different patches still add them together.
      while (!covers(*member, length, hit)) {
        if (++member == members_end) return;
      }
      const i64 slot = __ldg(&member->slot);
      hit.is_given = slot >= 0;
      hit.offset = point.at[0] * p.patches.stride[0] + u64(slot) * p.patches.next;
#pragma unroll
      for (int axis = 1; axis < 4; ++axis) hit.offset += hit.inner[axis] * p.patches.stride[axis];
      add(hit);
    }
  }

  __device__ void advance(int length) {
#pragma unroll
    for (int axis = 1; axis < 4; ++axis) point.at[axis] += axis == p.along ? length : 0;
    left_in_cell -= length;
    if (left_in_cell == 0) find_cell();
  }

 private:
  __device__ bool covers(const Member& member, int& length, Hit<i64>& hit) const {
    bool is_in_line = true;
#pragma unroll
    for (int axis = 1; axis < 4; ++axis) {
      hit.inner[axis] = point.at[axis] - __ldg(&member.start[axis]);
      is_in_line &= (axis == p.along) | is_within(hit.inner[axis], p.patches.shape[axis]);
    }
    if (!is_in_line) return false;
    const i64 inner = on_axis(hit.inner, p.along), to_change = inner < 0 ? -inner : p.patches.shape[p.along] - inner;
    if (to_change <= 0) return false;
    length = int(min(i64(length), to_change));
    return inner >= 0;
  }

  __device__ void find_cell() {
    const u64* offsets = p.cells.offsets;
#pragma unroll
    for (int axis = 1; axis < 4; ++axis) {
      const LongQuotient cell = divide(point.at[axis], p.cells.size[axis]);
      offsets += cell.quotient * p.cells.stride[axis];
      if (axis == p.along) left_in_cell = p.cells.size[axis].value - cell.remainder;
    }
    members = p.cells.members + __ldg(offsets);
    members_end = p.cells.members + __ldg(offsets + 1);
    if (members < members_end && __ldg(&members_end[-1].slot) < 0) members = members_end;
  }

  const StitchParams& p;
  Point point;
  const Member *members, *members_end;
  i64 left_in_cell = 0;
};
