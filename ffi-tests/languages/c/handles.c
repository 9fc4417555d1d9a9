// The exports that take no tensor, and their bad input.

#include <string.h>

#include "harness.h"

#define IS_NULL(call, name) REFUSED(call, MEDVOX_ERROR_NULL_POINTER, name)
#define EQUAL(array, ...) CHECK(!memcmp(array, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__})))

static void test_library(void) {
  CHECK(medvox_abi_version() >= MEDVOX_ABI_VERSION && strchr(medvox_version(), '.'));
  CHECK(!strcmp(medvox_status_name(MEDVOX_OK), "ok") && !strcmp(medvox_status_name(-1), "unknown"));
  for (medvox_status status = 1; status <= MEDVOX_ERROR_INTERNAL; ++status) {
    for (medvox_status other = -1; other < status; ++other) {
      CHECK(strcmp(medvox_status_name(status), medvox_status_name(other)) != 0);
    }
  }

  medvox_context* made;
  medvox_context_options options = {.struct_size = sizeof options, .device = 99};
  REFUSED(medvox_context_new(&options, &made, &error), MEDVOX_ERROR_ARGUMENT, "device");
  if (medvox_gpu_count() == 0) {
    options.device = MEDVOX_DEVICE_CUDA;
    CHECK(medvox_context_new(&options, &made, &error) == MEDVOX_ERROR_NO_GPU && error.message[0]);
  }
  IS_NULL(medvox_context_new(NULL, NULL, &error), "context");
  IS_NULL(medvox_context_release_memory(NULL, &error), "context");
  OK(medvox_context_release_memory(context, &error));
  CHECK(medvox_context_device_bytes(context) == 0 && medvox_context_device_bytes(NULL) == 0);

  medvox_context_free(NULL);
  medvox_table_free(NULL);
  medvox_grid_free(NULL);
  medvox_case_free(NULL);
  medvox_summary_free(NULL);
  OK(medvox_device_free(NULL, &error));
}

static void test_table(void) {
  const char* words[] = {"left", "right"};
  const int64_t sizes[] = {3, 4};
  medvox_column columns[] = {{.name = "side", .values = words, .kind = MEDVOX_COLUMN_TEXT},
                             {.name = "size", .values = sizes, .kind = MEDVOX_COLUMN_INT64}};
  medvox_table *table, *none;
  medvox_column column;
  const double* reals;
  OK(medvox_table_new(columns, 2, 2, &table, &error));
  OK(medvox_table_column(table, 0, &column, &error));
  CHECK(medvox_table_column_count(table) == 2 && integer(table, "size", 1) == 4 && column.kind == MEDVOX_COLUMN_TEXT);
  CHECK(!strcmp(column.name, "side") && !strcmp(((const char* const*)column.values)[1], "right"));
  CHECK(medvox_table_row_count(NULL) == 0 && medvox_table_column_count(NULL) == 0);

  REFUSED(medvox_table_column(table, 2, &column, &error), MEDVOX_ERROR_ARGUMENT, "index");
  REFUSED(medvox_table_float64(table, "weight", &reals, &error), MEDVOX_ERROR_ARGUMENT, "weight");
  REFUSED(medvox_table_float64(table, "size", &reals, &error), MEDVOX_ERROR_TYPE, "size");
  IS_NULL(medvox_table_float64(NULL, "size", &reals, &error), "table");
  IS_NULL(medvox_table_int64(table, NULL, &(const int64_t*){NULL}, &error), "name");
  IS_NULL(medvox_table_text(table, "side", NULL, &error), "values");
  IS_NULL(medvox_table_column(table, 0, NULL, &error), "column");
  IS_NULL(medvox_table_new(NULL, 2, 2, &none, &error), "columns");
  IS_NULL(medvox_aggregate(NULL, 1, NULL, &none, &error), "tables");
  IS_NULL(medvox_compare(context, NULL, NULL, 3, NULL, NULL, NULL, NULL, &error), "table");
#if MEDVOX_ABI_VERSION >= 2
  {
    int32_t given[2] = {MEDVOX_ROLE_KEY, MEDVOX_ROLE_SETTING}, roles[2] = {-1, -1};
    medvox_table* stated;
    char* text;
    OK(medvox_table_roles(table, roles, 2, &error));
    CHECK(roles[0] == MEDVOX_ROLE_NONE && roles[1] == MEDVOX_ROLE_NONE);
    OK(medvox_table_new_with_roles(columns, given, 2, 2, &stated, &error));
    OK(medvox_table_roles(stated, roles, 2, &error));
    CHECK(roles[0] == MEDVOX_ROLE_KEY && roles[1] == MEDVOX_ROLE_SETTING);
    medvox_table_free(stated);
    REFUSED(medvox_table_roles(table, roles, 1, &error), MEDVOX_ERROR_ARGUMENT, "capacity");
    IS_NULL(medvox_table_roles(table, NULL, 2, &error), "roles");
    given[1] = 99;
    REFUSED(medvox_table_new_with_roles(columns, given, 2, 2, &none, &error), MEDVOX_ERROR_ARGUMENT, "role");

    OK(medvox_table_to_csv(table, NULL, &text, &error));
    CHECK(strncmp(text, "side,size\n", 10) == 0);
    medvox_text_free(text);
    OK(medvox_table_to_text(table, NULL, SIZE_MAX, 1, &text, &error));
    CHECK(strstr(text, "  size\n") && !strstr(text, "..."));
    medvox_text_free(text);
    REFUSED(medvox_table_to_csv(table, given, &text, &error), MEDVOX_ERROR_ARGUMENT, "numerals");
    CHECK(text == NULL);
    IS_NULL(medvox_table_to_text(NULL, NULL, 0, 0, &text, &error), "table");
    IS_NULL(medvox_table_to_csv(table, NULL, NULL, &error), "text");
    medvox_text_free(NULL);
  }
#endif
  REFUSED(medvox_table_new(columns, 2, SIZE_MAX, &none, &error), MEDVOX_ERROR_OVERFLOW, "side");
  columns[1].kind = 99;
  REFUSED(medvox_table_new(columns, 2, 2, &none, &error), MEDVOX_ERROR_TYPE, "size");
  medvox_table_free(table);
}

// Each list has one value to spare, which must stay -7.
static void test_grid(void) {
  medvox_grid *shifted, *listed, *subset, *none;
  int64_t shape[] = {0, 0, 0, -7}, stride[] = {0, 0, 0, -7}, corners[7] = {[6] = -7}, valid[7] = {[6] = -7};
  int64_t indices[] = {0, 0, -7};
  const medvox_grid_options options = {
      .struct_size = sizeof options, .border = MEDVOX_BORDER_SHIFT, .overlap_voxels = (const int64_t[]){0, 0, 3}};
  OK(medvox_grid_new(3, SHAPE, PATCH, &options, &shifted, &error));
  OK(medvox_grid_geometry(shifted, shape, NULL, stride, NULL, &error));
  OK(medvox_grid_locations(shifted, 1, 2, corners, NULL, NULL, &error));
  CHECK(medvox_grid_count(shifted) == 12 && medvox_grid_spatial_axes(shifted) == 3);
  CHECK(medvox_grid_count(NULL) == 0 && medvox_grid_spatial_axes(NULL) == 0);
  EQUAL(shape, DEPTH, HEIGHT, WIDTH, -7);
  EQUAL(stride, 3, 4, 3, -7);
  EQUAL(corners, 0, 0, 3, 0, 0, 4, -7);

  OK(medvox_grid_new_at(3, SHAPE, PATCH, (const int64_t[]){-1, 0, 8}, 1, &listed, &error));
  OK(medvox_grid_locations(listed, 0, 1, NULL, valid, NULL, &error));
  EQUAL(valid, 1, 3, 0, 4, 0, 2, -7);
  OK(medvox_grid_subset(shifted, (const int64_t[]){11, MEDVOX_FILLER}, 2, &subset, &error));
  OK(medvox_grid_locations(subset, 0, 2, NULL, NULL, indices, &error));
  EQUAL(indices, 11, MEDVOX_FILLER, -7);

  const int64_t huge[] = {INT64_C(1) << 40, INT64_C(1) << 40, INT64_C(1) << 40};
  REFUSED(medvox_grid_new(3, huge, PATCH, NULL, &none, &error), MEDVOX_ERROR_OVERFLOW, "shape");
  REFUSED(medvox_grid_new(4, SHAPE, PATCH, NULL, &none, &error), MEDVOX_ERROR_SHAPE, "spatial_axes");
  REFUSED(medvox_grid_new_at(3, SHAPE, PATCH, huge, SIZE_MAX, &none, &error), MEDVOX_ERROR_OVERFLOW, "locations");
  REFUSED(medvox_grid_subset(shifted, (const int64_t[]){12}, 1, &none, &error), MEDVOX_ERROR_ARGUMENT, "indices");
  REFUSED(medvox_grid_locations(shifted, 12, 1, corners, NULL, NULL, &error), MEDVOX_ERROR_ARGUMENT, "index 12");
  IS_NULL(medvox_grid_new(3, NULL, PATCH, NULL, &none, &error), "shape");
  IS_NULL(medvox_grid_new(3, SHAPE, NULL, NULL, &none, &error), "patch");
  IS_NULL(medvox_grid_new_at(3, SHAPE, PATCH, NULL, 1, &none, &error), "locations");
  IS_NULL(medvox_grid_subset(NULL, indices, 1, &none, &error), "grid");
  IS_NULL(medvox_grid_select(shifted, NULL, 12, NULL, &none, &error), "scores");
  IS_NULL(medvox_grid_geometry(NULL, shape, NULL, NULL, NULL, &error), "grid");
  IS_NULL(medvox_grid_locations(NULL, 0, 0, NULL, NULL, NULL, &error), "grid");
  IS_NULL(medvox_grid_extract(context, NULL, NULL, NULL, NULL, NULL, &error), "grid");
  medvox_grid_free(shifted);
  medvox_grid_free(listed);
  medvox_grid_free(subset);
}

static void test_null_summaries(void) {
  medvox_summary *summary, *none;
  medvox_case* stats;
  medvox_table* table;
  size_t size;
  OK(medvox_summary_new(&summary, &error));
  IS_NULL(medvox_summary_new(NULL, &error), "summary");
  IS_NULL(medvox_summary_add(summary, NULL, &error), "stats");
  IS_NULL(medvox_summary_merge(summary, NULL, &error), "other");
  IS_NULL(medvox_summary_table(summary, NULL, &table, &error), "name");
  IS_NULL(medvox_summary_to_bytes(summary, NULL, 0, NULL, &error), "size");
  IS_NULL(medvox_summary_from_bytes(NULL, 8, &none, &error), "bytes");
  IS_NULL(medvox_case_table(NULL, "crop", &table, &error), "stats");
  IS_NULL(medvox_case_to_bytes(NULL, NULL, 0, &size, &error), "stats");
  IS_NULL(medvox_case_from_bytes(NULL, 8, &stats, &error), "bytes");
  medvox_summary_free(summary);
}

void test_handles(void) {
  strcpy(subject, "handles");
  test_library();
  test_table();
  test_grid();
  test_null_summaries();
}

void test_device(void) {
  strcpy(subject, "device");
  char *memory, text[8] = "";
  void* made;
  medvox_memory place;
  OK(medvox_device_alloc(0, 16, &made, &error));
  memory = made;
  OK(medvox_device_copy(memory, "voxels", 7, NULL, &error));
  OK(medvox_device_copy(memory + 8, memory, 7, NULL, &error));
  OK(medvox_device_order_streams(0, NULL, NULL, &error));
  OK(medvox_device_synchronize(0, NULL, &error));
  OK(medvox_device_copy(text, memory + 8, 7, NULL, &error));
  CHECK(!strcmp(text, "voxels"));
  OK(medvox_device_locate(memory + 3, &place, &error));
  CHECK(place.device_type == MEDVOX_MEMORY_CUDA && place.device_id == 0);
  OK(medvox_device_locate(text, &place, &error));
  CHECK(place.device_type == MEDVOX_MEMORY_HOST);

  REFUSED(medvox_device_copy(memory + 1, memory, 7, NULL, &error), MEDVOX_ERROR_LAYOUT, "destination");
  REFUSED(medvox_device_copy(text, "voxels", 7, NULL, &error), MEDVOX_ERROR_DEVICE, "destination");
  REFUSED(medvox_device_free(text, &error), MEDVOX_ERROR_ARGUMENT, "pointer");
  IS_NULL(medvox_device_copy(memory, NULL, 7, NULL, &error), "source");
  IS_NULL(medvox_device_alloc(0, 16, NULL, &error), "pointer");
  IS_NULL(medvox_device_locate(memory, NULL, &error), "place");
  CHECK(medvox_device_alloc(medvox_gpu_count(), 16, &made, &error) == MEDVOX_ERROR_NO_GPU && !made);
  OK(medvox_device_free(memory, &error));

  CHECK(medvox_context_device_bytes(context) > 0);
  OK(medvox_context_release_memory(context, &error));
  CHECK(medvox_context_device_bytes(context) == 0);
}
