// The values that options hold beside numbers and choices, and the helpers that pack them for C.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_OPTION_VALUES_HPP
#define MEDVOX_OPTION_VALUES_HPP

#include <memory>
#include <type_traits>
#include <utility>

#include "error.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// The union of some labels, scored as one row.
struct Region {
  std::string name{};
  std::vector<std::int64_t> labels{};
};

struct Histogram {
  std::int64_t bins = 0;
  double low = -500;
  double high = 500;
};

// Any number, kept exactly: a double alone would round a 64-bit integer.
class Fill {
 public:
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr Fill(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      real_ = static_cast<double>(value);
    } else if constexpr (std::is_unsigned_v<T> && sizeof(T) == 8) {
      real_ = static_cast<double>(value >> 63 << 63);
      integer_ = static_cast<std::int64_t>(value << 1 >> 1);
    } else {
      integer_ = value;
    }
  }

  // The fill is the sum of these two.
  constexpr double real() const noexcept { return real_; }
  constexpr std::int64_t integer() const noexcept { return integer_; }

 private:
  double real_ = 0;
  std::int64_t integer_ = 0;
};

namespace detail {

// An options struct of C. It points into the options that it was packed from, and into the lists that it keeps.
template <class Raw>
class Packed {
 public:
  Raw raw = sized<Raw>();

  const Raw* get() const noexcept { return &raw; }

  template <class T>
  const T* keep(std::vector<T> values) {
    const auto list = std::make_shared<std::vector<T>>(std::move(values));
    lists_.push_back(list);
    return list->empty() ? nullptr : list->data();
  }

 private:
  std::vector<std::shared_ptr<void>> lists_;
};

// A list that is left out, as NULL, or has `wanted` values.
template <class T>
const T* null_or(const char* name, const std::vector<T>& values, std::size_t wanted) {
  if (values.empty()) return nullptr;
  require_length(name, values.size(), wanted);
  return values.data();
}

template <class T>
void set(std::int32_t& flag, T& field, const std::optional<T>& value) {
  flag = value.has_value();
  field = value.value_or(T{});
}

template <class Enum>
std::int32_t code(const std::optional<Enum>& value) {
  return value ? code(*value) : 0;
}

// For numbers where 0 would ask for the default.
template <class T>
T not_zero(const std::string& name, T value) {
  if (value == 0) throw Error(Status::argument, name + " is 0, but must be above 0");
  return value;
}

// Regions take the place of `labels`, which must have been packed first.
template <class Raw>
void set_regions(Packed<Raw>& packed, const std::vector<Region>& regions) {
  if (regions.empty()) return;
  if (packed.raw.label_count > 0) throw Error(Status::argument, "give labels or regions");
  std::vector<std::int64_t> labels;
  std::vector<std::size_t> sizes;
  std::vector<const char*> names;
  for (const Region& region : regions) {
    labels.insert(labels.end(), region.labels.begin(), region.labels.end());
    sizes.push_back(region.labels.size());
    names.push_back(region.name.c_str());
  }
  packed.raw.label_count = labels.size();
  packed.raw.labels = packed.keep(std::move(labels));
  packed.raw.region_count = regions.size();
  packed.raw.region_sizes = packed.keep(std::move(sizes));
  packed.raw.region_names = packed.keep(std::move(names));
}

template <class Raw>
void set_histograms(Packed<Raw>& packed, const std::vector<Histogram>& histograms) {
  if (histograms.empty()) return;
  std::vector<std::int64_t> bins;
  std::vector<double> ranges;
  for (const Histogram& histogram : histograms) {
    bins.push_back(histogram.bins);
    ranges.insert(ranges.end(), {histogram.low, histogram.high});
  }
  packed.raw.histogram_count = histograms.size();
  packed.raw.histogram_bins = packed.keep(std::move(bins));
  packed.raw.histogram_ranges = packed.keep(std::move(ranges));
}

}  // namespace detail
}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
