// Reads a label map a strip at a time, and answers questions about the strip with a bit for each voxel. Labels are
// compared by their bits, so none is decoded but to validate it.
#pragma once

#include "labels_params.cuh"
#include "strip.cuh"

struct Position {
  i64 z, y, x;
};

__device__ inline i64 offset_of(const Volume& volume, Position at) { return offset_of(volume, at.z, at.y, at.x); }

__device__ inline Position start_of_strip(const LabelMap& labels, u64 strip) {
  const u64 row = strip / labels.strips_per_row, z = row / u64(labels.volume.shape[1]);
  return {i64(z), i64(row - z * labels.volume.shape[1]), i64((strip - row * labels.strips_per_row) * LABEL_STRIP)};
}

__device__ inline int strip_length(const LabelMap& labels, Position start) {
  return int(min(i64(LABEL_STRIP), labels.volume.shape[2] - start.x));
}

// T is the unsigned type of the elements' width.
template <class T>
__device__ inline T load_element(const LabelMap& labels, i64 offset) {
  return plain_bits(labels.volume.dtype, __ldg(reinterpret_cast<const T*>(labels.volume.data) + offset));
}

// Among valid labels, only the zero of a float has two forms.
template <class T>
__device__ inline bool same_label(const LabelMap& labels, T a, T b) {
  return a == b || (sizeof(T) > 1 && T((a | b) & labels.magnitude) == 0);
}

template <class T>
__device__ inline bool has_label(T bits, const LabelBits& label) {
  return T(bits & label.keep) == T(label.wanted);
}

// A flag for each byte of `word(0)` to `word(3)` that is not 0.
template <class Word>
__device__ inline u32 flag_bytes(Word word) {
  static_assert(LABEL_STRIP == 16);
  return nonzero_bytes(word(0), word(1)) | nonzero_bytes(word(2), word(3)) << 8;
}

template <class T>
struct LabelStrip {
  Strip<T, LABEL_STRIP> elements;
  u32 present;  // the voxels within the row

  // Reports what is no label in `labels.bad`.
  __device__ LabelStrip(const LabelMap& labels, Position start) {
    const i64 offset = offset_of(labels.volume, start);
    const int length = strip_length(labels, start);
    elements = load_strip<T, LABEL_STRIP>(labels.volume, offset, length).plain(labels.volume.dtype);
    present = (1u << length) - 1;
    for (u32 todo = sizeof(T) > 1 && labels.validates ? changes(labels, 0) : 0; todo != 0; todo &= todo - 1) {
      load_label(labels.volume, offset + (__ffs(todo) - 1) * labels.volume.stride[2], labels.bad);
    }
  }

  // The voxels that hold any label but this one.
  __device__ u32 other_than(const LabelBits& label) const {
    u32 found = 0;
    if constexpr (sizeof(T) == 1) {
      const u32 keep = u8(label.keep) * 0x01010101u, wanted = u8(label.wanted) * 0x01010101u;
      found = flag_bytes([&](int i) { return (elements.words[i] & keep) ^ wanted; });
    } else {
#pragma unroll
      for (u32 i = 0; i < LABEL_STRIP; ++i) found |= u32(!has_label(elements[i], label)) << i;
    }
    return found & present;
  }

  // The voxels whose label differs from the one before. `previous` stands before the first.
  __device__ u32 changes(const LabelMap& labels, T previous) const {
    u32 found = 0;
    if constexpr (sizeof(T) == 1) {
      found = flag_bytes([&](int i) {
        const u32 word = elements.words[i], before = i == 0 ? u32(previous) << 24 : elements.words[i - 1];
        return word ^ __funnelshift_l(before, word, 8);
      });
    } else {
#pragma unroll
      for (u32 i = 0; i < LABEL_STRIP; ++i) {
        found |= u32(!same_label(labels, elements[i], i == 0 ? previous : elements[i - 1])) << i;
      }
    }
    return found & present;
  }
};

// The voxels of a strip at which a run starts, if 0 stood before it.
__device__ inline u32 run_starts(const LabelMap& map, Position start) {
  return with_width(map.volume.element_bytes,
                    [&](auto zero) { return LabelStrip<decltype(zero)>(map, start).changes(map, zero); });
}

// Calls `visit(label, first, length)` for each run of a strip, with `first` counted from the strip's start.
template <class Visit>
__device__ inline void for_each_run(const LabelMap& map, Position start, Visit visit) {
  const u32 end = 1u << strip_length(map, start);
  for (u32 starts = run_starts(map, start) | 1; starts != 0;) {
    const int first = __ffs(starts) - 1;
    starts &= starts - 1;
    const i64 label = load_label(map.volume, offset_of(map.volume, start.z, start.y, start.x + first), map.bad);
    visit(label, first, __ffs(starts | end) - 1 - first);
  }
}

// The count, for a label that the list lacks.
__device__ inline u64 place_in(const LabelList& list, i64 label) {
  u64 low = 0, high = list.count;
  while (low < high) {
    const u64 middle = (low + high) / 2;
    const i64 found = __ldg(list.labels + middle);
    if (found == label) return middle;
    low = found < label ? middle + 1 : low;
    high = found < label ? high : middle;
  }
  return list.count;
}
