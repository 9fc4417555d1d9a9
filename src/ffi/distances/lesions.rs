//! Scores for each lesion.

use super::compare::{medvox_compare_options, run};
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::medvox_tensor;
use crate::ffi::{args, options as read};
use crate::{ensure, export};

/// One to one, by falling score. Ties go to the lower predicted id, and then the lower id in the reference.
pub const MEDVOX_MATCHING_GREEDY: i32 = 0;
/// One to one, with the largest sum of scores.
pub const MEDVOX_MATCHING_BIPARTITE: i32 = 1;
/// Each lesion takes every predicted object that enters its zone, as in BraTS 2023.
pub const MEDVOX_MATCHING_ZONES: i32 = 2;

/// Overlap over union.
pub const MEDVOX_MATCH_SCORE_IOU: i32 = 0;
/// Twice the overlap, over the sum of both sizes.
pub const MEDVOX_MATCH_SCORE_DICE: i32 = 1;

/// Options of `medvox_compare_lesions`: what a lesion is, and when it is found.
#[repr(C)]
pub struct medvox_lesion_options {
    pub struct_size: usize,
    /// 1 if each id is a lesion already. Otherwise the lesions are the components of each label or region.
    pub instances: i32,
    /// A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// A `MEDVOX_MATCHING_` value. How predicted objects are paired with lesions.
    pub matching: i32,
    /// A `MEDVOX_MATCH_SCORE_` value. What a one-to-one matching goes by.
    pub score: i32,
    /// The least score of such a pair, from 0 to 1, and 0.5 if it is not given. Must be 0 without `has_threshold`.
    pub threshold: f64,
    /// 1 if `threshold` is set.
    pub has_threshold: i32,
    /// For matching by zones, how often the reference grows by its 18 neighbours. Each component of that is a zone.
    pub dilation: i32,
    /// Lesions of the reference of at most this volume, in cubic mm, count for nothing. Nor do their predictions.
    pub min_volume: f64,
}

/// Scores `pred` against `reference` lesion by lesion. `scoring` and the arguments before `options` are those of
/// `medvox_compare`. docs/lesions.md defines the columns. Free both tables with `medvox_table_free`.
///
/// `*lesions` gets a row for each lesion of the reference and each false positive: `label`, `outcome`, `ref_id`,
/// `pred_id`, its box and centroid, and the columns of `medvox_compare`.
///
/// `*scores` gets a row for each label or region, or one for instances: `tp`, `fp`, `fn`, `f1`, `sq`, `pq`, `fp_volume`,
/// `fn_volume`, and `lesionwise_dice`, `matched_dice` and so on for each score.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_compare_lesions(
    context: *const medvox_context,
    pred: *const medvox_tensor,
    reference: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_lesion_options,
    scoring: *const medvox_compare_options,
    lesions: *mut *mut medvox_table,
    scores: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        // Each place is cleared, even if the other is unusable.
        let first = args::handle_output("lesions", lesions);
        ensure!(lesions != scores || lesions.is_null(), Argument, "lesions and scores are the same place");
        let second = args::handle_output("scores", scores);
        let (places, options, call) = ([first?, second?], read::lesion(options)?, context::call(context, call)?);
        let tables =
            run([pred, reference], (spatial_axes, spacing), scoring, call, |c, call| c.lesions(call, &options))?;
        places.into_iter().zip(tables).for_each(|(place, table)| args::give(place, medvox_table(table)));
        Ok(())
    })
}
