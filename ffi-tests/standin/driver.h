// The fake driver's state, shared by its entry points. One lock guards all of it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "executor.h"
#include "status.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

// Opens a driver entry point: takes the lock, counts the call, and returns early if it must fail.
#define ENTER(needs)                                     \
  const std::lock_guard<std::mutex> lock(state().mutex); \
  if (const int refused = admit(__func__, Needs::needs)) return refused

namespace standin {

using DevicePtr = unsigned long long;

constexpr int kMaxDevices = 2;

struct Context;
struct Stream;

// The point in a stream's order at which its first `count` operations are done.
struct Marker {
  std::shared_ptr<Stream> stream;
  uint64_t count = 0;
};

struct Operation {
  std::vector<Marker> after;
  std::function<int()> run;
};

struct Capture {
  int mode;
  std::thread::id thread;
  bool invalidated = false;
};

struct Stream {
  Context* context = nullptr;
  bool blocking = true;  // ordered against the legacy default stream
  std::optional<Capture> capture;
  uint64_t done = 0;
  std::deque<Operation> queue;
};

struct Context {
  int device = 0;
  int retained = 0;
  int lost = SUCCESS;  // a sticky error, which every later call returns
  std::shared_ptr<Stream> legacy_stream;
};

enum class Memory { kDevice, kManaged, kPinned };

struct Allocation {
  char* begin;
  size_t size;
  Memory kind;
  Context* context;
  bool from_pool = false;
};

struct State {
  std::mutex mutex;
  int initialised_in = 0;  // the pid that called cuInit
  Context primary[kMaxDevices];
  std::map<uintptr_t, Allocation> allocations;
  std::map<const void*, std::shared_ptr<Stream>> streams;
  // Counters and settings by name, as standin_hooks.py lists them.
  std::map<std::string, int64_t, std::less<>> values;
  const char* failed_call = "";
};

State& state();
int64_t& value(const char* name);
int64_t compute_capability(int device);

enum class Needs { kNothing, kInit, kContext };
int admit(const char* call, Needs needs);

// The calling thread's current context, or null.
Context* current_context();

// The stream behind a handle, or null. Handles 0, 1 and 2 are the current context's default streams.
std::shared_ptr<Stream> find_stream(void* handle);
std::shared_ptr<Stream> create_stream(Context* context, bool blocking);

// Queues work, which runs only once the host waits for it.
int enqueue(const std::shared_ptr<Stream>& stream, std::function<int()> run);
int drain(const std::shared_ptr<Stream>& stream);
int drain(Context* context);

// These give an error, and invalidate the captures concerned, if a call or work on a stream conflicts with any.
int check_call_against_captures(const char* call);
int check_work_against_captures(const Stream& stream);

// Writes the address to `result`.
int allocate(void* result, size_t size, Memory kind);
// At once, whatever is pending. False if no allocation starts there.
bool deallocate(uintptr_t address);
void keep_in_pool(size_t bytes);
void trim_pools();

// Counts a call in which the host has waited for the device, and passes its outcome on.
int waited(int outcome);

// The allocation that holds all of the range, or null.
const Allocation* find_allocation(uintptr_t address, size_t bytes);

// Runs a kernel with the context's device memory accessible to it.
int run_exposed(const Context* context, const Kernel& kernel, uint3 grid, uint3 block, const void* params);

// Lets the running kernel reach the allocation at an address. False if it cannot, or already could.
bool expose_to_kernel(uintptr_t address);

}  // namespace standin
