// Grids of patches, and padding.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_PATCHES_HPP
#define MEDVOX_PATCHES_HPP

#include <iterator>
#include <memory>
#include <random>

#include "context.hpp"
#include "options.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// The index of a patch that lies nowhere and holds only the fill.
inline constexpr std::int64_t filler = MEDVOX_FILLER;

// For the options' `seed`, which is 0 unless it is set, so that a draw repeats.
inline std::uint64_t fresh_seed() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

struct Patch {
  Shape location{};  // its corner in the image
  // The part that is not padding, counted from that corner. The stop is exclusive.
  Shape valid_start{};
  Shape valid_stop{};
  std::int64_t index = 0;  // in the grid that it was taken from, or `filler`
};

struct Sample;

// A list of patches of one size, for images of one shape. It never changes.
class Grid {
 public:
  // A regular grid, with the last axis fastest. `shape` and `patch` cover the spatial axes only. Each list of the
  // options is empty, or has one value for each of those.
  Grid(const AnyShape& shape, const AnyShape& patch, const GridOptions& options = {}) {
    const std::size_t axes = shape.size();
    detail::require_length("patch", patch.size(), axes);
    *this = make(medvox_grid_new, static_cast<std::int32_t>(axes), shape.data(), patch.data(),
                 detail::pack(options, axes).get());
  }

  // Takes over a grid from a C function.
  explicit Grid(medvox_grid* owned) : handle_(owned, medvox_grid_free) {}

  // Patches at the caller's corners, which may lie outside the image.
  static Grid at(const AnyShape& shape, const AnyShape& patch, const std::vector<Shape>& locations) {
    detail::require_length("patch", patch.size(), shape.size());
    std::vector<std::int64_t> flat;
    for (const Shape& location : locations) {
      detail::require_length("a location", location.size(), shape.size());
      flat.insert(flat.end(), location.begin(), location.end());
    }
    const auto axes = static_cast<std::int32_t>(shape.size());
    return make(medvox_grid_new_at, axes, shape.data(), patch.data(), flat.data(), locations.size());
  }

  // The sliding windows that MONAI or nnU-Net would give a model.
  static Grid windows(const AnyShape& shape, const AnyShape& patch, const WindowsOptions& options = {}) {
    const std::size_t axes = shape.size();
    detail::require_length("patch", patch.size(), axes);
    return make(medvox_grid_windows, static_cast<std::int32_t>(axes), shape.data(), patch.data(),
                detail::pack(options, axes).get());
  }

  // `count` patches round voxels of `labels`, which are drawn by the weight of their class.
  static Sample sample(const Context& context, const Tensor& labels, const AnyShape& patch, std::size_t count,
                       const SampleOptions& options = {}, const Call& call = {});

  Grid subset(const std::vector<std::int64_t>& indices) const {
    return make(medvox_grid_subset, get(), indices.data(), indices.size());
  }

  // `scores` may be empty if no threshold or order needs it.
  Grid select(const std::vector<double>& scores, const SelectOptions& options = {}) const {
    return make(medvox_grid_select, get(), address_of(scores), scores.size(), detail::pack(options).get());
  }

  Grid select(const std::vector<double>& scores, const SelectOptions& options, const Call& call) const {
    detail::Made<medvox_grid, medvox_grid_free> made;
    detail::run(call, medvox_grid_select_with, get(), address_of(scores), scores.size(), detail::pack(options).get(),
                &made.raw);
    return Grid(made.take());
  }

  // The number of patches.
  std::size_t size() const noexcept { return medvox_grid_count(get()); }
  int spatial_axes() const noexcept { return medvox_grid_spatial_axes(get()); }
  Shape shape() const { return geometry(0); }
  Shape patch() const { return geometry(1); }
  Shape stride() const { return geometry(2); }
  Shape offset() const { return geometry(3); }

  Patch operator[](std::size_t index) const {
    const auto axes = static_cast<std::size_t>(spatial_axes());
    Patch one{Shape(axes), {}, {}, 0};
    Shape valid(2 * axes);
    detail::checked(medvox_grid_locations, get(), index, std::size_t{1}, one.location.data(), valid.data(), &one.index);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      one.valid_start.push_back(valid[2 * axis]);
      one.valid_stop.push_back(valid[2 * axis + 1]);
    }
    return one;
  }

  // Gives each Patch in turn, by value.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Patch;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Patch;

    Iterator() = default;
    Iterator(const Grid* grid, std::size_t index) noexcept : grid_(grid), index_(index) {}

    Patch operator*() const { return (*grid_)[index_]; }
    Iterator& operator++() noexcept { return *this = Iterator(grid_, index_ + 1); }
    Iterator operator++(int) noexcept { return Iterator(grid_, index_++); }
    bool operator==(const Iterator& other) const noexcept { return index_ == other.index_; }
    bool operator!=(const Iterator& other) const noexcept { return index_ != other.index_; }

   private:
    const Grid* grid_ = nullptr;
    std::size_t index_ = 0;
  };

  Iterator begin() const noexcept { return {this, 0}; }
  Iterator end() const noexcept { return {this, size()}; }

  // Copies the patches of `image` into `patches`, of shape (N, patch...) or (N, C, patch...). The options can clip,
  // normalise and convert them on the way.
  void extract(const Context& context, const Tensor& image, const MutableTensor& patches,
               const ExtractOptions& options = {}, const Call& call = {}) const {
    detail::run(call, medvox_grid_extract, context.get(), get(), detail::Pass(image), detail::pack(options).get(),
                detail::Pass(patches));
  }

  // A score for each patch, without extracting it.
  std::vector<double> score(const Context& context, const Tensor& image, const ScoreOptions& options = {},
                            const Call& call = {}) const {
    std::vector<double> scores(size());
    detail::run(call, medvox_grid_score, context.get(), get(), detail::Pass(image), detail::pack(options).get(),
                scores.data(), size());
    return scores;
  }

  // Blends `patches` into `out`, which is float or double; for Blend::crop it has the patches' type.
  void stitch(const Context& context, const Tensor& patches, const MutableTensor& out,
              const StitchOptions& options = {}, const Call& call = {}) const {
    detail::run(call, medvox_grid_stitch, context.get(), get(), detail::Pass(patches), detail::pack(options).get(),
                detail::Pass(out));
  }

  // Writes `patches` over their places in `image`.
  void write_back(const Context& context, const Tensor& patches, const MutableTensor& image,
                  const WriteBackOptions& options = {}, const Call& call = {}) const {
    detail::run(call, medvox_grid_write_back, context.get(), get(), detail::Pass(patches), detail::pack(options).get(),
                detail::Pass(image));
  }

  const medvox_grid* get() const noexcept { return handle_.get(); }

 private:
  template <class Function, class... Arguments>
  static Grid make(Function function, Arguments... arguments) {
    medvox_grid* made = nullptr;
    detail::checked(function, arguments..., &made);
    return Grid(made);
  }

  const double* address_of(const std::vector<double>& scores) const {
    return scores.empty() && size() > 0 ? nullptr : detail::never_null(scores);
  }

  Shape geometry(std::size_t which) const {
    Shape values(static_cast<std::size_t>(spatial_axes()));
    std::int64_t* lists[4] = {};
    lists[which] = values.data();
    detail::checked(medvox_grid_geometry, get(), lists[0], lists[1], lists[2], lists[3]);
    return values;
  }

  std::shared_ptr<medvox_grid> handle_;
};

struct Sample {
  Grid grid;
  std::vector<Shape> centres;  // the voxel that was drawn for each patch
};

inline Sample Grid::sample(const Context& context, const Tensor& labels, const AnyShape& patch, std::size_t count,
                           const SampleOptions& options, const Call& call) {
  const std::size_t axes = labels.shape().size();
  detail::require_length("patch", patch.size(), axes);
  if (axes > 0 && count > Shape().max_size() / axes) {
    throw Error(Status::overflow, "count is " + std::to_string(count) + ", too many");
  }
  std::vector<std::int64_t> flat(count * axes);
  detail::Made<medvox_grid, medvox_grid_free> made;
  detail::run(call, medvox_grid_sample, context.get(), detail::Pass(labels), static_cast<std::int32_t>(axes),
              patch.data(), count, detail::pack(options).get(), flat.data(), &made.raw);
  Sample drawn{Grid(made.take()), {}};
  for (std::size_t i = 0; i < count; ++i) drawn.centres.emplace_back(&flat[i * axes], &flat[i * axes] + axes);
  return drawn;
}

// Pads as `numpy.pad` does. `before` has a width for each axis; what is left of the shape of `out` is the width after.
inline void pad(const Context& context, const Tensor& image, const AnyShape& before, const MutableTensor& out,
                const PadOptions& options = {}, const Call& call = {}) {
  detail::require_length("before", before.size(), image.shape().size());
  detail::run(call, medvox_pad, context.get(), detail::Pass(image), before.data(), detail::pack(options).get(),
              detail::Pass(out));
}

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
