#include "harness.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

medvox_context* context;
medvox_error error;
medvox_grid* grid;
int on_gpu, checks, failures;
char subject[128];

const medvox_dtype U8 = {MEDVOX_TYPE_UINT, 8, 1}, I16 = {MEDVOX_TYPE_INT, 16, 1}, I32 = {MEDVOX_TYPE_INT, 32, 1},
                   F32 = {MEDVOX_TYPE_FLOAT, 32, 1};
const int64_t SHAPE[] = {DEPTH, HEIGHT, WIDTH}, PATCH[] = {3, 4, 6}, PATCHES_SHAPE[] = {PATCHES, 3, 4, 6};
const double SPACING[] = {3, 2, 0.5};

void check(int holds, const char* text, const char* file, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  fprintf(stderr, "%s:%d: %s: %s\n", file, line, subject, text);
}

void check_ok(medvox_status status, const char* text, const char* file, int line) {
  check(status == MEDVOX_OK, text, file, line);
  if (status == MEDVOX_OK) return;
  fprintf(stderr, "%s: %s\n", medvox_status_name(status), error.message);
  exit(1);
}

static int holds_word(const char* text, const char* word) {
  for (const char* at = strstr(text, word); at; at = strstr(at + 1, word)) {
    if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(word)])) return 1;
  }
  return 0;
}

void check_refused(medvox_status status, medvox_status wanted, const char* word, const char* file, int line) {
  char text[sizeof error + 128];
  snprintf(text, sizeof text, "wanted %s naming %s, got %s: %s", medvox_status_name(wanted), word,
           medvox_status_name(status), error.message);
  check(status == wanted && holds_word(error.message, word), text, file, line);
}

// A guard is longer than any tensor, so that a test may move an output onto an input and stay in its allocation.
enum { GUARD = 4096, PATTERN = 0xA5 };

Buffer buffer_new(medvox_dtype dtype, int32_t ndim, const int64_t* shape, const void* values) {
  Buffer buffer = {{NULL, {MEDVOX_MEMORY_HOST, 0}, ndim, dtype, shape, NULL, GUARD}, dtype.bits / 8, NULL};
  for (int axis = 0; axis < ndim; ++axis) buffer.bytes *= (size_t)shape[axis];
  const size_t whole = buffer.bytes + 2 * GUARD;
  char* block = memset(malloc(whole), PATTERN, whole);
  buffer.host = block + GUARD;
  buffer.tensor.data = block;
  if (values) memcpy(buffer.host, values, buffer.bytes);
  if (on_gpu) {
    buffer.tensor.device.device_type = MEDVOX_MEMORY_CUDA;
    OK(medvox_device_alloc(0, whole, &buffer.tensor.data, NULL));
    OK(medvox_device_copy(buffer.tensor.data, block, whole, NULL, NULL));
  }
  return buffer;
}

const void* fetch(const Buffer* buffer) {
  unsigned char* block = (unsigned char*)buffer->host - GUARD;
  if (on_gpu) OK(medvox_device_copy(block, buffer->tensor.data, buffer->bytes + 2 * GUARD, NULL, NULL));
  const unsigned char* after = block + GUARD + buffer->bytes;
  const int guards_are_whole =
      *block == PATTERN && !memcmp(block, block + 1, GUARD - 1) && !memcmp(block, after, GUARD);
  CHECK(guards_are_whole);
  return buffer->host;
}

void buffer_free(Buffer* buffer) {
  fetch(buffer);
  if (on_gpu) OK(medvox_device_free(buffer->tensor.data, NULL));
  free((char*)buffer->host - GUARD);
}

typedef union {
  uint8_t labels[VOXELS];
  int16_t image[PATCHES * PATCH_VOXELS];
} Values;

static const void* input_values(Role role, Values* values) {
  if (role == PATCHES_IN) {
    for (int i = 0; i < PATCHES * PATCH_VOXELS; ++i) values->image[i] = (int16_t)(i / PATCH_VOXELS + 1);
    return values;
  }
  for (int i = 0; i < VOXELS; ++i) {
    const int z = i / (HEIGHT * WIDTH), y = i / WIDTH % HEIGHT, x = i % WIDTH - (role == PRED ? 2 : 0);
    if (role == IMAGE) {
      values->image[i] = (int16_t)(100 * z + 10 * y + x);
    } else {
      values->labels[i] = z >= 1 && z < 4 && y >= 2 && y < 6 && x >= 2 && x < 6;
    }
  }
  if (role == REFERENCE) values->labels[VOXELS - 1] = 2;
  return values;
}

Buffer scene(Role role) {
  const medvox_dtype types[] = {[PRED] = U8,        [REFERENCE] = U8,    [IMAGE] = I16,
                                [PATCHES_IN] = I16, [MAP_OUT] = I32,     [FLOAT_OUT] = F32,
                                [IMAGE_OUT] = I16,  [PATCHES_OUT] = I16, [LABELS_OUT] = U8};
  const int patches = role == PATCHES_IN || role == PATCHES_OUT;
  Values values;
  return buffer_new(types[role], 3 + patches, patches ? PATCHES_SHAPE : SHAPE,
                    role < MAP_OUT ? input_values(role, &values) : NULL);
}

int64_t integer(const medvox_table* table, const char* column, size_t row) {
  const int64_t* values;
  OK(medvox_table_int64(table, column, &values, &error));
  return row < medvox_table_row_count(table) ? values[row] : INT64_MIN;
}

double real(const medvox_table* table, const char* column, size_t row) {
  const double* values;
  OK(medvox_table_float64(table, column, &values, &error));
  return row < medvox_table_row_count(table) ? values[row] : -1e300;
}

// FNV-1a.
void mix(uint64_t* digest, const void* bytes, size_t count) {
  for (size_t i = 0; i < count; ++i) *digest = (*digest ^ ((const unsigned char*)bytes)[i]) * 0x100000001b3;
}

void trial_start(Trial* trial, const Operation* operation) {
  *trial = (Trial){.operation = operation, .arguments = {context, {NULL}, 3, SPACING, NULL, NULL, &error}, .digest = 1};
  snprintf(subject, sizeof subject, "%s", operation->name);
  for (int i = 0; i < 3 && operation->tensors[i].role; ++i) {
    trial->buffers[i] = scene(operation->tensors[i].role);
    trial->arguments.tensors[i] = &trial->buffers[i].tensor;
  }
}

medvox_status trial_finish(Trial* trial) {
  const medvox_status status = trial->operation->run(&trial->arguments, &trial->digest);
  for (int i = 0; i < 3 && trial->operation->tensors[i].role; ++i) {
    const Role role = trial->operation->tensors[i].role;
    Buffer* buffer = &trial->buffers[i];
    Values values;
    mix(&trial->digest, fetch(buffer), buffer->bytes);
    if (role < MAP_OUT) CHECK(!memcmp(buffer->host, input_values(role, &values), buffer->bytes));
    buffer_free(buffer);
  }
  return status;
}
