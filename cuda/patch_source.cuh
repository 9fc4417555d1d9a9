// Reading windows of an image, with their padding.
//
// A pack is up to 16 bytes of a row. A thread reads the packs in one column of 8 or 16 adjacent rows at once: it works
// out where they lie only once, and has all their loads in flight together. Most such columns lie inside the image. At
// a border each row is mapped into the image first, and what is then still outside is replaced or gathered.
#pragma once

#include "patch.cuh"

template <int kBytes>
struct Pack {
  static constexpr int kWords = (kBytes + 3) / 4;
  static constexpr int kRows = kBytes < 4 ? NARROW_PACK_ROWS : PACK_ROWS;

  // A pack of 1 or 2 bytes is one element, in the low bits.
  u32 words[kWords];

  __device__ static Pack repeating(u64 bits) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kWords; ++i) pack.words[i] = u32(bits >> i % 2 * 32);
    return pack;
  }

  __device__ static Pack aligned(const u8* address) {
    if constexpr (kBytes == 1) return {{__ldg(address)}};
    if constexpr (kBytes == 2) return {{__ldg(reinterpret_cast<const u16*>(address))}};
    if constexpr (kBytes >= 4) return of(Strip<u8, kBytes>::aligned(address));
  }

  // See can_load.
  __device__ static Pack unaligned(const u8* address) {
    if constexpr (kBytes < 4) return aligned(address);
    if constexpr (kBytes >= 4) return of(Strip<u8, kBytes>::unaligned(address));
  }

  template <class Words>
  __device__ static Pack of(const Words& strip) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kWords; ++i) pack.words[i] = strip.words[i];
    return pack;
  }

  // To an aligned address.
  __device__ void store(u8* address) const {
    if constexpr (kBytes == 1) *address = u8(words[0]);
    if constexpr (kBytes == 2) *reinterpret_cast<u16*>(address) = u16(words[0]);
    if constexpr (kBytes == 4) *reinterpret_cast<u32*>(address) = words[0];
    if constexpr (kBytes == 8) *reinterpret_cast<uint2*>(address) = make_uint2(words[0], words[1]);
    if constexpr (kBytes == 16) *reinterpret_cast<uint4*>(address) = make_uint4(words[0], words[1], words[2], words[3]);
  }

  // Keeps the bytes from `begin` until `end`, and takes the others from `rest`.
  __device__ void keep(int begin, int end, const Pack& rest) {
    const auto lowest = [](int bytes) { return __funnelshift_lc(~0u, 0, 8 * max(bytes, 0)); };
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      const u32 kept = lowest(end - 4 * i) & ~lowest(begin - 4 * i);
      words[i] = (words[i] & kept) | (rest.words[i] & ~kept);
    }
  }

  // Drops the first `bytes`, at most 4, and appends as many from `value`.
  __device__ void push(u32 value, int bytes) {
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      words[i] = __funnelshift_rc(words[i], i + 1 < kWords ? words[i + 1] : value, 8 * bytes);
    }
  }
};

// A column of packs, one from each row.
template <int kBytes>
using Packs = Pack<kBytes>[Pack<kBytes>::kRows];

__device__ inline Point window_start(const Source& source, i64 window) {
  const Starts& starts = source.starts;
  Point start;
  if (starts.listing == Listing::Regular) {
#pragma unroll
    for (int axis = 0; axis < 4; ++axis) {
      start.at[axis] = start_of(starts.steps[axis], steps_taken(starts.indices, axis, starts.first + u32(window)));
    }
  } else if (starts.listing == Listing::Few) {
    start = starts.few[window];
  } else {
    start = starts.many[window];
  }
  if (start.at[3] != NOWHERE) start.at[3] *= source.interleaved.value;
  return start;
}

// The voxel that stands in for an index outside an axis. For a constant that is the nearest, whose value goes unused.
__device__ __noinline__ inline i64 map_outside(Pad pad, i64 index, i64 length) {
  if (pad == Pad::Constant || pad == Pad::Edge || length == 1) return index < 0 ? 0 : length - 1;
  const i64 period = pad == Pad::Wrap ? length : pad == Pad::Reflect ? 2 * length - 2 : 2 * length;
  i64 phase = index < 0 ? index + period : index;
  if (!is_within(phase, period)) phase %= period;
  if (phase < 0) phase += period;
  return phase < length ? phase : period - phase - (pad == Pad::Symmetric);
}

// The bytes to the voxel that serves for `index`, on one of the first three axes.
__device__ inline i64 mapped_offset(const Source& source, int axis, i64 index) {
  const i64 length = source.image.shape[axis];
  return (is_within(index, length) ? index : map_outside(source.pad, index, length)) * source.image.stride[axis];
}

// The same for an element of a row.
__device__ inline i64 mapped_column_offset(const Source& source, i64 column) {
  if (!is_within(column, source.image.shape[3])) {
    const Radix& channels = source.interleaved;
    // Division that rounds down.
    const i64 voxel = column < 0 ? ~divide(~column, channels).quotient : divide(column, channels).quotient;
    const i64 voxels = divide(source.image.shape[3], channels).quotient;
    column += (map_outside(source.pad, voxel, voxels) - voxel) * channels.value;
  }
  return column * source.image.stride[3];
}

// Whether an unaligned load of a pack, which reads a little on either side, stays within the image's memory.
template <int kBytes>
__device__ inline bool can_load(const Source& source, const u8* address) {
  const u64 first = reinterpret_cast<u64>(address);
  return kBytes < 4 || (first - first % 4 >= source.span[0] && first + kBytes + 4 <= source.span[1]);
}

__device__ inline bool has_dense_packs(const Source& source) {
  return source.pack_elements == 1 || source.image.stride[3] == source.image.element_bytes;
}

// Reads packs that need no padding, if they can be loaded whole.
template <int kBytes>
__device__ inline bool read_inside(const Source& source, const Point& first, int rows, Packs<kBytes>& packs) {
  constexpr int kRows = Pack<kBytes>::kRows;
  const Tensor& image = source.image;
  const bool is_inside = is_within(first.at[0], image.shape[0]) && is_within(first.at[1], image.shape[1]) &&
                         (first.at[2] | first.at[3]) >= 0 && first.at[2] + rows <= image.shape[2] &&
                         first.at[3] + source.pack_elements <= image.shape[3];
  if (!is_inside || (kBytes >= 4 && !has_dense_packs(source))) return false;
  u8* address = address_of(image, first);
  const i64 stride = image.stride[2];
  if (kBytes < 4 || (reinterpret_cast<u64>(address) | stride) % kBytes == 0) {
    for_each_step<kRows>(address, stride, rows, [&](int i, u8* at) { packs[i] = Pack<kBytes>::aligned(at); });
    return true;
  }
  if (!can_load<kBytes>(source, address) || !can_load<kBytes>(source, address + (rows - 1) * stride)) return false;
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    // The last row is loaded again: a branch would make each row's loads wait for those of the row before.
    if (i > 0 && i < rows) address += stride;
    packs[i] = Pack<kBytes>::unaligned(address);
  }
  return true;
}

// Builds packs an element at a time, or a word at a time for elements of 8 bytes.
template <int kBytes>
__device__ inline void gather(const Source& source, const u8* const* rows, i64 column, Packs<kBytes>& packs) {
  const int element_bytes = source.image.element_bytes;
#pragma unroll
  for (int i = 0; i < Pack<kBytes>::kRows; ++i) packs[i] = {};
#pragma unroll 1
  for (int element = 0; element < source.pack_elements; ++element) {
    const i64 offset = mapped_column_offset(source, column + element);
    const auto push_each = [&](auto type, i64 at) {
#pragma unroll
      for (int i = 0; i < Pack<kBytes>::kRows; ++i) {
        packs[i].push(__ldg(reinterpret_cast<const decltype(type)*>(rows[i] + at)), sizeof(type));
      }
    };
    if (element_bytes == 1) push_each(u8(), offset);
    if (element_bytes == 2) push_each(u16(), offset);
#pragma unroll 1
    for (int word = 0; word < element_bytes / 4; ++word) push_each(u32(), offset + 4 * word);
  }
}

// Of `count` indices from `first`, those from `begin` until `end` lie on an axis of `length`.
struct Overlap {
  int begin, end;

  __device__ Overlap(i64 first, int count, i64 length)
      : begin(int(min(max(-first, i64(0)), i64(count)))), end(int(min(max(length - first, i64(0)), i64(count)))) {}

  __device__ bool is_empty() const { return begin >= end; }
};

template <int kBytes>
__device__ inline void read_padded(const Source& source, const Point& first, Packs<kBytes>& packs) {
  constexpr int kRows = Pack<kBytes>::kRows;
  const Tensor& image = source.image;
  const Overlap rows(first.at[2], kRows, image.shape[2]), columns(first.at[3], source.pack_elements, image.shape[3]);
  const bool is_constant = source.pad == Pad::Constant;
  const bool is_outside = !is_within(first.at[0], image.shape[0]) || !is_within(first.at[1], image.shape[1]) ||
                          rows.is_empty() || columns.is_empty();
  const auto fill = Pack<kBytes>::repeating(source.fill);
  if (first.at[0] >= NOWHERE || (is_constant && is_outside)) {
#pragma unroll
    for (int i = 0; i < kRows; ++i) packs[i] = fill;
    return;
  }

  const u8* plane = image.data + mapped_offset(source, 0, first.at[0]) + mapped_offset(source, 1, first.at[1]);
  if constexpr (kBytes < 4) {
    const u8* column = plane + mapped_column_offset(source, first.at[3]);
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      const bool is_fill = is_constant && (i < rows.begin || i >= rows.end);
      packs[i] = is_fill ? fill : Pack<kBytes>::aligned(column + mapped_offset(source, 2, first.at[2] + i));
    }
  } else {
    // Beside a constant, a load may run over the end of a row: those bytes are replaced.
    bool loads_whole = has_dense_packs(source) && (is_constant || columns.end - columns.begin == source.pack_elements);
    const i64 offset = loads_whole ? first.at[3] * image.stride[3] : 0;
    const u8* mapped[kRows];
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      mapped[i] = plane + mapped_offset(source, 2, first.at[2] + i);
      loads_whole &= can_load<kBytes>(source, mapped[i] + offset);
    }
    if (loads_whole) {
#pragma unroll
      for (int i = 0; i < kRows; ++i) packs[i] = Pack<kBytes>::unaligned(mapped[i] + offset);
    } else {
      gather<kBytes>(source, mapped, first.at[3], packs);
    }
    if (!is_constant) return;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      packs[i].keep(columns.begin * image.element_bytes, columns.end * image.element_bytes, fill);
      if (i < rows.begin || i >= rows.end) packs[i] = fill;
    }
  }
}

// Reads the packs of a window from `corner` on, and returns how many of their rows belong to the window. The rest,
// and any part of a pack beyond the window's width, hold anything.
template <int kBytes>
__device__ inline int read_packs(const Source& source, const Point& start, const Point& corner, Packs<kBytes>& packs) {
  const int rows = int(min(source.size[2] - corner.at[2], i64(Pack<kBytes>::kRows)));
  Point first;
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) first.at[axis] = start.at[axis] + corner.at[axis];
  if (!read_inside<kBytes>(source, first, rows, packs)) read_padded<kBytes>(source, first, packs);
  return rows;
}

// The windows take turns, so that the parts of the image that they share are read while they are in the cache.
struct Turn {
  i64 window;
  // Among the turns of its window.
  i64 round;

  __device__ Turn(const Schedule& schedule, i64 index) {
    const LongQuotient found = divide(index, schedule.windows);
    window = found.remainder;
    round = found.quotient;
  }
};
