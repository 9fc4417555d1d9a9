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

// The options of a comparison, and the steps of its spacing, which is one for all items or one for each.
struct Scoring {
  Packed<medvox_compare_options> packed;
  const double* spacing;

  Scoring(const Tensor& pred, const Spacing& given, const CompareOptions& options) : packed(pack(options)) {
    auto& per_item = packed.raw.spacing_per_item;
    per_item = options.batch && !pred.shape().empty() && given.steps().size() > std::size_t(given.spatial_axes());
    spacing = steps(given, per_item ? static_cast<std::size_t>(pred.shape()[0]) : 1);
  }
};

inline Table pair_table(decltype(medvox_compare)* function, const Context& context, const Tensor& pred,
                        const Tensor& reference, const Spacing& spacing, const CompareOptions& options,
                        const Call& call) {
  const Scoring scoring(pred, spacing, options);
  return tabulate(call, function, context.get(), Pass(pred), Pass(reference), spacing.spatial_axes(), scoring.spacing,
                  scoring.packed.get());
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

// A row for each pair of labels that shares voxels: `pred_label`, `ref_label` and `count`.
inline Table overlaps(const Context& context, const Tensor& pred, const Tensor& reference,
                      const OverlapsOptions& options = {}, const Call& call = {}) {
  return detail::tabulate(call, medvox_overlaps, context.get(), detail::Pass(pred), detail::Pass(reference),
                          detail::pack(options).get());
}

struct LesionComparison {
  // A row for each lesion of the reference and each false positive: its `outcome`, ids, box, centroid and scores.
  Table lesions;
  // A row for each label or region, or one for instances: `tp`, `fp`, `fn`, `f1`, `pq`, `lesionwise_dice` and more.
  Table scores;
};

// Scores lesion by lesion. `scoring` is as for `compare`.
inline LesionComparison compare_lesions(const Context& context, const Tensor& pred, const Tensor& reference,
                                        const Spacing& spacing, const LesionOptions& options = {},
                                        const CompareOptions& scoring = {}, const Call& call = {}) {
  const detail::Scoring packed(pred, spacing, scoring);
  detail::Made<medvox_table, medvox_table_free> lesions, scores;
  detail::run(call, medvox_compare_lesions, context.get(), detail::Pass(pred), detail::Pass(reference),
              spacing.spatial_axes(), packed.spacing, detail::pack(options).get(), packed.packed.get(), &lesions.raw,
              &scores.raw);
  return {Table(lesions.take()), Table(scores.take())};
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
