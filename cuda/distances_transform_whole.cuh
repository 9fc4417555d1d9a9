// The Judge for lattices on which no key rounds: see `Lattice::is_whole` in src/gpu/distances/transform/lattice.rs.
//
// Keys are then small whole numbers of one unit. Two candidates that tie give the same bits, so any true winner will
// do, and a key fits in a word beside its position. distances_transform_envelope.cuh lists what a Judge offers.
#pragma once

#include "distances_transform_keys.cuh"

// A word is `height << position_bits | position`, and below 2^31. The height is the key, and under the Euclidean metric
// the key as seen from position 0. There, the winners are the lower convex hull of the points (position, height).
template <Metric kMetric, int kAxis>
struct WholeJudge {
  using Word = u32;
  using Candidate = u32;
  static constexpr Metric kItsMetric = kMetric;
  static constexpr bool kNotesPositions = false;

  const LowerParams& p;

  __device__ u32 length() const { return p.out.shape[kAxis]; }
  __device__ static Word word_of(Candidate candidate) { return candidate; }
  __device__ Candidate unpack(Word word) const { return word; }
  __device__ u32 origin_after(u32, Word) const { return 0; }

  __device__ u32 note_of_count(u32 count) const { return way(0, count); }

  __device__ Word pack(u32 key, u32 position) const {
    return (kMetric == Metric::Euclidean ? key + way(kAxis, position) : key) << p.whole.position_bits | position;
  }

  // The winner's key at a position.
  __device__ u32 note_at(Word winner, u32 at) const {
    if (kMetric == Metric::Euclidean) return height(winner) + p.whole.weights[kAxis] * at * (at - 2 * position(winner));
    return extend_key(kMetric, height(winner), way(kAxis, steps_between(position(winner), at)));
  }

  __device__ double key_at(Word winner, u32 at) const { return note_at(winner, at) * p.whole.unit; }

  __device__ bool leaves_room(bool has_below, Word below, Word top, Word next, u32) const {
    if (kMetric != Metric::Euclidean) return start(top, next) > (has_below ? start(below, top) : -kBeyond);
    // Whether the slope grows. The positions in the words' low bits add 1 to both slopes.
    const i32 first = top - below, second = next - top;
    return i64(second) * i32(position(first)) > i64(first) * i32(position(second));
  }

  __device__ u32 first_won(Word earlier, Word later, u32) const { return round_up(start(earlier, later)); }

 private:
  __device__ u32 way(int axis, u32 steps) const { return p.whole.weights[axis] * key_of(kMetric, steps); }
  __device__ u32 position(Word word) const { return word & p.whole.position_mask; }
  __device__ u32 height(Word word) const { return word >> p.whole.position_bits; }

  // It errs too little to pass a position, unless the two candidates tie there.
  __device__ float start(Word earlier, Word later) const {
    if (kMetric == Metric::Euclidean) {
      const i32 difference = later - earlier;
      const i32 rise = difference >> p.whole.position_bits;
      return rough_quotient(float(rise), float(2 * p.whole.weights[kAxis] * position(difference)));
    }
    const auto keyed = [&](Word word) { return Keyed<float>{float(position(word)), float(height(word))}; };
    return takeover(kMetric, p.whole.per_unit, keyed(earlier), keyed(later));
  }
};
