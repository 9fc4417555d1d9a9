// The Judge for lattices on which keys round. distances_transform_envelope.cuh lists what a Judge offers.
//
// Two candidates that tie then give results that differ in their last bits, so the CPU's bits need the CPU's decisions.
// A takeover is estimated in f32, with a bound on its distance from the CPU's. Only if that leaves a decision in doubt
// is the CPU's f64 arithmetic repeated.
#pragma once

#include "distances_transform_keys.cuh"

// Over the relative error of the ten or so f32 operations that lead to an estimate.
constexpr float kMargin = 0x1p-20f;

// What the CPU finds lies within `error` of `value`.
struct Estimate {
  float value, error;
};

// A word holds a candidate's position, and the way to the site that the earlier passes found for it: `count` steps
// along axis 0, and `across` steps along axis 1. A word of 64 bits is for lattices that allow no estimates.
template <class WordType, Metric kMetric, int kAxis>
struct RoundedJudge {
  using Word = WordType;
  static constexpr Metric kItsMetric = kMetric;
  static constexpr bool kEstimates = sizeof(Word) == 4, kNotesPositions = !kEstimates;

  // The compiler drops the fields that a metric does not use. The key is in units of one step along the line.
  struct Candidate {
    Word word;
    float position, count, across, key;
  };

  const LowerParams& p;

  __device__ u32 length() const { return p.out.shape[kAxis]; }
  __device__ static Word word_of(const Candidate& candidate) { return candidate.word; }

  __device__ Candidate unpack(Word word) const {
    Candidate c{word, float(position(word)), float(count(word)), float(across(word)), 0};
    c.key = p.rounded.weights[0] * c.count;
    if (kAxis == 2) c.key = extend_key(kMetric, c.key, p.rounded.weights[1] * c.across);
    return c;
  }

  // The CPU numbers positions from the last site on the line, which changes how a takeover rounds.
  __device__ u32 origin_after(u32 origin, Word word) const {
    return word == pack(0, position(word)) ? position(word) : origin;
  }

  __device__ u32 position(Word word) const { return word >> p.rounded.position_shift; }
  __device__ Word note_of_count(u32 count) const { return count; }
  __device__ Word note_of_steps(u32 count, u32 across) const { return count | Word(across) << p.rounded.across_shift; }
  __device__ Word pack(Word note, u32 position) const { return note | Word(position) << p.rounded.position_shift; }
  __device__ Word note_at(Word winner, u32 at) const {
    return note_of_steps(count(winner), steps_between(position(winner), at));
  }

  __device__ double key_at(Word winner, u32 at) const {
    return extend_key(kMetric, key(winner), __ldg(p.tables.ways[kAxis] + steps_between(position(winner), at)));
  }

  __device__ bool leaves_room(bool has_below, const Candidate& below, const Candidate& top, const Candidate& next,
                              u32 origin) const {
    Estimate room{0, INFINITY};
    if constexpr (kEstimates) room = estimate_room(has_below, below, top, next);
    if (fabsf(room.value) < room.error) {
      const double from = has_below ? start(below.word, top.word, origin) : -INFINITY;
      room.value = start(top.word, next.word, origin) > from;
    }
    return room.value > 0;
  }

  __device__ u32 first_won(const Candidate& earlier, const Candidate& later, u32 origin) const {
    if constexpr (kEstimates) {
      const Estimate near = estimate_start(earlier, later);
      const u32 first = round_up(near.value - near.error);
      if (first >= length() || first == round_up(near.value + near.error)) return first;
    }
    const double from = start(earlier.word, later.word, origin);
    return from <= 0 ? origin : from >= FAR ? FAR : origin + u32(ceil(from));
  }

 private:
  __device__ u32 count(Word word) const { return word & p.rounded.count_mask; }
  __device__ u32 across(Word word) const {
    return kAxis == 1 ? 0 : word >> p.rounded.across_shift & p.rounded.across_mask;
  }

  // The CPU's key.
  __device__ double key(Word word) const {
    const double along = __ldg(p.tables.ways[0] + count(word));
    return kAxis == 1 ? along : extend_key(kMetric, along, __ldg(p.tables.ways[1] + across(word)));
  }

  // The CPU's takeover, counted from `origin`.
  __device__ double start(Word earlier, Word later, u32 origin) const {
    const auto keyed = [&](Word word) { return Keyed<double>{double(i32(position(word) - origin)), key(word)}; };
    return takeover(kMetric, p.rounded.per_unit, keyed(earlier), keyed(later));
  }

  // The difference of two Euclidean keys, and the sum of its terms' magnitudes. Far from the sites, the keys are large
  // and nearly equal. Factoring each difference of squares keeps the error small there.
  struct Rise {
    float value, size;
  };

  __device__ Rise euclidean_rise(const Candidate& earlier, const Candidate& later) const {
    const auto term = [](float weight, float from, float to) { return weight * (to - from) * (to + from); };
    const float along = term(p.rounded.weights[0], earlier.count, later.count);
    if (kAxis == 1) return {along, fabsf(along)};
    const float across = term(p.rounded.weights[1], earlier.across, later.across);
    return {along + across, fabsf(along) + fabsf(across)};
  }

  __device__ Estimate estimate_start(const Candidate& earlier, const Candidate& later) const {
    const float gap = later.position - earlier.position;
    if (kMetric == Metric::Euclidean) {
      const Rise rise = euclidean_rise(earlier, later);
      const float scale = rough_quotient(0.5f, gap), middle = fmaf(0.5f, gap, earlier.position);
      return {fmaf(rise.value, scale, middle), fmaf(rise.size * scale, kMargin, p.rounded.slack)};
    }
    // The other takeovers jump at a certain rise, and an estimate near the jump tells nothing.
    const float value = takeover<float>(kMetric, 1, {earlier.position, earlier.key}, {later.position, later.key});
    const float error = fmaf(earlier.key + later.key, kMargin, p.rounded.slack), rise = fabsf(later.key - earlier.key);
    if (kMetric == Metric::Taxicab) return {value, rise - gap > error ? 0 : gap - rise > error ? error : INFINITY};
    const bool is_level = earlier.count == later.count && earlier.across == later.across;
    return {value, rise > error || is_level ? error : INFINITY};
  }

  // A positive multiple of the stretch that `top` would win.
  __device__ Estimate estimate_room(bool has_below, const Candidate& below, const Candidate& top,
                                    const Candidate& next) const {
    if (kMetric != Metric::Euclidean) {
      const Estimate from = has_below ? estimate_start(below, top) : Estimate{-kBeyond, 0};
      const Estimate to = estimate_start(top, next);
      return {to.value - from.value, from.error + to.error};
    }
    // Times twice the product of the gaps, it needs no division.
    const float first_gap = top.position - below.position, second_gap = next.position - top.position;
    const Rise first = euclidean_rise(below, top), second = euclidean_rise(top, next);
    const float gaps = first_gap * second_gap, size = fmaf(second.size, first_gap, first.size * second_gap);
    return {fmaf(second.value, first_gap, fmaf(-first.value, second_gap, gaps * (first_gap + second_gap))),
            fmaf(size, kMargin, gaps * (4 * p.rounded.slack))};
  }
};
