// Reading windows of an image, with their padding.
//
// A thread reads a column: the same pack or element from each of several adjacent rows. It works out where they lie
// only once, and has all their loads in flight together. Most columns lie inside the image. At a border each row is
// mapped into the image first, and what is then still outside is replaced or gathered.
#pragma once

#include "patches.cuh"

// Adjacent elements of a row that fill 4, 8 or 16 bytes, and lie at any alignment in the image.
template <int kBytes>
struct Pack {
  static constexpr int kWords = kBytes / 4;
  static constexpr int kRows = PACK_ROWS;

  u32 words[kWords];

  __device__ static Pack repeating(u64 bits) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kWords; ++i) pack.words[i] = u32(bits >> i % 2 * 32);
    return pack;
  }

  __device__ static Pack of(const Strip<u8, kBytes>& strip) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kWords; ++i) pack.words[i] = strip.words[i];
    return pack;
  }

  // To an aligned address.
  __device__ void store(u8* address) const {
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

// For rows that packs do not divide, or whose elements are not adjacent. T is the unsigned type of its width.
template <class T>
struct Element {
  static constexpr int kRows = ELEMENT_ROWS;

  // A whole register, or narrow ones would be packed and unpacked.
  decltype(T() + 0u) bits;

  __device__ static Element load(const u8* address) { return {__ldg(reinterpret_cast<const T*>(address))}; }
  __device__ void store(u8* address) const { *reinterpret_cast<T*>(address) = T(bits); }
};

// A Pack or an Element from each row.
template <class Part>
using Column = Part[Part::kRows];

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

__device__ inline bool planes_are_inside(const Tensor& image, const Point& first) {
  return is_within(first.at[0], image.shape[0]) && is_within(first.at[1], image.shape[1]);
}

__device__ inline bool is_inside(const Tensor& image, const Point& first, int rows, int columns) {
  return planes_are_inside(image, first) && (first.at[2] | first.at[3]) >= 0 && first.at[2] + rows <= image.shape[2] &&
         first.at[3] + columns <= image.shape[3];
}

// Of `count` indices from `first`, those from `begin` until `end` lie on an axis of `length`.
struct Overlap {
  int begin, end;

  __device__ Overlap(i64 first, int count, i64 length)
      : begin(int(min(max(-first, i64(0)), i64(count)))), end(int(min(max(length - first, i64(0)), i64(count)))) {}

  __device__ bool holds(int i) const { return i >= begin && i < end; }
};

// Whether the column holds nothing but the fill.
__device__ inline bool is_blank(const Source& source, const Point& first, Overlap rows, Overlap columns) {
  const bool is_outside =
      !planes_are_inside(source.image, first) || rows.begin >= rows.end || columns.begin >= columns.end;
  return first.at[0] >= NOWHERE || (source.pad == Pad::Constant && is_outside);
}

__device__ inline const u8* mapped_plane(const Source& source, const Point& first) {
  return source.image.data + mapped_offset(source, 0, first.at[0]) + mapped_offset(source, 1, first.at[1]);
}

// `first` is in the image's coordinates. The rows from `count` on may hold anything.
template <class T>
__device__ inline void read_at(const Source& source, const Point& first, int count,
                               Element<T> (&column)[ELEMENT_ROWS]) {
  constexpr int kRows = ELEMENT_ROWS;
  const Tensor& image = source.image;
  if (is_inside(image, first, count, 1)) {
    const auto load = [&](int i, u8* address) { column[i] = Element<T>::load(address); };
    return for_each_step<kRows>(address_of(image, first), image.stride[2], count, load);
  }
#pragma unroll
  for (int i = 0; i < kRows; ++i) column[i] = {T(source.fill)};
  const Overlap rows(first.at[2], kRows, image.shape[2]);
  if (is_blank(source, first, rows, Overlap(first.at[3], 1, image.shape[3]))) return;
  const u8* top = mapped_plane(source, first) + mapped_column_offset(source, first.at[3]);
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (source.pad == Pad::Constant && !rows.holds(i)) continue;
    column[i] = Element<T>::load(top + mapped_offset(source, 2, first.at[2] + i));
  }
}

// Whether an unaligned load of a pack, which reads a little on either side, stays within the image's memory.
template <int kBytes>
__device__ inline bool can_load(const Source& source, const u8* address) {
  const u64 first = reinterpret_cast<u64>(address);
  return first - first % 4 >= source.span[0] && first + kBytes + 4 <= source.span[1];
}

__device__ inline bool has_dense_rows(const Tensor& image) { return image.stride[3] == image.element_bytes; }

// Loads packs that lie in the image, or returns false if that would reach beyond its memory.
template <int kBytes>
__device__ inline bool load_inside(const Source& source, u8* address, int count, Pack<kBytes> (&column)[PACK_ROWS]) {
  using Bytes = Strip<u8, kBytes>;
  const i64 stride = source.image.stride[2];
  if ((reinterpret_cast<u64>(address) | stride) % kBytes == 0) {
    const auto load = [&](int i, u8* row) { column[i] = Pack<kBytes>::of(Bytes::aligned(row)); };
    for_each_step<PACK_ROWS>(address, stride, count, load);
    return true;
  }
  if (!can_load<kBytes>(source, address) || !can_load<kBytes>(source, address + (count - 1) * stride)) return false;
#pragma unroll
  for (int i = 0; i < int(PACK_ROWS); ++i) {
    // The last row is loaded again: a branch would make each row's loads wait for those of the row before.
    if (i > 0 && i < count) address += stride;
    column[i] = Pack<kBytes>::of(Bytes::unaligned(address));
  }
  return true;
}

// Builds packs an element at a time, or a word at a time for elements of 8 bytes.
template <int kBytes>
__device__ inline void gather(const Source& source, const u8* const* rows, i64 first,
                              Pack<kBytes> (&column)[PACK_ROWS]) {
  const auto push_each = [&](auto type, i64 offset) {
#pragma unroll
    for (int i = 0; i < int(PACK_ROWS); ++i) {
      column[i].push(__ldg(reinterpret_cast<const decltype(type)*>(rows[i] + offset)), sizeof(type));
    }
  };
  for (Pack<kBytes>& pack : column) pack = {};
  const int element_bytes = source.image.element_bytes;
#pragma unroll 1
  for (int element = 0; element < source.pack_elements; ++element) {
    const i64 offset = mapped_column_offset(source, first + element);
    if (element_bytes == 1) push_each(u8(), offset);
    if (element_bytes == 2) push_each(u16(), offset);
#pragma unroll 1
    for (int word = 0; word < element_bytes / 4; ++word) push_each(u32(), offset + 4 * word);
  }
}

template <int kBytes>
__device__ inline void read_at(const Source& source, const Point& first, int count, Pack<kBytes> (&column)[PACK_ROWS]) {
  constexpr int kRows = PACK_ROWS;
  const Tensor& image = source.image;
  if (is_inside(image, first, count, source.pack_elements) && has_dense_rows(image) &&
      load_inside(source, address_of(image, first), count, column)) {
    return;
  }
  const Overlap rows(first.at[2], kRows, image.shape[2]), columns(first.at[3], source.pack_elements, image.shape[3]);
  const auto fill = Pack<kBytes>::repeating(source.fill);
  if (is_blank(source, first, rows, columns)) {
    for (Pack<kBytes>& pack : column) pack = fill;
    return;
  }

  // Beside a constant, a load may run over the end of a row: those bytes are replaced.
  const bool is_constant = source.pad == Pad::Constant;
  bool loads_whole = has_dense_rows(image) && (is_constant || columns.end - columns.begin == source.pack_elements);
  const i64 offset = loads_whole ? first.at[3] * image.stride[3] : 0;
  const u8 *plane = mapped_plane(source, first), *mapped[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    mapped[i] = plane + mapped_offset(source, 2, first.at[2] + i);
    loads_whole &= can_load<kBytes>(source, mapped[i] + offset);
  }
  if (loads_whole) {
#pragma unroll
    for (int i = 0; i < kRows; ++i) column[i] = Pack<kBytes>::of(Strip<u8, kBytes>::unaligned(mapped[i] + offset));
  } else {
    gather(source, mapped, first.at[3], column);
  }
  if (!is_constant) return;
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    column[i].keep(columns.begin * image.element_bytes, columns.end * image.element_bytes, fill);
    if (!rows.holds(i)) column[i] = fill;
  }
}

// Reads a column of the window at `start`, from `corner` on, and returns how many of its rows belong to the window.
// The rest, and any part of a pack beyond the window's width, hold anything.
template <class Part, int kRows>
__device__ inline int read_column(const Source& source, const Point& start, const Point& corner,
                                  Part (&column)[kRows]) {
  const int rows = int(min(source.size[2] - corner.at[2], i64(kRows)));
  Point first;
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) first.at[axis] = start.at[axis] + corner.at[axis];
  read_at(source, first, rows, column);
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
