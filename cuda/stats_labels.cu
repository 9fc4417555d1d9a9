// Lists each label's voxels, by a counting sort of entries: one for each strip and each label that is in it.
//
// `survey` counts each label's entries, the host lays the lists out, and `list` fills them. Both give a block the same
// stretch of strips. The block counts its commonest labels in cells of shared memory, and reserves a share of each
// one's list with a single atomic, so a label that fills the volume costs one for each block. A label whose cell is
// taken goes straight to its slot in global memory.
//
// The order within a list varies from run to run. Nothing that is computed from it depends on that.
#include "stats_voxels.cuh"

constexpr u32 kNoSlot = ~0u;
static_assert(CELLS == LABELS_THREADS, "a thread looks after each cell");

// The slot of an element's label, which is entered if it is new. Gives kNoSlot once the hash set is over its room.
__device__ inline u32 slot_of(const SurveyParams& p, u64 bits) {
  if (bits < p.plain) return u32(bits);
  const u64 id = bits_to_label(p.labels.dtype, bits, &p.discovered->bad);
  if (id < DIRECT_SLOTS) return u32(id);
  u32 place = __umulhi(u32((id ^ id >> 32) * 0x9E3779B97F4A7C15 >> 32), p.places);
#pragma unroll 1
  for (u32 probe = 0; probe < p.places; ++probe) {
    u64 held = load_relaxed(&p.ids[place]);
    if (held != id && load_relaxed(&p.discovered->count) > p.room) break;
    if (held == 0 && (held = atomicCAS(&p.ids[place], 0, id)) == 0) atomicAdd(&p.discovered->count, 1);
    if (held == 0 || held == id) return DIRECT_SLOTS + place;
    place = place + 1 < p.places ? place + 1 : 0;
  }
  return kNoSlot;
}

// The mask of the elements that differ from `bits`.
template <class T>
__device__ inline u32 differing(const Strip<T, STRIP>& strip, Widened<T> bits) {
  u32 mask = 0;
  if constexpr (sizeof(T) == 1) {
    const u32 *words = strip.words, each = bits * 0x01010101u;
#pragma unroll
    for (int i = 0; i < 4; ++i) mask += nonzero_bytes(words[2 * i] ^ each, words[2 * i + 1] ^ each) << 8 * i;
  } else {
#pragma unroll
    for (int i = 0; i < int(STRIP); ++i) {
      if (strip[i] != bits) mask |= 1u << i;
    }
  }
  return mask;
}

// Lanes with entries of one label and one mask, for which the lowest acts. A lane without an entry has no team.
struct Team {
  u32 lanes;

  __device__ bool is_led_here() const { return lanes && !(lanes & lanes_below()); }
  __device__ u32 size() const { return __popc(lanes); }
  __device__ u32 place() const { return __popc(lanes & lanes_below()); }

  // The whole warp calls this.
  template <class T>
  __device__ T from_leader(T value) const {
    return __shfl_sync(kAllLanes, value, __ffs(int(lanes)) - 1);
  }
};

// Splits the voxels `left` of each lane's strip by label. The whole warp calls `visit(bits, mask, team)` until no lane
// has a label left. The strips that one label fills form a team, and any other entry is a team by itself.
template <class T, class Visit>
__device__ inline void each_label(const Dense& labels, u32 strip, u32 left, Visit visit) {
  const T* first = reinterpret_cast<const T*>(labels.data) + u64(strip) * STRIP;
  Strip<T, STRIP> elements{};
  if (left) elements = load_dense<T, STRIP>(labels, u64(strip) * STRIP);
  Widened<T> bits = elements[0];
  while (__any_sync(kAllLanes, left)) {
    const u32 mask = left & ~differing(elements, bits), filled = __ballot_sync(kAllLanes, mask == ~0u);
    u32 lanes = mask ? 1u << lane_index() : 0;
    if (filled) {
      const u32 alike = __match_any_sync(kAllLanes, bits);
      if (mask == ~0u) lanes = alike & filled;
    }
    const Widened<T> visited = bits;
    left &= ~mask;
    // Registers cannot be indexed, and the cache holds the strip.
    if (left) bits = __ldg(first + __ffs(int(left)) - 1);
    visit(visited, mask, Team{lanes});
  }
}

// Calls `visit(strip, voxels)` for the block's strips, with whole warps. Past the array's end, `voxels` is 0.
template <class Visit>
__device__ inline void each_strip(const SurveyParams& p, Visit visit) {
  const u32 first = blockIdx.x * p.share, stop = min(first + p.share, u32(div_ceil(p.labels.count, u64(STRIP))));
  for (u32 strip = first + threadIdx.x; strip - lane_index() < stop; strip += LABELS_THREADS) {
    visit(strip, voxels_of(p.labels, strip));
  }
}

template <class T>
__device__ inline void survey(const SurveyParams& p) {
  __shared__ u32 owners[CELLS], entries[CELLS], voxels[CELLS];
  const u32 own = threadIdx.x;
  // The background keeps its cell however many labels crowd the block.
  owners[own] = own == 0 ? 0 : kNoSlot;
  entries[own] = voxels[own] = 0;
  __syncthreads();

  // Gives the cell that took them, or CELLS.
  const auto count = [&](u32 slot, u32 entry_count, u32 voxel_count) {
    if (slot == kNoSlot || !p.slots) return CELLS;
    const u32 cell = slot % CELLS, owner = atomicCAS(&owners[cell], kNoSlot, slot);
    if (owner == kNoSlot || owner == slot) {
      atomicAdd(&entries[cell], entry_count);
      atomicAdd(&voxels[cell], voxel_count);
      return cell;
    }
    atomicAdd(&p.slots[slot].loose, entry_count);
    atomicAdd(&p.slots[slot].voxels, u64(voxel_count));
    return CELLS;
  };
  each_strip(p, [&](u32 strip, u32 present) {
    u32 filler = CELLS;
    each_label<T>(p.labels, strip, present, [&](Widened<T> bits, u32 mask, Team team) {
      u32 cell = CELLS;
      if (team.is_led_here()) cell = count(slot_of(p, bits), team.size(), team.size() * __popc(mask));
      cell = team.from_leader(cell);
      if (mask == ~0u) filler = cell;
    });
    if (present) p.fillers[strip] = u16(filler);
  });
  __syncthreads();

  Cell cell{kNoSlot, 0};
  if (entries[own]) {
    cell = {owners[own], atomicAdd(&p.slots[owners[own]].reserved, entries[own])};
    atomicAdd(&p.slots[cell.slot].voxels, u64(voxels[own]));
  }
  p.cells[u64(blockIdx.x) * CELLS + own] = cell;
}

template <class T>
__device__ inline void list(const ListParams& p) {
  __shared__ u32 owners[CELLS], taken[CELLS];
  __shared__ u64 shares[CELLS];  // where each cell's entries go, or UNLISTED
  const Cell own = p.survey.cells[u64(blockIdx.x) * CELLS + threadIdx.x];
  const u64 start = own.slot == kNoSlot ? UNLISTED : p.starts[own.slot];
  owners[threadIdx.x] = own.slot;
  taken[threadIdx.x] = 0;
  shares[threadIdx.x] = start == UNLISTED ? UNLISTED : start + own.first;
  __syncthreads();

  // These two give the first of `count` places for entries, or UNLISTED.
  const auto take_from_cell = [&](u32 cell, u32 count) {
    return shares[cell] == UNLISTED ? UNLISTED : shares[cell] + atomicAdd(&taken[cell], count);
  };
  const auto take = [&](u32 slot, u32 count) {
    if (slot != kNoSlot && owners[slot % CELLS] == slot) return take_from_cell(slot % CELLS, count);
    if (slot == kNoSlot || p.starts[slot] == UNLISTED) return UNLISTED;
    Slot& totals = p.survey.slots[slot];
    return p.starts[slot] + totals.reserved + (atomicSub(&totals.loose, count) - count);
  };
  const auto write = [&](Team team, Entry entry, auto take_places) {
    const u64 first = team.from_leader(team.is_led_here() ? take_places() : UNLISTED);
    if (team.lanes && first != UNLISTED) p.entries[first + team.place()] = entry;
  };
  each_strip(p.survey, [&](u32 strip, u32 present) {
    // Most strips hold one label, and need not be read again.
    const u32 filler = present ? p.survey.fillers[strip] : CELLS, alike = __match_any_sync(kAllLanes, filler);
    const Team filled{filler < CELLS ? alike : 0};
    write(filled, {strip, ~0u}, [&] { return take_from_cell(filler, filled.size()); });
    each_label<T>(p.survey.labels, strip, filler < CELLS ? 0 : present, [&](Widened<T> bits, u32 mask, Team team) {
      write(team, {strip, mask}, [&] { return take(slot_of(p.survey, bits), team.size()); });
    });
  });
}

// A kernel for each width, since a strip of 8-byte labels takes 64 registers.
MEDVOX_KERNEL(survey_8, LABELS_THREADS, SurveyParams p) { survey<u8>(p); }
MEDVOX_KERNEL(survey_16, LABELS_THREADS, SurveyParams p) { survey<u16>(p); }
MEDVOX_KERNEL(survey_32, LABELS_THREADS, SurveyParams p) { survey<u32>(p); }
MEDVOX_HEAVY_KERNEL(survey_64, LABELS_THREADS, SurveyParams p) { survey<u64>(p); }
MEDVOX_KERNEL(list_8, LABELS_THREADS, ListParams p) { list<u8>(p); }
MEDVOX_KERNEL(list_16, LABELS_THREADS, ListParams p) { list<u16>(p); }
MEDVOX_KERNEL(list_32, LABELS_THREADS, ListParams p) { list<u32>(p); }
MEDVOX_HEAVY_KERNEL(list_64, LABELS_THREADS, ListParams p) { list<u64>(p); }
