//! Extraction, scores and stitching. Each is one launch, and a regular grid reaches it as a few numbers for each axis.

mod extract;
mod geometry;
mod params;
mod score;
mod source;
mod stitch;

pub use extract::extract;
pub use score::totals;
pub use stitch::stitch;

const THREADS: usize = params::PATCH_THREADS as usize;
const WARP: usize = 32;
