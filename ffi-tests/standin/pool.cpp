// The stream-ordered allocator. A pool keeps what was freed into it, which "live_bytes" still counts, until it is
// trimmed or the host next waits. That is a real pool's behaviour with the default release threshold of 0.
#include <utility>

#include "driver.h"

using namespace standin;

namespace {

struct PoolProperties {
  int allocation_type, handle_types, location_type, device;
};

// There is nothing in a pool but its device, so a handle points here.
int pools[kMaxDevices];

size_t idle_bytes;

}  // namespace

namespace standin {

void keep_in_pool(size_t bytes) {
  idle_bytes += bytes;
  value("live_bytes") += bytes;
}

void trim_pools() { value("live_bytes") -= std::exchange(idle_bytes, 0); }

}  // namespace standin

EXPORT int cuMemPoolCreate(int** pool, const PoolProperties* properties) {
  constexpr int kPinnedAllocation = 1, kDeviceLocation = 1;
  ENTER(kInit);
  if (!value("memory_pools")) return NOT_SUPPORTED;
  const auto& [type, handle_types, location_type, device] = *properties;
  if (type != kPinnedAllocation || location_type != kDeviceLocation || unsigned(device) >= kMaxDevices) {
    return INVALID_VALUE;
  }
  *pool = pools + device;
  return SUCCESS;
}

EXPORT int cuMemPoolTrimTo(int*, size_t) {
  ENTER(kInit);
  trim_pools();
  return SUCCESS;
}

EXPORT int cuMemAllocFromPoolAsync(DevicePtr* address, size_t bytes, int* pool, void* handle) {
  ENTER(kContext);
  if (!value("memory_pools")) return NOT_SUPPORTED;
  if (pool != pools + current_context()->device || !find_stream(handle)) return INVALID_VALUE;
  trim_pools();  // which stands for reusing what the pool has kept
  const int refused = allocate(address, bytes, Memory::kDevice);
  if (!refused) state().allocations[*address].from_pool = true;
  return refused;
}

EXPORT int cuMemFreeAsync(DevicePtr address, void* handle) {
  ENTER(kContext);
  const auto found = state().allocations.find(address);
  if (found == state().allocations.end() || !found->second.from_pool) return INVALID_VALUE;
  return enqueue(find_stream(handle), [=] { return deallocate(address) ? SUCCESS : ILLEGAL_ADDRESS; });
}
