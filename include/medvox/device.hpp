// Device memory and streams, for callers without a CUDA toolkit.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_DEVICE_HPP
#define MEDVOX_DEVICE_HPP

#include <memory>

#include "context.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

inline void device_copy(void* destination, const void* source, std::size_t bytes, const Call& call = {}) {
  detail::run(call, medvox_device_copy, destination, source, bytes);
}

inline Memory device_locate(const void* pointer) {
  medvox_memory place{};
  detail::checked(medvox_device_locate, pointer, &place);
  return {static_cast<MemoryKind>(place.device_type), place.device_id};
}

inline void device_synchronize(int device_id, const Call& call = {}) {
  detail::run(call, medvox_device_synchronize, device_id);
}

inline void device_order_streams(int device_id, void* earlier, void* later) {
  detail::checked(medvox_device_order_streams, device_id, earlier, later);
}

// Elements in a GPU's memory, which start uninitialised. It only moves.
template <class T>
class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t count, int device_id = 0) : size_(count), device_id_(device_id) {
    if (count > SIZE_MAX / sizeof(T)) throw Error(Status::overflow, "count is " + std::to_string(count) + ", too many");
    void* made = nullptr;
    detail::checked(medvox_device_alloc, device_id, count * sizeof(T), &made);
    data_.reset(made);
  }

  static DeviceBuffer from_host(const std::vector<T>& values, int device_id = 0, const Call& call = {}) {
    DeviceBuffer buffer(values.size(), device_id);
    device_copy(buffer.data(), values.data(), values.size() * sizeof(T), call);
    return buffer;
  }

  std::vector<T> to_host(const Call& call = {}) const {
    std::vector<T> values(size());
    device_copy(values.data(), data(), size() * sizeof(T), call);
    return values;
  }

  T* data() noexcept { return static_cast<T*>(data_.get()); }
  const T* data() const noexcept { return static_cast<const T*>(data_.get()); }
  std::size_t size() const noexcept { return data_ ? size_ : 0; }
  int device_id() const noexcept { return device_id_; }

  // All of the buffer, in C order.
  View<T> view(AnyShape shape) & { return whole(data(), std::move(shape)); }
  View<const T> view(AnyShape shape) const& { return whole(data(), std::move(shape)); }
  void view(AnyShape) && = delete;

 private:
  struct Free {
    void operator()(void* pointer) const noexcept { medvox_device_free(pointer, nullptr); }
  };

  template <class U>
  View<U> whole(U* first, Shape shape) const {
    detail::require_elements("the buffer", size(), shape);
    return View<U>(first, std::move(shape)).on_gpu(device_id_);
  }

  std::unique_ptr<void, Free> data_;
  std::size_t size_;
  int device_id_;
};

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
