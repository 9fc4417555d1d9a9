// Addresses that are reserved first and mapped piece by piece, as PyTorch's expandable segments are, and the queries
// that tell a reservation from a mapping. A mapping has memory of its own: a handle is only its size.
#include <sys/mman.h>

#include <cstring>

#include "driver.h"

using namespace standin;

namespace {

// Sizes by address.
auto& reservations = *new std::map<uintptr_t, size_t>;

struct Range {
  uintptr_t begin = 0;
  size_t size = 0;
};

// The reservation that holds an address, or else the allocation, or else nothing.
Range range_of(uintptr_t address) {
  for (const auto& [begin, size] : reservations) {
    if (address - begin < size) return {begin, size};
  }
  const Allocation* a = find_allocation(address, 1);
  return a ? Range{uintptr_t(a->begin), a->size} : Range{};
}

// An address that is only reserved passes for device memory, which is the answer that is easiest to misread.
int pointer_attribute(void* result, int attribute, uintptr_t address) {
  enum { kContext = 1, kMemoryType = 2, kIsManaged = 8, kDeviceOrdinal = 9, kRangeStart = 11, kRangeSize, kMapped };
  enum { kHostMemory = 1, kDeviceMemory = 2, kNoDevice = -2 };
  const Allocation* a = find_allocation(address, 1);
  const Range range = range_of(address);
  const auto put = [&](auto answer) { return std::memcpy(result, &answer, sizeof answer), SUCCESS; };
  switch (attribute) {
    case kContext:
      return put(a ? a->context : nullptr);
    case kMemoryType:
      return put(!range.size ? 0 : a && a->kind == Memory::kPinned ? int(kHostMemory) : int(kDeviceMemory));
    case kIsManaged:
      return put(int(a && a->kind == Memory::kManaged));
    case kDeviceOrdinal:
      return put(a ? a->context->device : range.size ? 0 : int(kNoDevice));
    case kRangeStart:
      return put(range.begin);
    case kRangeSize:
      return put(range.size);
    case kMapped:
      return put(a != nullptr);
    default:
      return INVALID_VALUE;
  }
}

}  // namespace

// For a pointer that CUDA does not know, cuda.h promises both success and INVALID_CONTEXT. Callers must take either.
EXPORT int cuPointerGetAttributes(unsigned count, int* attributes, void** results, DevicePtr address) {
  ENTER(kInit);
  if (!current_context() && !range_of(address).size) return INVALID_CONTEXT;
  for (unsigned i = 0; i < count; ++i) {
    if (const int refused = pointer_attribute(results[i], attributes[i], address)) return refused;
  }
  return SUCCESS;
}

// cuda.h promises an answer only for cuMemAlloc and cuMemMap.
EXPORT int cuMemGetAddressRange_v2(DevicePtr* begin, size_t* size, DevicePtr address) {
  ENTER(kContext);
  const Allocation* a = find_allocation(address, 1);
  if (!a || a->kind != Memory::kDevice || a->from_pool) return NOT_FOUND;
  *begin = DevicePtr(a->begin);
  *size = a->size;
  return SUCCESS;
}

EXPORT int cuMemAddressReserve(DevicePtr* address, size_t bytes, size_t, DevicePtr, unsigned long long) {
  ENTER(kInit);
  void* reserved = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) return OUT_OF_MEMORY;
  reservations[*address = DevicePtr(reserved)] = bytes;
  return SUCCESS;
}

EXPORT int cuMemAddressFree(DevicePtr address, size_t bytes) {
  ENTER(kInit);
  if (!reservations.erase(address)) return INVALID_VALUE;
  munmap(reinterpret_cast<void*>(address), bytes);
  return SUCCESS;
}

EXPORT int cuMemCreate(unsigned long long* handle, size_t bytes, const void*, unsigned long long) {
  ENTER(kInit);
  *handle = bytes;
  return SUCCESS;
}

EXPORT int cuMemRelease(unsigned long long) {
  ENTER(kInit);
  return SUCCESS;
}

EXPORT int cuMemMap(DevicePtr address, size_t bytes, size_t, unsigned long long handle, unsigned long long) {
  ENTER(kContext);
  if (bytes != handle || !range_of(address).size || find_allocation(address, 1)) return INVALID_VALUE;
  state().allocations[address] = {reinterpret_cast<char*>(address), bytes, Memory::kDevice, current_context()};
  return SUCCESS;
}

EXPORT int cuMemSetAccess(DevicePtr address, size_t, const void*, size_t) {
  ENTER(kInit);
  return find_allocation(address, 1) ? SUCCESS : INVALID_VALUE;
}

EXPORT int cuMemUnmap(DevicePtr address, size_t) {
  ENTER(kInit);
  return state().allocations.erase(address) ? SUCCESS : INVALID_VALUE;
}
