// A thread's or a warp's share of an extraction.
#pragma once

#include "patches_source.cuh"

struct Task {
  Point start;   // of the window, in the image
  Point corner;  // of the task, in the window
  u8* to;        // that corner in the output
};

// False beyond a window's last task.
__device__ inline bool find_task(const ExtractParams& p, i64 index, Task& task) {
  const LongQuotient turns = divide(index, p.schedule.turn);
  const Turn turn(p.schedule, turns.quotient);
  const i64 iteration = turn.round * p.schedule.turn.value + turns.remainder;
  if (iteration >= p.schedule.tasks.iterations) return false;
  task.start = window_start(p.source, turn.window);
  task.corner = point_of(p.schedule.tasks, iteration);
  task.to = p.out.data + turn.window * p.out.next + offset_of(p.out, task.corner);
  return true;
}
