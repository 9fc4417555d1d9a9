// The largest channel of each voxel. A thread takes a voxel, and compares its channels as integers.
#include "patches.cuh"

// A number that orders elements as NumPy's argmax does: NaN is the largest, and the two zeros are equal. T is the
// unsigned type of their width.
template <class T>
struct Ordering {
  using Key = decltype(T() + 0u);
  static constexpr Key kSign = Key(1) << (8 * sizeof(T) - 1);

  __device__ static Key infinity(DType dtype) {
    if constexpr (sizeof(T) == 8) return 0x7FF0000000000000;
    return sizeof(T) == 4 ? 0x7F800000 : dtype == DType::F16 ? 0x7C00 : 0x7F80;
  }

  __device__ static Key of_float(Key bits, Key infinity) {
    const Key magnitude = bits & (kSign - 1);
    return magnitude > infinity ? ~Key(0) : bits & kSign ? kSign - magnitude : kSign + magnitude;
  }
};

template <class T, class ToKey>
__device__ inline u32 largest_channel(const Tensor& logits, const u8* address, ToKey key) {
  auto best = key(__ldg(reinterpret_cast<const T*>(address)));
  u32 winner = 0;
#pragma unroll 8
  for (u32 channel = 1; channel < u32(logits.shape[0]); ++channel) {
    address += logits.stride[0];
    const auto next = key(__ldg(reinterpret_cast<const T*>(address)));
    winner = next > best ? channel : winner;
    best = max(best, next);
  }
  return winner;
}

MEDVOX_KERNEL(argmax, PATCH_THREADS, ArgmaxParams p) {
  if (grid_thread() >= p.voxels.iterations) return;
  const Point voxel = point_of(p.voxels, grid_thread());
  const u8* first = address_of(p.logits, voxel);
  const DType dtype = p.logits.dtype;
  const u32 winner = with_width(p.logits.element_bytes, [&](auto type) {
    using T = decltype(type);
    using Order = Ordering<T>;
    using Key = typename Order::Key;
    if (sizeof(T) > 1 && is_float(dtype)) {
      const Key infinity = Order::infinity(dtype);
      return largest_channel<T>(p.logits, first, [=](T bits) { return Order::of_float(bits, infinity); });
    }
    const Key flip = is_signed_integer(dtype) ? Order::kSign : 0;
    return largest_channel<T>(p.logits, first, [=](T bits) { return Key(plain_bits(dtype, bits) ^ flip); });
  });
  with_width(p.labels.element_bytes,
             [&](auto type) { *reinterpret_cast<decltype(type)*>(address_of(p.labels, voxel)) = winner; });
}
