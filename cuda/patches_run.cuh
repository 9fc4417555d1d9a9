// Loading and storing the elements of a run, for one channel or for two.
#pragma once

#include "patches.cuh"

constexpr int kRun = RUN_VOXELS;

template <class T, int kChannels>
struct Values {
  T of[kChannels][kRun];

  // Sets each to `value(channel, i)`.
  template <class Value>
  __device__ void set(Value value) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
#pragma unroll
      for (int i = 0; i < kRun; ++i) of[channel][i] = value(channel, i);
    }
  }
};

// As on the CPU, integers of 8 bytes round to a double first.
template <int kBytes, class Bits, class T, int kChannels>
__device__ inline void to_numbers(DType dtype, const Values<Bits, kChannels>& bits, Values<T, kChannels>& values) {
  const auto convert = [&](auto number) {
    values.set([&](int channel, int i) { return T(number(bits.of[channel][i])); });
  };
  if constexpr (kBytes == 8) {
    convert([&](u64 word) {
      return dtype == DType::F64 ? __longlong_as_double(word) : dtype == DType::I64 ? double(i64(word)) : double(word);
    });
  } else if (kBytes == 2 && dtype == DType::F16) {
    convert([](u32 word) { return float16_value(word); });
  } else if (kBytes == 2 && dtype == DType::BF16) {
    convert([](u32 word) { return bfloat16_value(word); });
  } else if (kBytes == 4 && dtype == DType::F32) {
    convert([](u32 word) { return __uint_as_float(word); });
  } else if (kBytes == 1 && dtype == DType::Bool) {
    convert([](u32 word) { return min(word, 1u); });
  } else if (is_signed_integer(dtype)) {
    convert([](u32 word) { return kBytes == 1 ? i8(word) : kBytes == 2 ? i16(word) : i32(word); });
  } else {
    convert([](u32 word) { return word; });
  }
}

// Where a run lies in a tensor. Strides are in bytes.
struct Line {
  u8* first;
  i64 stride;
  i64 channel_stride;
  int length;

  // Values beyond `length` are 0.
  template <class Stored, class T, int kChannels>
  __device__ void load(Values<T, kChannels>& values) const {
    values = {};
    for_each_step<kRun>(first, stride, length, [&](int i, u8* address) {
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel, address += channel_stride) {
        values.of[channel][i] = *reinterpret_cast<Stored*>(address);
      }
    });
  }

  template <class Stored, class T, int kChannels>
  __device__ void store(const Values<T, kChannels>& values) const {
    for_each_step<kRun>(first, stride, length, [&](int i, u8* address) {
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel, address += channel_stride) {
        *reinterpret_cast<Stored*>(address) = values.of[channel][i];
      }
    });
  }

  template <class T, int kChannels>
  __device__ void load_numbers(const Tensor& tensor, Values<T, kChannels>& values) const {
    if (tensor.dtype == (sizeof(T) == 4 ? DType::F32 : DType::F64)) return load<T>(values);
    with_width(tensor.element_bytes, [&](auto type) {
      // A whole register for each, or they would be packed and unpacked.
      Values<decltype(type + 0u), kChannels> bits;
      load<decltype(type)>(bits);
      to_numbers<sizeof(type)>(tensor.dtype, bits, values);
    });
  }

  template <class Bits, int kChannels>
  __device__ void load_bits(int bytes, Values<Bits, kChannels>& values) const {
    with_width(bytes, [&](auto type) {
      if constexpr (sizeof(type) <= sizeof(Bits)) load<decltype(type)>(values);
    });
  }

  template <class Bits, int kChannels>
  __device__ void store_bits(int bytes, const Values<Bits, kChannels>& values) const {
    with_width(bytes, [&](auto type) {
      if constexpr (sizeof(type) <= sizeof(Bits)) store<decltype(type)>(values);
    });
  }
};
