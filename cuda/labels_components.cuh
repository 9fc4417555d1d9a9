// What the component kernels share. A run is a longest stretch of one label within a row. Runs of skipped labels do
// not count.
//
// One pass over the voxels marks the runs in bit arrays, and a prefix sum numbers them. From then on a thread takes a
// run, so that warps are full however sparse the runs are. No list of runs is stored: a thread finds its own in the
// prefix sum.
//
// A voxel's index is its position in the bit arrays: C order, with each row padded to whole strips.
#pragma once

#include "labels.cuh"
#include "labels_components_params.cuh"

constexpr int kWordBits = STRIPS_PER_WORD * LABEL_STRIP;
static_assert(kWordBits == 64);

__device__ inline bool bit_at(const u64* bits, u64 voxel) { return bits[voxel / kWordBits] >> voxel % kWordBits & 1; }

// The position of the set bit that has `rank` set bits below it.
__device__ inline int bit_of_rank(u64 bits, int rank) {
  int position = 0;
#pragma unroll
  for (int half = kWordBits / 2; half > 0; half /= 2) {
    const int below = __popc(u32(bits >> position) << (32 - half));
    if (rank >= below) {
      rank -= below;
      position += half;
    }
  }
  return position;
}

// The last of `count` words from `first` that passes a test. Those that pass come first, and `first` is not tested.
template <class Test>
__device__ inline u64 last_word_that(u64 first, u64 count, Test passes) {
  for (; count > 1; count -= count / 2) {
    if (passes(first + count / 2)) first += count / 2;
  }
  return first;
}

// For a voxel in a run.
__device__ inline u64 run_of(const Runs& runs, u64 voxel) {
  const u64 word = voxel / kWordBits;
  return runs.before[word] + __popcll(runs.starts[word] << (kWordBits - 1 - voxel % kWordBits)) - 1;
}

struct Run {
  u64 number;
  u64 first;    // the index of its first voxel
  Position at;  // and the position

  __device__ Run(const Runs& runs, u64 number) : number(number) {
    const u64 word = last_word_that(0, runs.words, [&](u64 word) { return runs.before[word] <= number; });
    first = word * kWordBits + bit_of_rank(runs.starts[word], int(number - runs.before[word]));
    at = start_of_strip(runs.labels, first / LABEL_STRIP);
    at.x += first % LABEL_STRIP;
  }

  __device__ i64 length(const Runs& runs) const {
    const auto continuing = [&](u64 word) { return runs.inside[word] & ~runs.starts[word]; };
    const auto reaches = [&](u64 word) { return runs.before[word] == number + 1 && (continuing(word) & 1); };
    const u64 first_word = first / kWordBits, last_of_row = first + runs.labels.volume.shape[2] - 1 - at.x;
    const u64 word = last_word_that(first_word, last_of_row / kWordBits - first_word + 1, reaches);
    const u64 known = max(first, word * kWordBits);
    return known - first + __ffsll(~(continuing(word) >> known % kWordBits >> 1));
  }
};

// One of the nine rows that include and surround a run's, numbered in C order.
struct NearRow {
  static constexpr int kOwn = 4, kCount = 9;

  int dz, dy;

  __device__ constexpr explicit NearRow(int number) : dz(number / 3 - 1), dy(number % 3 - 1) {}

  __device__ constexpr int steps() const { return (dz != 0) + (dy != 0); }

  // Whether the row exists, and holds a neighbour of the voxel `at`.
  __device__ bool touches(const Runs& runs, Position at) const {
    const i64* shape = runs.labels.volume.shape;
    return steps() <= runs.steps && u64(at.z + dz) < u64(shape[0]) && u64(at.y + dy) < u64(shape[1]);
  }

  // Whether a neighbour there may also be a step away along the row.
  __device__ bool has_diagonals(const Runs& runs) const { return steps() < runs.steps; }
};

// Union-find over runs. A run's link is 1 + an earlier run of its component. A root's link is 0 while runs are being
// joined, and then kSlot + the position of its component's record.
//
// Joining changes a root's link only by compare-and-swap, and any other link only to an ancestor. So a stale read or
// a lost shortcut makes a path longer, never wrong.
struct Forest {
  u64* links;

  static constexpr u64 kSlot = 1ull << 63;

  __device__ static bool ends_path(u64 link) { return i64(link) <= 0; }

  // Shortens the path as it goes.
  __device__ u64 root(u64 run) const {
    for (u64 link = load_relaxed(links + run); !ends_path(link);) {
      const u64 next = load_relaxed(links + link - 1);
      if (!ends_path(next)) store_relaxed(links + run, next);
      run = link - 1;
      link = next;
    }
    return run;
  }

  // Each failed swap moves the later run to an earlier one, so the loop ends whatever other threads do.
  __device__ void join(u64 a, u64 b) const {
    for (a = root(a), b = root(b); a != b;) {
      const u64 earlier = min(a, b), later = max(a, b);
      const u64 link = atomicCAS(links + later, 0ull, earlier + 1);
      if (link == 0) return;
      a = earlier;
      b = root(link - 1);
    }
  }

  __device__ u64 slot(u64 root) const { return load_relaxed(links + root) - kSlot; }
};
