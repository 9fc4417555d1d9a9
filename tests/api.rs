//! The safe Rust API, against brute force and hand-computed values. With `MEDVOX_REQUIRE_GPU=1` it uses cuda:0 too.

use std::fmt::Debug;
use std::ops::ControlFlow;

use medvox::half::{bf16, f16};
use medvox::ndarray::{self as nd, Array, Array1, Array2, Array3, ArrayD, ArrayView3, Axis, ShapeBuilder, array, s};
use medvox::*;

const SHAPE: [usize; 3] = [5, 6, 7];
const SPACING: [f64; 3] = [2.0, 0.5, 1.25];

type Voxel = [usize; 3];

fn on_gpu() -> bool {
    std::env::var_os("MEDVOX_REQUIRE_GPU").is_some_and(|value| value == "1")
}

fn context_on(device: Device) -> Context {
    Context::new(&ContextOptions::default().device(device).threads(2)).unwrap()
}

fn context() -> Context {
    context_on(if on_gpu() { Device::Cuda } else { Device::Cpu })
}

fn default<T: Default>() -> T {
    T::default()
}

/// Values in `0..levels`.
fn noise(seed: u64, levels: u64) -> Array3<u8> {
    let mut state = seed;
    Array3::from_shape_simple_fn(SHAPE, || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((state >> 33) % levels) as u8
    })
}

/// Runs `check` on views of `array` in C order, Fortran order, flipped, with gaps, and broadcast from its first layer.
/// Each goes to the CPU, and to the GPU if there must be one.
fn in_each_layout(array: &Array3<u8>, check: impl Fn(&Context, ArrayView3<u8>)) {
    let contexts: Vec<_> = [Device::Cpu].into_iter().chain(on_gpu().then_some(Device::Cuda)).map(context_on).collect();
    let check = |view: ArrayView3<u8>| contexts.iter().for_each(|context| check(context, view));
    check(array.view());
    let mut fortran = Array3::zeros(SHAPE.f());
    fortran.assign(array);
    check(fortran.view());
    check(array.slice(s![..;-1, .., ..;-1]));
    let mut wide = Array3::from_elem(SHAPE.map(|length| 2 * length), 99);
    wide.slice_mut(s![..;2, ..;-2, 1..;2]).assign(array);
    check(wide.slice(s![..;2, ..;-2, 1..;2]));
    check(array.index_axis(Axis(0), 0).broadcast(SHAPE).unwrap());
}

fn voxels(map: ArrayView3<u8>, wanted: impl Fn(u8) -> bool) -> Vec<Voxel> {
    map.indexed_iter().filter(|(_, value)| wanted(**value)).map(|(index, _)| index.into()).collect()
}

fn steps_between(a: Voxel, b: Voxel) -> usize {
    (0..3).map(|axis| a[axis].abs_diff(b[axis])).sum()
}

/// The voxels of a label that have fewer than six face neighbours in it.
fn edges(map: ArrayView3<u8>, label: u8) -> Vec<Voxel> {
    let mask = voxels(map, |value| value == label);
    mask.iter().copied().filter(|&a| mask.iter().filter(|&&b| steps_between(a, b) == 1).count() < 6).collect()
}

fn nearest(from: Voxel, targets: &[Voxel]) -> f64 {
    let square = |to: &Voxel| (0..3).map(|i| (from[i].abs_diff(to[i]) as f64 * SPACING[i]).powi(2)).sum::<f64>();
    targets.iter().map(square).fold(f64::INFINITY, f64::min).sqrt()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-12 * expected.abs(), "{found} is not {expected}");
}

#[track_caller]
fn assert_refused<T: Debug>(outcome: Result<T>, status: Status, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.status() == status && error.to_string().contains(cause), "{error:?}");
}

#[test]
fn surface_distances_equal_brute_force() {
    let reference = noise(1, 3);
    in_each_layout(&noise(2, 3), |context, pred| {
        let scores = compare(context, pred, reference.view(), &SPACING, &default()).unwrap();
        let points = surface_points(context, pred, reference.view(), &SPACING, &default()).unwrap();
        assert_eq!(scores.int64("label").unwrap(), [1, 2]);
        let mut all = Vec::new();
        for (row, label) in [1, 2].into_iter().enumerate() {
            let (ours, theirs) = (edges(pred, label), edges(reference.view(), label));
            let mut distances: Vec<f64> = ours.iter().map(|&point| nearest(point, &theirs)).collect();
            distances.extend(theirs.iter().map(|&point| nearest(point, &ours)));
            assert_close(scores.float64("hd").unwrap()[row], distances.iter().copied().fold(0.0, f64::max));
            assert_close(scores.float64("assd").unwrap()[row], distances.iter().sum::<f64>() / distances.len() as f64);
            all.extend(distances);
        }
        assert_eq!(points.float64("distance").unwrap(), all);
    });
}

#[test]
fn a_batch_takes_a_spacing_for_each_item() {
    let (pred, reference) = (array![[[1u8, 0, 0]], [[1, 0, 0]]], array![[[0u8, 0, 1]], [[0, 0, 1]]]);
    let options = CompareOptions::default().batch(true).spacing_per_item(true);
    let run = |spacing: &[f64]| compare(&context(), pred.view(), reference.view(), spacing, &options);
    let scores = run(&[1.0, 1.0, 1.0, 4.0]).unwrap();
    assert_eq!(scores.float64("hd").unwrap(), [2.0, 8.0]);
    let worst = aggregate([&scores], &AggregateOptions::default().statistic(Statistic::Max)).unwrap();
    assert_eq!(worst.float64("hd").unwrap(), [8.0]);
    assert_refused(run(&[1.0, 1.0]), Status::Shape, "2 for each of 2 items");
    assert_refused(run(&[1.0, 1.0, 1.0, 0.0]), Status::Spacing, "spacing[1]");
    let none = pred.slice(s![..0, .., ..]);
    assert!(compare(&context(), none, none, &[], &options).unwrap().is_empty());
}

#[test]
fn distance_maps_equal_brute_force() {
    let other = noise(3, 8).mapv(|value| u8::from(value == 0));
    in_each_layout(&noise(4, 9), |context, labels| {
        let outside = voxels(labels, |value| value == 0);
        let map: Array3<f64> = distance_transform(context, labels, &SPACING, &default()).unwrap();
        assert_eq!(map, Array3::from_shape_fn(SHAPE, |index| nearest(index.into(), &outside)));
        assert_eq!(map.t().is_standard_layout(), labels.t().is_standard_layout());

        let options = MorphologicalHausdorffOptions::default().label(1);
        let masks = [labels, other.view()].map(|map| voxels(map, |value| value == 1));
        let expected = Array3::from_shape_fn(SHAPE, |index| {
            let reach = |mask: &Vec<Voxel>| mask.iter().map(|&to| steps_between(index.into(), to)).min().unwrap();
            let (to_a, to_b) = (reach(&masks[0]), reach(&masks[1]));
            if to_a.min(to_b) == 0 { to_a.max(to_b) as i32 } else { 0 }
        });
        let (_, map) = morphological_hausdorff_map::<i32, _>(context, labels, other.view(), &options).unwrap();
        assert_eq!(map, expected);
        let table = morphological_hausdorff(context, labels, other.view(), &options).unwrap();
        assert_eq!(table.float64("distance").unwrap(), [f64::from(*expected.iter().max().unwrap())]);
    });
}

#[test]
fn statistics_equal_brute_force() {
    let labels = noise(5, 3);
    in_each_layout(&noise(6, 200), |context, image| {
        let direct = label_stats(context, image, labels.view(), &SPACING, &default()).unwrap();
        let case = case_stats(context, image, Some(labels.view()), &SPACING, &default()).unwrap();
        let stored = Case::from_bytes(&case.to_bytes().unwrap()).unwrap();
        let mut summary = Summary::new();
        summary.add(&stored).unwrap();
        let summary = Summary::from_bytes(&summary.to_bytes().unwrap()).unwrap();
        for table in [direct, stored.table("labels").unwrap(), summary.table("labels").unwrap()] {
            for label in 0..3 {
                let mut values: Vec<f64> =
                    voxels(labels.view(), |value| value == label).iter().map(|&at| image[at].into()).collect();
                values.sort_by(f64::total_cmp);
                let mut keys = table.int64("label").unwrap().iter().zip(table.int64("channel").unwrap());
                let (row, count) = (keys.position(|key| key == (&label.into(), &0)).unwrap(), values.len());
                assert_eq!(table.int64("count").unwrap()[row], count as i64);
                assert_eq!(table.float64("median").unwrap()[row], values[(count - 1) / 2]);
                assert_close(table.float64("mean").unwrap()[row], values.iter().sum::<f64>() / count as f64);
            }
        }
    });
}

#[test]
fn components_equal_a_flood_fill() {
    let options = ComponentsOptions::default().connectivity(6);
    in_each_layout(&noise(7, 3), |context, labels| {
        let (mut expected, mut counts) = (Array3::<u16>::zeros(SHAPE), Vec::new());
        for seed in voxels(labels, |value| value != 0) {
            let (mut pending, mut count) = (vec![seed], 0);
            while let Some(at) = pending.pop() {
                if expected[at] == 0 {
                    (expected[at], count) = (counts.len() as u16 + 1, count + 1);
                    let alike = voxels(labels, |value| value == labels[seed]);
                    pending.extend(alike.into_iter().filter(|&next| steps_between(at, next) == 1));
                }
            }
            counts.extend((count > 0).then_some(count));
        }
        assert_eq!(components_map::<u16, _>(context, labels, &SPACING, &options).unwrap().1, expected);
        assert_eq!(components(context, labels, &SPACING, &options).unwrap().int64("count").unwrap(), counts);
    });
}

#[test]
fn patches_equal_slices_and_go_back_together() {
    let grid = Grid::new(&SHAPE, &[3, 4, 4], &GridOptions::default().stride([2, 3, 2])).unwrap();
    in_each_layout(&noise(8, 200), |context, image| {
        let mut padded = Array3::from_elem([5, 7, 8], 255);
        padded.slice_mut(s![.., ..6, ..7]).assign(&image);
        assert_eq!(pad(context, image, &[0; 3], &[0, 1, 1], &PadOptions::default().fill(255)).unwrap(), padded);
        assert_eq!(pad(context, image, &[-1, 0, 0], &[0, 0, -2], &default()).unwrap(), image.slice(s![1.., .., ..5]));

        let options = ExtractOptions::default().fill(255);
        let patches = grid.extract(context, image, &options).unwrap();
        let scores = grid.score(context, image, &ScoreOptions::default().fill(255)).unwrap();
        assert_eq!(patches.shape(), [12, 3, 4, 4]);
        for (patch, corner) in grid.locations().unwrap().outer_iter().enumerate() {
            let [z, y, x] = [0, 1, 2].map(|axis| corner[axis] as usize);
            let expected = padded.slice(s![z..z + 3, y..y + 4, x..x + 4]);
            assert_eq!(patches.index_axis(Axis(0), patch), expected);
            assert_eq!(scores[patch], expected.mapv(f64::from).sum());
        }
        assert_eq!(
            grid.extract(context, image, &options.clone().first(9)).unwrap(),
            patches.slice(s![9.., .., .., ..])
        );
        let mut batch = Array::zeros([2, 3, 4, 4].f());
        grid.extract_into(context, image, batch.view_mut(), &options.first(5)).unwrap();
        assert_eq!(batch, patches.slice(s![5..7, .., .., ..]));

        assert_eq!(grid.stitch::<f32, _>(context, patches.view(), &default()).unwrap(), image.mapv(f32::from));
        let mut flipped = Array3::zeros(SHAPE);
        grid.write_back(context, patches.view(), flipped.slice_mut(s![.., ..;-1, ..]), &default()).unwrap();
        assert_eq!(flipped.slice(s![.., ..;-1, ..]), image);
    });
}

#[test]
fn channels_and_dynamic_ranks_keep_their_axes() {
    let (context, grid) = (context(), Grid::new(&[4], &[2], &default()).unwrap());
    let image = array![[1i8, 2, 3, 4], [5, 6, 7, 8]].into_dyn();
    let patches = grid.extract(&context, image.view(), &default()).unwrap();
    assert_eq!(patches, array![[[1, 2], [5, 6]], [[3, 4], [7, 8]]].into_dyn());
    let crop = StitchOptions::default().blend(Blend::Crop);
    assert_eq!(grid.stitch::<i8, _>(&context, patches.view(), &crop).unwrap(), image);
}

#[test]
fn every_element_type_is_read_as_itself() {
    fn check<T: Element + PartialEq + Debug>(low: T, high: T, expected: [f64; 2]) {
        let (context, image, labels) = (context(), array![[low, high]], array![[false, true]]);
        let table = label_stats(&context, image.view(), labels.view(), &[1.0; 2], &default()).unwrap();
        assert_eq!(table.float64("max").unwrap(), expected, "{}", std::any::type_name::<T>());
        let wrapped = pad(&context, image.view(), &[0, 1], &[0, 0], &PadOptions::default().pad(Pad::Wrap)).unwrap();
        assert_eq!(wrapped, array![[high, low, high]]);
    }
    macro_rules! check_limits {
        ($($type:ty),+) => {$(check(<$type>::MIN, <$type>::MAX, [<$type>::MIN as f64, <$type>::MAX as f64]);)+};
    }
    check_limits!(u8, i8, u16, i16, u32, i32, u64, i64);
    check(false, true, [0.0, 1.0]);
    check(f16::from_f32(-1.5), f16::from_f32(3.0), [-1.5, 3.0]);
    check(bf16::from_f32(-1.5), bf16::from_f32(3.0), [-1.5, 3.0]);
    check(-1.5f32, 3.0, [-1.5, 3.0]);
    check(-1.5f64, 3.0, [-1.5, 3.0]);
}

/// Any other byte in a `bool` would be undefined behaviour.
#[test]
fn a_bool_result_holds_only_0_and_1() {
    let (context, mask) = (Context::default(), array![[true, false, true], [true, true, false]]);
    for mode in [Pad::Constant, Pad::Minimum, Pad::Maximum, Pad::Mean, Pad::Median, Pad::LinearRamp] {
        let padded = pad(&context, mask.view(), &[3, 3], &[3, 3], &PadOptions::default().pad(mode).fill(1)).unwrap();
        assert!(bytemuck::cast_slice::<bool, u8>(padded.as_slice().unwrap()).iter().all(|&byte| byte <= 1));
    }
    assert_refused(
        pad(&context, mask.view(), &[1, 1], &[0, 0], &PadOptions::default().fill(2)),
        Status::Argument,
        "fill",
    );
    assert_refused(components_map::<bool, _>(&context, mask.view(), &[1.0; 2], &default()), Status::Type, "map");
    assert_refused(distance_transform::<bool, _>(&context, mask.view(), &[1.0; 2], &default()), Status::Type, "out");
    let grid = Grid::new(&[6], &[3], &default()).unwrap();
    for blend in [Blend::Mean, Blend::Crop] {
        let options = StitchOptions::default().blend(blend);
        assert_refused(grid.stitch::<bool, _>(&context, mask.mapv(u8::from).view(), &options), Status::Type, "out");
    }
}

#[test]
fn bad_shapes_and_lengths_are_refused() {
    let (context, map) = (context(), noise(9, 3));
    let map = map.view();
    for spacing in [&[][..], &[1.0], &[1.0; 2], &[1.0; 4]] {
        assert_refused(compare(&context, map, map, spacing, &default()), Status::Shape, "spatial");
        assert_refused(label_stats(&context, map, map, spacing, &default()), Status::Shape, "spatial");
        assert_refused(components(&context, map, spacing, &default()), Status::Shape, "spatial");
        assert_refused(distance_transform::<f32, _>(&context, map, spacing, &default()), Status::Shape, "spatial");
    }
    assert_refused(compare(&context, map, map.t(), &SPACING, &default()), Status::Shape, "reference");
    for rank in [0, 1, 4, 9] {
        let odd = ArrayD::<u8>::zeros(vec![1; rank]);
        assert_refused(morphological_hausdorff(&context, odd.view(), odd.view(), &default()), Status::Shape, "a has");
    }
    assert_refused(pad(&context, map, &[1; 2], &[1; 3], &default()), Status::Shape, "before has 2");
    assert_refused(pad(&context, map, &[0; 3], &[-6; 3], &default()), Status::Shape, "length of -1");
    assert_refused(Grid::new(&[], &[], &default()), Status::Shape, "axes");
    assert_refused(Grid::new(&[4; 5], &[2; 5], &default()), Status::Shape, "axes");
    assert_refused(Grid::new(&[4; 2], &[2; 2], &GridOptions::default().stride([1])), Status::Shape, "stride");
    assert_refused(Grid::at(&[4; 2], &[2; 2], Array2::zeros((2, 3)).view()), Status::Shape, "locations");
    let grid = Grid::new(&[4], &[2], &default()).unwrap();
    assert_refused(grid.extract(&context, map, &default()), Status::Shape, "image");
    assert_refused(grid.stitch::<f32, _>(&context, nd::arr0(1u8).view(), &default()), Status::Shape, "patches");
    assert_refused(grid.select(Some(&[1.0]), &default()), Status::Shape, "scores");
}

#[test]
fn bad_values_are_refused() {
    let (context, map) = (context(), array![[1u8, 1], [2, 0]]);
    let (map, grid) = (map.view(), Grid::new(&[4], &[2], &default()).unwrap());
    assert_refused(components(&context, array![[0.5f32]].view(), &[1.0; 2], &default()), Status::Label, "0.5");
    assert_refused(Case::from_bytes(&Summary::new().to_bytes().unwrap()), Status::Format, "");
    assert_refused(Summary::new().table("none"), Status::Argument, "none");
    assert_refused(Context::new(&ContextOptions::default().device(Device::Cuda).device_id(-1)), Status::NoGpu, "");
    let stitch = |options: StitchOptions| grid.stitch::<f32, _>(&context, map, &options);
    assert_refused(stitch(StitchOptions::default().first(1)), Status::Argument, "stitch_into");
    let past_the_end = ExtractOptions::default().first(usize::MAX);
    assert_refused(grid.extract(&context, array![1u8, 2, 3, 4].view(), &past_the_end), Status::Argument, "index");

    // C cannot express these.
    assert_refused(stitch(StitchOptions::default().blend(Blend::Gaussian).sigma(0.0)), Status::Argument, "sigma");
    let no_share = MorphologicalHausdorffOptions::default().percent(0.0);
    assert_refused(morphological_hausdorff(&context, map, map, &no_share), Status::Argument, "percent");
    let run = |options: CompareOptions| compare(&context, map, map, &[1.0; 2], &options);
    let named = |name| CompareOptions::default().regions([Region::new(name, [1])]);
    assert_refused(run(named("a\0b")), Status::Argument, "zero byte");
    assert_refused(run(named("a").labels([1])), Status::Argument, "both");
    assert_refused(run(CompareOptions::default().tolerance_labels([1])), Status::Argument, "tolerance_labels");
    let ranges = CaseStatsOptions::default().histogram_ranges([[0.0, 1.0]]);
    assert_refused(case_stats(&context, map, Some(map), &[1.0; 2], &ranges), Status::Argument, "histogram_ranges");
}

#[test]
fn an_output_between_the_elements_of_its_input_is_refused() {
    let (grid, mut both) = (Grid::new(&[4], &[4], &default()).unwrap(), Array1::<u8>::zeros(8));
    let (even, odd) = both.multi_slice_mut((s![..;2], s![1..;2]));
    let outcome = grid.extract_into(&context(), even.view(), odd.insert_axis(Axis(0)), &default());
    assert_refused(outcome, Status::Layout, "patches overlaps image");
}

#[test]
fn a_huge_result_is_an_error() {
    let (context, voxel) = (context(), array![[1u8]]);
    let padded = |width| pad(&context, voxel.view(), &[width; 2], &[0; 2], &default());
    assert_refused(padded(1 << 30), Status::OutOfMemory, "cannot allocate");
    assert_refused(padded(1 << 40), Status::Overflow, "out");
    assert_refused(padded(i64::MAX), Status::Overflow, "before");
    assert_refused(Grid::new(&[usize::MAX], &[1], &default()), Status::Overflow, "shape");

    let grid = Grid::new(&[1 << 28; 2], &[1; 2], &default()).unwrap();
    assert_refused(grid.locations(), Status::OutOfMemory, "cannot allocate");
    let one = grid.subset(&[0]).unwrap();
    let stitched = one.stitch::<f32, _>(&context, voxel.view().insert_axis(Axis(0)), &default());
    assert_refused(stitched, Status::OutOfMemory, "cannot allocate");
    let endless = voxel.broadcast([1 << 30; 2]).unwrap();
    assert_refused(distance_transform::<f32, _>(&context, endless, &[1.0; 2], &default()), Status::Overflow, "labels");
}

#[test]
fn empty_arrays_give_empty_results() {
    let (context, none) = (context(), Array3::<u8>::zeros([4, 0, 3]));
    assert!(compare(&context, none.view(), none.view(), &SPACING, &default()).unwrap().is_empty());
    assert!(label_stats(&context, none.view(), none.view(), &SPACING, &default()).unwrap().is_empty());
    assert_eq!(distance_transform::<f32, _>(&context, none.view(), &SPACING, &default()).unwrap().dim(), none.dim());
    assert!(aggregate([], &default()).unwrap().is_empty());
    assert_eq!(pad(&context, nd::arr0(7u8).view(), &[], &[], &default()).unwrap(), nd::arr0(7));
}

#[test]
fn progress_rises_and_can_cancel() {
    let (context, map) = (context(), noise(10, 3));
    let run = |call: Call| label_stats(call, map.view(), map.view(), &SPACING, &default());
    let mut shares = Vec::new();
    let watched = run(Call::new(&context).progress(|share| {
        shares.push(share);
        ControlFlow::Continue(())
    }));
    assert!(shares.is_sorted() && shares.first() == Some(&0.0) && shares.last() == Some(&1.0), "{shares:?}");

    let stop_late = |share| if share > 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_refused(run(Call::new(&context).progress(stop_late)), Status::Cancelled, "cancelled");
    let panicking = || run(Call::new(&context).progress(|_| std::panic::resume_unwind(Box::new(42))));
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(panicking)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&42));
    assert_eq!(run(Call::new(&context)).unwrap().to_csv().unwrap(), watched.unwrap().to_csv().unwrap());
    assert_eq!(context.device_bytes() > 0, on_gpu());
    context.release_memory().unwrap();
    assert_eq!(context.device_bytes(), 0);
}

#[test]
fn a_table_names_what_it_lacks() {
    let table = components(&context(), array![[4u8, 4]].view(), &[1.0, 0.25], &default()).unwrap();
    assert_eq!(table.column("volume").unwrap(), Column::Float64(&[0.5]));
    assert_eq!((table.role("start_0"), table.role("none")), (Some(Role::Index), None));
    assert_refused(table.column("none"), Status::Argument, "it has label, component");
    assert_refused(table.float64("label"), Status::Type, "label");
    let shown = table.to_string();
    let row: Vec<_> = shown.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row, ["4", "1", "2", "0.5", "0", "0", "1", "2"]);
}

/// These are promised, so losing one must fail to compile.
const _: () = {
    const fn shareable<T: Send + Sync + Debug + 'static>() {}
    shareable::<(Context, Grid, Table, Case, Summary, Error)>();
};
