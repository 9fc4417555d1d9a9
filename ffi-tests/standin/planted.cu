// Kernels with one fault each, and some with none, that show what each build of the stand-in catches.
// They run as 2 blocks of 64 threads.
#include "collective.cuh"
#include "volume.cuh"

constexpr int kThreads = 64;

struct Words {
  u32* words;  // 129 zeroed words of device memory
  u32* host;
  u64 disguised;  // the complement of another allocation's address
};

__device__ inline void expect(bool condition) {
  if (!condition) __trap();
}

MEDVOX_KERNEL(far_overrun, kThreads, Words p) { p.words[1000 + grid_thread()] = 1; }

MEDVOX_KERNEL(misaligned_vector, kThreads, Words p) { expect(reinterpret_cast<uint4*>(p.words + 1)->x == 0); }

MEDVOX_KERNEL(divergent_barrier, kThreads, Words) {
  if (warp_index() == 0) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}

MEDVOX_KERNEL(absent_lane, kThreads, Words) {
  if (lane_index() < 16) __ballot_sync(kAllLanes, 1);
  __syncthreads();
}

MEDVOX_KERNEL(wide_shift, kThreads, Words p) { p.words[grid_thread()] = 1u << threadIdx.x; }

MEDVOX_KERNEL(uninitialised_shared, kThreads, Words) {
  __shared__ u32 count;
  expect(load_relaxed(&count) == 0);
}

// These two count the threads, and are right only if no thread gets in between.
MEDVOX_KERNEL(swap_without_retry, kThreads, Words p) {
  const u32 seen = load_relaxed(p.words);
  expect(atomicCAS(p.words, seen, seen + 1) == seen);
}

MEDVOX_KERNEL(stale_store, kThreads, Words p) {
  u32* count = p.words + blockIdx.x;
  if (lane_index() == 0) store_relaxed(count, load_relaxed(count) + kWarpSize);
  __syncthreads();
  expect(load_relaxed(count) == kThreads);
}

MEDVOX_KERNEL(overrun_by_one, kThreads, Words p) { p.words[grid_thread() + 2] = 1; }

MEDVOX_KERNEL(shared_overrun, kThreads, Words) {
  __shared__ u32 tile[kThreads];
  u32* volatile opaque = tile;
  opaque[threadIdx.x + 1] = 1;
}

MEDVOX_KERNEL(host_pointer, kThreads, Words p) { expect(*p.host == 0); }

MEDVOX_KERNEL(missing_atomic, kThreads, Words p) {
  if (threadIdx.x == 0) p.words[0] += 1;
}

MEDVOX_KERNEL(missing_barrier, kThreads, Words p) {
  __shared__ u32 tile[kThreads];
  tile[threadIdx.x] = 1;
  __syncwarp();
  p.words[grid_thread()] = tile[threadIdx.x ^ kWarpSize];
}

MEDVOX_KERNEL(missing_syncwarp, kThreads, Words p) {
  __shared__ u32 tile[kThreads];
  tile[threadIdx.x] = __shfl_xor_sync(kAllLanes, 1u, 1);
  __ballot_sync(kAllLanes, 1);
  p.words[grid_thread()] = tile[threadIdx.x ^ 1];
}

MEDVOX_KERNEL(sound_sharing, kThreads, Words p) {
  __shared__ u32 tile[kThreads];
  tile[threadIdx.x] = threadIdx.x;
  __syncwarp(3u << (lane_index() & ~1));
  expect(tile[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
  __syncthreads();
  tile[threadIdx.x ^ kWarpSize] = 7;
  if (load_relaxed(p.words) < 1000) atomicAdd(p.words, 1);
  p.words[grid_thread() + 1] = block_reduce(threadIdx.x, Sum());
  expect(p.words[grid_thread() + 1] == 63 * 32 && block_prefix_sum(2u).before == 2 * threadIdx.x);
}

MEDVOX_KERNEL(sound_swaps, kThreads, Words p) {
  u32* count = p.words + blockIdx.x;
  if (lane_index() % 2) {
    for (u32 seen = 0, found; (found = atomicCAS(count, seen, seen + 1)) != seen;) seen = found;
  }
  expect(__ballot_sync(kAllLanes, 1) == kAllLanes);
  __syncthreads();
  expect(load_relaxed(count) == kThreads / 2);
}

MEDVOX_KERNEL(sound_indirection, kThreads, Words p) { reinterpret_cast<u32*>(~p.disguised)[grid_thread()] = 1; }

// The values are worked out from the CUDA programming guide's definitions.
MEDVOX_KERNEL(sound_intrinsics, kThreads, Words) {
  const int lane = lane_index();
  expect(__shfl_sync(kAllLanes, lane, 9, 8) == lane / 8 * 8 + 1);
  expect(__shfl_up_sync(kAllLanes, lane, 3, 16) == (lane % 16 < 3 ? lane : lane - 3));
  expect(__shfl_down_sync(kAllLanes, lane + 0.5, 1) == (lane == 31 ? 31.5 : lane + 1.5));
  expect(__match_any_sync(kAllLanes, lane / 4) == 0xFu << lane / 4 * 4);
  if (lane % 2) expect(__ballot_sync(0xAAAAAAAA, lane < 8) == 0xAA && !__all_sync(0xAAAAAAAA, lane < 31));
  expect(__syncthreads_count(lane == 0) == 2);
  expect(__clz(0) == 32 && __clzll(1) == 63 && __ffs(8) == 4 && __brev(6) == 0x60000000);
  expect(__funnelshift_l(0x80000000, 1, 33) == 3 && __funnelshift_rc(1, 2, 33) == 2);
  expect(__byte_perm(0x33221100, 0x77665544, 0x0527) == 0x00552277 && __vcmpne4(0x01020304, 0x01000304) == 0xFF0000);
  expect(half_to_float(0x0001) == 0x1p-24f && half_to_float(0xFBFF) == -65504 && isnan(half_to_float(0x7C01)));
}
