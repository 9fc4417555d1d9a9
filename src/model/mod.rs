//! What both back ends share: errors, element types, views, tables, and the formulas that finish a result.

pub mod alloc;
pub mod choice;
pub mod distances;
pub mod dtype;
pub mod error;
pub mod float_mode;
pub mod labels;
pub mod line;
pub mod options;
pub mod patches;
pub mod percentile;
pub mod progress;
pub mod sort;
pub mod spacing;
pub mod stats;
pub mod table;
pub mod view;
pub mod view_mut;

pub use dtype::{DType, Element};
pub use error::{Error, Result, Status};
pub use progress::{Progress, Stage};
pub use spacing::Spacing;
pub use table::{Role, Table};
pub use view::{Place, View};
pub use view_mut::ViewMut;
