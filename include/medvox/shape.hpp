// Lists with a value for each axis.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_SHAPE_HPP
#define MEDVOX_SHAPE_HPP

#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

#include "error.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// One value for each axis.
using Shape = std::vector<std::int64_t>;

namespace detail {

template <class Range>
using ElementOf = std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>;

// An integer of any type. One above 2^63 turns negative, which the library refuses as a length.
struct Integer {
  template <class T, std::enable_if_t<std::is_convertible_v<T, std::int64_t> && !std::is_floating_point_v<T>, int> = 0>
  constexpr Integer(const T& given) : value(static_cast<std::int64_t>(given)) {}
  std::int64_t value;
};

}  // namespace detail

// A Shape as an argument. It can also be braces or a container of any integers, such as size_t or an itk::Size.
class AnyShape : public Shape {
 public:
  AnyShape() = default;
  AnyShape(std::initializer_list<detail::Integer> values) { append(values); }

  template <class T, std::enable_if_t<std::is_convertible_v<T, Shape>, int> = 0>
  AnyShape(T&& shape) {
    Shape converted = std::forward<T>(shape);
    swap(converted);
  }

  template <
      class Range,
      std::enable_if_t<std::is_integral_v<detail::ElementOf<Range>> && !std::is_convertible_v<Range, Shape>, int> = 0>
  AnyShape(const Range& values) {
    append(values);
  }

  template <class Iterator, class = typename std::iterator_traits<Iterator>::iterator_category>
  AnyShape(Iterator first, Iterator last) : Shape(first, last) {}

 private:
  template <class Range>
  void append(const Range& values) {
    for (const detail::Integer each : values) push_back(each.value);
  }
};

// The step along each spatial axis, in mm. Its length states how many axes are spatial: write {1, 1, 1} for voxels.
class Spacing {
 public:
  Spacing(std::initializer_list<double> steps) : Spacing(std::vector<double>(steps)) {}
  Spacing(std::vector<double> steps) : steps_(std::move(steps)), axes_(steps_.size()) {}

  // Any other container of numbers, such as a std::array or ITK's spacing.
  template <class Range, std::enable_if_t<std::is_arithmetic_v<detail::ElementOf<Range>>, int> = 0>
  Spacing(const Range& steps) : Spacing(std::vector<double>(std::begin(steps), std::end(steps))) {}

  // One spacing for each item of a batch, for `compare` and `surface_points`.
  static Spacing per_item(const std::vector<std::vector<double>>& items) {
    if (items.empty()) throw Error(Status::shape, "spacing has no items");
    Spacing all(items.front());
    for (std::size_t item = 1; item < items.size(); ++item) {
      detail::require_length("the spacing of item " + std::to_string(item), items[item].size(), all.axes_);
      all.steps_.insert(all.steps_.end(), items[item].begin(), items[item].end());
    }
    return all;
  }

  int spatial_axes() const noexcept { return static_cast<int>(axes_); }
  const std::vector<double>& steps() const noexcept { return steps_; }

 private:
  std::vector<double> steps_;
  std::size_t axes_;
};

namespace detail {

inline const double* steps(const Spacing& spacing, std::size_t items = 1) {
  require_length("spacing", spacing.steps().size(), items * static_cast<std::size_t>(spacing.spatial_axes()));
  return spacing.steps().data();
}

}  // namespace detail

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
