// What compiled kernels and the fake driver need from the fiber scheduler.
#pragma once

#include <cstddef>
#include <cstdint>

struct uint3 {
  unsigned x, y, z;
};

// One launch runs at a time, so CUDA's built-in variables are plain globals.
extern uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace standin {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMaxBlockThreads = 1024;
constexpr size_t kMaxParamsBytes = 4096;
constexpr unsigned char kPoison = 0xCD;

struct Kernel {
  const char* module;
  const char* name;
  unsigned max_threads;
  size_t params_size;
  void (*run)(const void* params);
  // The module's static variables, which are its __shared__ memory.
  char* shared_begin;
  char* shared_end;
};

bool register_kernel(const Kernel& kernel);
const Kernel* find_kernel(const char* module, const char* name);

// Runs every thread of a grid. Returns 0, or the CUresult of the fault that stopped it.
int run_grid(const Kernel& kernel, uint3 grid, uint3 block, const void* params);

// Whether an address is on a thread's stack.
bool is_local(const void* address);

// Stops the running grid with a CUresult, and reports the thread and the reason on stderr.
[[noreturn]] void fault(int code, const char* format, ...) __attribute__((format(printf, 2, 3)));

enum class WarpOp : uint8_t { kShuffle, kBallot, kMatch, kSync, kActiveMask, kAdd, kMin, kMax, kOr };

// Blocks until every live lane of `mask` has made the same call. `source` is the lane that a shuffle reads.
uint64_t warp_collective(WarpOp op, unsigned mask, uint64_t value, unsigned source);

// Lets the block's other threads run as far as they can, if "lose_swaps" is set.
void give_way();
void count_lost_swap();

struct BarrierResult {
  unsigned arrived, votes;
};
BarrierResult block_barrier(int line, bool vote);

// The running thread's linear index in its block.
extern unsigned current_thread;

}  // namespace standin
