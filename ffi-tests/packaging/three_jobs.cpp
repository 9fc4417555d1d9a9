// Runs each job on every device, as a caller of an archive would.

#include <iostream>
#include <medvox.hpp>
#include <numeric>

int main() {
  std::vector<std::uint8_t> ref(32), pred(32);
  std::vector<std::int16_t> image(32), patches(32);
  std::iota(image.begin(), image.end(), std::int16_t{0});
  for (std::size_t x = 1; x < 11; ++x) ref[x] = pred[x] = 1;
  pred[30] = 1;
  const auto row = [](auto& values) { return medvox::View(values, {1, 32}); };

  for (const auto device : {medvox::Device::cpu, medvox::Device::cuda}) {
    if (device == medvox::Device::cuda && medvox::gpu_count() == 0) break;
    medvox::ContextOptions options;
    options.device = device;
    const medvox::Context context(options);
    patches.assign(32, 0);
    medvox::Grid({1, 32}, {1, 8}).extract(context, row(image), medvox::View(patches, {4, 1, 8}));
    std::cout << medvox::compare(context, row(pred), row(ref), {1, 2}).float64("hd")[0] << ' '
              << medvox::label_stats(context, row(image), row(ref), {1, 1}).float64("mean")[1] << ' '
              << (patches == image) << '\n';
  }
}
