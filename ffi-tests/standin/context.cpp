// Initialisation, devices, contexts, and the hooks that tests use.
#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "driver.h"

using namespace standin;

namespace {

thread_local std::vector<Context*> context_stack;

bool is_device(int device) { return device >= 0 && device < value("devices") && device < kMaxDevices; }

// STANDIN_MULTIPROCESSORS sets "multiprocessors", and so on.
void read_environment(const std::string& name, int64_t& setting) {
  std::string variable = "STANDIN_";
  for (const char letter : name) variable += char(std::toupper(letter));
  if (const char* text = std::getenv(variable.c_str()); text && *text) setting = std::atoll(text);
}

State* initial_state() {
  auto* s = new State;  // never destroyed: exit handlers may still call the driver
  s->values = {{"devices", kMaxDevices},
               {"driver_version", 13000},
               {"compute_capability_0", 90},
               {"compute_capability_1", 90},
               {"multiprocessors", 2},
               {"memory_bytes", 16ll << 30},
               {"pinnable_bytes", 16ll << 30},
               {"memory_pools", 1},
               {"free_waits", 1},
               {"lose_swaps", 1}};
  for (auto& [name, setting] : s->values) read_environment(name, setting);
  s->values["fail_code"] = UNKNOWN;
  for (const char* counter : {"fail_in",
                              "calls",
                              "launches",
                              "synchronisations",
                              "uploads",
                              "downloads",
                              "bytes_uploaded",
                              "bytes_downloaded",
                              "pageable_copies",
                              "allocations",
                              "live_allocations",
                              "live_bytes",
                              "pinned_bytes",
                              "live_events",
                              "modules",
                              "pending",
                              "faults",
                              "lost_swaps",
                              "asan",
                              "race"}) {
    s->values[counter] = 0;
  }
#ifdef STANDIN_ASAN
  s->values["asan"] = 1;
#elif defined(STANDIN_RACE)
  s->values["race"] = 1;
#endif
  for (int device = 0; device < kMaxDevices; ++device) s->primary[device].device = device;
  return s;
}

void open_context(Context* context) {
  if (!context->legacy_stream) context->legacy_stream = create_stream(context, true);
  ++context->retained;
}

}  // namespace

namespace standin {

State& state() {
  static State& s = *initial_state();
  return s;
}

int64_t& value(const char* name) { return state().values.find(name)->second; }

int64_t compute_capability(int device) { return value(device ? "compute_capability_1" : "compute_capability_0"); }

int waited(int outcome) {
  ++value("synchronisations");
  trim_pools();
  return outcome;
}

Context* current_context() { return context_stack.empty() ? nullptr : context_stack.back(); }

int admit(const char* call, Needs needs) {
  ++value("calls");
  Context* context = current_context();
  if (int64_t& countdown = value("fail_in"); countdown > 0 && --countdown == 0) {
    state().failed_call = call;
    const int code = int(value("fail_code"));
    if (code == ILLEGAL_ADDRESS && context) context->lost = code;
    return code;
  }
  if (needs == Needs::kNothing) return SUCCESS;
  if (state().initialised_in != getpid()) return NOT_INITIALIZED;
  if (const int refused = check_call_against_captures(call)) return refused;
  if (needs == Needs::kInit) return SUCCESS;
  return context && context->retained ? context->lost : INVALID_CONTEXT;
}

}  // namespace standin

EXPORT int cuInit(unsigned flags) {
  ENTER(kNothing);
  if (flags) return INVALID_VALUE;
  if (state().initialised_in && state().initialised_in != getpid()) return NOT_INITIALIZED;
  if (!is_device(0)) return NO_DEVICE;
  state().initialised_in = getpid();
  return SUCCESS;
}

EXPORT int cuDriverGetVersion(int* version) {
  ENTER(kNothing);
  *version = int(value("driver_version"));
  return SUCCESS;
}

EXPORT int cuGetErrorName(int code, const char** name) {
  *name = code == SUCCESS ? "CUDA_SUCCESS" : nullptr;
#define X(status, number) \
  if (code == number) *name = "CUDA_ERROR_" #status;
  STANDIN_STATUSES(X)
#undef X
  return *name ? SUCCESS : INVALID_VALUE;
}

EXPORT int cuDeviceGetCount(int* count) {
  ENTER(kInit);
  *count = int(value("devices"));
  return SUCCESS;
}

EXPORT int cuDeviceGet(int* device, int ordinal) {
  ENTER(kInit);
  if (!is_device(ordinal)) return INVALID_DEVICE;
  *device = ordinal;
  return SUCCESS;
}

EXPORT int cuDeviceGetName(char* name, int capacity, int device) {
  ENTER(kInit);
  if (!is_device(device)) return INVALID_DEVICE;
  std::snprintf(name, capacity, "medvox stand-in (not a GPU)");
  return SUCCESS;
}

EXPORT int cuDeviceGetAttribute(int* result, int attribute, int device) {
  enum { kMultiprocessorCount = 16, kCapabilityMajor = 75, kCapabilityMinor = 76, kMemoryPools = 115 };
  ENTER(kInit);
  if (!is_device(device)) return INVALID_DEVICE;
  if (attribute == kMultiprocessorCount) {
    *result = int(value("multiprocessors"));
  } else if (attribute == kCapabilityMajor) {
    *result = int(compute_capability(device) / 10);
  } else if (attribute == kCapabilityMinor) {
    *result = int(compute_capability(device) % 10);
  } else if (attribute == kMemoryPools) {
    *result = int(value("memory_pools"));
  } else {
    return INVALID_VALUE;
  }
  return SUCCESS;
}

EXPORT int cuDevicePrimaryCtxRetain(Context** context, int device) {
  ENTER(kInit);
  if (!is_device(device)) return INVALID_DEVICE;
  open_context(*context = &state().primary[device]);
  return SUCCESS;
}

EXPORT int cuDevicePrimaryCtxRelease_v2(int device) {
  ENTER(kInit);
  if (!is_device(device)) return INVALID_DEVICE;
  if (!state().primary[device].retained) return INVALID_CONTEXT;
  --state().primary[device].retained;
  return SUCCESS;
}

EXPORT int cuCtxCreate_v2(Context** context, unsigned, int device) {
  ENTER(kInit);
  if (!is_device(device)) return INVALID_DEVICE;
  open_context(*context = new Context);
  (*context)->device = device;
  context_stack.push_back(*context);
  return SUCCESS;
}

EXPORT int cuCtxDestroy_v2(Context* context) {
  ENTER(kInit);
  if (!context || context == &state().primary[context->device]) return INVALID_CONTEXT;
  drain(context);
  context->retained = 0;
  if (current_context() == context) context_stack.pop_back();
  return SUCCESS;
}

EXPORT int cuCtxGetCurrent(Context** context) {
  ENTER(kInit);
  *context = current_context();
  return SUCCESS;
}

EXPORT int cuCtxSetCurrent(Context* context) {
  ENTER(kInit);
  if (!context_stack.empty()) context_stack.pop_back();
  if (context) context_stack.push_back(context);
  return SUCCESS;
}

EXPORT int cuCtxPushCurrent_v2(Context* context) {
  ENTER(kInit);
  if (!context) return INVALID_VALUE;
  context_stack.push_back(context);
  return SUCCESS;
}

EXPORT int cuCtxPopCurrent_v2(Context** context) {
  ENTER(kInit);
  if (context_stack.empty()) return INVALID_CONTEXT;
  if (context) *context = context_stack.back();
  context_stack.pop_back();
  return SUCCESS;
}

EXPORT int cuCtxSynchronize() {
  ENTER(kContext);
  return waited(drain(current_context()));
}

// Reads a counter or setting. Returns -1 for an unknown name.
EXPORT int64_t standin_get(const char* name) {
  const std::lock_guard<std::mutex> lock(state().mutex);
  return state().values.count(name) ? value(name) : -1;
}

EXPORT int standin_set(const char* name, int64_t setting) {
  const std::lock_guard<std::mutex> lock(state().mutex);
  if (!state().values.count(name)) return INVALID_VALUE;
  value(name) = setting;
  return SUCCESS;
}

// The entry point that "fail_in" last made fail.
EXPORT const char* standin_failed_call() { return state().failed_call; }

// Runs all queued work, then clears sticky errors, which on a GPU takes a new process.
EXPORT void standin_recover() {
  const std::lock_guard<std::mutex> lock(state().mutex);
  for (Context& context : state().primary) {
    drain(&context);
    context.lost = SUCCESS;
  }
  trim_pools();
}
