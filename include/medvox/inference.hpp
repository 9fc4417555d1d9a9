// Running a model over a grid: batches in, and values or labels out.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_INFERENCE_HPP
#define MEDVOX_INFERENCE_HPP

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <numeric>

#include "device.hpp"
#include "patches.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

template <class T>
struct Batch {
  std::size_t first;  // the index of its first patch
  View<T> patches;    // (N, patch...), or (N, C, patch...) if the image has a channel axis
};

// The patches of an image, `size` at a time, as elements of type T. Each batch overwrites the one before.
//
// The batches lie where the image does, on the host or a GPU. Each patch is dense, with its spatial axes in the image's
// order in memory. The call's progress runs once from 0 to 1, over all batches. The image's elements must outlive this.
template <class T>
class Batches {
 public:
  Batches(Context context, Grid grid, Tensor image, std::size_t size, ExtractOptions options = {}, Call call = {})
      : context_(std::move(context)),
        grid_(std::move(grid)),
        image_(std::move(image)),
        size_((std::min)(detail::not_zero("size", size), grid_.size())),
        options_(std::move(options)),
        call_(std::move(call)) {
    if (options_.first) throw Error(Status::argument, "first is set, but the batches choose their own patches");
    options_.convert = true;
    const std::size_t count = lay_out();
    const Memory place = image_.memory();
    if (place.kind == MemoryKind::cuda || place.kind == MemoryKind::cuda_managed) {
      device_.emplace(count, place.device_id);
    } else {
      host_.reset(new T[count]);
    }
  }

  // Extracts a batch when it is read.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Batch<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Batch<T>;

    Iterator() = default;
    Iterator(Batches* batches, std::size_t index) noexcept : batches_(batches), index_(index) {}

    Batch<T> operator*() const { return batches_->extract(index_ * batches_->size_); }
    Iterator& operator++() noexcept { return *this = Iterator(batches_, index_ + 1); }
    Iterator operator++(int) noexcept { return Iterator(batches_, index_++); }
    bool operator==(const Iterator& other) const noexcept { return index_ == other.index_; }
    bool operator!=(const Iterator& other) const noexcept { return index_ != other.index_; }

   private:
    Batches* batches_ = nullptr;
    std::size_t index_ = 0;
  };

  // The number of batches.
  std::size_t size() const noexcept { return size_ ? (grid_.size() - 1) / size_ + 1 : 0; }
  Iterator begin() noexcept { return {this, 0}; }
  Iterator end() noexcept { return {this, size()}; }

 private:
  // Sets the shape and strides of a full batch, and gives its number of elements.
  std::size_t lay_out() {
    const Shape patch = grid_.patch();
    const std::size_t rank = image_.shape().size(), axes = patch.size();
    if (rank != axes && rank != axes + 1) {
      throw Error(Status::shape, "image has " + std::to_string(rank) + " axes, but the grid has " +
                                     std::to_string(axes) + ", which only a channel axis may precede");
    }
    shape_ = {static_cast<std::int64_t>(size_)};
    if (rank > axes) shape_.push_back(image_.shape()[0]);
    const auto leading = static_cast<std::ptrdiff_t>(shape_.size());
    shape_.insert(shape_.end(), patch.begin(), patch.end());

    // A batch's axis is the image's axis before it.
    const auto step_in_image = [&](std::size_t axis) { return std::abs(image_.strides()[axis - 1]); };
    std::vector<std::size_t> slowest_first(shape_.size());
    std::iota(slowest_first.begin(), slowest_first.end(), std::size_t{0});
    std::stable_sort(slowest_first.begin() + leading, slowest_first.end(),
                     [&](std::size_t a, std::size_t b) { return step_in_image(a) > step_in_image(b); });

    std::int64_t count = 1;
    strides_.resize(shape_.size());
    for (auto axis = slowest_first.rbegin(); axis != slowest_first.rend(); ++axis) {
      const std::int64_t length = shape_[*axis];
      if (length < 0 || (length > 0 && count > PTRDIFF_MAX / std::int64_t{sizeof(T)} / length)) {
        throw Error(Status::overflow, "a batch of " + std::to_string(size_) + " patches overflows");
      }
      strides_[*axis] = count;
      count *= length;
    }
    return static_cast<std::size_t>(count);
  }

  Batch<T> extract(std::size_t first) {
    const std::size_t count = (std::min)(size_, grid_.size() - first);
    shape_[0] = static_cast<std::int64_t>(count);
    const View<T> patches = device_ ? View<T>(device_->data(), shape_, strides_).on_gpu(device_->device_id())
                                    : View<T>(host_.get(), shape_, strides_);
    Call part{call_.stream, {}};
    if (call_.progress) {
      part.progress = [&](double share) {
        return call_.progress((double(first) + share * double(count)) / double(grid_.size()));
      };
    }
    options_.first = first;
    grid_.extract(context_, image_, patches, options_, part);
    return {first, patches};
  }

  Context context_;
  Grid grid_;
  Tensor image_;
  std::size_t size_;
  ExtractOptions options_;
  Call call_;
  Shape shape_, strides_;
  std::unique_ptr<T[]> host_;
  std::optional<DeviceBuffer<T>> device_;
};

// Takes a grid's patches batch by batch, in the grid's order, and keeps count of them. It only moves.
class Stitcher {
 public:
  // `out` has the shape (channels, image...), or for Stitched::labels the image's. Its elements must outlive this.
  Stitcher(const Grid& grid, std::size_t channels, MutableTensor out, const StitcherOptions& options = {})
      : out_(std::move(out)) {
    medvox_stitcher* made = nullptr;
    detail::checked(medvox_stitcher_new, grid.get(), channels, detail::pack(options).get(), &made);
    handle_.reset(made);
  }

  // The next patches, of shape (N, channels, patch...). A batch that is refused changes nothing.
  void add(const Context& context, const Tensor& patches, const Call& call = {}) {
    detail::run(call, medvox_stitcher_add, context.get(), handle_.get(), detail::Pass(patches), detail::Pass(out_));
  }

  // Throws unless every patch has been added, so that `out` is complete. Then it frees the memory that it holds.
  void finish() { detail::checked(medvox_stitcher_finish, handle_.get()); }

 private:
  struct Free {
    void operator()(medvox_stitcher* stitcher) const noexcept { medvox_stitcher_free(stitcher); }
  };

  MutableTensor out_;
  std::unique_ptr<medvox_stitcher, Free> handle_;
};

// Writes the number of each voxel's largest channel. `logits` has a channel axis, and then the axes of `labels`.
inline void argmax(const Context& context, const Tensor& logits, const MutableTensor& labels, const Call& call = {}) {
  detail::run(call, medvox_argmax, context.get(), detail::Pass(logits), detail::Pass(labels));
}

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
