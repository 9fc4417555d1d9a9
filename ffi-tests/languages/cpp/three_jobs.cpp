// Runs the three jobs on raw arrays in the current folder, and writes the results beside them.
//
//   three_jobs cpu|cuda DEPTH HEIGHT WIDTH DZ DY DX

#include <fstream>
#include <iomanip>
#include <iostream>
#include <medvox.hpp>

namespace {

template <class T>
std::vector<T> read(const char* name, std::size_t count) {
  std::vector<T> values(count);
  std::ifstream file(name, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(values.data()), count * sizeof(T));
  return values;
}

void write(const char* name, const medvox::Table& table) { std::ofstream(name) << std::setprecision(17) << table; }

// Values where the chosen back end reads them in place.
template <class T>
struct Array {
  std::vector<T> host;
  std::optional<medvox::DeviceBuffer<T>> device;

  Array(std::vector<T> values, bool on_gpu) : host(std::move(values)) {
    if (on_gpu) device = medvox::DeviceBuffer<T>::from_host(host);
  }
  medvox::View<T> view(const medvox::Shape& shape) { return device ? device->view(shape) : medvox::View(host, shape); }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 8) return 2;
  const bool on_gpu = argv[1] == std::string("cuda");
  const medvox::Shape shape{std::stol(argv[2]), std::stol(argv[3]), std::stol(argv[4])};
  const medvox::Spacing spacing{std::stod(argv[5]), std::stod(argv[6]), std::stod(argv[7])};
  const std::size_t voxels = shape[0] * shape[1] * shape[2];
  const medvox::Context context({on_gpu ? medvox::Device::cuda : medvox::Device::cpu});
  Array image(read<std::int16_t>("image", voxels), on_gpu);
  Array pred(read<std::uint8_t>("pred", voxels), on_gpu), reference(read<std::uint8_t>("reference", voxels), on_gpu);

  medvox::CompareOptions options;
  options.tolerances = {2};
  write("scores", medvox::compare(context, pred.view(shape), reference.view(shape), spacing, options));
  write("stats", medvox::label_stats(context, image.view(shape), reference.view(shape), spacing));

  const medvox::Grid grid(shape, {16, 48, 64}, {{12, 48, 56}});
  Array patches(std::vector<std::int16_t>(grid.size() * 16 * 48 * 64), on_gpu);
  const medvox::Shape stacked{static_cast<std::int64_t>(grid.size()), 16, 48, 64};
  grid.extract(context, image.view(shape), patches.view(stacked), {medvox::Pad::constant, -1000});
  if (on_gpu) patches.host = patches.device->to_host();
  std::ofstream("patches", std::ios::binary)
      .write(reinterpret_cast<const char*>(patches.host.data()), patches.host.size() * sizeof(std::int16_t));
}
