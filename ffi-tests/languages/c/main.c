// Calls every export of medvox.h from C99. The one argument says where the tensors are: cpu or cuda.

#ifndef _WIN32
#include <dlfcn.h>
#endif
#include <stdio.h>
#include <string.h>

#include "harness.h"

// The memory checker does not see device memory, but the stand-in driver counts it.
static void check_no_device_memory_is_left(void) {
#ifndef _WIN32
  int64_t (*counter)(const char*);
  void* symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin_get");
  memcpy(&counter, &symbol, sizeof counter);
  if (symbol) CHECK(counter("launches") > 0 && counter("live_allocations") == 0 && counter("live_events") == 0);
#endif
}

int main(int argc, char** argv) {
  if (argc != 2 || (strcmp(argv[1], "cpu") && strcmp(argv[1], "cuda"))) {
    fprintf(stderr, "usage: %s cpu|cuda\n", argv[0]);
    return 2;
  }
  on_gpu = !strcmp(argv[1], "cuda");
  const medvox_context_options options = {
      .struct_size = sizeof options, .device = on_gpu ? MEDVOX_DEVICE_CUDA : MEDVOX_DEVICE_CPU, .threads = 2};
  OK(medvox_context_new(&options, &context, &error));
  OK(medvox_grid_new(3, SHAPE, PATCH, NULL, &grid, &error));

  test_values();
  test_handles();
  test_bad_input();
  test_struct_sizes();
  if (on_gpu) test_device();

  medvox_grid_free(grid);
  medvox_context_free(context);
  if (on_gpu) check_no_device_memory_is_left();
  printf("%s: %d checks, %d failed\n", argv[1], checks, failures);
  return failures > 0;
}
