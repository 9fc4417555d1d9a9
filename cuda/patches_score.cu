// Scores. A warp or a block adds up one turn of a window, in an order that depends on the window's size alone.
#include "collective.cuh"
#include "patches_source.cuh"

using Row = Pack<PACK_BYTES>;
constexpr int kTaskWords = Row::kRows * Row::kWords;

// What a thread reads at once, with zeros for whatever lies beyond its window.
struct Words {
  Column<Row> rows;

  __device__ u32 operator[](int i) const { return rows[i / Row::kWords].words[i % Row::kWords]; }
};

__device__ inline Words read_task(const Source& source, const Point& start, const Point& corner) {
  Words words;
  const int rows = read_column(source, start, corner, words.rows);
  const int columns = int(min(source.size[3] - corner.at[3], i64(source.pack_elements)));
  if (rows < Row::kRows || columns < source.pack_elements) {
#pragma unroll
    for (int i = 0; i < Row::kRows; ++i) {
      words.rows[i].keep(0, columns * source.image.element_bytes, Row{});
      if (i >= rows) words.rows[i] = Row{};
    }
  }
  return words;
}

// The top bit of each element in a word, or in the upper word of an element.
__device__ inline u32 top_bits(int element_bytes) {
  return element_bytes == 1 ? 0x80808080 : element_bytes == 2 ? 0x80008000 : 0x80000000;
}

__device__ inline u32 count_non_zero(const Tensor& image, const Words& words) {
  // Without its sign bit, -0 is 0.
  const u32 top = top_bits(image.element_bytes), significant = is_float(image.dtype) ? ~top : ~0u;
  u32 count = 0;
  if (image.element_bytes == 8) {
#pragma unroll
    for (int i = 0; i < kTaskWords; i += 2) count += (words[i] | (words[i + 1] & significant)) != 0;
  } else {
    // Adding all ones to an element's lower bits carries into its top bit, unless they are 0.
#pragma unroll
    for (int i = 0; i < kTaskWords; ++i) count += __popc((((words[i] & ~top) + ~top) | (words[i] & significant)) & top);
  }
  return count;
}

// Flipping its sign bit turns a signed element into an unsigned one that is larger by half its range.
__device__ inline void add_integers(const Tensor& image, const Words& words, Subtotal& total) {
  const u32 flip = is_signed_integer(image.dtype) ? top_bits(image.element_bytes) : 0;
  const auto sum_of = [&](int first, int step, auto add) {
    decltype(add(0, 0)) sum = 0, excess = 0;
#pragma unroll
    for (int i = first; i < kTaskWords; i += step) {
      sum = add(sum, words[i] ^ flip);
      excess += add(0, flip);
    }
    return i64(sum) - i64(excess);
  };
  const auto add_word = [](u64 sum, u32 word) { return sum + word; };
  if (image.element_bytes == 1) {
    total.low += sum_of(0, 1, [](u32 sum, u32 word) { return __dp4a(word, 0x01010101u, sum); });
  } else if (image.element_bytes == 2) {
    total.low += sum_of(0, 1, [](u32 sum, u32 word) { return sum + (word & 0xFFFF) + (word >> 16); });
  } else if (image.element_bytes == 4) {
    total.low += sum_of(0, 1, add_word);
  } else {
    total.high += sum_of(1, 2, add_word);
#pragma unroll
    for (int i = 0; i < kTaskWords; i += 2) total.low += words[i];
  }
}

// Adds the leading bits of values to a float without any rounding. The float starts from an anchor so large that its
// exponent never changes, so what a value gains or loses in the addition is exact, and can be passed on.
struct AnchoredSum {
  float anchor, sum;

  __device__ explicit AnchoredSum(float anchor) : anchor(anchor), sum(anchor) {}

  // Returns the part of `value` that was not added.
  __device__ float add(float value) {
    const float before = sum;
    sum += value;
    return value - (sum - before);
  }

  __device__ double total() const { return sum - anchor; }
};

// The sum of 2^kLog floats, as accurate as a sum of doubles but with few operations on them, which most GPUs run
// slowly. Two anchored sums take the first 34 or more bits below the largest value, and a plain float sum the rest.
template <int kLog, class Values>
__device__ inline double sum_floats(Values value) {
  constexpr int kCount = 1 << kLog;
  // The values add up to less than half the anchor's leading bit.
  constexpr int kHeadroom = kLog + 2;
  float largest = 0;
#pragma unroll
  for (int i = 0; i < kCount; ++i) largest = fmaxf(largest, fabsf(value(i)));
  if (largest >= 0x1p110f) {
    // An anchor would overflow.
    double sum = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) sum += value(i);
    return sum;
  }
  // 1.5 times a power of two, which leaves room in both directions.
  AnchoredSum leading(__uint_as_float((__float_as_uint(largest) & 0x7F800000) + (kHeadroom << 23) + (1 << 22)));
  // What the first leaves is at most 2^-24 of its anchor's leading bit, and needs headroom in turn.
  AnchoredSum following(leading.anchor * (0x1p-25f * (1 << kHeadroom)));
  float rest = 0;
#pragma unroll
  for (int i = 0; i < kCount; ++i) rest += following.add(leading.add(value(i)));
  return leading.total() + (following.total() + rest);
}

__device__ inline double sum_reals(DType dtype, const Words& words) {
  static_assert(kTaskWords == 1 << 5);
  const auto half = [&](int i) { return u16(words[i / 2] >> i % 2 * 16); };
  if (dtype == DType::F32) return sum_floats<5>([&](int i) { return __uint_as_float(words[i]); });
  if (dtype == DType::F16) return sum_floats<6>([&](int i) { return float16_value(half(i)); });
  if (dtype == DType::BF16) return sum_floats<6>([&](int i) { return bfloat16_value(half(i)); });
  double sum = 0;
#pragma unroll
  for (int i = 0; i < kTaskWords; i += 2) sum += __hiloint2double(words[i + 1], words[i]);
  return sum;
}

MEDVOX_KERNEL(add_turns, PATCH_THREADS, ScoreParams p) {
  const Schedule& schedule = p.schedule;
  const Tensor& image = p.source.image;
  const int team = p.by_block ? PATCH_THREADS : kWarpSize, member = p.by_block ? threadIdx.x : lane_index();
  const Turn turn(schedule, p.by_block ? blockIdx.x : grid_warp());
  if (turn.round >= p.turns) return;

  const Point start = window_start(p.source, turn.window);
  const i64 first = turn.round * schedule.turn.value, end = min(first + schedule.turn.value, schedule.tasks.iterations);
  const bool is_real = is_float(image.dtype) && !p.counts_non_zero;
  Subtotal total{};
  for (i64 task = first + member; task < end; task += team) {
    const Words words = read_task(p.source, start, point_of(schedule.tasks, task));
    if (is_real) {
      total.real += sum_reals(image.dtype, words);
    } else if (p.counts_non_zero) {
      total.low += count_non_zero(image, words);
    } else {
      add_integers(image, words, total);
    }
  }

  const auto add_up = [&](auto value) { return p.by_block ? block_reduce(value, Sum()) : warp_reduce(value, Sum()); };
  if (is_real) {
    total.real = add_up(total.real);
  } else {
    total = {add_up(total.low), add_up(total.high), 0};
  }
  if (member == 0) p.subtotals[turn.window * p.turns + turn.round] = total;
}
