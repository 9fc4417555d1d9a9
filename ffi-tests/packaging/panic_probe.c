// Calls panic_probe.rs twice: a panic must become a status, and leave the process usable.

#include <medvox.h>
#include <stdio.h>

medvox_status probe_panic(medvox_error* error);

int main(void) {
  medvox_error error;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (probe_panic(&error) != MEDVOX_ERROR_INTERNAL) return 1;
  }
  puts(error.message);
  return 0;
}
