// Each kind of bad input, in each argument of each operation, gives its own status and names the argument.

#include <math.h>
#include <string.h>

#include "harness.h"

static medvox_status with_tensor(const Operation* operation, int which, void (*spoil)(medvox_tensor*, const Trial*)) {
  Trial trial;
  trial_start(&trial, operation);
  medvox_tensor spoilt = trial.buffers[which].tensor;
  if (spoil) spoil(&spoilt, &trial);
  trial.arguments.tensors[which] = spoil ? &spoilt : NULL;
  return trial_finish(&trial);
}

static const int64_t HUGE_VALUES[] = {INT64_MAX / 2, INT64_MAX / 2, 4, 4}, ZEROS[4], NEGATIVE[] = {-1, 1, 1, 1},
                     SMALL[] = {PATCHES, 2, 2, 2};

#define SPOIL(name, change)                                     \
  static void name(medvox_tensor* tensor, const Trial* trial) { \
    (void)trial;                                                \
    change;                                                     \
  }
SPOIL(null_data, tensor->data = NULL)
SPOIL(null_shape, tensor->shape = NULL)
SPOIL(other_shape, tensor->shape = SMALL + 4 - tensor->ndim)
SPOIL(negative_shape, tensor->shape = NEGATIVE)
SPOIL(negative_rank, tensor->ndim = -1)
SPOIL(unknown_code, tensor->dtype.code = 99)
SPOIL(unknown_bits, tensor->dtype.bits = 24)
SPOIL(two_lanes, tensor->dtype.lanes = 2)
SPOIL(unknown_device, tensor->device.device_type = 99)
SPOIL(huge_shape, tensor->shape = HUGE_VALUES)
SPOIL(huge_strides, tensor->strides = HUGE_VALUES)
SPOIL(huge_offset, tensor->byte_offset = UINT64_MAX - 7)
SPOIL(misaligned, tensor->byte_offset += 1)
SPOIL(overlaps_itself, tensor->strides = ZEROS)
SPOIL(overlaps_input, tensor->data = trial->buffers[0].tensor.data)
SPOIL(shifted_input, tensor->data = trial->buffers[0].tensor.data; tensor->byte_offset += 1)
SPOIL(other_side, tensor->device.device_type = MEDVOX_MEMORY_CUDA; tensor->device.device_id = 1)

static void test_fractional_labels(const Operation* operation, int which) {
  const float values[] = {1.5f, NAN, INFINITY, 1e30f};
  for (size_t i = 0; i < COUNT(values); ++i) {
    float labels[VOXELS] = {1};
    labels[VOXELS - 2] = values[i];
    Buffer buffer = buffer_new(F32, 3, SHAPE, labels);
    Trial trial;
    trial_start(&trial, operation);
    trial.arguments.tensors[which] = &buffer.tensor;
    if (operation->tensors[1].role == LABELS_OUT) trial.arguments.tensors[1] = &buffer.tensor;
    REFUSED(trial_finish(&trial), MEDVOX_ERROR_LABEL, operation->tensors[which].name);
    buffer_free(&buffer);
  }
}

static void test_tensor(const Operation* operation, int which) {
  const char* name = operation->tensors[which].name;
  const Role role = operation->tensors[which].role;
#define SPOILT(spoil, status) REFUSED(with_tensor(operation, which, spoil), MEDVOX_ERROR_##status, name)
  if (operation->tensors[which].optional) {
    OK(with_tensor(operation, which, NULL));
  } else {
    SPOILT(NULL, NULL_POINTER);
  }
  SPOILT(null_data, NULL_POINTER);
  SPOILT(null_shape, NULL_POINTER);
  // Padding makes any shape from any other, and a lone label map has nothing to agree with.
  const int is_lone_map = role == REFERENCE && which == 0 && !operation->tensors[1].role;
  if (strcmp(operation->name, "pad") && !is_lone_map) SPOILT(other_shape, SHAPE);
  SPOILT(negative_shape, SHAPE);
  SPOILT(negative_rank, SHAPE);
  SPOILT(unknown_code, TYPE);
  SPOILT(unknown_bits, TYPE);
  SPOILT(two_lanes, TYPE);
  SPOILT(unknown_device, DEVICE);
  SPOILT(other_side, DEVICE);
  SPOILT(huge_shape, OVERFLOW);
  SPOILT(huge_strides, OVERFLOW);
  SPOILT(huge_offset, OVERFLOW);
  if (role == PRED || role == REFERENCE) {
    test_fractional_labels(operation, which);
  } else if (role != LABELS_OUT) {
    SPOILT(misaligned, LAYOUT);
  }
  if (role >= MAP_OUT) {
    SPOILT(overlaps_itself, LAYOUT);
    // Cleaned labels may replace the very same array.
    SPOILT(role == LABELS_OUT ? shifted_input : overlaps_input, LAYOUT);
  }
}

static int32_t cancel(void* calls, double share) {
  CHECK(share >= 0 && share <= 1);
  return ++*(int*)calls;
}

static void test_other_arguments(const Operation* operation) {
  Trial trial;
#define WITH(change) (trial_start(&trial, operation), trial.arguments.change, trial_finish(&trial))
  REFUSED(WITH(context = NULL), MEDVOX_ERROR_NULL_POINTER, "context");
  trial_start(&trial, operation);
  trial.arguments.context = NULL;
  trial.arguments.error = NULL;
  CHECK(trial_finish(&trial) == MEDVOX_ERROR_NULL_POINTER);

  const int32_t axes[] = {-1, 0, 1, 4};
  for (size_t i = 0; i < COUNT(axes) && operation->takes & TAKES_AXES; ++i) {
    REFUSED(WITH(spatial_axes = axes[i]), MEDVOX_ERROR_SHAPE, "spatial_axes");
  }
  const double spacings[][3] = {{0, 1, 1}, {1, -2, 1}, {1, 1, NAN}, {1, INFINITY, 1}};
  for (size_t i = 0; i < COUNT(spacings) && operation->takes & TAKES_SPACING; ++i) {
    REFUSED(WITH(spacing = spacings[i]), MEDVOX_ERROR_SPACING, "spacing");
  }

  int calls = 0;
  const medvox_call call = {.struct_size = sizeof call, .progress = cancel, .progress_data = &calls};
  CHECK(WITH(call = &call) == MEDVOX_ERROR_CANCELLED && calls == 1);

  // The context is unharmed, and success clears the message.
  OK(WITH(spacing = NULL));
  CHECK(!error.message[0]);
}

void test_bad_input(void) {
  for (const Operation* operation = OPERATIONS; operation < OPERATIONS + OPERATION_COUNT; ++operation) {
    for (int which = 0; which < 3 && operation->tensors[which].role; ++which) test_tensor(operation, which);
    if (operation->tensors[0].role) test_other_arguments(operation);
  }
}
