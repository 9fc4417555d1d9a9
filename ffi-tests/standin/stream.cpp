// Streams and events. Work runs as late as CUDA's ordering rules allow, so a missing wait gives a wrong result.
#include "driver.h"

using namespace standin;

namespace {

// The real driver, too, blocks the host when a stream's queue is full.
constexpr size_t kQueueDepth = 1024;

struct Event {
  Context* context;
  Marker recorded;
};

std::set<Event*>& events() {
  static auto& all = *new std::set<Event*>;
  return all;
}

Marker tail(const std::shared_ptr<Stream>& stream) { return {stream, stream->done + stream->queue.size()}; }

bool reached(const Marker& marker) { return !marker.stream || marker.stream->done >= marker.count; }

// A lost context drops its work.
void run_until(const Marker& marker) {
  while (!reached(marker)) {
    Stream& stream = *marker.stream;
    const Operation operation = std::move(stream.queue.front());
    for (const Marker& earlier : operation.after) run_until(earlier);
    stream.queue.pop_front();
    if (operation.run && !stream.context->lost) stream.context->lost = operation.run();
    ++stream.done;
    --value("pending");
  }
}

int push(const std::shared_ptr<Stream>& stream, Operation operation) {
  if (const int refused = check_work_against_captures(*stream)) return refused;
  const auto& legacy = stream->context->legacy_stream;
  if (stream == legacy) {
    for (const auto& [handle, other] : state().streams) {
      if (other->context == stream->context && other->blocking && other != legacy) {
        operation.after.push_back(tail(other));
      }
    }
  } else if (stream->blocking) {
    operation.after.push_back(tail(legacy));
  }
  stream->queue.push_back(std::move(operation));
  ++value("pending");
  if (stream->queue.size() > kQueueDepth) run_until({stream, stream->done + 1});
  return SUCCESS;
}

}  // namespace

namespace standin {

std::shared_ptr<Stream> create_stream(Context* context, bool blocking) {
  auto stream = std::make_shared<Stream>();
  stream->context = context;
  stream->blocking = blocking;
  return state().streams[stream.get()] = stream;
}

std::shared_ptr<Stream> find_stream(void* handle) {
  constexpr uintptr_t kPerThread = 2;
  Context* context = current_context();
  if (uintptr_t(handle) < kPerThread) return context->legacy_stream;
  if (uintptr_t(handle) == kPerThread) {
    thread_local std::map<Context*, std::shared_ptr<Stream>> own;
    return own[context] ? own[context] : own[context] = create_stream(context, true);
  }
  const auto found = state().streams.find(handle);
  return found == state().streams.end() ? nullptr : found->second;
}

int enqueue(const std::shared_ptr<Stream>& stream, std::function<int()> run) {
  return stream ? push(stream, {{}, std::move(run)}) : INVALID_HANDLE;
}

int drain(const std::shared_ptr<Stream>& stream) {
  if (const int refused = enqueue(stream, nullptr)) return refused;
  run_until(tail(stream));
  return stream->context->lost;
}

int drain(Context* context) {
  for (const auto& [handle, stream] : state().streams) {
    if (stream->context == context) run_until(tail(stream));
  }
  return context->lost;
}

}  // namespace standin

EXPORT int cuStreamCreate(void** handle, unsigned flags) {
  ENTER(kContext);
  if (flags > 1) return INVALID_VALUE;
  *handle = create_stream(current_context(), flags == 0).get();
  return SUCCESS;
}

EXPORT int cuStreamDestroy_v2(void* handle) {
  ENTER(kInit);
  const auto found = state().streams.find(handle);
  if (found == state().streams.end()) return INVALID_HANDLE;
  run_until(tail(found->second));
  state().streams.erase(found);
  return SUCCESS;
}

EXPORT int cuStreamSynchronize(void* handle) {
  ENTER(kContext);
  return waited(drain(find_stream(handle)));
}

EXPORT int cuStreamGetCtx(void* handle, Context** context) {
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!stream) return INVALID_HANDLE;
  *context = stream->context;
  return SUCCESS;
}

EXPORT int cuStreamWaitEvent(void* handle, Event* event, unsigned flags) {
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!stream || !events().count(event)) return INVALID_HANDLE;
  return flags ? INVALID_VALUE : push(stream, {{event->recorded}, nullptr});
}

EXPORT int cuEventCreate(Event** event, unsigned) {
  ENTER(kContext);
  events().insert(*event = new Event{current_context(), {}});
  ++value("live_events");
  return SUCCESS;
}

EXPORT int cuEventDestroy_v2(Event* event) {
  ENTER(kInit);
  if (!current_context()) return INVALID_CONTEXT;
  if (!events().erase(event)) return INVALID_HANDLE;
  const int lost = event->context->lost;
  delete event;
  --value("live_events");
  return lost;
}

EXPORT int cuEventRecord(Event* event, void* handle) {
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!stream || !events().count(event) || event->context != stream->context) return INVALID_HANDLE;
  if (const int refused = enqueue(stream, nullptr)) return refused;
  event->recorded = tail(stream);
  return SUCCESS;
}

EXPORT int cuEventQuery(Event* event) {
  ENTER(kInit);
  if (!events().count(event)) return INVALID_HANDLE;
  if (event->context->lost) return event->context->lost;
  return reached(event->recorded) ? SUCCESS : NOT_READY;
}

EXPORT int cuEventSynchronize(Event* event) {
  ENTER(kInit);
  if (!events().count(event)) return INVALID_HANDLE;
  run_until(event->recorded);
  return waited(event->context->lost);
}
