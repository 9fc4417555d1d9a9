// The passes of the distance transform along axes 1 and 2, which follow the CPU's order so that both add the same
// numbers. A thread takes a line, and finds the winner at each position.
//
// Between the two, each voxel's note waits in the first four bytes of its output element. A Judge whose notes would not
// fit there leaves the winner's position instead.
#include "distances_transform_envelope.cuh"
#include "distances_transform_rounded.cuh"
#include "distances_transform_whole.cuh"

constexpr int kWarps = LOWER_THREADS / kWarpSize;
constexpr int kAhead = 8;  // loads that a thread has in flight
constexpr u32 kNoSite = ~0u;

__device__ inline const Column* column_at(const LowerParams& p, u32 z, u32 y, u32 x) {
  return p.tables.columns + (z / COLUMN_BITS * p.out.shape[1] + y) * p.out.shape[2] + x;
}

// The steps along axis 0 from plane `z` to the nearest site, or at least FAR.
__device__ inline u32 count_in(const Column* address, u32 z) {
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(address));
  const Column column{words.x, words.y, words.z, words.w};
  const u32 behind = column.sites << (COLUMN_BITS - 1 - z % COLUMN_BITS), ahead = column.sites >> z % COLUMN_BITS;
  return min(behind != 0 ? __clz(behind) : z - column.before, ahead != 0 ? __ffs(ahead) - 1 : column.after - z);
}

__device__ inline i64 byte_offset(const Volume& volume, u32 z, u32 y, u32 x) {
  return offset_of(volume, z, y, x) * volume.element_bytes;
}

// The line along axis 1 at `z` and `x`. Neighbouring lanes have neighbouring x, so each keeps to its own.
template <class Judge>
__device__ inline void lower_column(const Judge& judge, Tile<typename Judge::Word>& tile, u32 z, u32 x) {
  const LowerParams& p = judge.p;
  Envelope envelope(judge, tile);
  const Column* column = column_at(p, z, 0, x);
  for (u32 base = 0; base < judge.length(); base += kTile) {
    u32 candidates = 0;
#pragma unroll kAhead
    for (u32 y = base; y < min(base + kTile, judge.length()); ++y, column += p.out.shape[2]) {
      const u32 count = count_in(column, z);
      tile[candidates * kPitch + lane_index()] = judge.pack(judge.note_of_count(count), y);
      candidates += count < FAR;
    }
    envelope.add(candidates);
  }

  envelope.rewind();
  u8* element = p.out.data + byte_offset(p.out, z, 0, x);
  const i64 stride = byte_offset(p.out, 0, 1, 0);
  const u32 no_site = envelope.is_empty() ? kNoSite : 0;
  for (u32 base = 0; base < judge.length(); base += kTile) {
    const u32 marks = envelope.mark_winners(base), count = min(kTile, judge.length() - base);
    typename Judge::Word winner = 0;
#pragma unroll 4
    for (u32 at = 0; at < count; ++at, element += stride) {
      if (marks >> at & 1) winner = tile[at * kPitch + lane_index()];
      if constexpr (Judge::kNotesPositions) {
        *reinterpret_cast<u32*>(element) = judge.position(winner);
      } else {
        *reinterpret_cast<u32*>(element) = judge.note_at(winner, base + at) | no_site;
      }
    }
  }
}

struct Row {
  i64 offset;  // in the output, in bytes
  u32 z, y;
};

// The rows of a warp: one for each of its first `count` lanes. The list repeats the last for the other lanes.
struct Rows {
  const Row* list;
  int count;
};

// Fills the tile with the candidates from `base` on, with a lane for each x. Returns how many each row has: an x has
// one just if any site has that x, so all rows have them at the same positions. `load_note` gives all ones for none.
template <class Judge, class Load>
__device__ inline u32 load_tile(const Judge& judge, Tile<typename Judge::Word>& tile, Rows rows, u32 base,
                                Load load_note) {
  const u32 x = base + lane_index();
  const bool has_candidate = x < judge.length() && ~load_note(rows.list[0], x) != 0;
  const u32 candidates = __ballot_sync(kAllLanes, has_candidate);
  if (has_candidate) {
    auto* words = tile + __popc(candidates & lanes_below()) * kPitch;
    for (int first = 0; first < rows.count; first += kAhead) {
      typename Judge::Word notes[kAhead];
#pragma unroll
      for (int n = 0; n < kAhead; ++n) notes[n] = load_note(rows.list[first + n], x);
#pragma unroll
      for (int n = 0; n < kAhead; ++n) words[first + n] = judge.pack(notes[n], x);
    }
  }
  return __popc(candidates);
}

template <class Judge>
__device__ inline u32 load_tile(const Judge& judge, Tile<typename Judge::Word>& tile, Rows rows, u32 base) {
  using Word = typename Judge::Word;
  const LowerParams& p = judge.p;
  const auto stored = [&](const Row& row, u32 x) {
    return *reinterpret_cast<const u32*>(p.out.data + byte_offset(p.out, 0, 0, x) + row.offset);
  };
  // Along an axis 1 of one voxel there was no pass.
  if (p.out.shape[1] == 1) {
    return load_tile(judge, tile, rows, base, [&](const Row& row, u32 x) {
      const u32 count = count_in(column_at(p, row.z, 0, x), row.z);
      return count < FAR ? judge.note_of_count(count) : ~Word(0);
    });
  }
  if constexpr (Judge::kNotesPositions) {
    return load_tile(judge, tile, rows, base, [&](const Row& row, u32 x) {
      const u32 y = stored(row, x), count = count_in(column_at(p, row.z, y, x), row.z);
      return count < FAR ? judge.note_of_steps(count, steps_between(y, row.y)) : ~Word(0);
    });
  } else {
    return load_tile(judge, tile, rows, base, stored);
  }
}

// Stores the distances from `base` on, with a lane for each x. `marks` has each row's.
template <class Real, class Judge>
__device__ inline void store_tile(const Judge& judge, const Tile<typename Judge::Word>& tile, const u32* marks,
                                  Rows rows, u32 base, bool has_sites) {
  const u32 x = base + lane_index();
  if (x >= judge.length()) return;
  u8* elements = judge.p.out.data + byte_offset(judge.p.out, 0, 0, x);
  const auto element = [&](int r) -> Real& { return *reinterpret_cast<Real*>(elements + rows.list[r].offset); };
  if (!has_sites) {
    for (int r = 0; r < rows.count; ++r) element(r) = INFINITY;
    return;
  }
#pragma unroll 4
  for (int r = 0; r < rows.count; ++r) {
    const auto winner = tile[winner_slot(marks[r], lane_index()) * kPitch + r];
    element(r) = distance_of<Judge::kItsMetric, Real>(judge.key_at(winner, x));
  }
}

// Each lane lowers one row. To load and store, the warp turns and takes a row at a time.
template <class Judge>
__device__ inline void lower_rows(const Judge& judge, Tile<typename Judge::Word>& tile, u32* marks, Rows rows) {
  Envelope envelope(judge, tile);
  for (u32 base = 0; base < judge.length(); base += kTile) {
    const u32 candidates = load_tile(judge, tile, rows, base);
    __syncwarp();
    if (lane_index() < rows.count) envelope.add(candidates);
    __syncwarp();
  }

  envelope.rewind();
  const bool has_sites = __any_sync(kAllLanes, !envelope.is_empty());
  for (u32 base = 0; base < judge.length(); base += kTile) {
    marks[lane_index()] = envelope.mark_winners(base);
    __syncwarp();
    if (judge.p.out.dtype == DType::F32) {
      store_tile<float>(judge, tile, marks, rows, base, has_sites);
    } else {
      store_tile<double>(judge, tile, marks, rows, base, has_sites);
    }
    __syncwarp();
  }
}

// A warp's shared memory.
template <class Word>
struct Workspace {
  Row rows[kWarpSize];
  u32 marks[kWarpSize];
  Tile<Word> tile;
};

template <int kAxis, class Judge>
__device__ inline void lower_lines(const Judge& judge, Workspace<typename Judge::Word>& space) {
  const LowerParams& p = judge.p;
  const u64 per_plane = p.out.shape[kAxis == 1 ? 2 : 1], lines = p.out.shape[0] * per_plane;
  for (u64 first = grid_warp() * p.lanes; first < lines; first += u64(p.warps) * p.lanes) {
    const int count = int(min(u64(p.lanes), lines - first));
    const u64 line = first + min(lane_index(), count - 1);
    const u32 z = line / per_plane, within = line - z * per_plane;
    if constexpr (kAxis == 1) {
      if (lane_index() < count) lower_column(judge, space.tile, z, within);
    } else {
      space.rows[lane_index()] = {byte_offset(p.out, z, within, 0), z, within};
      __syncwarp();
      lower_rows(judge, space.tile, space.marks, {space.rows, count});
    }
  }
}

template <template <Metric, int> class Judge, int kAxis>
__device__ inline void lower(const LowerParams& p) {
  __shared__ Workspace<typename Judge<Metric::Euclidean, kAxis>::Word> spaces[kWarps];
  if (grid_warp() >= p.warps) return;
  auto& space = spaces[warp_index()];
  if (p.metric == Metric::Euclidean) lower_lines<kAxis>(Judge<Metric::Euclidean, kAxis>{p}, space);
  if (p.metric == Metric::Taxicab) lower_lines<kAxis>(Judge<Metric::Taxicab, kAxis>{p}, space);
  if (p.metric == Metric::Chessboard) lower_lines<kAxis>(Judge<Metric::Chessboard, kAxis>{p}, space);
}

template <Metric kMetric, int kAxis>
using EstimatingJudge = RoundedJudge<u32, kMetric, kAxis>;
template <Metric kMetric, int kAxis>
using WideJudge = RoundedJudge<u64, kMetric, kAxis>;

MEDVOX_HEAVY_KERNEL(lower_columns_whole, LOWER_THREADS, LowerParams p) { lower<WholeJudge, 1>(p); }
MEDVOX_HEAVY_KERNEL(lower_columns_estimated, LOWER_THREADS, LowerParams p) { lower<EstimatingJudge, 1>(p); }
MEDVOX_HEAVY_KERNEL(lower_columns_wide, LOWER_THREADS, LowerParams p) { lower<WideJudge, 1>(p); }
MEDVOX_HEAVY_KERNEL(lower_rows_whole, LOWER_THREADS, LowerParams p) { lower<WholeJudge, 2>(p); }
MEDVOX_HEAVY_KERNEL(lower_rows_estimated, LOWER_THREADS, LowerParams p) { lower<EstimatingJudge, 2>(p); }
MEDVOX_HEAVY_KERNEL(lower_rows_wide, LOWER_THREADS, LowerParams p) { lower<WideJudge, 2>(p); }
