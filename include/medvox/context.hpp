// Where work runs, and the settings of one call.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_CONTEXT_HPP
#define MEDVOX_CONTEXT_HPP

#include <exception>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "error.hpp"
#include "options.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

inline const char* version() noexcept { return medvox_version(); }
inline std::uint32_t abi_version() noexcept { return medvox_abi_version(); }
inline int gpu_count() noexcept { return medvox_gpu_count(); }

// Worker threads and device scratch memory. Make one and keep it: any number of threads may share it.
class Context {
 public:
  Context() : Context(ContextOptions{}) {}

  explicit Context(const ContextOptions& options) {
    medvox_context* made = nullptr;
    detail::checked(medvox_context_new, detail::pack(options).get(), &made);
    handle_.reset(made, medvox_context_free);
  }

  std::size_t device_bytes() const noexcept { return medvox_context_device_bytes(get()); }
  void release_memory() const { detail::checked(medvox_context_release_memory, get()); }
  const medvox_context* get() const noexcept { return handle_.get(); }

 private:
  std::shared_ptr<medvox_context> handle_;
};

// A callback for `Call::progress`. One that returns nothing never cancels.
class Progress : public std::function<bool(double share)> {
  using Base = std::function<bool(double share)>;

 public:
  Progress() = default;

  template <class Callback, std::enable_if_t<std::is_convertible_v<Callback, Base>, int> = 0>
  Progress(Callback callback) : Base(std::move(callback)) {}

  template <class Callback, std::enable_if_t<std::is_void_v<std::invoke_result_t<Callback&, double>>, int> = 0>
  Progress(Callback callback)
      : Base([report = std::function<void(double)>(std::move(callback))](double share) {
          if (report) report(share);
          return false;
        }) {}
};

struct Call {
  // A `cudaStream_t` or `CUstream`. Null: the legacy default stream.
  void* stream = nullptr;
  // Gets the share done, from 0 to 1, on the calling thread. Returning true cancels the call, which then throws
  // Status::cancelled. An exception cancels it too, and is thrown on to the caller.
  Progress progress{};
};

namespace detail {

// Holds a callback's exception until the library has returned: none may unwind through it.
struct Watcher {
  const Call& call;
  std::exception_ptr thrown;

  static std::int32_t report(void* data, double share) noexcept {
    auto& watcher = *static_cast<Watcher*>(data);
    try {
      return watcher.thrown || watcher.call.progress(share);
    } catch (...) {
      watcher.thrown = std::current_exception();
      return 1;
    }
  }
};

// Calls a C function whose last parameters are the call and the error.
template <class Function, class... Arguments>
void run(const Call& call, Function function, Arguments... arguments) {
  Watcher watcher{call, nullptr};
  auto raw = sized<medvox_call>();
  raw.stream = call.stream;
  raw.progress = call.progress ? Watcher::report : nullptr;
  raw.progress_data = &watcher;
  try {
    checked(function, arguments..., &raw);
  } catch (const Error&) {
    if (!watcher.thrown) throw;
  }
  if (watcher.thrown) std::rethrow_exception(watcher.thrown);
}

// The place for a handle that a C function writes. It frees the handle unless that is taken.
template <class Raw, void (*Free)(Raw*)>
struct Made {
  Raw* raw = nullptr;

  Made() = default;
  Made(const Made&) = delete;
  Made& operator=(const Made&) = delete;
  ~Made() { Free(raw); }
  Raw* take() noexcept { return std::exchange(raw, nullptr); }
};

}  // namespace detail

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
