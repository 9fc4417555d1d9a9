// What medvox.hpp adds to the C ABI: lifetimes, exceptions, views, and that each option reaches the library.

#include <array>
#include <cmath>
#include <iostream>
#include <medvox.hpp>

using namespace medvox;

namespace {

int failures = 0;

void check(bool holds, const char* text, int line) {
  if (!holds) std::cerr << "wrapper.cpp:" << line << ": " << text << '\n';
  failures += !holds;
}

template <class Body>
Status status_of(Body body) {
  try {
    body();
  } catch (const Error& error) {
    return error.status();
  }
  return Status::ok;
}

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define THROWS(status, ...) CHECK(status_of([&] { (void)(__VA_ARGS__); }) == Status::status)
// Default options but for some assignments to `o`.
#define WITH(Options, ...) \
  [&] {                    \
    Options o;             \
    __VA_ARGS__;           \
    return o;              \
  }()

template <class T>
bool equal(const Column<T>& column, const std::vector<T>& values) {
  return std::vector<T>(column.begin(), column.end()) == values;
}

static_assert(!std::is_convertible_v<View<const float>, MutableTensor>);
static_assert(!std::is_constructible_v<View<float>, DeviceBuffer<float>&, Shape>);
static_assert(!std::is_copy_constructible_v<Summary> && std::is_nothrow_move_constructible_v<DeviceBuffer<int>>);
static_assert(TypeOf<bool>::value.code == MEDVOX_TYPE_BOOL && TypeOf<long long>::value.bits == 64);

const Context context({Device::cpu, 0, 2});
// 2 x 6 each.
const std::vector<std::uint8_t> pred_values{1, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0};
const std::vector<int> reference_values{0, 1, 1, 1, 2, 0, 0, 0, 0, 0, 3, 2};
const std::vector<float> image_values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
const View pred(pred_values, {2, 6});
const View reference(reference_values, {2, 6});
const View image(image_values, {2, 6});
const Spacing spacing{3, 4};

void views() {
  CHECK(image(1, 2) == 9 && image.column_major()(1, 2) == 6 && image.strides() == Shape{6, 1});
  const View<const float> reversed(&image_values[11], {2, 6}, {-6, -1});
  CHECK(label_stats(context, reversed, pred, spacing)[1].float64("mean") == 11.5);
  medvox_tensor raw = image.get();
  raw.strides = nullptr;
  raw.byte_offset = 4;
  CHECK(Tensor(raw).data() == &image_values[1] && Tensor(raw).strides() == Shape{6, 1});
  const Float16 half[] = {{0x3C00}, {0x4000}};
  const BFloat16 brain[] = {{0x3F80}, {0x3F80}};
  CHECK(label_stats(context, View(half, {1, 2}), View(brain, {1, 2}), spacing)[0].float64("mean") == 1.5);
  THROWS(shape, View(image_values, {3, 6}));
  THROWS(shape, View(image_values.data(), {2, 6}, {1}));
  THROWS(device, compare(context, pred.on_gpu(), reference, spacing));
}

void tables() {
  const Column<double> outlives = compare(context, pred, reference, spacing).float64("hd");
  CHECK(equal(outlives, {8, 5, INFINITY}));
  std::string statuses;
  for (const auto& row : compare(context, pred, reference, spacing)) statuses += row.text("status") + ' ';
  CHECK(statuses == "ok ok pred_empty ");

  const Table table = Table::from_columns({{"n", std::vector<std::int64_t>{1, 200}},
                                           {"side", std::vector<std::string>{"a", "b"}},
                                           {"x", std::vector<double>{0.5, 2}}});
  std::ostringstream text;
  text << table.select({"x", "n", "side"});
  CHECK(text.str() == "  x    n  side\n0.5    1     a\n  2  200     b\n");
  CHECK(std::count_if(table.begin(), table.end(), [](Table::Row row) { return row.int64("n") > 1; }) == 1);
  CHECK(table.to_csv() == "n,side,x\n1,a,0.5\n200,b,2.0\n");
  const Table chosen = compare(context, pred, reference, spacing).select({"metric", "hd", "worst_ref_0", "label"});
  CHECK(chosen.role("label") == Role::key && chosen.role("worst_ref_0") == Role::index);
  CHECK(chosen.role("hd") == Role::score && chosen.role("metric") == Role::setting && table.role("x") == Role::none);
  THROWS(argument, table.role("y"));
  THROWS(argument, table[2]);
  THROWS(argument, table.select({"y"}));
  THROWS(type, table.float64("n"));
  THROWS(shape, Table::from_columns({table.column("n"), {"short", std::vector<double>{1}}}));
}

void errors_and_progress() {
  try {
    compare(context, pred, reference, {1, -2});
    CHECK(false);
  } catch (const std::runtime_error& error) {
    CHECK(std::string(error.what()).find("spacing[1] is -2") != std::string::npos);
  }
  CHECK(status_name(Status::null_pointer) == std::string("null_pointer") && abi_version() >= 1 && *version());

  int calls = 0;
  CHECK(compare(context, pred, reference, spacing, {}, {nullptr, [&](double) { return ++calls < 0; }}).size() == 3);
  THROWS(cancelled, compare(context, pred, reference, spacing, {}, {nullptr, [](double) { return true; }}));
  CHECK(calls > 0);
  for (int fatal = 0; fatal < calls; ++fatal) {
    int call = 0, caught = -1;
    try {
      compare(context, pred, reference, spacing, {},
              {nullptr, [&](double) { return call++ == fatal ? throw fatal : false; }});
    } catch (int thrown) {
      caught = thrown;
    }
    // A slow run reports more often, so this one may end before `fatal`.
    CHECK(call > 0 && (call > fatal ? caught == fatal && call == fatal + 1 : caught == -1));
  }
}

void distances() {
#define SCORES(...) compare(context, pred, reference, spacing, WITH(CompareOptions, __VA_ARGS__))
  CHECK(equal(SCORES(o.labels = {3, 1}).int64("label"), {3, 1}));
  const Table regions = SCORES(o.regions = {{"first", {1}}, {"rest", {2, 3}}});
  CHECK(regions[1].text("region") == "rest" && regions[1].float64("dice") == 0.5);
  THROWS(argument, SCORES(o.percentiles = {}).float64("hd95"));
  CHECK(SCORES(o.percentiles = {50})[0].float64("hd50") == 4);
  CHECK(SCORES(o.percentiles = {50}, o.convention = Convention::medpy)[1].float64("hd50") == 0);
  CHECK(SCORES(o.percentiles = {50}, o.pooling = Pooling::pooled)[1].float64("hd50") == 0);
  CHECK(SCORES(o.percentiles = {60}, o.percentile_rule = PercentileRule::step)[1].float64("hd60") == 5);
  CHECK(equal(SCORES(o.tolerances = {0, 4, 9}, o.tolerance_labels = {3, 1, 2}).float64("nsd"), {0.8, 1, 0}));
  CHECK(SCORES(o.metric = Metric::taxicab)[1].float64("hd") == 7);
  CHECK(SCORES(o.empty = Empty::constant, o.empty_value = 99)[2].float64("hd") == 99);
  CHECK(SCORES(o.ignore = 3).size() == 2);
  THROWS(shape, SCORES(o.tolerances = {1}, o.tolerance_labels = {1, 2}));
  THROWS(argument, SCORES(o.labels = {1}, o.regions = {{"rest", {2}}}));
  CHECK(surface_points(context, pred, reference, spacing).size() == 8);
  CHECK(surface_points(context, pred, reference, spacing, WITH(CompareOptions, o.surface = Surface::elements)).size() >
        8);

  const View pred_rows(pred_values, {2, 1, 6});
  const View reference_rows(reference_values, {2, 1, 6});
  const auto batch = WITH(CompareOptions, o.batch = true, o.labels = {1});
  CHECK(compare(context, pred_rows, reference_rows, Spacing::per_item({{1, 5}, {1, 1}}), batch)[0].float64("hd") == 10);
  THROWS(shape, compare(context, pred_rows, reference_rows, Spacing::per_item({{1, 5}, {1, 1}, {1, 1}}), batch));
  THROWS(shape, components(context, pred, Spacing::per_item({{1, 5}, {1, 1}})));
  CHECK(compare(context, pred_rows, reference_rows, spacing, WITH(CompareOptions, o.channels = true)).size() == 2);

  const std::vector<Table> cases{SCORES(), compare(context, reference, reference, spacing)};
  CHECK(equal(aggregate(cases).float64("hd"), {4, 2.5, INFINITY}));
  CHECK(equal(aggregate(cases, {Statistic::max, true}).float64("hd"), {8, 5, 0}));

  std::vector<float> map(12);
  distance_transform(context, reference, spacing, View(map, {2, 6}), {3, Metric::taxicab, true});
  CHECK(map[0] == 19 && map[10] == 0);
  CHECK(morphological_hausdorff(context, pred, reference, 2, {1, 0.5, View(map, {2, 6})})[0].float64("distance") == 1);
  CHECK(map[3] == 2);
  THROWS(argument, morphological_hausdorff(context, pred, reference, 2, {1, 0}));
}

void lesions() {
  CHECK(equal(overlaps(context, pred, reference, {{0}}).int64("count"), {2, 1, 1, 1, 1}));
  const LesionComparison found = compare_lesions(context, pred, reference, spacing);
  CHECK(equal(found.scores.int64("tp"), {0, 1, 0}) && found.lesions.size() == 4);
}

void shapes() {
  CHECK(equal(label_shapes(context, reference, spacing).float64("volume"), {36, 24, 12}));
  const auto whole = WITH(LabelShapesOptions, o.regions = {{"all", {1, 2, 3}}}, o.diameter = true);
  CHECK(label_shapes(context, pred, spacing, whole)[0].float64("diameter") == 20);
  const auto regions = WITH(LabelStatsOptions, o.regions = {{"both", {1, 2}}});
  CHECK(label_stats(context, image, pred, spacing, regions)[0].float64("max") == 5);
}

void clean_up() {
  std::vector<int> values{1, 1, 1, 0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 2}, out(15);
  const View map(values, {3, 5});
  keep_largest(context, map, 1, View(out, {3, 5}));
  CHECK(out[4] == 0 && out[14] == 2 && out[0] == 1);
  remove_small(context, map, spacing, 13, View(out, {3, 5}), {0, {2}});
  CHECK(out[4] == 1 && out[14] == 0);
  fill_holes(context, map, map);
  CHECK(map(1, 1) == 1 && map(1, 3) == 0);
  THROWS(argument, keep_largest(context, map, 0, map));
}

void statistics() {
  CHECK(equal(label_stats(context, image, pred, spacing, {{100}, 0}).float64("p100"), {2, 5}));
  const float odd[] = {1, NAN};
  const auto propagate = WITH(LabelStatsOptions, o.nan = NanPolicy::propagate);
  CHECK(std::isnan(
      label_stats(context, View(odd, {1, 2}), View(pred.data(), {1, 2}), spacing, propagate)[0].float64("min")));

  std::vector<std::int16_t> map(12);
  CHECK(components(context, reference, spacing).size() == 3);
  CHECK(
      equal(components(context, reference, spacing, {4, true, 1, View(map, {2, 6})}).int64("label"), {0, 2, 0, 3, 2}));
  CHECK(map[11] == 5);

  const auto options = WITH(CaseStatsOptions, o.components = true, o.connectivity = 4, o.histograms = {{2, 0, 20}});
  const Case stats = case_stats(context, image, reference, spacing, options);
  CHECK(stats.table("components").size() == 6 && equal(stats.table("histogram").int64("count"), {9, 3}));
  const auto uncropped = WITH(CaseStatsOptions, o.keep_first_axis = true);
  CHECK(case_stats(context, pred, std::nullopt, spacing, uncropped).table("crop")[0].int64("shape_0") == 2);

  Summary summary;
  const auto case_bytes = stats.to_bytes();
  summary.add(Case::from_bytes(case_bytes.data(), case_bytes.size()));
  const auto bytes = summary.to_bytes();
  summary.merge(Summary::from_bytes(bytes.data(), bytes.size()));
  CHECK(summary.table("counts")[0].int64("cases") == 2);
  THROWS(format, Summary::from_bytes(bytes.data(), 5));
}

void patches() {
  const Grid grid({2, 6}, {0, 4});
  CHECK(grid.size() == 2 && grid.shape() == Shape{2, 6} && grid.patch() == Shape{2, 4} && grid.spatial_axes() == 2);
  CHECK(grid[1].location == Shape{0, 4} && grid[1].valid_start == Shape{0, 0} && grid[1].valid_stop == Shape{2, 2});
#define LINE(...) Grid({20}, {8}, WITH(GridOptions, __VA_ARGS__))
  CHECK(LINE(o.stride = {3}).stride() == Shape{3} && LINE(o.border = Border::shift)[2].location == Shape{12});
  CHECK(LINE(o.overlap_fraction = {0.25}).stride() == Shape{6} && LINE(o.overlap_voxels = {1}).stride() == Shape{7});
  CHECK(LINE(o.offset = {-2}).offset() == Shape{-2});
  CHECK(LINE(o.max_offset = {1000}, o.seed = 1).offset() != LINE(o.max_offset = {1000}, o.seed = 2).offset());
  THROWS(shape, LINE(o.stride = {1, 1}));
  THROWS(shape, Grid({2, 6}, {2}));
  THROWS(argument, grid[2]);
  CHECK(Grid::at({2, 6}, {1, 1}, {{0, 1}, {1, 5}}).score(context, image) == std::vector<double>{2, 12});
  CHECK(grid.score(context, image, {Score::sum, Pad::constant, 0.5})[1] == 36);
  CHECK(grid.score(context, image, {Score::sum, Pad::edge})[1] == 70);
  CHECK(grid.score(context, pred, {Score::foreground})[0] == 0.25);

  const Grid line = LINE(), top = line.select({1, 5, 3}, {3, Order::highest, 9, 2, true});
  CHECK(top[0].index == 1 && top[1].index == 2 && top[2].index == filler);
  CHECK(line.select({1, 5, 3}, WITH(SelectOptions, o.below = 2)).size() == 1 && line.subset({2})[0].index == 2);
  CHECK(line.select({}, {2, Order::random}).size() == 2 && line.subset({}).select({}, {1, Order::lowest}).size() == 0);

  std::vector<float> one(8), out(12);
  const View patch(one, {1, 2, 4});
  grid.extract(context, image, patch, {Pad::reflect, 0, 1});
  CHECK(one == std::vector<float>{5, 6, 5, 4, 11, 12, 11, 10});
  grid.write_back(context, patch, View(out, {2, 6}), {1});
  CHECK(out[3] == 0 && out[4] == 5 && out[11] == 12);
  grid.stitch(context, patch, View(out, {2, 6}), {Blend::gaussian, 0.3, -1, 0});
  CHECK(out[0] == 5 && out[4] == -1);
  THROWS(argument, grid.stitch(context, patch, View(out, {2, 6}), {Blend::gaussian, -1, 0, 0}));

  std::vector<std::uint64_t> wide{7}, padded(3);
  pad(context, View(wide, {1}), {1}, View(padded, {3}), {Pad::constant, UINT64_MAX - 1});
  CHECK(padded == std::vector<std::uint64_t>{UINT64_MAX - 1, 7, UINT64_MAX - 1});
  THROWS(shape, pad(context, image, {1}, View(out, {2, 6})));
}

void sampling() {
  const Sample drawn = Grid::sample(context, reference, {2, 2}, 3, {{1}, {3}, 7});
  CHECK(drawn.centres == std::vector<Shape>(3, {1, 4}) && drawn.grid[2].location == Shape{0, 3});
  THROWS(argument, Grid::sample(context, reference, {2, 2}, 3, {{1}, {9}, 7}));
  THROWS(overflow, Grid::sample(context, reference, {2, 2}, SIZE_MAX / 2));
  THROWS(shape, Grid::sample(context, reference, {2}, 3));
}

void batches() {
  const Grid grid = Grid::windows({2, 6}, {2, 2});
  CHECK(grid.size() == 5 && Grid::windows({200}, {96}, {Sliding::nnunet, {0.5}})[1].location == Shape{35});
  std::vector<double> shares, corners;
  const Call call{nullptr, [&](double share) { shares.push_back(share); }};
  for (auto [first, patches] : Batches<double>(context, grid, image, 2, WITH(ExtractOptions, o.divide = {2}), call)) {
    CHECK(patches.shape() == Shape{first < 4 ? 2 : 1, 2, 2} && patches.strides() == Shape{4, 2, 1});
    corners.push_back(patches(0, 1, 1));
  }
  CHECK(corners == std::vector<double>{4, 5, 6} && std::is_sorted(shares.begin(), shares.end()) && shares.back() == 1);

  Batches<float> columns(context, grid, View(image_values, {1, 2, 6}).column_major(), 9);
  const View<float> all = (*columns.begin()).patches;
  CHECK(columns.size() == 1 && all.strides() == Shape{4, 4, 1, 2} && all(4, 0, 1, 0) == 10);
  CHECK(Batches<float>(context, grid.subset({}), image, 2).size() == 0);
  THROWS(argument, Batches<float>(context, grid, image, 0));
  THROWS(shape, Batches<float>(context, grid, View(image_values, {12}), 1));
  THROWS(overflow, Batches<float>(context, Grid({2, 6}, {1 << 30, 1ll << 32}), image, 1));
}

void stitching() {
  const Grid grid = Grid::windows({6}, {4});
  std::vector<float> values(12);
  std::vector<std::uint8_t> labels(6, 9), largest(6);
  Stitcher blend(grid, 2, View(values, {2, 6}));
  Stitcher classify(grid, 2, View(labels, {6}), WITH(StitcherOptions, o.output = Stitched::labels));
  THROWS(shape, blend.add(context, View(image_values, {1, 3, 4})));
  for (const auto& batch : Batches<float>(context, grid, image, 1)) {
    THROWS(argument, blend.finish());
    blend.add(context, batch.patches);
    classify.add(context, batch.patches);
  }
  blend.finish();
  classify.finish();
  argmax(context, image, View(largest, {6}));
  CHECK(values == image_values && labels == largest && largest == std::vector<std::uint8_t>(6, 1));
}

void familiar_types() {
  const std::size_t width = 4, height = 3;
  std::vector<std::int16_t> values(2 * width * height);
  const std::array<unsigned, 3> lengths{2, 4, 3};
  CHECK(View(values, {2, width, height}).shape() == Shape{2, 4, 3});
  CHECK(View(values.data(), lengths, std::vector<std::ptrdiff_t>{12, 3, 1}).strides() == Shape{12, 3, 1});
  CHECK(View(values, lengths).column_major(1).strides() == Shape{12, 1, 4});
  CHECK(Spacing(std::array<float, 2>{0.5, 2}).steps() == std::vector<double>{0.5, 2});

  const Grid grid({width, height}, std::array<int, 2>{2, 3});
  Shape starts;
  for (auto patch : grid) starts.push_back(patch.location[0]);
  CHECK(starts == Shape{0, 2});
  CHECK(fresh_seed() != fresh_seed());

  double last = 0;
  Call call;
  call.progress = [&](double share) { last = share; };
  CHECK(grid.select({}, {}, call).size() == 2 && std::exchange(last, 0) == 1);
  CHECK(Summary().table("counts", call).int64("cases")[0] == 0 && last == 1);
  call.progress = nullptr;
  CHECK(!call.progress);
}

void device() {
  if (gpu_count() == 0) return THROWS(no_gpu, DeviceBuffer<float>(1));
  const Context automatic;
  auto first = DeviceBuffer<float>::from_host(image_values);
  const auto buffer = std::move(first);
  CHECK(buffer.to_host() == image_values && device_locate(buffer.data()).kind == MemoryKind::cuda);
  CHECK(label_stats(automatic, buffer.view({2, 6}), pred, spacing)[1].float64("mean") == 1.5);
  Batches<float> on_gpu(automatic, Grid({2, 6}, {2, 3}), buffer.view({2, 6}), 1);
  const View<float> second = (*++on_gpu.begin()).patches;
  float corner = 0;
  device_copy(&corner, second.data(), sizeof corner);
  CHECK(second.memory().kind == MemoryKind::cuda && corner == 4);
  device_order_streams(0, nullptr, nullptr);
  device_synchronize(0);
  CHECK(automatic.device_bytes() > 0);
  automatic.release_memory();
  CHECK(automatic.device_bytes() == 0 && DeviceBuffer<float>(0).to_host().empty());
  THROWS(out_of_memory, label_stats(Context({Device::cuda, 0, 1, 16}), image, pred, spacing));
  THROWS(no_gpu, Context({Device::cuda, gpu_count()}));
  THROWS(shape, buffer.view({13}));
  THROWS(overflow, DeviceBuffer<float>(SIZE_MAX / 2));
}

}  // namespace

int main() {
  for (auto test : {views, tables, errors_and_progress, distances, lesions, statistics, shapes, clean_up, patches,
                    sampling, batches, stitching, familiar_types, device}) {
    test();
  }
  std::cout << gpu_count() << " GPUs, " << failures << " failures\n";
  return failures > 0;
}
