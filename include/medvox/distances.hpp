// Overlap scores, surface distances and distance maps.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_DISTANCES_HPP
#define MEDVOX_DISTANCES_HPP

#include "options.hpp"
#include "table.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

namespace detail {

inline Table pair_table(decltype(medvox_compare)* function, const Context& context, const Tensor& pred,
                        const Tensor& reference, const Spacing& spacing, const CompareOptions& options,
                        const Call& call) {
  auto packed = pack(options);
  auto& raw = packed.raw;
  const int axes = spacing.spatial_axes();
  raw.spacing_per_item = options.batch && !pred.shape().empty() && spacing.steps().size() > std::size_t(axes);
  const double* all = steps(spacing, raw.spacing_per_item ? static_cast<std::size_t>(pred.shape()[0]) : 1);
  return tabulate(call, function, context.get(), Pass(pred), Pass(reference), axes, all, &raw);
}

}  // namespace detail

// A row for each label: `label`, `status`, `dice`, `hd`, `hd95`, `assd`, `nsd` given a tolerance, and more.
inline Table compare(const Context& context, const Tensor& pred, const Tensor& reference, const Spacing& spacing,
                     const CompareOptions& options = {}, const Call& call = {}) {
  return detail::pair_table(medvox_compare, context, pred, reference, spacing, options, call);
}

// A row for each point that `compare` measures.
inline Table surface_points(const Context& context, const Tensor& pred, const Tensor& reference, const Spacing& spacing,
                            const CompareOptions& options = {}, const Call& call = {}) {
  return detail::pair_table(medvox_surface_points, context, pred, reference, spacing, options, call);
}

// Reduces tables from `compare` to a row for each label.
inline Table aggregate(const std::vector<Table>& tables, const AggregateOptions& options = {}) {
  std::vector<const medvox_table*> handles;
  for (const Table& table : tables) handles.push_back(table.get());
  medvox_table* made = nullptr;
  detail::checked(medvox_aggregate, handles.data(), handles.size(), detail::pack(options).get(), &made);
  return Table(made);
}

// Writes each voxel's exact distance to the nearest voxel outside a mask. `out` is float or double.
inline void distance_transform(const Context& context, const Tensor& labels, const Spacing& spacing,
                               const MutableTensor& out, const DistanceTransformOptions& options = {},
                               const Call& call = {}) {
  detail::run(call, medvox_distance_transform, context.get(), detail::Pass(labels), spacing.spatial_axes(),
              detail::steps(spacing), detail::pack(options).get(), detail::Pass(out));
}

// One row, whose `distance` counts the face-neighbour dilations after which each mask covers the other.
inline Table morphological_hausdorff(const Context& context, const Tensor& a, const Tensor& b, int spatial_axes,
                                     const MorphologicalHausdorffOptions& options = {}, const Call& call = {}) {
  return detail::tabulate(call, medvox_morphological_hausdorff, context.get(), detail::Pass(a), detail::Pass(b),
                          spatial_axes, detail::pack(options).get(), detail::Pass(options.map));
}

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
