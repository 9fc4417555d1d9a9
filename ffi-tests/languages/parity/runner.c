// Runs cases.txt through medvox.h.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../c/harness.h"

typedef char Word[64];
typedef struct {
  const char* word;
  int32_t code;
} Choice;

static const Choice CHOICES[] = {{"monai", MEDVOX_CONVENTION_MONAI},
                                 {"medpy", MEDVOX_CONVENTION_MEDPY},
                                 {"deepmind", MEDVOX_CONVENTION_DEEPMIND},
                                 {"itk", MEDVOX_CONVENTION_ITK},
                                 {"euclidean", MEDVOX_METRIC_EUCLIDEAN},
                                 {"greedy", MEDVOX_MATCHING_GREEDY},
                                 {"bipartite", MEDVOX_MATCHING_BIPARTITE},
                                 {"taxicab", MEDVOX_METRIC_TAXICAB},
                                 {"chessboard", MEDVOX_METRIC_CHESSBOARD},
                                 {"pad", MEDVOX_BORDER_PAD},
                                 {"drop", MEDVOX_BORDER_DROP},
                                 {"shift", MEDVOX_BORDER_SHIFT},
                                 {"trailing", MEDVOX_BORDER_TRAILING},
                                 {"constant", MEDVOX_PAD_CONSTANT},
                                 {"edge", MEDVOX_PAD_EDGE},
                                 {"wrap", MEDVOX_PAD_WRAP},
                                 {"reflect", MEDVOX_PAD_REFLECT},
                                 {"symmetric", MEDVOX_PAD_SYMMETRIC},
                                 {"mean", MEDVOX_BLEND_MEAN},
                                 {"gaussian", MEDVOX_BLEND_GAUSSIAN},
                                 {"crop", MEDVOX_BLEND_CROP}};
static const medvox_dtype F64 = {MEDVOX_TYPE_FLOAT, 64, 1};

static Word name;
static int32_t axes;
static int64_t shape[3];
static double spacing[3];
static Buffer pred, ref, image;

static void unreadable(const char* what) {
  fprintf(stderr, "cannot read %s, at or after the case '%s'\n", what, name);
  exit(1);
}

static void read_word(Word word) {
  if (scanf("%63s", word) != 1) unreadable("a word");
}

static double number(void) {
  double value;
  if (scanf("%lf", &value) != 1) unreadable("a number");
  return value;
}

static int32_t choice(void) {
  Word word;
  read_word(word);
  for (size_t i = 0; i < COUNT(CHOICES); ++i) {
    if (!strcmp(word, CHOICES[i].word)) return CHOICES[i].code;
  }
  unreadable(word);
  return 0;
}

static void read_sizes(int64_t* sizes) {
  for (int axis = 0; axis < axes; ++axis) sizes[axis] = (int64_t)number();
}

static Buffer volume(medvox_dtype dtype) { return buffer_new(dtype, axes, shape, NULL); }

static void free_scene(void) {
  if (!axes) return;
  buffer_free(&pred);
  buffer_free(&ref);
  buffer_free(&image);
}

static void read_scene(void) {
  free_scene();
  axes = (int32_t)number();
  if (axes != 2 && axes != 3) unreadable("the number of axes");
  read_sizes(shape);
  for (int axis = 0; axis < axes; ++axis) spacing[axis] = number();
  pred = volume(U8), ref = volume(U8), image = volume(F32);
  for (size_t i = 0; i < pred.bytes; ++i) ((uint8_t*)pred.host)[i] = (uint8_t)number();
  for (size_t i = 0; i < pred.bytes; ++i) ((uint8_t*)ref.host)[i] = (uint8_t)number();
  for (size_t i = 0; i < pred.bytes; ++i) ((float*)image.host)[i] = (float)number();
}

static void print_array(const char* key, const Buffer* array) {
  const medvox_dtype dtype = array->tensor.dtype;
  const void* values = fetch(array);
  printf("%s %s", name, key);
  for (size_t i = 0; i < array->bytes * 8 / dtype.bits; ++i) {
    if (dtype.code == MEDVOX_TYPE_INT) {
      printf(" %" PRId32, ((const int32_t*)values)[i]);
    } else if (dtype.code == MEDVOX_TYPE_UINT) {
      printf(" %d", ((const uint8_t*)values)[i]);
    } else {
      printf(" %.17g", dtype.bits == 64 ? ((const double*)values)[i] : ((const float*)values)[i]);
    }
  }
  puts("");
}

static void print_and_free(const char* key, Buffer* array) {
  print_array(key, array);
  buffer_free(array);
}

static void print_table(medvox_table* table) {
  for (size_t i = 0; i < medvox_table_column_count(table); ++i) {
    medvox_column column = {0};
    OK(medvox_table_column(table, i, &column, &error));
    printf("%s %s", name, column.name);
    for (size_t row = 0; row < medvox_table_row_count(table); ++row) {
      if (column.kind == MEDVOX_COLUMN_INT64) printf(" %" PRId64, ((const int64_t*)column.values)[row]);
      if (column.kind == MEDVOX_COLUMN_FLOAT64) printf(" %.17g", ((const double*)column.values)[row]);
      if (column.kind == MEDVOX_COLUMN_TEXT) printf(" %s", ((const char* const*)column.values)[row]);
    }
    puts("");
  }
  medvox_table_free(table);
}

static void compare_with(const medvox_compare_options* options) {
  medvox_table* table;
  OK(medvox_compare(context, &pred.tensor, &ref.tensor, axes, spacing, options, &table, NULL, &error));
  print_table(table);
}

static void label_stats_with(const medvox_label_stats_options* options) {
  medvox_table* table;
  OK(medvox_label_stats(context, &image.tensor, &ref.tensor, axes, spacing, options, &table, NULL, &error));
  print_table(table);
}

static void compare(void) {
  medvox_compare_options options = {.struct_size = sizeof options, .percentile_count = 1, .tolerance_count = 1};
  options.convention = choice();
  options.metric = choice();
  const double percentile = number(), tolerance = number();
  options.percentiles = &percentile;
  options.tolerances = &tolerance;
  compare_with(&options);
}

static void overlaps(void) {
  const int64_t ignore = (int64_t)number();
  const medvox_overlaps_options options = {.struct_size = sizeof options, .ignore = &ignore, .ignore_count = 1};
  medvox_table* table;
  OK(medvox_overlaps(context, &pred.tensor, &ref.tensor, &options, &table, NULL, &error));
  print_table(table);
}

static void lesions(void) {
  medvox_lesion_options options = {.struct_size = sizeof options, .has_threshold = 1};
  options.matching = choice();
  options.threshold = number();
  const double tolerance = number();
  const medvox_compare_options scoring = {
      .struct_size = sizeof scoring, .tolerances = &tolerance, .tolerance_count = 1};
  medvox_table *each, *scores;
  OK(medvox_compare_lesions(context, &pred.tensor, &ref.tensor, axes, spacing, &options, &scoring, &each, &scores, NULL,
                            &error));
  Word wanted;
  read_word(wanted);
  print_table(strcmp(wanted, "lesions") ? scores : each);
  medvox_table_free(strcmp(wanted, "lesions") ? each : scores);
}

static void label_stats(void) {
  medvox_label_stats_options options = {.struct_size = sizeof options, .percentile_count = 1, .has_ignore = 1};
  const double percentile = number();
  options.percentiles = &percentile;
  options.ignore = (int64_t)number();
  label_stats_with(&options);
}

static void defaults(void) {
  Word operation;
  read_word(operation);
  strcmp(operation, "compare") ? label_stats_with(NULL) : compare_with(NULL);
}

static void morphological(void) {
  medvox_morphological_hausdorff_options options = {.struct_size = sizeof options, .has_label = 1};
  options.label = (int64_t)number();
  options.percent = number();
  Buffer map = volume(I32);
  medvox_table* table;
  OK(medvox_morphological_hausdorff(context, &pred.tensor, &ref.tensor, axes, &options, &map.tensor, &table, NULL,
                                    &error));
  print_table(table);
  print_and_free("map", &map);
}

static void components(void) {
  const medvox_components_options options = {.struct_size = sizeof options, .connectivity = (int32_t)number()};
  Buffer map = volume(I32);
  medvox_table* table;
  OK(medvox_components(context, &ref.tensor, axes, spacing, &options, &map.tensor, &table, NULL, &error));
  print_table(table);
  print_and_free("map", &map);
}

static void transform(void) {
  medvox_distance_transform_options options = {.struct_size = sizeof options, .has_label = 1};
  options.label = (int64_t)number();
  options.metric = choice();
  options.to_mask = (int32_t)number();
  Buffer map = volume(F64);
  OK(medvox_distance_transform(context, &ref.tensor, axes, spacing, &options, &map.tensor, NULL, &error));
  print_and_free("map", &map);
}

static void print_locations(size_t count) {
  printf("%s locations", name);
  for (size_t i = 0; i < count; ++i) {
    int64_t location[3];
    OK(medvox_grid_locations(grid, i, 1, location, NULL, NULL, &error));
    for (int axis = 0; axis < axes; ++axis) printf(" %" PRId64, location[axis]);
  }
  puts("");
}

static void shapes(void) {
  const medvox_label_shapes_options options = {.struct_size = sizeof options, .diameter = 1};
  medvox_table* table;
  OK(medvox_label_shapes(context, &ref.tensor, axes, spacing, &options, &table, NULL, &error));
  print_table(table);
}

static void clean_up(void) {
  Word rule;
  read_word(rule);
  const medvox_clean_up_options options = {.struct_size = sizeof options, .connectivity = (int32_t)number()};
  Buffer map = volume(U8);
  if (!strcmp(rule, "largest")) {
    OK(medvox_keep_largest(context, &ref.tensor, axes, 1, &options, &map.tensor, NULL, &error));
  } else if (!strcmp(rule, "small")) {
    OK(medvox_remove_small(context, &ref.tensor, axes, NULL, 3, &options, &map.tensor, NULL, &error));
  } else {
    OK(medvox_fill_holes(context, &ref.tensor, axes, &options, &map.tensor, NULL, &error));
  }
  print_and_free("map", &map);
}

static void windows(void) {
  int64_t patch[3];
  read_sizes(patch);
  OK(medvox_grid_windows(axes, shape, patch, NULL, &grid, &error));
  print_locations(medvox_grid_count(grid));
  medvox_grid_free(grid);
}

static void sample(void) {
  enum { DRAWS = 5 };
  const medvox_sample_options options = {.struct_size = sizeof options, .seed = (uint64_t)number()};
  int64_t patch[3], centres[DRAWS * 3];
  read_sizes(patch);
  OK(medvox_grid_sample(context, &ref.tensor, axes, patch, DRAWS, &options, centres, &grid, NULL, &error));
  printf("%s centres", name);
  for (int i = 0; i < DRAWS * axes; ++i) printf(" %" PRId64, centres[i]);
  puts("");
  print_locations(DRAWS);
  medvox_grid_free(grid);
}

static void patch_and_stitch(void) {
  int64_t stack[4], *patch = stack + 1, stride[3], offset[3];
  medvox_grid_options layout = {.struct_size = sizeof layout, .stride = stride, .offset = offset};
  medvox_extract_options extract = {.struct_size = sizeof extract};
  medvox_stitch_options stitch = {.struct_size = sizeof stitch};
  layout.border = choice();
  extract.pad = choice();
  extract.fill = stitch.fill = number();
  stitch.blend = choice();
  read_sizes(patch);
  read_sizes(stride);
  read_sizes(offset);
  OK(medvox_grid_new(axes, shape, patch, &layout, &grid, &error));
  const size_t count = medvox_grid_count(grid);
  print_locations(count);

  stack[0] = (int64_t)count;
  Buffer patches = buffer_new(F32, axes + 1, stack, NULL), stitched = volume(F32);
  OK(medvox_grid_extract(context, grid, &image.tensor, &extract, &patches.tensor, NULL, &error));
  print_array("patches", &patches);
  const size_t voxels = patches.bytes / sizeof(float);
  for (size_t i = 0; i < voxels; ++i) ((float*)patches.host)[i] += (float)(i / (voxels / count));
  OK(medvox_grid_stitch(context, grid, &patches.tensor, &stitch, &stitched.tensor, NULL, &error));
  print_and_free("stitched", &stitched);
  buffer_free(&patches);
  medvox_grid_free(grid);
}

static void run_case(const char* operation) {
  static const struct {
    const char* word;
    void (*run)(void);
  } known[] = {{"compare", compare},       {"label_stats", label_stats},
               {"defaults", defaults},     {"morphological", morphological},
               {"components", components}, {"transform", transform},
               {"grid", patch_and_stitch}, {"overlaps", overlaps},
               {"lesions", lesions},       {"shapes", shapes},
               {"clean_up", clean_up},     {"windows", windows},
               {"sample", sample}};
  size_t i = 0;
  while (strcmp(operation, known[i].word)) {
    if (++i == COUNT(known)) unreadable(operation);
  }
  read_word(name);
  known[i].run();
}

int main(void) {
  OK(medvox_context_new(NULL, &context, &error));
  for (Word word; scanf("%63s", word) == 1;) {
    if (*word == '#') {
      if (scanf("%*[^\n]") == EOF) break;
    } else if (!strcmp(word, "scene")) {
      read_scene();
    } else {
      run_case(word);
    }
  }
  free_scene();
  medvox_context_free(context);
  return failures > 0;
}
