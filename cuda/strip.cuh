// A few neighbours along the last axis of a volume, loaded as widely as their address allows.
#pragma once

#include "volume.cuh"

// Calls `body` with a zero of the unsigned type that has `bytes` bytes.
template <class Body>
__device__ inline auto with_width(int bytes, Body body) {
  if (bytes == 1) return body(u8());
  if (bytes == 2) return body(u16());
  if (bytes == 4) return body(u32());
  return body(u64());
}

// The top bit of each byte that is not 0, into which the sum carries.
__device__ inline u32 nonzero_tops(u32 word) { return (((word & 0x7F7F7F7F) + 0x7F7F7F7F) | word) & 0x80808080; }

// A flag for each of 8 bytes that is not 0. Dot products weigh their top bits by 1, 2, 4 and so on.
__device__ inline u32 nonzero_bytes(u32 low, u32 high) {
  return __dp4a(nonzero_tops(low), 0x08040201u, __dp4a(nonzero_tops(high), 0x80402010u, 0u)) / 128;
}

// The bits of N elements, in 4 or 8 bytes or a multiple of 16. T is the unsigned type of their width.
template <class T, int N>
struct Strip {
  static constexpr int kWords = N * sizeof(T) / 4;
  static constexpr int kAlignment = kWords < 4 ? 4 * kWords : 16;

  u32 words[kWords];

  // With an `i` that the compiler knows, the strip stays in registers.
  __device__ T operator[](int i) const {
    if constexpr (sizeof(T) == 8) {
      return u64(words[2 * i + 1]) << 32 | words[2 * i];
    } else {
      return T(words[i * sizeof(T) / 4] >> i * sizeof(T) % 4 * 8);
    }
  }

  // With `plain_bits` of each element.
  __device__ Strip plain(DType dtype) const {
    Strip strip = *this;
    if (sizeof(T) == 1 && dtype == DType::Bool) {
#pragma unroll
      for (int i = 0; i < kWords; ++i) strip.words[i] = nonzero_tops(words[i]) >> 7;
    }
    return strip;
  }

  // For an address that is a multiple of kAlignment.
  __device__ static Strip aligned(const void* address) {
    Strip strip;
    if constexpr (kWords == 1) {
      strip = {{__ldg(static_cast<const u32*>(address))}};
    } else if constexpr (kWords == 2) {
      const uint2 two = __ldg(static_cast<const uint2*>(address));
      strip = {{two.x, two.y}};
    } else {
#pragma unroll
      for (int i = 0; i < kWords; i += 4) {
        const uint4 four = __ldg(static_cast<const uint4*>(address) + i / 4);
        strip.words[i] = four.x;
        strip.words[i + 1] = four.y;
        strip.words[i + 2] = four.z;
        strip.words[i + 3] = four.w;
      }
    }
    return strip;
  }

  // For any address of an element. Below 4 bytes an element, it reads up to 3 bytes before the strip and 4 after.
  __device__ static Strip unaligned(const void* address) {
    const u32 skipped = sizeof(T) < 4 ? reinterpret_cast<u64>(address) % 4 : 0;
    const u32* from = reinterpret_cast<const u32*>(static_cast<const u8*>(address) - skipped);
    Strip strip;
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      strip.words[i] = __ldg(from + i);
      if constexpr (sizeof(T) < 4) strip.words[i] = __funnelshift_r(strip.words[i], __ldg(from + i + 1), 8 * skipped);
    }
    return strip;
  }

  // `length` elements that lie `stride` apart. The rest of the strip repeats the last.
  __device__ static Strip gathered(const T* first, i64 stride, int length) {
    Strip strip{};
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const T value = __ldg(first + min(i, length - 1) * stride);
      if constexpr (sizeof(T) == 8) {
        strip.words[2 * i] = u32(value);
        strip.words[2 * i + 1] = u32(value >> 32);
      } else {
        strip.words[i * sizeof(T) / 4] |= u32(value) << i * sizeof(T) % 4 * 8;
      }
    }
    return strip;
  }
};

// Whether `bytes` from `address`, and the margins that Strip::unaligned reads, lie within the volume's memory.
__device__ inline bool has_margins(const Volume& volume, const void* address, u64 bytes) {
  const u64 first = reinterpret_cast<u64>(address);
  return first - first % 4 >= volume.span[0] && first + bytes + 4 <= volume.span[1];
}

// `length` elements of a row, 1 to N, from the one at `offset`. The rest of the strip holds anything.
template <class T, int N>
__device__ inline Strip<T, N> load_strip(const Volume& volume, i64 offset, int length) {
  const T* first = reinterpret_cast<const T*>(volume.data) + offset;
  if (volume.stride[2] == 1) {
    const bool is_aligned = reinterpret_cast<u64>(first) % Strip<T, N>::kAlignment == 0;
    if (is_aligned && length == N) return Strip<T, N>::aligned(first);
    if (has_margins(volume, first, N * sizeof(T))) return Strip<T, N>::unaligned(first);
  }
  return Strip<T, N>::gathered(first, volume.stride[2], length);
}
