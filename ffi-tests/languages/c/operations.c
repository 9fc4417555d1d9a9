// Each export that takes an options struct, behind one signature.

#include <string.h>

#include "harness.h"

// A failed call must replace this with NULL.
static char unset;
#define UNSET ((void*)&unset)

static medvox_status take_table(medvox_status status, medvox_table** made, uint64_t* digest) {
  medvox_table* table = *made;
  CHECK(status == MEDVOX_OK ? table && table != UNSET : !table);
  if (status != MEDVOX_OK) return status;
  const size_t rows = medvox_table_row_count(table);
  for (size_t i = 0; i < medvox_table_column_count(table); ++i) {
    medvox_column column;
    OK(medvox_table_column(table, i, &column, NULL));
    mix(digest, column.name, strlen(column.name));
    if (column.kind != MEDVOX_COLUMN_TEXT) mix(digest, column.values, 8 * rows);
  }
  medvox_table_free(table);
  return status;
}

static medvox_status take_grid(medvox_status status, medvox_grid** made, uint64_t* digest) {
  CHECK(status == MEDVOX_OK ? *made && *made != UNSET : !*made);
  if (status != MEDVOX_OK) return status;
  int64_t locations[PATCHES][3];
  CHECK(medvox_grid_count(*made) == PATCHES);
  OK(medvox_grid_locations(*made, 0, PATCHES, *locations, NULL, NULL, NULL));
  mix(digest, locations, sizeof locations);
  medvox_grid_free(*made);
  return status;
}

#define RUN(name) static medvox_status name(const Arguments* a, uint64_t* digest)
#define TABLE_OF(call)         \
  medvox_table* table = UNSET; \
  return take_table(call, &table, digest)
#define NO_HANDLE(call) \
  (void)digest;         \
  return call

RUN(compare) {
  TABLE_OF(medvox_compare(a->context, a->tensors[0], a->tensors[1], a->spatial_axes, a->spacing, a->options, &table,
                          a->call, a->error));
}

RUN(surface_points) {
  TABLE_OF(medvox_surface_points(a->context, a->tensors[0], a->tensors[1], a->spatial_axes, a->spacing, a->options,
                                 &table, a->call, a->error));
}

#if MEDVOX_ABI_VERSION >= 4
RUN(overlaps) {
  TABLE_OF(medvox_overlaps(a->context, a->tensors[0], a->tensors[1], a->options, &table, a->call, a->error));
}

RUN(compare_lesions) {
  medvox_table *lesions = UNSET, *table = UNSET;
  const medvox_status status =
      medvox_compare_lesions(a->context, a->tensors[0], a->tensors[1], a->spatial_axes, a->spacing, a->options, NULL,
                             &lesions, &table, a->call, a->error);
  return take_table(take_table(status, &lesions, digest), &table, digest);
}
#endif

RUN(aggregate) {
  Buffer pred = scene(PRED), reference = scene(REFERENCE);
  medvox_table *scores, *table = UNSET;
  OK(medvox_compare(context, &pred.tensor, &reference.tensor, 3, SPACING, NULL, &scores, NULL, &error));
  const medvox_table* tables[] = {scores};
  const medvox_status status = take_table(medvox_aggregate(tables, 1, a->options, &table, a->error), &table, digest);
  medvox_table_free(scores);
  buffer_free(&pred);
  buffer_free(&reference);
  return status;
}

RUN(morphological_hausdorff) {
  TABLE_OF(medvox_morphological_hausdorff(a->context, a->tensors[0], a->tensors[1], a->spatial_axes, a->options,
                                          a->tensors[2], &table, a->call, a->error));
}

RUN(distance_transform) {
  NO_HANDLE(medvox_distance_transform(a->context, a->tensors[0], a->spatial_axes, a->spacing, a->options, a->tensors[1],
                                      a->call, a->error));
}

RUN(label_stats) {
  TABLE_OF(medvox_label_stats(a->context, a->tensors[0], a->tensors[1], a->spatial_axes, a->spacing, a->options, &table,
                              a->call, a->error));
}

RUN(components) {
  TABLE_OF(medvox_components(a->context, a->tensors[0], a->spatial_axes, a->spacing, a->options, a->tensors[1], &table,
                             a->call, a->error));
}

RUN(case_stats) {
  medvox_case* stats = UNSET;
  medvox_table* table;
  const medvox_status status = medvox_case_stats(a->context, a->tensors[0], a->tensors[1], a->spatial_axes, a->spacing,
                                                 a->options, &stats, a->call, a->error);
  CHECK((status == MEDVOX_OK) == (stats != NULL));
  if (status != MEDVOX_OK) return status;
  OK(take_table(medvox_case_table(stats, "labels", &table, NULL), &table, digest));
  medvox_case_free(stats);
  return status;
}

RUN(grid_new) {
  medvox_grid* made = UNSET;
  return take_grid(medvox_grid_new(3, SHAPE, PATCH, a->options, &made, a->error), &made, digest);
}

RUN(grid_select) {
  medvox_grid* made = UNSET;
  return take_grid(medvox_grid_select(grid, NULL, 0, a->options, &made, a->error), &made, digest);
}

RUN(grid_extract) {
  NO_HANDLE(medvox_grid_extract(a->context, grid, a->tensors[0], a->options, a->tensors[1], a->call, a->error));
}

RUN(grid_score) {
  double scores[1 + PATCHES + 1] = {[0] = -1, [1 + PATCHES] = -1};
  const medvox_status status =
      medvox_grid_score(a->context, grid, a->tensors[0], a->options, scores + 1, PATCHES, a->call, a->error);
  CHECK(scores[0] == -1 && scores[1 + PATCHES] == -1);
  mix(digest, scores, sizeof scores);
  return status;
}

RUN(grid_stitch) {
  NO_HANDLE(medvox_grid_stitch(a->context, grid, a->tensors[0], a->options, a->tensors[1], a->call, a->error));
}

RUN(grid_write_back) {
  NO_HANDLE(medvox_grid_write_back(a->context, grid, a->tensors[0], a->options, a->tensors[1], a->call, a->error));
}

RUN(pad) {
  const int64_t before[] = {1, -1, 2};
  NO_HANDLE(medvox_pad(a->context, a->tensors[0], before, a->options, a->tensors[1], a->call, a->error));
}

#if MEDVOX_ABI_VERSION >= 4
RUN(label_shapes) {
  TABLE_OF(medvox_label_shapes(a->context, a->tensors[0], a->spatial_axes, a->spacing, a->options, &table, a->call,
                               a->error));
}

RUN(keep_largest) {
  NO_HANDLE(
      medvox_keep_largest(a->context, a->tensors[0], a->spatial_axes, 1, a->options, a->tensors[1], a->call, a->error));
}

RUN(remove_small) {
  NO_HANDLE(medvox_remove_small(a->context, a->tensors[0], a->spatial_axes, a->spacing, 5, a->options, a->tensors[1],
                                a->call, a->error));
}

RUN(fill_holes) {
  NO_HANDLE(
      medvox_fill_holes(a->context, a->tensors[0], a->spatial_axes, a->options, a->tensors[1], a->call, a->error));
}

RUN(grid_windows) {
  const int64_t patch[] = {4, 6, 8};
  medvox_grid* made = UNSET;
  return take_grid(medvox_grid_windows(3, SHAPE, patch, a->options, &made, a->error), &made, digest);
}

RUN(grid_sample) {
  medvox_grid* made = UNSET;
  const medvox_status status =
      medvox_grid_sample(a->context, a->tensors[0], 3, PATCH, PATCHES, a->options, NULL, &made, a->call, a->error);
  return take_grid(status, &made, digest);
}

RUN(stitcher_new) {
  medvox_stitcher* made = UNSET;
  const medvox_status status = medvox_stitcher_new(grid, 1, a->options, &made, a->error);
  CHECK((status == MEDVOX_OK) == (made != NULL));
  medvox_stitcher_free(made);
  NO_HANDLE(status);
}
#endif

RUN(context_new) {
  medvox_context* made = UNSET;
  const medvox_status status = medvox_context_new(a->options, &made, a->error);
  CHECK((status == MEDVOX_OK) == (made != NULL));
  medvox_context_free(made);
  NO_HANDLE(status);
}

#define PLAIN(run, options) #run, run, sizeof(options), 0
#define RESERVING(run, options) #run, run, sizeof(options), offsetof(options, reserved)
enum { SPACED = TAKES_AXES | TAKES_SPACING };

// clang-format off
const Operation OPERATIONS[] = {
  {PLAIN(compare, medvox_compare_options), SPACED, {{"pred", PRED, 0}, {"reference", REFERENCE, 0}}},
  {PLAIN(surface_points, medvox_compare_options), SPACED, {{"pred", PRED, 0}, {"reference", REFERENCE, 0}}},
#if MEDVOX_ABI_VERSION >= 4
  {PLAIN(overlaps, medvox_overlaps_options), 0, {{"pred", PRED, 0}, {"reference", REFERENCE, 0}}},
  {PLAIN(compare_lesions, medvox_lesion_options), SPACED, {{"pred", PRED, 0}, {"reference", REFERENCE, 0}}},
#endif
  {PLAIN(aggregate, medvox_aggregate_options), 0, {{NULL, NONE, 0}}},
  {RESERVING(morphological_hausdorff, medvox_morphological_hausdorff_options), TAKES_AXES,
   {{"a", PRED, 0}, {"b", REFERENCE, 0}, {"map", MAP_OUT, 1}}},
  {RESERVING(distance_transform, medvox_distance_transform_options), SPACED,
   {{"labels", REFERENCE, 0}, {"out", FLOAT_OUT, 0}}},
  {PLAIN(label_stats, medvox_label_stats_options), SPACED, {{"image", IMAGE, 0}, {"labels", REFERENCE, 0}}},
  {RESERVING(components, medvox_components_options), SPACED, {{"labels", REFERENCE, 0}, {"map", MAP_OUT, 1}}},
  {RESERVING(case_stats, medvox_case_stats_options), SPACED, {{"image", IMAGE, 0}, {"labels", REFERENCE, 1}}},
  {RESERVING(grid_new, medvox_grid_options), 0, {{NULL, NONE, 0}}},
  {RESERVING(grid_select, medvox_select_options), 0, {{NULL, NONE, 0}}},
  {PLAIN(grid_extract, medvox_extract_options), 0, {{"image", IMAGE, 0}, {"patches", PATCHES_OUT, 0}}},
  {PLAIN(grid_score, medvox_score_options), 0, {{"image", IMAGE, 0}}},
  {PLAIN(grid_stitch, medvox_stitch_options), 0, {{"patches", PATCHES_IN, 0}, {"out", FLOAT_OUT, 0}}},
  {RESERVING(grid_write_back, medvox_write_back_options), 0, {{"patches", PATCHES_IN, 0}, {"image", IMAGE_OUT, 0}}},
  {RESERVING(pad, medvox_pad_options), 0, {{"image", IMAGE, 0}, {"out", IMAGE_OUT, 0}}},
#if MEDVOX_ABI_VERSION >= 4
  {RESERVING(label_shapes, medvox_label_shapes_options), SPACED, {{"labels", REFERENCE, 0}}},
  {RESERVING(keep_largest, medvox_clean_up_options), TAKES_AXES, {{"segmentation", PRED, 0}, {"out", LABELS_OUT, 0}}},
  {RESERVING(remove_small, medvox_clean_up_options), SPACED, {{"segmentation", REFERENCE, 0}, {"out", LABELS_OUT, 0}}},
  {RESERVING(fill_holes, medvox_clean_up_options), TAKES_AXES, {{"segmentation", PRED, 0}, {"out", LABELS_OUT, 0}}},
  {RESERVING(grid_windows, medvox_windows_options), 0, {{NULL, NONE, 0}}},
  {PLAIN(grid_sample, medvox_sample_options), 0, {{"labels", REFERENCE, 0}}},
  {PLAIN(stitcher_new, medvox_stitcher_options), 0, {{NULL, NONE, 0}}},
#endif
  {PLAIN(context_new, medvox_context_options), 0, {{NULL, NONE, 0}}},
};
// clang-format on
const size_t OPERATION_COUNT = COUNT(OPERATIONS);
