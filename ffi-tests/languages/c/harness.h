// What the C tests share: checks, guarded buffers, one small scene, and a table of operations on it.
//
// The ABI gate also builds these tests with each frozen header. So put whatever version 1 lacks under
// `#if MEDVOX_ABI_VERSION >= 2`, and change no older expectation.

#ifndef HARNESS_H
#define HARNESS_H

#include <medvox.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

extern medvox_context* context;
extern medvox_error error;
// Whether buffers are in device memory.
extern int on_gpu;
// What the running checks are about, for their reports.
extern char subject[128];
extern int checks, failures;

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
// Ends the program on failure, since the code that follows needs the call's results.
#define OK(call) check_ok(call, #call, __FILE__, __LINE__)
#define REFUSED(call, status, word) check_refused(call, status, word, __FILE__, __LINE__)
void check(int holds, const char* text, const char* file, int line);
void check_ok(medvox_status status, const char* text, const char* file, int line);
// The message must hold `word` as a whole word.
void check_refused(medvox_status status, medvox_status wanted, const char* word, const char* file, int line);

extern const medvox_dtype U8, I16, I32, F32;

// A tensor in C order between guard bytes. `host` is its copy in host memory, as of the last `fetch`.
typedef struct {
  medvox_tensor tensor;
  size_t bytes;
  void* host;
} Buffer;

// `shape` must outlive the buffer. Without `values` it holds a pattern that no result has.
Buffer buffer_new(medvox_dtype dtype, int32_t ndim, const int64_t* shape, const void* values);
// Waits for the elements, and checks the guards.
const void* fetch(const Buffer* buffer);
void buffer_free(Buffer* buffer);

// In the reference, label 1 is the box [1, 4) x [2, 6) x [2, 6) and label 2 is the last voxel. The prediction has that
// box 2 voxels further in x, and no label 2. The image holds 100 z + 10 y + x. The grid has 2 x 2 x 2 patches.
enum { DEPTH = 6, HEIGHT = 8, WIDTH = 10, VOXELS = DEPTH * HEIGHT * WIDTH, PATCHES = 8, PATCH_VOXELS = 3 * 4 * 6 };
extern const int64_t SHAPE[3], PATCH[3], PATCHES_SHAPE[4];
extern const double SPACING[3];
extern medvox_grid* grid;

typedef enum { NONE, PRED, REFERENCE, IMAGE, PATCHES_IN, MAP_OUT, FLOAT_OUT, IMAGE_OUT, PATCHES_OUT, LABELS_OUT } Role;
Buffer scene(Role role);

int64_t integer(const medvox_table* table, const char* column, size_t row);
double real(const medvox_table* table, const char* column, size_t row);

// Everything that a test may spoil in a call.
typedef struct {
  const medvox_context* context;
  const medvox_tensor* tensors[3];
  int32_t spatial_axes;
  const double* spacing;
  const void* options;
  const medvox_call* call;
  medvox_error* error;
} Arguments;

enum { TAKES_AXES = 1, TAKES_SPACING = 2 };

// An export that takes an options struct. `run` makes the call, and adds any result but a tensor to `digest`.
typedef struct {
  const char* name;
  medvox_status (*run)(const Arguments* arguments, uint64_t* digest);
  size_t options_size;
  size_t reserved_offset;  // 0 if there is no such field
  int takes;
  struct {
    const char* name;
    Role role;
    int optional;
  } tensors[3];
} Operation;

extern const Operation OPERATIONS[];
extern const size_t OPERATION_COUNT;

// An operation with valid arguments on fresh buffers.
typedef struct {
  const Operation* operation;
  Buffer buffers[3];
  Arguments arguments;
  uint64_t digest;
} Trial;

void trial_start(Trial* trial, const Operation* operation);
// Makes the call, checks every guard and that no input changed, adds the tensors to the digest, and frees them.
medvox_status trial_finish(Trial* trial);

void mix(uint64_t* digest, const void* bytes, size_t count);

void test_values(void);
void test_handles(void);
void test_device(void);
void test_bad_input(void);
void test_struct_sizes(void);

#endif
