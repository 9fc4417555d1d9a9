// Graph capture. Nothing is recorded: a capturing stream refuses all work. What is modelled is which calls invalidate
// a capture, after cuda.h on cuThreadExchangeStreamCaptureMode and cuStreamIsCapturing.
#include <string_view>
#include <utility>

#include "driver.h"

using namespace standin;

namespace {

enum Mode { kGlobal, kThreadLocal, kRelaxed };

thread_local int thread_mode = kGlobal;

// NVIDIA does not list the "potentially unsafe" calls, so this takes all that allocate, free, load, wait or query.
bool is_potentially_unsafe(std::string_view call) {
  for (const std::string_view start : {"cuMemAlloc", "cuMemFree", "cuMemPool", "cuModuleLoad", "cuStreamSynchronize",
                                       "cuEventSynchronize", "cuEventQuery"}) {
    if (call.substr(0, start.size()) == start) return true;
  }
  return false;
}

bool forbids_unsafe_calls(const Stream& stream) {
  if (thread_mode == kRelaxed || stream.capture->mode == kRelaxed) return false;
  const bool is_own = stream.capture->thread == std::this_thread::get_id();
  return is_own || (thread_mode == kGlobal && stream.capture->mode == kGlobal);
}

// Invalidates each capture that `conflicts`. Gives `code` if there is one.
template <class F>
int invalidate(int code, F conflicts) {
  int outcome = SUCCESS;
  for (const auto& [handle, stream] : state().streams) {
    if (!stream->capture || !conflicts(*stream)) continue;
    stream->capture->invalidated = true;
    outcome = code;
  }
  return outcome;
}

bool holds_up_legacy_stream(const Stream& stream, const Context* context) {
  return stream.capture && stream.blocking && stream.context == context;
}

}  // namespace

namespace standin {

int check_call_against_captures(const char* call) {
  if (std::string_view(call) == "cuCtxSynchronize") {
    return invalidate(STREAM_CAPTURE_UNSUPPORTED, [](const Stream& s) { return s.context == current_context(); });
  }
  return is_potentially_unsafe(call) ? invalidate(STREAM_CAPTURE_UNSUPPORTED, forbids_unsafe_calls) : SUCCESS;
}

int check_work_against_captures(const Stream& stream) {
  if (stream.capture) return ILLEGAL_STATE;
  if (&stream != stream.context->legacy_stream.get()) return SUCCESS;
  return invalidate(STREAM_CAPTURE_IMPLICIT,
                    [&](const Stream& s) { return holds_up_legacy_stream(s, stream.context); });
}

}  // namespace standin

EXPORT int cuThreadExchangeStreamCaptureMode(int* mode) {
  ENTER(kInit);
  if (*mode < kGlobal || *mode > kRelaxed) return INVALID_VALUE;
  std::swap(*mode, thread_mode);
  return SUCCESS;
}

EXPORT int cuStreamBeginCapture_v2(void* handle, int mode) {
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!stream) return INVALID_HANDLE;
  stream->capture = Capture{mode, std::this_thread::get_id()};
  return SUCCESS;
}

EXPORT int cuStreamEndCapture(void* handle, void** graph) {
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!stream || !stream->capture) return ILLEGAL_STATE;
  *graph = nullptr;
  return std::exchange(stream->capture, std::nullopt)->invalidated ? STREAM_CAPTURE_INVALIDATED : SUCCESS;
}

EXPORT int cuStreamIsCapturing(void* handle, int* status) {
  enum { kNone, kActive, kInvalidated };
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!stream) return INVALID_HANDLE;
  for (const auto& [other_handle, other] : state().streams) {
    const bool is_legacy = stream == stream->context->legacy_stream;
    if (is_legacy && holds_up_legacy_stream(*other, stream->context)) return STREAM_CAPTURE_IMPLICIT;
  }
  *status = !stream->capture ? kNone : stream->capture->invalidated ? kInvalidated : kActive;
  return SUCCESS;
}
