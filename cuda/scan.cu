// An exclusive prefix sum in place, in two launches: each block sums its chunk, then scans it from the sum of the
// chunks before it.
#include "collective.cuh"
#include "scan_params.cuh"

__device__ inline i64 chunk_end(const ScanParams& p) { return min(p.count, (blockIdx.x + 1) * p.chunk); }

template <class T>
__device__ inline void sum_chunk(const ScanParams& p) {
  const T* values = reinterpret_cast<const T*>(p.values);
  u64 sum = 0;
  for (i64 i = blockIdx.x * p.chunk + threadIdx.x; i < chunk_end(p); i += SCAN_THREADS) sum += values[i];
  sum = block_reduce(sum, Sum());
  if (threadIdx.x == 0) p.chunk_sums[blockIdx.x] = sum;
}

template <class T>
__device__ inline void scan_chunk(const ScanParams& p) {
  T* values = reinterpret_cast<T*>(p.values);
  u64 earlier = 0;
  for (u32 block = threadIdx.x; block < blockIdx.x; block += SCAN_THREADS) earlier += p.chunk_sums[block];
  earlier = block_reduce(earlier, Sum());
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *p.total = earlier + p.chunk_sums[blockIdx.x];

  T carry = T(earlier);
  const i64 end = chunk_end(p);
  for (i64 tile = blockIdx.x * p.chunk; tile < end; tile += SCAN_THREADS * SCAN_PER_THREAD) {
    const i64 first = tile + threadIdx.x * SCAN_PER_THREAD;
    T before[SCAN_PER_THREAD], sum = 0;
    for (u32 i = 0; i < SCAN_PER_THREAD; ++i) {
      before[i] = sum;
      if (first + i < end) sum += values[first + i];
    }
    const Prefix<T> prefix = block_prefix_sum(sum);
    for (u32 i = 0; i < SCAN_PER_THREAD; ++i) {
      if (first + i < end) values[first + i] = carry + prefix.before + before[i];
    }
    carry += prefix.total;
  }
}

MEDVOX_KERNEL(sum_chunks_u32, SCAN_THREADS, ScanParams p) { sum_chunk<u32>(p); }
MEDVOX_KERNEL(sum_chunks_u64, SCAN_THREADS, ScanParams p) { sum_chunk<u64>(p); }
MEDVOX_KERNEL(scan_chunks_u32, SCAN_THREADS, ScanParams p) { scan_chunk<u32>(p); }
MEDVOX_KERNEL(scan_chunks_u64, SCAN_THREADS, ScanParams p) { scan_chunk<u64>(p); }
