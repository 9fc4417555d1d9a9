// Compiles one file of kernels for the host. The build defines STANDIN_MODULE (its stem) and STANDIN_SOURCE, and
// renames the object's .bss to shared_<module>, for which the linker then provides bounds.
#include "shim.h"

#define STANDIN_JOIN_(a, b) a##b
#define STANDIN_JOIN(a, b) STANDIN_JOIN_(a, b)
#define STANDIN_QUOTE_(a) #a
#define STANDIN_QUOTE(a) STANDIN_QUOTE_(a)

extern "C" __attribute__((weak)) char STANDIN_JOIN(__start_shared_, STANDIN_MODULE)[],
    STANDIN_JOIN(__stop_shared_, STANDIN_MODULE)[];

// As with separate fatbins, no name in one module can clash with a name in another.
namespace {

template <class Params>
Params params_of(void (*)(Params));

template <auto body>
bool add_kernel(const char* name, unsigned max_threads) {
  using Params = decltype(params_of(body));
  static_assert(sizeof(Params) <= standin::kMaxParamsBytes, "kernel parameters are limited to 4 KB");
  return standin::register_kernel({STANDIN_QUOTE(STANDIN_MODULE), name, max_threads, sizeof(Params),
                                   [](const void* params) { body(*static_cast<const Params*>(params)); },
                                   STANDIN_JOIN(__start_shared_, STANDIN_MODULE),
                                   STANDIN_JOIN(__stop_shared_, STANDIN_MODULE)});
}

#define MEDVOX_KERNEL(name, max_threads, params)                       \
  void name(const params);                                             \
  const bool name##_registered = add_kernel<name>(#name, max_threads); \
  void name(const params)

#include "common.cuh"

// What the thread read to decide on this store may be stale by the time of it.
template <class T>
inline void store_after_giving_way(T* address, T value) {
  standin::give_way();
  store_relaxed(address, value);
}
#define store_relaxed store_after_giving_way

#include STANDIN_SOURCE

}  // namespace
