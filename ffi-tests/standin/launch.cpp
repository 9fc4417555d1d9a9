// Modules and launches. A fatbin's code is never read: its headers name the host-compiled module to run instead.
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "driver.h"
#include "executor.h"

using namespace standin;

namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t entry_bytes;
};

struct FatbinEntry {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t payload_bytes;
  uint32_t unused[3];
  uint32_t architecture;
  uint32_t name_offset, name_bytes;
};

struct Function {
  const Kernel* kernel;
  Context* context;
};

struct Module {
  std::string name;
  Context* context;
  std::map<std::string, Function> functions;
};

// The entry has what build.rs passed as --ident, or with -lineinfo, as in the GPU kit, the path of the source.
std::string module_name(const FatbinEntry& entry) {
  const char* name = reinterpret_cast<const char*>(&entry) + entry.name_offset;
  return std::filesystem::path(name, name + entry.name_bytes).stem();
}

// Machine code runs on later GPUs of its own generation, and PTX on any later GPU.
bool runs_here(const FatbinEntry& entry) {
  constexpr uint16_t kPtx = 1;
  const int64_t gpu = compute_capability(current_context()->device);
  return entry.architecture <= gpu && (entry.kind == kPtx || entry.architecture / 10 == gpu / 10);
}

bool within_limits(uint3 grid, uint3 block) {
  const uint64_t threads = uint64_t(block.x) * block.y * block.z;
  return grid.x && grid.y && grid.z && grid.x < 1u << 31 && grid.y <= 65535 && grid.z <= 65535 && threads &&
         threads <= kMaxBlockThreads && block.z <= 64;
}

// The parameter bytes, from either form that cuLaunchKernel accepts. Empty if they are not the kernel's.
std::vector<char> read_params(const Kernel& kernel, void** arguments, void** extra) {
  enum : uintptr_t { kEnd, kBufferPointer, kBufferSize };
  if (!arguments == !extra) return {};
  const char* buffer = arguments ? static_cast<char*>(arguments[0]) : nullptr;
  size_t size = arguments ? kernel.params_size : 0;
  for (; extra && uintptr_t(extra[0]) != kEnd; extra += 2) {
    if (uintptr_t(extra[0]) == kBufferPointer) buffer = static_cast<char*>(extra[1]);
    if (uintptr_t(extra[0]) == kBufferSize) size = *static_cast<size_t*>(extra[1]);
  }
  if (buffer && size == kernel.params_size) return {buffer, buffer + size};
  std::fprintf(stderr, "stand-in: %s takes %zu bytes of parameters, not %zu\n", kernel.name, kernel.params_size, size);
  return {};
}

}  // namespace

EXPORT int cuModuleLoadData(Module** module, const void* image) {
  constexpr uint32_t kFatbinMagic = 0xBA55ED50;
  ENTER(kContext);
  if (!image || uintptr_t(image) % 8) return INVALID_VALUE;
  const auto& header = *static_cast<const FatbinHeader*>(image);
  if (header.magic != kFatbinMagic) return INVALID_IMAGE;
  const char* at = static_cast<const char*>(image) + header.header_bytes;
  for (const char* end = at + header.entry_bytes; at < end;) {
    const auto& entry = *reinterpret_cast<const FatbinEntry*>(at);
    if (runs_here(entry)) {
      *module = new Module{module_name(entry), current_context(), {}};
      ++value("modules");
      return SUCCESS;
    }
    at += entry.header_bytes + entry.payload_bytes;
  }
  return NO_BINARY_FOR_GPU;
}

EXPORT int cuModuleGetFunction(Function** function, Module* module, const char* name) {
  ENTER(kContext);
  if (!module || module->context != current_context()) return INVALID_HANDLE;
  const Kernel* kernel = find_kernel(module->name.c_str(), name);
  if (!kernel) return NOT_FOUND;
  *function = &(module->functions[name] = {kernel, module->context});
  return SUCCESS;
}

EXPORT int cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned dynamic_shared_bytes, void* handle,
                          void** arguments, void** extra) {
  ENTER(kContext);
  const auto stream = find_stream(handle);
  if (!function || !stream || function->context != stream->context) return INVALID_HANDLE;
  const Kernel& kernel = *function->kernel;
  const uint3 grid{grid_x, grid_y, grid_z}, block{block_x, block_y, block_z};
  if (!within_limits(grid, block) || block_x * block_y * block_z > kernel.max_threads || dynamic_shared_bytes) {
    return INVALID_VALUE;
  }
  const std::vector<char> params = read_params(kernel, arguments, extra);
  if (params.empty()) return LAUNCH_OUT_OF_RESOURCES;
  ++value("launches");
  return enqueue(stream, [=, &kernel, context = stream->context] {
    const int outcome = run_exposed(context, kernel, grid, block, params.data());
    value("faults") += outcome != SUCCESS;
    return outcome;
  });
}
