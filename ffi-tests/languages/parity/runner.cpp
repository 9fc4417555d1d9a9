// Runs cases.txt through medvox.hpp.

#include <iostream>
#include <map>
#include <medvox.hpp>

namespace {

using namespace medvox;

template <class T>
using Choices = std::map<std::string, T>;

const Choices<Convention> CONVENTIONS{{"monai", Convention::monai},
                                      {"medpy", Convention::medpy},
                                      {"deepmind", Convention::deepmind},
                                      {"itk", Convention::itk}};
const Choices<Metric> METRICS{
    {"euclidean", Metric::euclidean}, {"taxicab", Metric::taxicab}, {"chessboard", Metric::chessboard}};
const Choices<Border> BORDERS{
    {"pad", Border::pad}, {"drop", Border::drop}, {"shift", Border::shift}, {"trailing", Border::trailing}};
const Choices<Pad> PADS{{"constant", Pad::constant},
                        {"edge", Pad::edge},
                        {"wrap", Pad::wrap},
                        {"reflect", Pad::reflect},
                        {"symmetric", Pad::symmetric}};
const Choices<Blend> BLENDS{{"mean", Blend::mean}, {"gaussian", Blend::gaussian}, {"crop", Blend::crop}};

template <class T = std::string>
T read() {
  T value;
  if (!(std::cin >> value)) throw std::runtime_error("cannot read the cases");
  return value;
}

template <class T>
std::vector<T> numbers(std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(read<double>());
  return values;
}

std::size_t voxels(const Shape& shape) {
  std::size_t count = 1;
  for (std::int64_t length : shape) count *= static_cast<std::size_t>(length);
  return count;
}

// The members are read in this order.
struct Scene {
  std::size_t axes = read<std::size_t>();
  Shape shape = numbers<std::int64_t>(axes);
  std::vector<double> spacing = numbers<double>(axes);
  std::vector<std::uint8_t> pred = numbers<std::uint8_t>(voxels(shape));
  std::vector<std::uint8_t> ref = numbers<std::uint8_t>(voxels(shape));
  std::vector<float> image = numbers<float>(voxels(shape));
};

template <class Values>
void print(const std::string& name, const std::string& key, const Values& values) {
  std::cout << name << ' ' << key;
  for (const auto& value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

void print(const std::string& name, const Table& table) {
  for (const std::string& key : table.names()) {
    std::visit([&](const auto& values) { print(name, key, values); }, table.column(key).values);
  }
}

void print_locations(const std::string& name, const Grid& grid) {
  Shape locations;
  for (const Patch one : grid) locations.insert(locations.end(), one.location.begin(), one.location.end());
  print(name, "locations", locations);
}

void clean_up(const Context& context, const Scene& scene, const std::string& name) {
  const std::string rule = read();
  const CleanUpOptions options{read<int>(), {}};
  std::vector<std::uint8_t> values = scene.ref;
  const View map(values, scene.shape);
  if (rule == "largest") keep_largest(context, map, 1, map, options);
  if (rule == "small") remove_small(context, map, std::vector<double>(scene.axes, 1), 3, map, options);
  if (rule == "holes") fill_holes(context, map, map, options);
  print(name, "map", std::vector<int>(values.begin(), values.end()));
}

void sample(const Context& context, const Scene& scene, const std::string& name) {
  SampleOptions options;
  options.seed = read<std::uint64_t>();
  const Sample drawn =
      Grid::sample(context, View(scene.ref, scene.shape), numbers<std::int64_t>(scene.axes), 5, options);
  Shape centres;
  for (const Shape& centre : drawn.centres) centres.insert(centres.end(), centre.begin(), centre.end());
  print(name, "centres", centres);
  print_locations(name, drawn.grid);
}

void patch_and_stitch(const Context& context, const Scene& scene, const std::string& name) {
  GridOptions layout;
  ExtractOptions extract;
  StitchOptions stitch;
  layout.border = BORDERS.at(read());
  extract.pad = PADS.at(read());
  extract.fill = stitch.fill = read<double>();
  stitch.blend = BLENDS.at(read());
  const Shape patch = numbers<std::int64_t>(scene.axes);
  layout.stride = numbers<std::int64_t>(scene.axes);
  layout.offset = numbers<std::int64_t>(scene.axes);
  const Grid grid(scene.shape, patch, layout);
  print_locations(name, grid);

  Shape stack{static_cast<std::int64_t>(grid.size())};
  stack.insert(stack.end(), patch.begin(), patch.end());
  std::vector<float> patches(voxels(stack)), stitched(voxels(scene.shape));
  grid.extract(context, View(scene.image, scene.shape), View(patches, stack), extract);
  print(name, "patches", patches);
  for (std::size_t i = 0; i < patches.size(); ++i) patches[i] += static_cast<float>(i / voxels(patch));
  grid.stitch(context, View(patches, stack), View(stitched, scene.shape), stitch);
  print(name, "stitched", stitched);
}

void run_case(const Context& context, const Scene& scene, const std::string& operation, const std::string& name) {
  const View pred(scene.pred, scene.shape), ref(scene.ref, scene.shape);
  const View image(scene.image, scene.shape);
  const Spacing spacing(scene.spacing);
  std::vector<std::int32_t> map(voxels(scene.shape));
  if (operation == "compare") {
    CompareOptions options;
    options.convention = CONVENTIONS.at(read());
    options.metric = METRICS.at(read());
    options.percentiles = {read<double>()};
    options.tolerances = {read<double>()};
    print(name, compare(context, pred, ref, spacing, options));
  } else if (operation == "overlaps") {
    print(name, overlaps(context, pred, ref, {{read<std::int64_t>()}}));
  } else if (operation == "lesions") {
    LesionOptions options;
    CompareOptions scoring;
    options.matching = read() == "greedy" ? Matching::greedy : Matching::bipartite;
    options.threshold = read<double>();
    scoring.tolerances = {read<double>()};
    const LesionComparison found = compare_lesions(context, pred, ref, spacing, options, scoring);
    print(name, read() == "lesions" ? found.lesions : found.scores);
  } else if (operation == "label_stats") {
    LabelStatsOptions options;
    options.percentiles = {read<double>()};
    options.ignore = read<std::int64_t>();
    print(name, label_stats(context, image, ref, spacing, options));
  } else if (operation == "defaults") {
    print(name, read() == "compare" ? compare(context, pred, ref, spacing) : label_stats(context, image, ref, spacing));
  } else if (operation == "morphological") {
    MorphologicalHausdorffOptions options;
    options.label = read<std::int64_t>();
    options.percent = read<double>();
    options.map = View(map, scene.shape);
    print(name, morphological_hausdorff(context, pred, ref, spacing.spatial_axes(), options));
    print(name, "map", map);
  } else if (operation == "components") {
    ComponentsOptions options;
    options.connectivity = read<int>();
    options.map = View(map, scene.shape);
    print(name, components(context, ref, spacing, options));
    print(name, "map", map);
  } else if (operation == "transform") {
    DistanceTransformOptions options;
    options.label = read<std::int64_t>();
    options.metric = METRICS.at(read());
    options.to_mask = read<bool>();
    std::vector<double> distances(map.size());
    distance_transform(context, ref, spacing, View(distances, scene.shape), options);
    print(name, "map", distances);
  } else if (operation == "shapes") {
    LabelShapesOptions options;
    options.diameter = true;
    print(name, label_shapes(context, ref, spacing, options));
  } else if (operation == "clean_up") {
    clean_up(context, scene, name);
  } else if (operation == "windows") {
    print_locations(name, Grid::windows(scene.shape, numbers<std::int64_t>(scene.axes)));
  } else if (operation == "sample") {
    sample(context, scene, name);
  } else if (operation == "grid") {
    patch_and_stitch(context, scene, name);
  } else {
    throw std::runtime_error("unknown operation " + operation);
  }
}

}  // namespace

int main() {
  std::cout.precision(17);
  const Context context;
  std::optional<Scene> scene;
  for (std::string word; std::cin >> word;) {
    if (word[0] == '#') {
      std::getline(std::cin, word);
    } else if (word == "scene") {
      scene = Scene{};
    } else {
      run_case(context, scene.value(), word, read());
    }
  }
}
