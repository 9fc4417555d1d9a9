// The CUresult codes that the stand-in returns, with the values of cuda.h.
#pragma once

namespace standin {

#define STANDIN_STATUSES(X)          \
  X(INVALID_VALUE, 1)                \
  X(OUT_OF_MEMORY, 2)                \
  X(NOT_INITIALIZED, 3)              \
  X(NO_DEVICE, 100)                  \
  X(INVALID_DEVICE, 101)             \
  X(INVALID_IMAGE, 200)              \
  X(INVALID_CONTEXT, 201)            \
  X(NO_BINARY_FOR_GPU, 209)          \
  X(INVALID_HANDLE, 400)             \
  X(ILLEGAL_STATE, 401)              \
  X(NOT_FOUND, 500)                  \
  X(NOT_READY, 600)                  \
  X(ILLEGAL_ADDRESS, 700)            \
  X(LAUNCH_OUT_OF_RESOURCES, 701)    \
  X(MISALIGNED_ADDRESS, 716)         \
  X(LAUNCH_FAILED, 719)              \
  X(NOT_SUPPORTED, 801)              \
  X(STREAM_CAPTURE_UNSUPPORTED, 900) \
  X(STREAM_CAPTURE_INVALIDATED, 901) \
  X(STREAM_CAPTURE_IMPLICIT, 906)    \
  X(UNKNOWN, 999)

enum Status {
  SUCCESS = 0,
#define X(name, value) name = value,
  STANDIN_STATUSES(X)
#undef X
};

}  // namespace standin
