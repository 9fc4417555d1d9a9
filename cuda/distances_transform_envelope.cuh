// One thread's stack of the winners along a line, which src/cpu/distances/transform/envelope.rs explains. Candidates
// arrive and winners leave a tile at a time, through shared memory, so that global loads and stores coalesce along
// either axis.
//
// The stack holds one word for each candidate. Where each takes over is worked out again when it is needed, which is
// cheaper than storing it. A Judge gives words their meaning:
//
//   note_of_count(count)          a voxel's note: what the passes so far know of its nearest site
//   pack(note, position)          a candidate's word
//   unpack(word), word_of(c)      between a word and the Candidate that is kept in registers
//   leaves_room(...)              whether `next` takes over from `top` later than `top` does from `below`
//   first_won(earlier, later, o)  the first position that the later candidate wins
//   origin_after(o, word)         the origin `o` that those two take, once the word has been passed
//   note_at, key_at(winner, at)   what a winner gives a position: a note for the next pass, or the final key
#pragma once

#include "distances_transform_keys.cuh"

constexpr u32 kTile = 32;              // positions
constexpr u32 kPitch = kWarpSize + 1;  // which keeps both directions free of bank conflicts

// A warp's words, by position and lane. The last row is read ahead, but never used.
template <class Word>
using Tile = Word[(kTile + 1) * kPitch];

// The position at which a tile holds the winner of position `at`, given the marks of `Envelope::mark_winners`.
__device__ inline int winner_slot(u32 marks, int at) { return at - __clz(marks << (kTile - 1 - at)); }

template <class Judge>
class Envelope {
  using Word = typename Judge::Word;
  using Candidate = typename Judge::Candidate;
  // Only under the taxicab metric can the first candidate lose the whole line.
  static constexpr u32 kSafeDepth = Judge::kItsMetric == Metric::Taxicab ? 0 : 1;

  const Judge judge;
  Word* const slots;  // the lane's part of the tile, kPitch apart
  u8* const stack;    // the stacks of a warp are interleaved
  const u32 stack_pitch;
  u32 depth = 0, origin = 0;
  // While candidates arrive, the last two entries. While winners leave, the last to leave and the one after it.
  Candidate below{}, top{};
  // While winners leave: the entry in `top`, and the first position that it wins.
  u32 top_entry = 0, top_first = 0;

  __device__ Word& entry(u32 index) const { return *reinterpret_cast<Word*>(stack + u64(index) * stack_pitch); }

 public:
  __device__ Envelope(const Judge& judge, Tile<Word>& tile)
      : judge(judge),
        slots(tile + lane_index()),
        stack(judge.p.stacks + (grid_warp() * judge.p.lanes * judge.length() + lane_index()) * sizeof(Word)),
        stack_pitch(judge.p.lanes * u32(sizeof(Word))) {}

  __device__ bool is_empty() const { return depth == 0; }

  // Takes the lane's first `count` words of the tile. Each turn either pushes or pops, and then unpacks one word, so
  // lanes stay together whichever they do.
  __device__ void add(u32 count) {
    Candidate next = judge.unpack(*slots);
    for (const Word *slot = slots, *end = slots + count * kPitch; slot != end;) {
      // Asking even when the answer is known saves a branch.
      const bool has_room = judge.leaves_room(kSafeDepth > 0 || depth > 1, below, top, next, origin);
      const bool pushes = has_room || depth <= kSafeDepth;
      // After a pop from a depth of 2 or 1 nothing is below, and entry 0 stands in.
      Word& reached = entry(pushes ? depth : max(depth, 3u) - 3);
      if (pushes) reached = Judge::word_of(next);
      origin = pushes ? judge.origin_after(origin, Judge::word_of(next)) : origin;
      slot += pushes ? kPitch : 0;
      depth += pushes ? 1 : -1;
      const Candidate fetched = judge.unpack(pushes ? *slot : reached), old_top = top;
      top = pushes ? next : below;
      below = pushes ? old_top : fetched;
      next = pushes ? fetched : next;
    }
  }

  // Ends the adding.
  __device__ void rewind() {
    origin = 0;
    top_first = is_empty() ? FAR : 0;
    if (!is_empty()) top = judge.unpack(entry(0));
  }

  // For the tile that starts at `base`, in order. Puts each winner at the first position that it wins there, and
  // returns a bit for each of those, which always include the first.
  __device__ u32 mark_winners(u32 base) {
    u32 marks = 1;
    *slots = Judge::word_of(below);
    for (const u32 end = min(base + kTile, judge.length()); top_first < end;) {
      const u32 at = max(top_first, base) - base;
      slots[at * kPitch] = Judge::word_of(top);
      marks |= 1u << at;
      origin = judge.origin_after(origin, Judge::word_of(top));
      below = top;
      top_first = FAR;
      if (++top_entry < depth) {
        top = judge.unpack(entry(top_entry));
        top_first = judge.first_won(below, top, origin);
      }
    }
    return marks;
  }
};
