// Options and call structs from older and newer callers.

#include <stdlib.h>
#include <string.h>

#include "harness.h"

// Longer than any version of any struct will be.
enum { LONGER = 2048 };

// Calls with a struct that claims `size` bytes, in a block of `room`. It is zero up to its size and garbage after.
static medvox_status call_with(Trial* trial, int is_call, size_t size, size_t room, size_t set_offset) {
  unsigned char* block = memset(malloc(room), 0xFF, room);
  memset(block, 0, size < room ? size : room);
  memcpy(block, &size, sizeof size);
  if (set_offset) block[set_offset] = 1;
  trial_start(trial, trial->operation);
  if (is_call) {
    trial->arguments.call = (void*)block;
  } else {
    trial->arguments.options = block;
  }
  const medvox_status status = trial_finish(trial);
  free(block);
  return status;
}

static void test_struct(const Operation* operation, int is_call) {
  const char* name = is_call ? "call" : "options";
  const size_t own = is_call ? sizeof(medvox_call) : operation->options_size, word = sizeof(size_t);
  Trial trial;
  trial_start(&trial, operation);
  OK(trial_finish(&trial));
  const uint64_t by_default = trial.digest;

  // A read past the size would meet garbage, or the end of the block, which the memory checker reports.
  for (size_t size = word; size <= own; size += word) {
    CHECK(call_with(&trial, is_call, size, own + word, 0) == MEDVOX_OK && trial.digest == by_default);
  }
  CHECK(call_with(&trial, is_call, word, word, 0) == MEDVOX_OK && trial.digest == by_default);
  CHECK(call_with(&trial, is_call, own + word, own + word, 0) == MEDVOX_OK && trial.digest == by_default);
  CHECK(call_with(&trial, is_call, LONGER, LONGER, 0) == MEDVOX_OK && trial.digest == by_default);
  REFUSED(call_with(&trial, is_call, LONGER, LONGER, LONGER - 1), MEDVOX_ERROR_STRUCT_SIZE, name);

  const size_t invalid[] = {0, word / 2, word + 1, SIZE_MAX - word + 1};
  for (size_t i = 0; i < COUNT(invalid); ++i) {
    REFUSED(call_with(&trial, is_call, invalid[i], own, 0), MEDVOX_ERROR_STRUCT_SIZE, "struct_size");
  }
  // A later library may have given the field a meaning.
  if (!is_call && operation->reserved_offset && medvox_abi_version() == MEDVOX_ABI_VERSION) {
    REFUSED(call_with(&trial, 0, own, own, operation->reserved_offset), MEDVOX_ERROR_STRUCT_SIZE, "reserved");
  }
}

void test_struct_sizes(void) {
  for (const Operation* operation = OPERATIONS; operation < OPERATIONS + OPERATION_COUNT; ++operation) {
    test_struct(operation, 0);
    if (operation->tensors[0].role) test_struct(operation, 1);
  }
}
