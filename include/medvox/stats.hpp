// Statistics of labels, components, cases and datasets.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_STATS_HPP
#define MEDVOX_STATS_HPP

#include <memory>

#include "options.hpp"
#include "table.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

namespace detail {

template <class Function, class Handle>
Table named_table(Function function, Handle handle, const std::string& name) {
  medvox_table* made = nullptr;
  checked(function, handle, name.c_str(), &made);
  return Table(made);
}

// Asks again if another thread has made the summary grow since the size was read.
template <class Function, class Handle>
std::vector<std::uint8_t> stored(Function function, Handle handle) {
  std::size_t size = 0;
  checked(function, handle, nullptr, std::size_t{0}, &size);
  for (;;) {
    std::vector<std::uint8_t> bytes(size);
    try {
      checked(function, handle, bytes.data(), bytes.size(), &size);
      bytes.resize(size);
      return bytes;
    } catch (const Error&) {
      if (size <= bytes.size()) throw;
    }
  }
}

}  // namespace detail

// A row for each label and channel: `label`, `channel`, `count`, `min`, `max`, `mean`, `stdev`, `median`, `p<q>`...
inline Table label_stats(const Context& context, const Tensor& image, const Tensor& labels, const Spacing& spacing,
                         const LabelStatsOptions& options = {}, const Call& call = {}) {
  return detail::tabulate(call, medvox_label_stats, context.get(), detail::Pass(image), detail::Pass(labels),
                          spacing.spatial_axes(), detail::steps(spacing), detail::pack(options).get());
}

// A row for each label, region or component: `volume`, `area`, `sphericity`, `axis_major`, `elongation` and more.
inline Table label_shapes(const Context& context, const Tensor& labels, const Spacing& spacing,
                          const LabelShapesOptions& options = {}, const Call& call = {}) {
  return detail::tabulate(call, medvox_label_shapes, context.get(), detail::Pass(labels), spacing.spatial_axes(),
                          detail::steps(spacing), detail::pack(options).get());
}

// A row for each connected component: `label`, `component`, `count`, `volume` and its box.
inline Table components(const Context& context, const Tensor& labels, const Spacing& spacing,
                        const ComponentsOptions& options = {}, const Call& call = {}) {
  return detail::tabulate(call, medvox_components, context.get(), detail::Pass(labels), spacing.spatial_axes(),
                          detail::steps(spacing), detail::pack(options).get(), detail::Pass(options.map));
}

// The statistics of one image and its labels. It never changes.
class Case {
 public:
  // Takes over a case from a C function.
  explicit Case(medvox_case* owned) : handle_(owned, medvox_case_free) {}

  static Case from_bytes(const void* bytes, std::size_t size) {
    medvox_case* made = nullptr;
    detail::checked(medvox_case_from_bytes, bytes, size, &made);
    return Case(made);
  }

  // "geometry", "crop", "foreground", "labels", "components" or "histogram".
  Table table(const std::string& name) const { return detail::named_table(medvox_case_table, get(), name); }
  std::vector<std::uint8_t> to_bytes() const { return detail::stored(medvox_case_to_bytes, get()); }
  const medvox_case* get() const noexcept { return handle_.get(); }

 private:
  std::shared_ptr<medvox_case> handle_;
};

// `labels` may be `std::nullopt`.
inline Case case_stats(const Context& context, const Tensor& image, const std::optional<Tensor>& labels,
                       const Spacing& spacing, const CaseStatsOptions& options = {}, const Call& call = {}) {
  detail::Made<medvox_case, medvox_case_free> made;
  detail::run(call, medvox_case_stats, context.get(), detail::Pass(image), detail::Pass(labels), spacing.spatial_axes(),
              detail::steps(spacing), detail::pack(options).get(), &made.raw);
  return Case(made.take());
}

// The statistics of many cases. Threads may add to one at the same time.
class Summary {
 public:
  Summary() {
    medvox_summary* made = nullptr;
    detail::checked(medvox_summary_new, &made);
    handle_.reset(made);
  }

  // Takes over a summary from a C function.
  explicit Summary(medvox_summary* owned) noexcept : handle_(owned) {}

  static Summary from_bytes(const void* bytes, std::size_t size) {
    medvox_summary* made = nullptr;
    detail::checked(medvox_summary_from_bytes, bytes, size, &made);
    return Summary(made);
  }

  void add(const Case& stats) { detail::checked(medvox_summary_add, get(), stats.get()); }
  void merge(const Summary& other) { detail::checked(medvox_summary_merge, get(), other.get()); }

  // "counts", "crop", "foreground", "labels", "pooled", "geometry", "label_geometry" or "histogram".
  Table table(const std::string& name) const { return detail::named_table(medvox_summary_table, get(), name); }
  Table table(const std::string& name, const Call& call) const {
    return detail::tabulate(call, medvox_summary_table_with, get(), name.c_str());
  }
  std::vector<std::uint8_t> to_bytes() const { return detail::stored(medvox_summary_to_bytes, get()); }
  medvox_summary* get() noexcept { return handle_.get(); }
  const medvox_summary* get() const noexcept { return handle_.get(); }

 private:
  struct Free {
    void operator()(medvox_summary* summary) const noexcept { medvox_summary_free(summary); }
  };

  std::unique_ptr<medvox_summary, Free> handle_;
};

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
