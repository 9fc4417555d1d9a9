// Allocations and copies.
//
// Device memory is host memory that faults when touched outside a launch or a copy. Each allocation lies between two
// guard pages, as near to the second as CUDA's alignment lets it.
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "driver.h"
#include "executor.h"

// Null unless ASan's runtime is in the process.
#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region

using namespace standin;

namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kAlignment = 256;

int running_device;
auto& exposed_to_kernel = *new std::set<const Allocation*>;

size_t round_up(size_t n, size_t step) { return (n + step - 1) / step * step; }

// The whole pages under a range.
struct Pages {
  Pages(const void* at, size_t bytes)
      : begin(reinterpret_cast<char*>(uintptr_t(at) / kPageBytes * kPageBytes)),
        size(round_up(uintptr_t(at) + bytes, kPageBytes) - uintptr_t(begin)) {}
  void expose(bool exposed) const { mprotect(begin, size, exposed ? PROT_READ | PROT_WRITE : PROT_NONE); }
  char* begin;
  size_t size;
};

// cuda.h says that this may wait for the device, unless the memory is a pool's. "free_waits" says whether it does.
// A lost context keeps its memory.
int release(uintptr_t address, bool pinned) {
  if (!address) return SUCCESS;
  const auto found = state().allocations.find(address);
  if (found == state().allocations.end() || (found->second.kind == Memory::kPinned) != pinned) return INVALID_VALUE;
  if (!found->second.from_pool && value("free_waits")) {
    if (const int lost = waited(drain(found->second.context))) return lost;
  }
  deallocate(address);
  return SUCCESS;
}

// Adds an allocation to the counters, or with a `sign` of -1 takes it off.
void count(const Allocation& allocation, int sign) {
  const bool pinned = allocation.kind == Memory::kPinned;
  value(pinned ? "pinned_bytes" : "live_bytes") += sign * int64_t(allocation.size);
  if (!pinned) value("live_allocations") += sign;
}

bool is(Memory kind, uintptr_t address) {
  const Allocation* allocation = find_allocation(address, 1);
  return allocation && allocation->kind == kind;
}

void expose_range(uintptr_t address, size_t bytes, bool exposed) {
  if (is(Memory::kDevice, address)) Pages(reinterpret_cast<void*>(address), bytes).expose(exposed);
}

// Memory of the driver's that is freed before the stream gets here makes the copy fail.
int enqueue_copy(uintptr_t to, uintptr_t from, size_t bytes, void* stream) {
  const auto known_ends = [=] { return bool(find_allocation(to, bytes)) + bool(find_allocation(from, bytes)); };
  return enqueue(find_stream(stream), [=, known_before = known_ends()] {
    if (known_ends() < known_before) return ILLEGAL_ADDRESS;
    for (const uintptr_t end : {to, from}) expose_range(end, bytes, true);
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes);
    for (const uintptr_t end : {to, from}) expose_range(end, bytes, false);
    return SUCCESS;
  });
}

// Host memory is read when the stream gets there. A real driver stages pageable memory sooner, but does not promise to.
int upload(DevicePtr to, const void* from, size_t bytes, void* stream) {
  if (!bytes) return SUCCESS;
  if (!find_allocation(to, bytes) || !from || is(Memory::kDevice, uintptr_t(from))) return INVALID_VALUE;
  ++value("uploads");
  value("bytes_uploaded") += bytes;
  value("pageable_copies") += !find_allocation(uintptr_t(from), 1);
  return enqueue_copy(to, uintptr_t(from), bytes, stream);
}

// A copy into pageable memory is complete when the call returns.
int download(void* to, DevicePtr from, size_t bytes, void* stream) {
  if (!bytes) return SUCCESS;
  if (!find_allocation(from, bytes) || !to || is(Memory::kDevice, uintptr_t(to))) return INVALID_VALUE;
  const bool pageable = !find_allocation(uintptr_t(to), 1);
  ++value("downloads");
  value("bytes_downloaded") += bytes;
  value("pageable_copies") += pageable;
  if (const int refused = enqueue_copy(uintptr_t(to), from, bytes, stream)) return refused;
  return pageable ? drain(find_stream(stream)) : SUCCESS;
}

}  // namespace

namespace standin {

int allocate(void* result, size_t size, Memory kind) {
  if (!size) return INVALID_VALUE;
  const bool pinned = kind == Memory::kPinned;
  const int64_t room =
      pinned ? value("pinnable_bytes") - value("pinned_bytes") : value("memory_bytes") - value("live_bytes");
  if (room < 0 || size > size_t(room)) return OUT_OF_MEMORY;
  const size_t body = round_up(size, kPageBytes);
  void* mapped = mmap(nullptr, body + 2 * kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return OUT_OF_MEMORY;
  char* begin = static_cast<char*>(mapped) + kPageBytes + body - round_up(size, kAlignment);
  const Pages pages(begin, size);
  pages.expose(true);
  std::memset(pages.begin, kPoison, pages.size);
  if (__asan_poison_memory_region) {
    __asan_poison_memory_region(pages.begin, begin - pages.begin);
    __asan_poison_memory_region(begin + size, round_up(size, kAlignment) - size);
  }
  pages.expose(kind != Memory::kDevice);
  count(state().allocations[uintptr_t(begin)] = {begin, size, kind, current_context()}, 1);
  value("allocations") += !pinned;
  std::memcpy(result, &begin, sizeof begin);
  return SUCCESS;
}

bool deallocate(uintptr_t address) {
  const auto freed = state().allocations.extract(address);
  if (!freed) return false;
  const Allocation& allocation = freed.mapped();
  const Pages pages(allocation.begin, allocation.size);
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(pages.begin, pages.size);
  munmap(pages.begin - kPageBytes, pages.size + 2 * kPageBytes);
  count(allocation, -1);
  if (allocation.from_pool) keep_in_pool(allocation.size);
  return true;
}

const Allocation* find_allocation(uintptr_t address, size_t bytes) {
  auto after = state().allocations.upper_bound(address);
  if (after == state().allocations.begin()) return nullptr;
  const auto& [begin, allocation] = *--after;
  return address - begin < allocation.size && bytes <= allocation.size - (address - begin) ? &allocation : nullptr;
}

bool expose_to_kernel(uintptr_t address) {
  const Allocation* a = find_allocation(address, 1);
  if (!a || a->kind != Memory::kDevice || a->context->device != running_device) return false;
  if (!exposed_to_kernel.insert(a).second) return false;
  Pages(a->begin, a->size).expose(true);
  return true;
}

// Exposing every allocation would cost more than most kernels do. So those that the parameters point to come first,
// and any other when the kernel faults on it.
int run_exposed(const Context* context, const Kernel& kernel, uint3 grid, uint3 block, const void* params) {
  running_device = context->device;
  for (size_t word = 0; word < kernel.params_size / sizeof(uintptr_t); ++word) {
    expose_to_kernel(static_cast<const uintptr_t*>(params)[word]);
  }
  const int outcome = run_grid(kernel, grid, block, params);
  for (const Allocation* a : std::exchange(exposed_to_kernel, {})) Pages(a->begin, a->size).expose(false);
  return outcome;
}

}  // namespace standin

EXPORT int cuMemAlloc_v2(DevicePtr* address, size_t bytes) {
  ENTER(kContext);
  return allocate(address, bytes, Memory::kDevice);
}

EXPORT int cuMemAllocManaged(DevicePtr* address, size_t bytes, unsigned) {
  ENTER(kContext);
  return allocate(address, bytes, Memory::kManaged);
}

EXPORT int cuMemAllocHost_v2(void** address, size_t bytes) {
  ENTER(kContext);
  return allocate(address, bytes, Memory::kPinned);
}

EXPORT int cuMemFree_v2(DevicePtr address) {
  ENTER(kContext);
  return release(address, false);
}

EXPORT int cuMemFreeHost(void* address) {
  ENTER(kContext);
  return release(uintptr_t(address), true);
}

EXPORT int cuMemGetInfo_v2(size_t* available, size_t* total) {
  ENTER(kContext);
  *total = value("memory_bytes");
  *available = *total - value("live_bytes");
  return SUCCESS;
}

EXPORT int cuMemcpyHtoDAsync_v2(DevicePtr to, const void* from, size_t bytes, void* stream) {
  ENTER(kContext);
  return upload(to, from, bytes, stream);
}

EXPORT int cuMemcpyDtoHAsync_v2(void* to, DevicePtr from, size_t bytes, void* stream) {
  ENTER(kContext);
  return download(to, from, bytes, stream);
}

EXPORT int cuMemcpyHtoD_v2(DevicePtr to, const void* from, size_t bytes) {
  ENTER(kContext);
  const int refused = upload(to, from, bytes, nullptr);
  return refused ? refused : drain(find_stream(nullptr));
}

EXPORT int cuMemcpyDtoH_v2(void* to, DevicePtr from, size_t bytes) {
  ENTER(kContext);
  const int refused = download(to, from, bytes, nullptr);
  return refused ? refused : drain(find_stream(nullptr));
}

EXPORT int cuMemcpyDtoDAsync_v2(DevicePtr to, DevicePtr from, size_t bytes, void* stream) {
  ENTER(kContext);
  if (!bytes) return SUCCESS;
  const bool overlap = to < from + bytes && from < to + bytes;
  if (!find_allocation(to, bytes) || !find_allocation(from, bytes) || overlap) return INVALID_VALUE;
  return enqueue_copy(to, from, bytes, stream);
}

EXPORT int cuMemsetD8Async(DevicePtr to, unsigned char byte, size_t bytes, void* stream) {
  ENTER(kContext);
  if (!bytes) return SUCCESS;
  if (!find_allocation(to, bytes)) return INVALID_VALUE;
  return enqueue(find_stream(stream), [=] {
    if (!find_allocation(to, bytes)) return ILLEGAL_ADDRESS;
    expose_range(to, bytes, true);
    std::memset(reinterpret_cast<void*>(to), byte, bytes);
    expose_range(to, bytes, false);
    return SUCCESS;
  });
}
