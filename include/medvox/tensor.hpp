// Borrowed arrays.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_TENSOR_HPP
#define MEDVOX_TENSOR_HPP

#include <type_traits>
#include <utility>

#include "error.hpp"
#include "shape.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// The bits of the 16-bit floats, for which C++17 has no types.
struct Float16 {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

// The element type of T. Specialise it for a type of your own, such as CUDA's `__half`.
template <class T>
struct TypeOf {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "medvox has no such element type");
  static constexpr std::uint8_t code = std::is_same_v<T, bool>       ? MEDVOX_TYPE_BOOL
                                       : std::is_floating_point_v<T> ? MEDVOX_TYPE_FLOAT
                                       : std::is_signed_v<T>         ? MEDVOX_TYPE_INT
                                                                     : MEDVOX_TYPE_UINT;
  static constexpr medvox_dtype value{code, 8 * sizeof(T), 1};
};
template <>
struct TypeOf<Float16> {
  static constexpr medvox_dtype value{MEDVOX_TYPE_FLOAT, 16, 1};
};
template <>
struct TypeOf<BFloat16> {
  static constexpr medvox_dtype value{MEDVOX_TYPE_BFLOAT, 16, 1};
};

enum class MemoryKind : std::int32_t {
  host = MEDVOX_MEMORY_HOST,
  cuda = MEDVOX_MEMORY_CUDA,
  cuda_host = MEDVOX_MEMORY_CUDA_HOST,
  cuda_managed = MEDVOX_MEMORY_CUDA_MANAGED,
};

struct Memory {
  MemoryKind kind = MemoryKind::host;
  int device_id = 0;
};

// An input whose element type is known at run time. It owns its shape and strides, and borrows its elements.
class Tensor {
 public:
  // Strides count elements. None means C order.
  Tensor(const void* data, medvox_dtype dtype, AnyShape shape, AnyShape strides = {}, Memory memory = {})
      : data_(data), dtype_(dtype), shape_(std::move(shape)), strides_(std::move(strides)), memory_(memory) {
    if (strides_.empty()) pack(shape_.size());
    detail::require_length("strides", strides_.size(), shape_.size());
  }

  // From a C descriptor, which has the layout of DLPack's `DLTensor`.
  explicit Tensor(const medvox_tensor& raw)
      : Tensor(raw.data ? static_cast<const char*>(raw.data) + raw.byte_offset : nullptr, raw.dtype,
               copy(raw.shape, raw.ndim), raw.strides ? copy(raw.strides, raw.ndim) : Shape{},
               {static_cast<MemoryKind>(raw.device.device_type), raw.device.device_id}) {}

  const void* data() const noexcept { return data_; }
  medvox_dtype dtype() const noexcept { return dtype_; }
  const Shape& shape() const noexcept { return shape_; }
  const Shape& strides() const noexcept { return strides_; }
  Memory memory() const noexcept { return memory_; }

  // The C descriptor, which points into this object.
  medvox_tensor get() const noexcept {
    const medvox_memory place{detail::code(memory_.kind), memory_.device_id};
    const auto ndim = static_cast<std::int32_t>(shape_.size());
    return {const_cast<void*>(data_), place, ndim, dtype_, shape_.data(), strides_.data(), 0};
  }

 protected:
  // Sets dense strides: C order for the `leading` axes, which are the slowest, and Fortran order for the others.
  // A product that wraps round belongs to a shape that the library refuses.
  void pack(std::size_t leading) {
    if (leading > shape_.size()) throw Error(Status::shape, "there are fewer axes than " + std::to_string(leading));
    std::uint64_t step = 1;
    strides_.resize(shape_.size());
    for (std::size_t i = 0; i < shape_.size(); ++i) {
      const std::size_t axis = leading + i < shape_.size() ? leading + i : shape_.size() - 1 - i;
      strides_[axis] = static_cast<std::int64_t>(step);
      step *= static_cast<std::uint64_t>(shape_[axis]);
    }
  }

 private:
  static Shape copy(const std::int64_t* values, std::int32_t ndim) {
    if (ndim < 0) throw Error(Status::shape, "ndim is " + std::to_string(ndim));
    if (ndim > 0 && !values) throw Error(Status::null_pointer, "shape is null");
    return Shape(values, values + ndim);
  }

  const void* data_;
  medvox_dtype dtype_;
  Shape shape_, strides_;
  Memory memory_;
};

// The same for an output.
class MutableTensor : public Tensor {
 public:
  MutableTensor(void* data, medvox_dtype dtype, AnyShape shape, AnyShape strides = {}, Memory memory = {})
      : Tensor(data, dtype, std::move(shape), std::move(strides), memory) {}
  explicit MutableTensor(const medvox_tensor& raw) : Tensor(raw) {}

  void* data() const noexcept { return const_cast<void*>(Tensor::data()); }
};

namespace detail {

inline void require_elements(const char* name, std::size_t size, const Shape& shape) {
  std::size_t wanted = 1;
  for (std::int64_t length : shape) wanted *= static_cast<std::size_t>(length);
  require_length(name, size, wanted);
}

}  // namespace detail

// A tensor of T. A `View<const T>` can only be an input.
template <class T>
class View : public std::conditional_t<std::is_const_v<T>, Tensor, MutableTensor> {
  using Base = std::conditional_t<std::is_const_v<T>, Tensor, MutableTensor>;

 public:
  View(T* data, AnyShape shape, AnyShape strides = {}, Memory memory = {})
      : Base(data, TypeOf<std::remove_cv_t<T>>::value, std::move(shape), std::move(strides), memory) {}

  // All of a contiguous container, such as a `std::vector`, in C order.
  template <class Container, class = decltype(std::declval<Container&>().data(), std::declval<Container&>().begin())>
  View(Container& values, AnyShape shape) : View(values.data(), std::move(shape)) {
    detail::require_elements("the container", values.size(), this->shape());
  }

  // A temporary `std::span`, which owns nothing. A temporary container would leave the view dangling.
  template <class Span, class = typename Span::element_type, class = decltype(std::declval<Span&>().data())>
  View(Span&& values, AnyShape shape) : View(values, std::move(shape)) {}

  // The same address and shape with the first axis fastest, as NIfTI, ITK and Fortran store (x, y, z).
  [[nodiscard]] View column_major() const { return column_major(0); }

  // The same for channels or patches that lie one after another: of (N, x, y, z), 1 axis is leading.
  [[nodiscard]] View column_major(std::size_t leading_axes) const {
    View view = *this;
    view.pack(leading_axes);
    return view;
  }

  // The same view, of an address that is in a GPU's memory.
  [[nodiscard]] View on_gpu(int device_id = 0) const {
    return View(data(), this->shape(), this->strides(), {MemoryKind::cuda, device_id});
  }

  T* data() const noexcept { return static_cast<T*>(Base::data()); }

  // An element in host memory, from one index for each axis. Nothing is checked.
  template <class... Index>
  T& operator()(Index... index) const {
    std::int64_t offset = 0;
    std::size_t axis = 0;
    ((offset += static_cast<std::int64_t>(index) * this->strides()[axis++]), ...);
    return data()[offset];
  }
};

template <class Container>
View(Container& values, AnyShape) -> View<std::remove_pointer_t<decltype(values.data())>>;
template <class Span, class Element = typename Span::element_type>
View(Span&& values, AnyShape) -> View<Element>;

namespace detail {

// A descriptor as an argument of a C function. No tensor gives NULL.
class Pass {
 public:
  explicit Pass(const Tensor& tensor) : raw_(tensor.get()), given_(true) {}
  template <class T>
  explicit Pass(const std::optional<T>& tensor) : raw_(tensor ? tensor->get() : medvox_tensor{}), given_(tensor) {}
  operator const medvox_tensor*() const noexcept { return given_ ? &raw_ : nullptr; }

 private:
  medvox_tensor raw_;
  bool given_;
};

}  // namespace detail

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
