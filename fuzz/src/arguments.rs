//! The C ABI's descriptors and options.
#![allow(clippy::needless_update)]

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use medvox::ffi::context::*;
use medvox::ffi::distances::compare::*;
use medvox::ffi::distances::lesions::*;
use medvox::ffi::distances::morphological::*;
use medvox::ffi::distances::overlaps::*;
use medvox::ffi::distances::transform::*;
use medvox::ffi::labels::clean_up::*;
use medvox::ffi::labels::components::*;
use medvox::ffi::patches::argmax::*;
use medvox::ffi::patches::grid::*;
use medvox::ffi::patches::pad::*;
use medvox::ffi::patches::patch::*;
use medvox::ffi::patches::sample::*;
use medvox::ffi::patches::stitcher::*;
use medvox::ffi::patches::windows::*;
use medvox::ffi::stats::case::*;
use medvox::ffi::stats::label_stats::*;
use medvox::ffi::stats::shapes::*;
use medvox::ffi::stats::summary::*;
use medvox::ffi::status::*;
use medvox::ffi::table::*;
use medvox::ffi::table_text::*;
use medvox::ffi::tensor::medvox_tensor;

use crate::draw::Draw;

fn succeeded(status: medvox_status) -> bool {
    status == MEDVOX_OK
}

/// Calls an export with an error appended, and says whether it succeeded.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = medvox_error { message: [0; 512] };
        // SAFETY: every pointer that `Draw` gives is null or valid for its count.
        let (status, message) = unsafe { ($function($($argument,)* &mut error), CStr::from_ptr(error.message.as_ptr())) };
        assert_ne!(status, MEDVOX_ERROR_INTERNAL, "{message:?}");
        assert_eq!(succeeded(status), message.is_empty());
        succeeded(status)
    }};
}

/// A pointer to an options struct with these fields set and the rest zero. Rarely it is an older, shorter one.
macro_rules! options {
    ($draw:ident, $type:ident { $($field:ident: $value:expr),* }) => {
        &$type {
            struct_size: if $draw.rarely() { $draw.below(size_of::<$type>()) } else { size_of::<$type>() },
            $($field: $value,)*
            // SAFETY: zero is every field's default.
            ..unsafe { std::mem::zeroed() }
        }
    };
}

/// The handles of one run.
struct Handles {
    context: *mut medvox_context,
    tables: [*mut medvox_table; 2],
    grids: [*mut medvox_grid; 2],
    case: *mut medvox_case,
    summary: *mut medvox_summary,
    stitcher: *mut medvox_stitcher,
}

impl Drop for Handles {
    fn drop(&mut self) {
        // SAFETY: each is null or came from the library.
        unsafe {
            self.tables.into_iter().for_each(|table| medvox_table_free(table));
            self.grids.into_iter().for_each(|grid| medvox_grid_free(grid));
            medvox_stitcher_free(self.stitcher);
            medvox_case_free(self.case);
            medvox_summary_free(self.summary);
            medvox_context_free(self.context);
        }
    }
}

pub fn check(bytes: &[u8]) {
    let d = &mut Draw::new(bytes);
    let h = &mut Handles {
        context: null_mut(),
        tables: [null_mut(); 2],
        grids: [null_mut(); 2],
        case: null_mut(),
        summary: null_mut(),
        stitcher: null_mut(),
    };
    let one_thread = medvox_context_options {
        struct_size: size_of::<medvox_context_options>(),
        device: 0,
        device_id: 0,
        threads: 1,
        max_device_bytes: 0,
    };
    assert!(call!(medvox_context_new(&one_thread, &mut h.context)));
    let rank = 2 + d.below(2);
    let (shape, axes) = (d.shape(rank), if d.rarely() { d.choice(5) } else { rank as i32 });
    [compare, statistics, label_map, patches, pad, shapes, clean_up, inference][d.below(8)](d, h, &shape, axes);
    h.tables.into_iter().for_each(|table| spell(d, table));
}

fn spell(d: &mut Draw, table: *const medvox_table) {
    let [mut aligned, mut csv] = [null_mut(); 2];
    call!(medvox_table_to_text(table, null(), d.below(4), d.below(100), &mut aligned));
    call!(medvox_table_to_csv(table, null(), &mut csv));
    // SAFETY: each is null or came from the library.
    [aligned, csv].into_iter().for_each(|text| unsafe { medvox_text_free(text) });
}

fn tensor(d: &mut Draw, shape: &[i64]) -> medvox_tensor {
    let dtype = d.dtype();
    d.tensor(shape, dtype)
}

fn after(d: &mut Draw, leading: usize, shape: &[i64]) -> Vec<i64> {
    (0..leading).map(|_| d.below(4) as i64).chain(shape.iter().copied()).collect()
}

fn lesions(
    d: &mut Draw,
    h: &mut Handles,
    [pred, reference]: [&medvox_tensor; 2],
    (axes, spacing): (i32, *const f64),
    scoring: &medvox_compare_options,
) {
    let has_threshold = d.choice(2);
    let options = options!(
        d,
        medvox_lesion_options {
            instances: d.choice(2),
            connectivity: [0, 4, 6, 18][d.below(4)],
            matching: d.choice(3),
            score: d.choice(2),
            threshold: if has_threshold == 0 { 0.0 } else { d.float() },
            has_threshold: has_threshold,
            dilation: d.choice(3),
            min_volume: d.float()
        }
    );
    let [lesions, scores] = &mut h.tables;
    call!(medvox_compare_lesions(h.context, pred, reference, axes, spacing, options, scoring, lesions, scores, null()));
}

fn compare(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let (batch, channels) = (d.below(2), d.below(2));
    let shape = after(d, batch + channels, shape);
    let (pred, reference, spacing) = (tensor(d, &shape), tensor(d, &shape), d.floats(3 * 4));
    let [labels, regions, percentiles, tolerances, ignored] = [(); 5].map(|()| d.below(4));
    let options = options!(
        d,
        medvox_compare_options {
            convention: d.choice(4),
            surface: d.choice(4),
            pooling: d.choice(3),
            percentile_rule: d.choice(3),
            metric: d.choice(3),
            empty: d.choice(4),
            empty_value: d.float(),
            labels: d.integers(labels),
            label_count: labels,
            region_sizes: d.integers(regions),
            region_count: regions,
            percentiles: d.floats(percentiles),
            percentile_count: percentiles,
            tolerances: d.floats(tolerances),
            tolerance_labels: d.integers(tolerances),
            tolerance_count: tolerances,
            ignore: d.integer(),
            has_ignore: d.choice(2),
            channels: channels as i32,
            batch: batch as i32,
            spacing_per_item: d.choice(2),
            both_empty: d.choice(2),
            ignore_labels: d.integers(ignored),
            ignore_label_count: ignored
        }
    );
    match d.below(4) {
        0 => return lesions(d, h, [&pred, &reference], (axes, spacing), options),
        1 => {
            let options = options!(d, medvox_overlaps_options { ignore: d.integers(ignored), ignore_count: ignored });
            call!(medvox_overlaps(h.context, &pred, &reference, options, &mut h.tables[0], null()))
        }
        choice => {
            let function = [medvox_compare, medvox_surface_points][choice - 2];
            call!(function(h.context, &pred, &reference, axes, spacing, options, &mut h.tables[0], null()))
        }
    };
    let options = options!(d, medvox_aggregate_options { statistic: d.choice(4), skip_misses: d.choice(2) });
    call!(medvox_aggregate([h.tables[0].cast_const(); 2].as_ptr(), d.below(3), options, &mut h.tables[1]));
}

fn statistics(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let channels = d.below(2);
    let image = after(d, channels, shape);
    let (image, labels, spacing) = (tensor(d, &image), tensor(d, shape), d.floats(3));
    let [percentiles, histograms, rows, regions] = [4, 3, 4, 3].map(|end| d.below(end));
    let options = options!(
        d,
        medvox_label_stats_options {
            percentiles: d.floats(percentiles),
            percentile_count: percentiles,
            ignore: d.integer(),
            has_ignore: d.choice(2),
            nan: d.choice(2),
            labels: d.integers(rows),
            label_count: rows,
            region_sizes: d.integers(regions),
            region_count: regions
        }
    );
    call!(medvox_label_stats(h.context, &image, &labels, axes, spacing, options, &mut h.tables[0], null()));
    let options = options!(
        d,
        medvox_case_stats_options {
            percentiles: options.percentiles,
            percentile_count: percentiles,
            ignore: d.integer(),
            has_ignore: d.choice(2),
            nan: d.choice(2),
            components: d.choice(2),
            connectivity: [0, 4, 6, 8, 18, 26][d.below(6)],
            keep_first_axis: d.choice(2),
            histogram_bins: d.integers(histograms),
            histogram_ranges: d.floats(2 * histograms),
            histogram_count: histograms
        }
    );
    let labels = if d.below(4) == 3 { null() } else { &raw const labels };
    if call!(medvox_case_stats(h.context, &image, labels, axes, spacing, options, &mut h.case, null())) {
        assert!(call!(medvox_summary_new(&mut h.summary)) && call!(medvox_summary_add(h.summary, h.case)));
        // Whatever can be stored must open again.
        let mut size = 0;
        call!(medvox_summary_to_bytes(h.summary, null_mut(), 0, &mut size));
        let (bytes, mut restored) = (d.room(size.div_ceil(8)), null_mut());
        assert!(call!(medvox_summary_to_bytes(h.summary, bytes, size, &mut size)));
        assert!(call!(medvox_summary_from_bytes(bytes, size, &mut restored)));
        // SAFETY: it came from the library.
        unsafe { medvox_summary_free(restored) };
        let name =
            [c"geometry", c"crop", c"foreground", c"pooled", c"labels", c"label_geometry", c"histogram"][d.below(7)];
        assert!(call!(medvox_summary_table(h.summary, name.as_ptr(), &mut h.tables[1])));
    }
}

fn label_map(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let (a, b, out, spacing) = (tensor(d, shape), tensor(d, shape), tensor(d, shape), d.floats(3));
    let out = [null(), &raw const out, &raw const out, &raw const a][d.below(4)];
    let options = options!(
        d,
        medvox_components_options {
            connectivity: [0, 4, 6, 8, 18, 26][d.below(6)],
            background: d.choice(2),
            has_ignore: d.choice(2),
            ignore: d.integer()
        }
    );
    call!(medvox_components(h.context, &a, axes, spacing, options, out, &mut h.tables[0], null()));
    let options = options!(
        d,
        medvox_morphological_hausdorff_options { percent: d.float(), has_label: d.choice(2), label: d.integer() }
    );
    call!(medvox_morphological_hausdorff(h.context, &a, &b, axes, options, out, &mut h.tables[1], null()));
    let options = options!(
        d,
        medvox_distance_transform_options {
            metric: d.choice(3),
            to_mask: d.choice(2),
            has_label: d.choice(2),
            label: d.integer()
        }
    );
    call!(medvox_distance_transform(h.context, &a, axes, spacing, options, out, null()));
}

fn patches(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let lengths: Vec<_> =
        (0..4).map(|axis| if d.rarely() { d.integer() } else { *shape.get(axis).unwrap_or(&1) }).collect();
    let (lengths, size, count) = (d.list(&lengths), d.integers(4), d.below(5));
    let options = options!(
        d,
        medvox_grid_options {
            border: d.choice(4),
            stride: d.integers(4),
            overlap_fraction: d.floats(4),
            overlap_voxels: d.integers(4),
            offset: d.integers(4),
            max_offset: d.integers(4),
            seed: d.any()
        }
    );
    match d.below(2) {
        0 => call!(medvox_grid_new(axes, lengths, size, options, &mut h.grids[0])),
        _ => call!(medvox_grid_new_at(axes, lengths, size, d.integers(4 * count), count, &mut h.grids[0])),
    };
    // SAFETY: the grid is null or live.
    let length = |grid| unsafe { medvox_grid_count(grid) };
    let scored = length(h.grids[0]).min(64);
    let options = options!(
        d,
        medvox_select_options {
            has_below: d.choice(2),
            has_above: d.choice(2),
            below: d.float(),
            above: d.float(),
            order: d.choice(4),
            has_count: 1,
            count: d.below(9),
            fill_up: d.choice(2),
            seed: d.any()
        }
    );
    let narrowed = match d.below(3) {
        0 => call!(medvox_grid_subset(h.grids[0], d.integers(count), count, &mut h.grids[1])),
        // Selecting walks the whole grid, which is no fault but is slow.
        1 if length(h.grids[0]) < 1 << 16 => {
            call!(medvox_grid_select(h.grids[0], d.floats(scored), scored, options, &mut h.grids[1]))
        }
        _ => false,
    };
    let (grid, mut patch) = (h.grids[usize::from(narrowed)], [0; 4]);
    call!(medvox_grid_geometry(grid, null_mut(), patch.as_mut_ptr(), null_mut(), null_mut()));
    call!(medvox_grid_locations(
        grid,
        d.integer() as usize,
        count,
        d.room(3 * count),
        d.room(6 * count),
        d.room(count)
    ));

    let (has_first, channels, dtype) = (d.below(2), d.below(2), d.dtype());
    let image = after(d, channels, shape);
    let batch = [[length(grid), count][has_first] as i64];
    let stack_shape = [&batch, &image[..channels], &patch[..shape.len()]].concat();
    let (out, image, stack) = (tensor(d, &image), d.tensor(&image, dtype), d.tensor(&stack_shape, dtype));
    let (has_first, first) = (has_first as i32, d.integer() as usize);
    let options = options!(
        d,
        medvox_extract_options { pad: d.choice(6), has_first: has_first, first: first, fill: d.float().floor() }
    );
    call!(medvox_grid_extract(h.context, grid, &image, options, &stack, null()));
    let ([clip, subtract, divide], converted) = ([(); 3].map(|()| d.below(3)), tensor(d, &stack_shape));
    let options = &medvox_extract_options {
        convert: d.choice(2),
        clip: d.floats(2 * clip),
        clip_count: clip,
        subtract: d.floats(subtract),
        subtract_count: subtract,
        divide: d.floats(divide),
        divide_count: divide,
        ..*options
    };
    call!(medvox_grid_extract(h.context, grid, &image, options, &converted, null()));
    let options = options!(
        d,
        medvox_stitch_options {
            blend: d.choice(5),
            has_first: has_first,
            first: first,
            sigma: d.float(),
            fill_integer: d.integer()
        }
    );
    call!(medvox_grid_stitch(h.context, grid, &stack, options, &out, null()));
    let options = options!(d, medvox_write_back_options { has_first: has_first, first: first });
    call!(medvox_grid_write_back(h.context, grid, &stack, options, &image, null()));
    // A score adds up the whole patch, padding included.
    if patch.iter().all(|&size| size < 100) {
        let (options, scored) = (
            options!(d, medvox_score_options { score: d.choice(2), pad: d.choice(6), fill: d.float() }),
            length(grid).min(64),
        );
        call!(medvox_grid_score(h.context, grid, &image, options, d.room(scored), scored, null()));
    }
}

fn pad(d: &mut Draw, h: &mut Handles, shape: &[i64], _: i32) {
    let (dtype, padded) = (d.dtype(), shape.iter().map(|length| length + d.below(9) as i64 - 1).collect::<Vec<_>>());
    let (image, out) = (d.tensor(shape, dtype), d.tensor(&padded, dtype));
    let options =
        options!(d, medvox_pad_options { pad: d.choice(10), fill: d.float().floor(), fill_integer: d.integer() });
    call!(medvox_pad(h.context, &image, d.integers(8), options, &out, null()));
}

fn shapes(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let (labels, spacing, [rows, regions, has_axis]) =
        (tensor(d, shape), d.floats(3), [4, 3, 2].map(|end| d.below(end)));
    let options = options!(
        d,
        medvox_label_shapes_options {
            labels: d.integers(rows),
            label_count: rows,
            region_sizes: d.integers(regions),
            region_count: regions,
            components: d.choice(2),
            connectivity: [0, 4, 6, 18][d.below(4)],
            diameter: d.choice(2),
            has_slice_axis: has_axis as i32,
            slice_axis: if has_axis == 0 { 0 } else { d.choice(3) }
        }
    );
    call!(medvox_label_shapes(h.context, &labels, axes, spacing, options, &mut h.tables[0], null()));
}

fn clean_up(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let (dtype, labels) = (d.dtype(), d.below(3));
    let (map, other) = (d.tensor(shape, dtype), d.tensor(shape, dtype));
    let out = [&other, &map][d.below(2)];
    let options = options!(
        d,
        medvox_clean_up_options {
            connectivity: [0, 4, 6, 8, 18, 26][d.below(6)],
            labels: d.integers(labels),
            label_count: labels
        }
    );
    call!(medvox_fill_holes(h.context, &map, axes, options, out, null()));
    call!(medvox_remove_small(h.context, &map, axes, d.floats(3), d.float(), options, out, null()));
    call!(medvox_keep_largest(h.context, &map, axes, d.integer() as usize, options, out, null()));
}

/// Windows or drawn patches, through a stitcher.
fn inference(d: &mut Draw, h: &mut Handles, shape: &[i64], axes: i32) {
    let (size, labels, [count, weights, channels]) =
        (d.integers(4), tensor(d, shape), [6, 3, 4].map(|end| d.below(end)));
    if d.below(2) == 0 {
        let (lengths, overlap) = (d.list(&[shape, &[1, 1]].concat()), d.floats(4));
        let options = options!(d, medvox_windows_options { convention: d.choice(2), overlap: overlap });
        call!(medvox_grid_windows(axes, lengths, size, options, &mut h.grids[0]));
    } else {
        let options = options!(
            d,
            medvox_sample_options {
                weights: d.floats(weights),
                weight_labels: d.integers(weights),
                weight_count: weights,
                seed: d.any()
            }
        );
        let centres = d.room(3 * count);
        call!(medvox_grid_sample(h.context, &labels, axes, size, count, options, centres, &mut h.grids[0], null()));
    }
    let values = tensor(d, &[&[channels as i64], shape].concat());
    call!(medvox_argmax(h.context, &values, &labels, null()));

    let (mut patch, output) = ([0; 4], d.choice(2));
    call!(medvox_grid_geometry(h.grids[0], null_mut(), patch.as_mut_ptr(), null_mut(), null_mut()));
    let options =
        options!(d, medvox_stitcher_options { blend: d.choice(5), output: output, sigma: d.float(), fill: d.float() });
    call!(medvox_stitcher_new(h.grids[0], channels, options, &mut h.stitcher));
    for _ in 0..d.below(6) {
        let batch = [&[d.below(4) as i64, channels as i64], &patch[..shape.len()]].concat();
        let (batch, out) = (tensor(d, &batch), if output == 0 { &values } else { &labels });
        call!(medvox_stitcher_add(h.context, h.stitcher, &batch, out, null()));
        call!(medvox_stitcher_finish(h.stitcher));
    }
}
