// Each operation on the scene, with options set, against values worked out from its boxes.

#include <math.h>
#include <string.h>

#include "harness.h"

#define AT(z, y, x) (((z) * HEIGHT + (y)) * WIDTH + (x))

static Buffer pred, reference, image;

static void test_compare(void) {
  const double tolerance = 1, percentile = 100;
  const medvox_compare_options options = {.struct_size = sizeof options,
                                          .percentiles = &percentile,
                                          .percentile_count = 1,
                                          .tolerances = &tolerance,
                                          .tolerance_count = 1};
  medvox_table *table, *points, *total;
  const char* const* status;
  OK(medvox_compare(context, &pred.tensor, &reference.tensor, 3, SPACING, &options, &table, NULL, &error));
  OK(medvox_table_text(table, "status", &status, &error));
  CHECK(medvox_table_row_count(table) == 2 && !strcmp(status[0], "ok") && !strcmp(status[1], "pred_empty"));
  CHECK(real(table, "dice", 0) == 0.5 && real(table, "hd", 0) == 1 && real(table, "hd100", 0) == 1);
  CHECK(real(table, "nsd", 0) == 1 && integer(table, "label", 1) == 2 && isinf(real(table, "hd", 1)));

  // Each box has 48 voxels, of which 4 are inside.
  OK(medvox_surface_points(context, &pred.tensor, &reference.tensor, 3, SPACING, NULL, &points, NULL, &error));
  CHECK(medvox_table_row_count(points) == 88 && real(points, "distance", 87) == 0);

  const medvox_table* tables[] = {table, table};
  const medvox_aggregate_options worst = {.struct_size = sizeof worst, .statistic = MEDVOX_STATISTIC_MAX};
  OK(medvox_aggregate(tables, 2, &worst, &total, &error));
  CHECK(integer(total, "cases", 0) == 2 && real(total, "hd", 0) == 1 && integer(total, "misses", 1) == 2);
  medvox_table_free(table);
  medvox_table_free(points);
  medvox_table_free(total);
}

static void test_distance_maps(void) {
  Buffer out = scene(FLOAT_OUT), map = scene(MAP_OUT);
  const medvox_distance_transform_options to_corner = {
      .struct_size = sizeof to_corner, .metric = MEDVOX_METRIC_TAXICAB, .to_mask = 1, .has_label = 1, .label = 2};
  OK(medvox_distance_transform(context, &reference.tensor, 3, SPACING, &to_corner, &out.tensor, NULL, &error));
  const float* distances = fetch(&out);
  CHECK(distances[0] == 5 * 3 + 7 * 2 + 9 * 0.5f && distances[VOXELS - 1] == 0);

  medvox_table* table;
  const medvox_morphological_hausdorff_options boxes = {.struct_size = sizeof boxes, .has_label = 1, .label = 1};
  OK(medvox_morphological_hausdorff(context, &pred.tensor, &reference.tensor, 3, &boxes, &map.tensor, &table, NULL,
                                    &error));
  const int32_t* steps = fetch(&map);
  CHECK(real(table, "distance", 0) == 2 && steps[AT(1, 2, 7)] == 2 && steps[AT(1, 2, 3)] == 1 && steps[0] == 0);
  medvox_table_free(table);
  buffer_free(&out);
  buffer_free(&map);
}

static void test_statistics(void) {
  medvox_table* table;
  const medvox_label_stats_options no_background = {.struct_size = sizeof no_background, .has_ignore = 1};
  OK(medvox_label_stats(context, &image.tensor, &reference.tensor, 3, SPACING, &no_background, &table, NULL, &error));
  CHECK(medvox_table_row_count(table) == 2 && integer(table, "count", 0) == 48 && real(table, "volume", 0) == 144);
  CHECK(real(table, "min", 0) == 122 && real(table, "max", 0) == 355 && real(table, "mean", 0) == 238.5);
  CHECK(real(table, "median", 0) == 235 && real(table, "p99.5", 1) == 579);
  medvox_table_free(table);

  Buffer map = scene(MAP_OUT);
  const medvox_components_options all = {.struct_size = sizeof all, .connectivity = 6, .background = 1};
  OK(medvox_components(context, &reference.tensor, 3, SPACING, &all, &map.tensor, &table, NULL, &error));
  const int32_t* numbers = fetch(&map);
  CHECK(medvox_table_row_count(table) == 3 && integer(table, "count", 1) == 48 && integer(table, "stop_2", 1) == 6);
  CHECK(numbers[0] == 1 && numbers[AT(1, 2, 2)] == 2 && numbers[VOXELS - 1] == 3);
  medvox_table_free(table);
  buffer_free(&map);
}

static void test_summary(void) {
  const int64_t bins = 2;
  const double range[] = {0, 600};
  const medvox_case_stats_options options = {
      .struct_size = sizeof options, .histogram_bins = &bins, .histogram_ranges = range, .histogram_count = 1};
  static char bytes[1 << 16];
  size_t size, needed;
  medvox_case *stats, *copy;
  medvox_summary *summary, *restored;
  medvox_table* table;
  OK(medvox_case_stats(context, &image.tensor, &reference.tensor, 3, SPACING, &options, &stats, NULL, &error));
  OK(medvox_case_to_bytes(stats, bytes, sizeof bytes, &size, &error));
  OK(medvox_case_from_bytes(bytes, size, &copy, &error));
  OK(medvox_case_table(copy, "foreground", &table, &error));
  CHECK(integer(table, "count", 0) == 49 && real(table, "max", 0) == 579);
  medvox_table_free(table);
  REFUSED(medvox_case_table(copy, "nothing", &table, &error), MEDVOX_ERROR_ARGUMENT, "name");

  OK(medvox_summary_new(&summary, &error));
  OK(medvox_summary_add(summary, stats, &error));
  OK(medvox_summary_to_bytes(summary, NULL, 0, &needed, &error));
  REFUSED(medvox_summary_to_bytes(summary, bytes, needed - 1, &size, &error), MEDVOX_ERROR_ARGUMENT, "capacity");
  memset(bytes, 7, sizeof bytes);
  OK(medvox_summary_to_bytes(summary, bytes, needed, &size, &error));
  CHECK(size == needed && bytes[size] == 7);
  REFUSED(medvox_summary_from_bytes(bytes, size - 1, &restored, &error), MEDVOX_ERROR_FORMAT, "bytes");
  OK(medvox_summary_from_bytes(bytes, size, &restored, &error));
  OK(medvox_summary_merge(summary, restored, &error));
#if MEDVOX_ABI_VERSION >= 3
  OK(medvox_summary_table_with(summary, "histogram", &table, NULL, &error));
#else
  OK(medvox_summary_table(summary, "histogram", &table, &error));
#endif
  CHECK(integer(table, "cases", 0) == 2 && integer(table, "count", 0) == VOXELS && real(table, "high", 0) == 300);
  medvox_table_free(table);
  medvox_summary_free(summary);
  medvox_summary_free(restored);
  medvox_case_free(stats);
  medvox_case_free(copy);
}

static void test_patches(void) {
  Buffer patches = scene(PATCHES_OUT), blended = scene(FLOAT_OUT), restored = scene(IMAGE_OUT);
  const medvox_extract_options air = {.struct_size = sizeof air, .fill = -1000};
  OK(medvox_grid_extract(context, grid, &image.tensor, &air, &patches.tensor, NULL, &error));
  const int16_t* last = (const int16_t*)fetch(&patches) + 7 * PATCH_VOXELS;
  CHECK(last[0] == 346 && last[3] == 349 && last[4] == -1000 && last[PATCH_VOXELS - 3] == 579);

  const medvox_stitch_options gaussian = {.struct_size = sizeof gaussian, .blend = MEDVOX_BLEND_GAUSSIAN};
  OK(medvox_grid_stitch(context, grid, &patches.tensor, &gaussian, &blended.tensor, NULL, &error));
  const float* reals = fetch(&blended);
  const int16_t* voxels = fetch(&image);
  int equal = 0;
  for (int i = 0; i < VOXELS; ++i) equal += reals[i] == voxels[i];
  CHECK(equal == VOXELS);
  OK(medvox_grid_write_back(context, grid, &patches.tensor, NULL, &restored.tensor, NULL, &error));
  CHECK(!memcmp(fetch(&restored), voxels, image.bytes));

  const int64_t before[] = {0, 0, 2};
  const medvox_pad_options mirror = {.struct_size = sizeof mirror, .pad = MEDVOX_PAD_REFLECT};
  OK(medvox_pad(context, &image.tensor, before, &mirror, &restored.tensor, NULL, &error));
  CHECK(!memcmp(fetch(&restored), (const int16_t[]){2, 1, 0, 1, 2, 3, 4, 5, 6, 7, 12}, 22));

  double scores[PATCHES];
  int64_t best;
  medvox_grid* chosen;
  const medvox_score_options share = {.struct_size = sizeof share, .score = MEDVOX_SCORE_FOREGROUND};
  const medvox_select_options top = {
      .struct_size = sizeof top, .order = MEDVOX_ORDER_HIGHEST, .has_count = 1, .count = 2};
  OK(medvox_grid_score(context, grid, &reference.tensor, &share, scores, PATCHES, NULL, &error));
#if MEDVOX_ABI_VERSION >= 3
  OK(medvox_grid_select_with(grid, scores, PATCHES, &top, &chosen, NULL, &error));
#else
  OK(medvox_grid_select(grid, scores, PATCHES, &top, &chosen, &error));
#endif
  OK(medvox_grid_locations(chosen, 1, 1, NULL, NULL, &best, &error));
  CHECK(scores[0] == 16.0 / PATCH_VOXELS && scores[1] == 0 && medvox_grid_count(chosen) == 2 && best == 2);
  medvox_grid_free(chosen);
  buffer_free(&patches);
  buffer_free(&blended);
  buffer_free(&restored);
}

#if MEDVOX_ABI_VERSION >= 4
// The image is the only channel, so every label is 0.
static void test_stitcher(void) {
  const int64_t stack[] = {PATCHES, 1, 3, 4, 6}, one_channel[] = {1, DEPTH, HEIGHT, WIDTH};
  Buffer patches = scene(PATCHES_IN), labels = scene(LABELS_OUT), largest = scene(LABELS_OUT);
  medvox_tensor logits = patches.tensor;
  logits.ndim = 5, logits.shape = stack;
  const medvox_stitcher_options options = {.struct_size = sizeof options, .output = MEDVOX_STITCHED_LABELS};
  medvox_stitcher* stitcher;
  OK(medvox_stitcher_new(grid, 1, &options, &stitcher, &error));
  REFUSED(medvox_stitcher_finish(stitcher, &error), MEDVOX_ERROR_ARGUMENT, "patches");
  REFUSED(medvox_stitcher_add(context, NULL, &logits, &labels.tensor, NULL, &error), MEDVOX_ERROR_NULL_POINTER,
          "stitcher");
  OK(medvox_stitcher_add(context, stitcher, &logits, &labels.tensor, NULL, &error));
  OK(medvox_stitcher_finish(stitcher, &error));
  medvox_stitcher_free(stitcher);
  medvox_stitcher_free(NULL);

  logits = image.tensor;
  logits.ndim = 4, logits.shape = one_channel;
  OK(medvox_argmax(context, &logits, &largest.tensor, NULL, &error));
  static const uint8_t zeros[VOXELS];
  CHECK(!memcmp(fetch(&labels), zeros, VOXELS) && !memcmp(fetch(&largest), zeros, VOXELS));
  buffer_free(&patches);
  buffer_free(&labels);
  buffer_free(&largest);
}
#endif

void test_values(void) {
  strcpy(subject, "values");
  pred = scene(PRED);
  reference = scene(REFERENCE);
  image = scene(IMAGE);
  test_compare();
  test_distance_maps();
  test_statistics();
  test_summary();
  test_patches();
#if MEDVOX_ABI_VERSION >= 4
  test_stitcher();
#endif
  buffer_free(&pred);
  buffer_free(&reference);
  buffer_free(&image);
}
