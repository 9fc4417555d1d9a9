// Statuses and exceptions, and the helpers that call the C functions.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_ERROR_HPP
#define MEDVOX_ERROR_HPP

#if !defined(__cpp_exceptions) && !defined(_CPPUNWIND)
#error "medvox.hpp reports errors as exceptions. Turn them on, or use medvox.h, whose functions return a status."
#endif
#ifdef Status
#error "Status is a macro here, as after <X11/Xlib.h>. Include <medvox.hpp> in place of its parts."
#endif

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "../medvox.h"

// The inline namespace lets one program hold code that was compiled with two versions of these headers.
#define MEDVOX_DETAIL_PASTE(version) abi_##version
#define MEDVOX_DETAIL_EXPAND(version) MEDVOX_DETAIL_PASTE(version)
#define MEDVOX_DETAIL_ABI MEDVOX_DETAIL_EXPAND(MEDVOX_ABI_VERSION)

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// Later versions may add values, to this and to every other enumeration.
enum class Status : medvox_status {
  ok = MEDVOX_OK,
  null_pointer = MEDVOX_ERROR_NULL_POINTER,
  shape = MEDVOX_ERROR_SHAPE,
  type = MEDVOX_ERROR_TYPE,
  label = MEDVOX_ERROR_LABEL,
  spacing = MEDVOX_ERROR_SPACING,
  overflow = MEDVOX_ERROR_OVERFLOW,
  argument = MEDVOX_ERROR_ARGUMENT,
  struct_size = MEDVOX_ERROR_STRUCT_SIZE,
  layout = MEDVOX_ERROR_LAYOUT,
  device = MEDVOX_ERROR_DEVICE,
  no_gpu = MEDVOX_ERROR_NO_GPU,
  driver = MEDVOX_ERROR_DRIVER,
  device_lost = MEDVOX_ERROR_DEVICE_LOST,
  out_of_memory = MEDVOX_ERROR_OUT_OF_MEMORY,
  cancelled = MEDVOX_ERROR_CANCELLED,
  format = MEDVOX_ERROR_FORMAT,
  internal = MEDVOX_ERROR_INTERNAL,
};

// The same, for programs in which Status is a macro.
using StatusCode = Status;

inline const char* status_name(Status status) noexcept {
  return medvox_status_name(static_cast<medvox_status>(status));
}

// A failed call. `what()` names the argument at fault.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const noexcept { return status_; }

 private:
  Status status_;
};

// Nothing in `detail` is part of the API.
namespace detail {

// Calls a C function whose last parameter is the error.
template <class Function, class... Arguments>
void checked(Function function, Arguments... arguments) {
  medvox_error error;
  if (medvox_status status = function(arguments..., &error)) throw Error(static_cast<Status>(status), error.message);
}

// The C functions take some lists without a length, and so cannot check it.
inline void require_length(const std::string& name, std::size_t length, std::size_t wanted) {
  if (length == wanted) return;
  throw Error(Status::shape, name + " has " + std::to_string(length) + " values, but needs " + std::to_string(wanted));
}

// For lists where NULL would ask for the default, rather than for none.
template <class T>
const T* never_null(const std::vector<T>& values) {
  static const T none{};
  return values.empty() ? &none : values.data();
}

template <class Raw>
Raw sized() {
  Raw raw{};
  raw.struct_size = sizeof raw;
  return raw;
}

template <class Enum>
std::int32_t code(Enum value) {
  return static_cast<std::int32_t>(value);
}

}  // namespace detail
}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
