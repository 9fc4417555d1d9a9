// From a CT with x fastest to a clean label map and its scores. A threshold stands in for the model.
#include <cmath>
#include <iostream>
#include <medvox.hpp>

int main() {
  using namespace medvox;
  const Shape size{96, 80, 40};  // x, y, z
  std::vector<std::int16_t> hounsfield(96 * 80 * 40);
  std::vector<std::uint8_t> truth_voxels(hounsfield.size()), label_voxels(hounsfield.size());
  const auto ct = View(hounsfield.data(), {1, 96, 80, 40}).column_major(1);  // one channel
  const auto truth = View(truth_voxels, size).column_major(), labels = View(label_voxels, size).column_major();
  for (int i = 0; i < 96 * 80 * 40; ++i) {  // a ball, with holes and a stray voxel in the scan
    truth_voxels[i] = std::hypot(i % 96 - 50, i / 96 % 80 - 40, 2.5 * (i / 96 / 80 - 20)) < 30;
    hounsfield[i] = truth_voxels[i] != (i % 76800 == 3890) ? 200 : -800;
  }

  const Context context;
  const Grid windows = Grid::windows(size, {48, 48, 24}, {Sliding::nnunet});
  ExtractOptions normalise;
  normalise.clip = {-1000, 400}, normalise.subtract = {-300}, normalise.divide = {350};
  const Call call{nullptr, [](double share) { std::cerr << '\r' << std::lround(100 * share) << '%'; }};
  Stitcher stitcher(windows, 2, labels, {Blend::nnunet, Stitched::labels});

  const std::int64_t voxels = 48 * 48 * 24;
  std::vector<float> logits(4 * 2 * voxels);  // the first class keeps 0, and the second gets the intensity
  for (const auto& [first, batch] : Batches<float>(context, windows, ct, 4, normalise, call)) {
    const std::int64_t count = batch.shape()[0];
    for (std::int64_t n = 0; n < count; ++n) std::copy_n(&batch(n, 0, 0, 0, 0), voxels, &logits[(2 * n + 1) * voxels]);
    stitcher.add(context, View(logits.data(), {count, 2, 48, 48, 24}).column_major(2));
  }
  stitcher.finish();

  keep_largest(context, labels, 1, labels);
  fill_holes(context, labels, labels);
  std::cout << compare(context, labels, truth, {0.8, 0.8, 2.0}).select({"label", "dice", "hd95"}).to_csv();
}
