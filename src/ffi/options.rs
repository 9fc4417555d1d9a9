//! Reads each options struct from C. A null pointer gives the defaults.
// Generated from the `repr(C)` structs in `src/ffi` by `make header`. Do not edit.

use super::args;
use super::context::medvox_context_options;
use super::distances::compare::{medvox_aggregate_options, medvox_compare_options};
use super::distances::lesions::medvox_lesion_options;
use super::distances::morphological::medvox_morphological_hausdorff_options;
use super::distances::overlaps::medvox_overlaps_options;
use super::distances::transform::medvox_distance_transform_options;
use super::labels::clean_up::medvox_clean_up_options;
use super::labels::components::medvox_components_options;
use super::patches::grid::{medvox_grid_options, medvox_select_options};
use super::patches::pad::medvox_pad_options;
use super::patches::patch::{
    medvox_extract_options, medvox_score_options, medvox_stitch_options, medvox_write_back_options,
};
use super::patches::sample::medvox_sample_options;
use super::patches::stitcher::medvox_stitcher_options;
use super::patches::windows::medvox_windows_options;
use super::stats::case::medvox_case_stats_options;
use super::stats::label_stats::medvox_label_stats_options;
use super::stats::shapes::medvox_label_shapes_options;
use crate::model::options::{
    AggregateOptions, CaseStatsOptions, CleanUpOptions, CompareOptions, ComponentsOptions, ContextOptions,
    DistanceTransformOptions, ExtractOptions, GridOptions, LabelShapesOptions, LabelStatsOptions, LesionOptions,
    MorphologicalHausdorffOptions, OverlapsOptions, PadOptions, SampleOptions, ScoreOptions, SelectOptions,
    StitchOptions, StitcherOptions, WindowsOptions, WriteBackOptions,
};
use crate::model::patches::fill::Fill;
use crate::model::{Result, alloc};

pub unsafe fn aggregate(pointer: *const medvox_aggregate_options) -> Result<AggregateOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(AggregateOptions {
            statistic: args::choice("statistic", raw.statistic)?,
            skip_misses: args::flag("skip_misses", raw.skip_misses)?,
        })
    }
}

pub unsafe fn case_stats(pointer: *const medvox_case_stats_options) -> Result<CaseStatsOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(CaseStatsOptions {
            percentiles: alloc::copied(
                args::optional_list("percentiles", raw.percentiles, raw.percentile_count)?
                    .unwrap_or(&[0.5, 10.0, 90.0, 99.5]),
            )?,
            ignore: args::flag("has_ignore", raw.has_ignore)?.then_some(raw.ignore),
            nan: args::choice("nan", raw.nan)?,
            components: args::flag("components", raw.components)?,
            connectivity: raw.connectivity,
            keep_first_axis: args::flag("keep_first_axis", raw.keep_first_axis)?,
            histogram_bins: alloc::copied(args::list("histogram_bins", raw.histogram_bins, raw.histogram_count)?)?,
            histogram_ranges: args::nullable_list(
                "histogram_ranges",
                raw.histogram_ranges.cast(),
                raw.histogram_count,
            )?
            .map(alloc::copied)
            .transpose()?,
        })
    }
}

pub unsafe fn clean_up(pointer: *const medvox_clean_up_options) -> Result<CleanUpOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(CleanUpOptions {
            connectivity: raw.connectivity,
            labels: args::optional_list("labels", raw.labels, raw.label_count)?.map(alloc::copied).transpose()?,
        })
    }
}

pub unsafe fn compare(pointer: *const medvox_compare_options) -> Result<CompareOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        let ids = args::optional_list("labels", raw.labels, raw.label_count)?;
        let regions = args::regions(ids, raw.region_sizes, raw.region_names, raw.region_count)?;
        let labels = ids.filter(|_| regions.is_none()).map(alloc::copied).transpose()?;
        Ok(CompareOptions {
            convention: args::choice("convention", raw.convention)?,
            surface: args::optional_choice("surface", raw.surface)?,
            pooling: args::optional_choice("pooling", raw.pooling)?,
            percentile_rule: args::optional_choice("percentile_rule", raw.percentile_rule)?,
            metric: args::choice("metric", raw.metric)?,
            empty: args::choice("empty", raw.empty)?,
            empty_value: raw.empty_value,
            labels,
            regions,
            percentiles: alloc::copied(
                args::optional_list("percentiles", raw.percentiles, raw.percentile_count)?.unwrap_or(&[95.0]),
            )?,
            tolerances: alloc::copied(args::list("tolerances", raw.tolerances, raw.tolerance_count)?)?,
            tolerance_labels: args::nullable_list("tolerance_labels", raw.tolerance_labels, raw.tolerance_count)?
                .map(alloc::copied)
                .transpose()?,
            ignore: args::flag("has_ignore", raw.has_ignore)?.then_some(raw.ignore),
            channels: args::flag("channels", raw.channels)?,
            batch: args::flag("batch", raw.batch)?,
            spacing_per_item: args::flag("spacing_per_item", raw.spacing_per_item)?,
            both_empty: args::choice("both_empty", raw.both_empty)?,
            ignore_labels: alloc::copied(args::list("ignore_labels", raw.ignore_labels, raw.ignore_label_count)?)?,
        })
    }
}

pub unsafe fn components(pointer: *const medvox_components_options) -> Result<ComponentsOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(ComponentsOptions {
            connectivity: raw.connectivity,
            background: args::flag("background", raw.background)?,
            ignore: args::flag("has_ignore", raw.has_ignore)?.then_some(raw.ignore),
        })
    }
}

pub unsafe fn context(pointer: *const medvox_context_options) -> Result<ContextOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(ContextOptions {
            device: args::choice("device", raw.device)?,
            device_id: raw.device_id,
            threads: raw.threads,
            max_device_bytes: raw.max_device_bytes,
        })
    }
}

pub unsafe fn distance_transform(
    pointer: *const medvox_distance_transform_options,
) -> Result<DistanceTransformOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(DistanceTransformOptions {
            metric: args::choice("metric", raw.metric)?,
            to_mask: args::flag("to_mask", raw.to_mask)?,
            label: args::flag("has_label", raw.has_label)?.then_some(raw.label),
        })
    }
}

pub unsafe fn extract(pointer: *const medvox_extract_options) -> Result<ExtractOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(ExtractOptions {
            pad: args::choice("pad", raw.pad)?,
            first: args::flagged("first", args::flag("has_first", raw.has_first)?, raw.first)?,
            fill: Fill { real: raw.fill, integer: raw.fill_integer },
            convert: args::flag("convert", raw.convert)?,
            clip: alloc::copied(args::list("clip", raw.clip.cast(), raw.clip_count)?)?,
            subtract: alloc::copied(args::list("subtract", raw.subtract, raw.subtract_count)?)?,
            divide: alloc::copied(args::list("divide", raw.divide, raw.divide_count)?)?,
        })
    }
}

pub unsafe fn grid(pointer: *const medvox_grid_options, axes: usize) -> Result<GridOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(GridOptions {
            border: args::choice("border", raw.border)?,
            stride: args::nullable_list("stride", raw.stride, axes)?.map(<[_]>::to_vec),
            overlap_fraction: args::nullable_list("overlap_fraction", raw.overlap_fraction, axes)?.map(<[_]>::to_vec),
            overlap_voxels: args::nullable_list("overlap_voxels", raw.overlap_voxels, axes)?.map(<[_]>::to_vec),
            offset: args::nullable_list("offset", raw.offset, axes)?.map(<[_]>::to_vec),
            max_offset: args::nullable_list("max_offset", raw.max_offset, axes)?.map(<[_]>::to_vec),
            seed: raw.seed,
        })
    }
}

pub unsafe fn label_shapes(pointer: *const medvox_label_shapes_options) -> Result<LabelShapesOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        let ids = args::optional_list("labels", raw.labels, raw.label_count)?;
        let regions = args::regions(ids, raw.region_sizes, raw.region_names, raw.region_count)?;
        let labels = ids.filter(|_| regions.is_none()).map(alloc::copied).transpose()?;
        Ok(LabelShapesOptions {
            labels,
            regions,
            components: args::flag("components", raw.components)?,
            connectivity: raw.connectivity,
            diameter: args::flag("diameter", raw.diameter)?,
            slice_axis: args::flagged("slice_axis", args::flag("has_slice_axis", raw.has_slice_axis)?, raw.slice_axis)?,
        })
    }
}

pub unsafe fn label_stats(pointer: *const medvox_label_stats_options) -> Result<LabelStatsOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        let ids = args::optional_list("labels", raw.labels, raw.label_count)?;
        let regions = args::regions(ids, raw.region_sizes, raw.region_names, raw.region_count)?;
        let labels = ids.filter(|_| regions.is_none()).map(alloc::copied).transpose()?;
        Ok(LabelStatsOptions {
            percentiles: alloc::copied(
                args::optional_list("percentiles", raw.percentiles, raw.percentile_count)?
                    .unwrap_or(&[0.5, 10.0, 90.0, 99.5]),
            )?,
            ignore: args::flag("has_ignore", raw.has_ignore)?.then_some(raw.ignore),
            nan: args::choice("nan", raw.nan)?,
            labels,
            regions,
        })
    }
}

pub unsafe fn lesion(pointer: *const medvox_lesion_options) -> Result<LesionOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(LesionOptions {
            instances: args::flag("instances", raw.instances)?,
            connectivity: raw.connectivity,
            matching: args::choice("matching", raw.matching)?,
            score: args::choice("score", raw.score)?,
            threshold: args::flagged("threshold", args::flag("has_threshold", raw.has_threshold)?, raw.threshold)?,
            dilation: raw.dilation,
            min_volume: raw.min_volume,
        })
    }
}

pub unsafe fn morphological_hausdorff(
    pointer: *const medvox_morphological_hausdorff_options,
) -> Result<MorphologicalHausdorffOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(MorphologicalHausdorffOptions {
            percent: if raw.percent == 0.0 { 1.0 } else { raw.percent },
            label: args::flag("has_label", raw.has_label)?.then_some(raw.label),
        })
    }
}

pub unsafe fn overlaps(pointer: *const medvox_overlaps_options) -> Result<OverlapsOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(OverlapsOptions { ignore: alloc::copied(args::list("ignore", raw.ignore, raw.ignore_count)?)? })
    }
}

pub unsafe fn pad(pointer: *const medvox_pad_options) -> Result<PadOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(PadOptions { pad: args::choice("pad", raw.pad)?, fill: Fill { real: raw.fill, integer: raw.fill_integer } })
    }
}

pub unsafe fn sample(pointer: *const medvox_sample_options) -> Result<SampleOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(SampleOptions {
            weights: args::optional_list("weights", raw.weights, raw.weight_count)?.map(alloc::copied).transpose()?,
            weight_labels: args::nullable_list("weight_labels", raw.weight_labels, raw.weight_count)?
                .map(alloc::copied)
                .transpose()?,
            seed: raw.seed,
        })
    }
}

pub unsafe fn score(pointer: *const medvox_score_options) -> Result<ScoreOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(ScoreOptions {
            score: args::choice("score", raw.score)?,
            pad: args::choice("pad", raw.pad)?,
            fill: Fill { real: raw.fill, integer: raw.fill_integer },
        })
    }
}

pub unsafe fn select(pointer: *const medvox_select_options) -> Result<SelectOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(SelectOptions {
            below: args::flag("has_below", raw.has_below)?.then_some(raw.below),
            above: args::flag("has_above", raw.has_above)?.then_some(raw.above),
            order: args::choice("order", raw.order)?,
            count: args::flag("has_count", raw.has_count)?.then_some(raw.count),
            fill_up: args::flag("fill_up", raw.fill_up)?,
            seed: raw.seed,
        })
    }
}

pub unsafe fn stitch(pointer: *const medvox_stitch_options) -> Result<StitchOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(StitchOptions {
            blend: args::choice("blend", raw.blend)?,
            first: args::flagged("first", args::flag("has_first", raw.has_first)?, raw.first)?,
            sigma: if raw.sigma == 0.0 { 0.125 } else { raw.sigma },
            fill: Fill { real: raw.fill, integer: raw.fill_integer },
        })
    }
}

pub unsafe fn stitcher(pointer: *const medvox_stitcher_options) -> Result<StitcherOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        Ok(StitcherOptions {
            blend: args::choice("blend", raw.blend)?,
            output: args::choice("output", raw.output)?,
            sigma: if raw.sigma == 0.0 { 0.125 } else { raw.sigma },
            fill: Fill { real: raw.fill, integer: raw.fill_integer },
        })
    }
}

pub unsafe fn windows(pointer: *const medvox_windows_options, axes: usize) -> Result<WindowsOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(WindowsOptions {
            convention: args::choice("convention", raw.convention)?,
            overlap: args::nullable_list("overlap", raw.overlap, axes)?.map(<[_]>::to_vec),
        })
    }
}

pub unsafe fn write_back(pointer: *const medvox_write_back_options) -> Result<WriteBackOptions> {
    // SAFETY: the struct and each list in it are null, or as long as the header says.
    unsafe {
        let raw = args::options("options", pointer)?;
        args::reserved("options", raw.reserved)?;
        Ok(WriteBackOptions { first: args::flagged("first", args::flag("has_first", raw.has_first)?, raw.first)? })
    }
}
