// Cleaning a label map up. Each `out` has the map's shape and type, and may be the map itself.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_LABELS_HPP
#define MEDVOX_LABELS_HPP

#include "context.hpp"
#include "options.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// Keeps the `count` largest components of each label. Among equals it keeps the first in C order.
inline void keep_largest(const Context& context, const Tensor& segmentation, std::size_t count,
                         const MutableTensor& out, const CleanUpOptions& options = {}, const Call& call = {}) {
  const auto axes = static_cast<std::int32_t>(segmentation.shape().size());
  detail::run(call, medvox_keep_largest, context.get(), detail::Pass(segmentation), axes, count,
              detail::pack(options).get(), detail::Pass(out));
}

// Removes each component whose volume is below `min_volume`. With a spacing of ones, that counts voxels.
inline void remove_small(const Context& context, const Tensor& segmentation, const Spacing& spacing, double min_volume,
                         const MutableTensor& out, const CleanUpOptions& options = {}, const Call& call = {}) {
  detail::run(call, medvox_remove_small, context.get(), detail::Pass(segmentation), spacing.spatial_axes(),
              detail::steps(spacing), min_volume, detail::pack(options).get(), detail::Pass(out));
}

// Fills each component of 0 that does not reach the image's border and touches one label alone.
inline void fill_holes(const Context& context, const Tensor& segmentation, const MutableTensor& out,
                       const CleanUpOptions& options = {}, const Call& call = {}) {
  const auto axes = static_cast<std::int32_t>(segmentation.shape().size());
  detail::run(call, medvox_fill_holes, context.get(), detail::Pass(segmentation), axes, detail::pack(options).get(),
              detail::Pass(out));
}

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
