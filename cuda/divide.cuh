// Division by a number that the host knows, in three instructions where `/` takes about twenty.
#pragma once

#include "params.cuh"

struct Quotient {
  u32 quotient, remainder;
};

// `dividend` is below 2^31. src/gpu/divisor.rs shows why this is exact.
__device__ inline Quotient divide(u32 dividend, const Divisor& by) {
  const u32 quotient = __umulhi(2 * dividend, by.multiplier) >> by.shift;
  return {quotient, dividend - quotient * by.value};
}
