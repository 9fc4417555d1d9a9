// Runs a grid block by block, with one fiber per CUDA thread.
//
// A warp runs until all of its lanes have reached a block barrier or returned, and only then does the next warp
// start. The order of blocks, warps and lanes changes from launch to launch. Both make a missing barrier show.
// A thread also gives way to all others before it swaps or stores a contended word, so that some of them get in
// between.
#include "executor.h"

#include <signal.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <utility>

#include "driver.h"
#include "race.h"

uint3 threadIdx, blockIdx, blockDim, gridDim;

// Saves the System V x86-64 callee-saved registers and the stack pointer, and resumes another such stack.
extern "C" void standin_switch(void** save, void* resume);
asm(R"(
  .text
  .type standin_switch, @function
standin_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

namespace standin {

unsigned current_thread;

namespace {

constexpr size_t kStackBytes = 128 << 10;
constexpr size_t kAllStacksBytes = kStackBytes * (kMaxBlockThreads + 1);
constexpr size_t kPageBytes = 4096;
constexpr unsigned kNobody = ~0u;
constexpr uint64_t kPoisonWord = 0x0101010101010101ull * kPoison;

struct Thread {
  void* stack;  // null until the thread has started
  uint3 index;
  unsigned mask, source;
  WarpOp op;
  uint64_t value, result;
};

// Each field is a set of lanes.
struct Warp {
  unsigned alive, runnable, in_collective, giving_way;
};

const Kernel* kernel;
alignas(16) char params[kMaxParamsBytes];
Thread threads[kMaxBlockThreads];
Warp warps[kMaxBlockThreads / kWarpSize];
unsigned thread_count, warp_count;
bool blocks_backwards, warps_backwards, lanes_backwards, lose_swaps;
BarrierResult gathering, released;
int barrier_line;
char* stacks;
void* host_stack;
int outcome;
thread_local bool in_grid __attribute__((tls_model("initial-exec")));

std::deque<Kernel>& kernels() {
  static auto& all = *new std::deque<Kernel>;
  return all;
}

template <class F>
void for_each_lane(unsigned lanes, F f) {
  for (; lanes; lanes &= lanes - 1) f(unsigned(__builtin_ctz(lanes)));
}

[[noreturn]] void leave_block() {
  void* abandoned;
  standin_switch(&abandoned, host_stack);
  __builtin_unreachable();
}

uint64_t reduce(WarpOp op, uint64_t a, uint64_t b) {
  if (op == WarpOp::kAdd) return a + b;
  if (op == WarpOp::kOr) return a | b;
  return op == WarpOp::kMin ? std::min(a, b) : std::max(a, b);
}

void exchange(WarpOp op, Thread* lanes, unsigned group) {
  auto lanes_where = [&](auto test) {
    unsigned found = 0;
    for_each_lane(group, [&](unsigned i) { found |= unsigned(test(lanes[i].value)) << i; });
    return found;
  };
  if (op == WarpOp::kShuffle) {
    for_each_lane(group, [&](unsigned i) {
      lanes[i].result = group >> lanes[i].source & 1 ? lanes[lanes[i].source].value : kPoisonWord;
    });
  } else if (op == WarpOp::kBallot) {
    const unsigned ballot = lanes_where([](uint64_t value) { return value != 0; });
    for_each_lane(group, [&](unsigned i) { lanes[i].result = ballot; });
  } else if (op >= WarpOp::kAdd) {
    uint64_t result = op == WarpOp::kMin ? ~0ull : 0;
    for_each_lane(group, [&](unsigned i) { result = reduce(op, result, lanes[i].value); });
    for_each_lane(group, [&](unsigned i) { lanes[i].result = result; });
  } else if (op == WarpOp::kSync) {
    race::warp_synchronised(current_thread / kWarpSize, group);
  } else {
    while (group) {
      const uint64_t first = lanes[__builtin_ctz(group)].value;
      const unsigned same = lanes_where([&](uint64_t value) { return value == first; });
      for_each_lane(same, [&](unsigned i) { lanes[i].result = same; });
      group &= ~same;
    }
  }
}

// Completes each collective that all of its live lanes have reached.
void complete_collectives(Warp& warp, Thread* lanes) {
  for (unsigned left = warp.in_collective; left;) {
    const Thread& first = lanes[__builtin_ctz(left)];
    unsigned group = 0;
    for_each_lane(left & first.mask,
                  [&](unsigned i) { group |= unsigned(lanes[i].mask == first.mask && lanes[i].op == first.op) << i; });
    left &= ~group;
    if (first.op != WarpOp::kActiveMask && group != (first.mask & warp.alive)) continue;
    exchange(first.op, lanes, group);
    warp.runnable |= group;
  }
  if (!warp.runnable && !warp.giving_way) {
    fault(LAUNCH_FAILED, "lanes %08x wait in a warp intrinsic that other lanes of its mask never reach",
          warp.in_collective);
  }
  warp.in_collective &= ~warp.runnable;
}

// False if no thread has given way.
bool resume_after_giving_way() {
  unsigned resumed = 0;
  for (unsigned w = 0; w < warp_count; ++w) resumed |= warps[w].runnable = std::exchange(warps[w].giving_way, 0);
  return resumed;
}

// The next warp that can run. If none can, those that gave way go on, or else the barrier is released.
unsigned next_warp() {
  for (int attempt = 0; attempt < 2; ++attempt) {
    for (unsigned i = 0; i < warp_count; ++i) {
      const unsigned w = warps_backwards ? warp_count - 1 - i : i;
      if (warps[w].runnable) return w;
    }
    if (resume_after_giving_way()) continue;
    for (unsigned w = 0; w < warp_count; ++w) warps[w].runnable = warps[w].alive;
    released = gathering;
    gathering = {};
    race::block_synchronised();
  }
  return kNobody;
}

// Makes the next runnable thread current. Leaves the block when every thread has returned.
inline Thread& advance() {
  unsigned w = current_thread / kWarpSize;
  if (!warps[w].runnable) {
    if (warps[w].in_collective) complete_collectives(warps[w], threads + w * kWarpSize);
    if (!warps[w].runnable && (w = next_warp()) == kNobody) leave_block();
  }
  unsigned& runnable = warps[w].runnable;
  const unsigned lane = lanes_backwards ? 31 - __builtin_clz(runnable) : __builtin_ctz(runnable);
  runnable &= ~(1u << lane);
  current_thread = w * kWarpSize + lane;
  threadIdx = threads[current_thread].index;
  return threads[current_thread];
}

// Threads that never block run one after another on the same stack, with no switch.
[[noreturn]] void run_threads() {
  for (;;) {
    kernel->run(params);
    warps[current_thread / kWarpSize].alive &= ~(1u << current_thread % kWarpSize);
    void* abandoned;
    if (void* next = advance().stack) standin_switch(&abandoned, next);
  }
}

[[noreturn]] void run_block() {
  advance();
  run_threads();
}

void map_stacks() {
  void* mapped =
      mmap(nullptr, kAllStacksBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) std::abort();
  stacks = static_cast<char*>(mapped);
  for (size_t at = 0; at < kAllStacksBytes; at += kStackBytes) mprotect(stacks + at, kPageBytes, PROT_NONE);
}

// A stack on which standin_switch returns into `entry`. The tops are staggered to spread them over the cache sets.
void* fresh_stack(unsigned slot, void (*entry)()) {
  void** top = reinterpret_cast<void**>(stacks + (slot + 1) * kStackBytes - slot % 128 * 320);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void*>(entry);
  top[-3] = nullptr;  // rbp, where a stack trace ends
  return top - 8;
}

inline void yield() {
  Thread& self = threads[current_thread];
  Thread& next = advance();
  if (&next != &self) standin_switch(&self.stack, next.stack ? next.stack : fresh_stack(current_thread, run_threads));
}

void start_block() {
  // Not memset, which ASan intercepts: the range holds its red zones.
  char* at = kernel->shared_begin;
  size_t bytes = kernel->shared_end - at;
  asm volatile("rep stosb" : "+D"(at), "+c"(bytes) : "a"(kPoison) : "memory");
  for (unsigned t = 0; t < thread_count; ++t) threads[t].stack = nullptr;
  for (unsigned w = 0; w < warp_count; ++w) {
    const unsigned lanes = thread_count - w * kWarpSize;
    const unsigned alive = lanes >= kWarpSize ? ~0u : (1u << lanes) - 1;
    warps[w] = {alive, alive, 0, 0};
  }
  gathering = {};
  current_thread = warps_backwards ? thread_count - 1 : 0;
  race::begin_block();
  standin_switch(&host_stack, fresh_stack(kMaxBlockThreads, run_block));
}

// While it lives, a signal raised by a kernel becomes a device fault.
class SignalTrap {
 public:
  SignalTrap() {
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGSEGV, &action, &previous_segv_);
    sigaction(SIGFPE, &action, &previous_fpe_);
    in_grid = true;
  }
  ~SignalTrap() {
    in_grid = false;
    restore();
  }

 private:
  static void restore() {
    sigaction(SIGSEGV, &previous_segv_, nullptr);
    sigaction(SIGFPE, &previous_fpe_, nullptr);
  }
  static void handle(int signal, siginfo_t* info, void*) {
    if (!in_grid) return restore();  // another thread's crash, which now recurs under the host's handler
    if (signal == SIGFPE) fault(LAUNCH_FAILED, "integer division by zero");
    if (!expose_to_kernel(uintptr_t(info->si_addr))) fault(ILLEGAL_ADDRESS, "illegal address %p", info->si_addr);
  }
  static inline struct sigaction previous_segv_, previous_fpe_;
};

uint3 unflatten(uint64_t i, uint3 extent) {
  return {unsigned(i % extent.x), unsigned(i / extent.x % extent.y), unsigned(i / extent.x / extent.y)};
}

}  // namespace

bool register_kernel(const Kernel& added) {
  kernels().push_back(added);
  return true;
}

const Kernel* find_kernel(const char* module, const char* name) {
  for (const Kernel& k : kernels()) {
    if (!std::strcmp(k.module, module) && !std::strcmp(k.name, name)) return &k;
  }
  return nullptr;
}

bool is_local(const void* address) { return uintptr_t(address) - uintptr_t(stacks) < kAllStacksBytes; }

void fault(int code, const char* format, ...) {
  char reason[512];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  std::fprintf(stderr, "stand-in: %s, block (%u, %u, %u), thread %u: %s\n", kernel->name, blockIdx.x, blockIdx.y,
               blockIdx.z, current_thread, reason);
  outcome = code;
  leave_block();
}

uint64_t warp_collective(WarpOp op, unsigned mask, uint64_t value, unsigned source) {
  const unsigned bit = 1u << current_thread % kWarpSize;
  if (!(mask & bit)) fault(LAUNCH_FAILED, "the mask %08x of a warp intrinsic leaves out the calling lane", mask);
  Thread& self = threads[current_thread];
  self.op = op;
  self.mask = mask;
  self.value = value;
  self.source = source;
  warps[current_thread / kWarpSize].in_collective |= bit;
  yield();
  return self.result;
}

void give_way() {
  if (!lose_swaps) return;
  warps[current_thread / kWarpSize].giving_way |= 1u << current_thread % kWarpSize;
  yield();
}

void count_lost_swap() { ++value("lost_swaps"); }

BarrierResult block_barrier(int line, bool vote) {
  if (gathering.arrived++ && line != barrier_line) {
    fault(LAUNCH_FAILED, "threads wait at different barriers, on lines %d and %d", barrier_line, line);
  }
  barrier_line = line;
  gathering.votes += vote;
  yield();
  return released;
}

int run_grid(const Kernel& launched, uint3 grid, uint3 block, const void* launch_params) {
  static uint64_t order = 0;
  order = order * 6364136223846793005ull + 1442695040888963407ull;
  blocks_backwards = order >> 63;
  warps_backwards = order >> 62 & 1;
  lanes_backwards = order >> 61 & 1;
  lose_swaps = value("lose_swaps");
  if (!stacks) map_stacks();
  kernel = &launched;
  std::memcpy(params, launch_params, launched.params_size);
  gridDim = grid;
  blockDim = block;
  thread_count = block.x * block.y * block.z;
  warp_count = (thread_count + kWarpSize - 1) / kWarpSize;
  for (unsigned t = 0; t < thread_count; ++t) threads[t].index = unflatten(t, block);
  outcome = SUCCESS;
  race::begin_grid(launched);
  const SignalTrap trap;
  const uint64_t blocks = uint64_t(grid.x) * grid.y * grid.z;
  for (uint64_t b = 0; b < blocks && outcome == SUCCESS; ++b) {
    blockIdx = unflatten(blocks_backwards ? blocks - 1 - b : b, grid);
    start_block();
  }
  return outcome;
}

}  // namespace standin
