//! The column `status` of a comparison.

/// The column in which a table says that it scores two empty masks as perfect. Other tables lack it.
pub const ON_BOTH_EMPTY: &str = "on_both_empty";

/// Which of a row's two masks have voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Both,
    PredEmpty,
    RefEmpty,
    BothEmpty,
}

impl Presence {
    pub const ALL: [Self; 4] = [Self::Both, Self::PredEmpty, Self::RefEmpty, Self::BothEmpty];

    /// From the numbers of voxels in the prediction and the reference.
    pub fn of(voxels: [u64; 2]) -> Self {
        match voxels {
            [0, 0] => Self::BothEmpty,
            [0, _] => Self::PredEmpty,
            [_, 0] => Self::RefEmpty,
            _ => Self::Both,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|presence| presence.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Both => "ok",
            Self::PredEmpty => "pred_empty",
            Self::RefEmpty => "ref_empty",
            Self::BothEmpty => "both_empty",
        }
    }

    pub fn is_miss(self) -> bool {
        matches!(self, Self::PredEmpty | Self::RefEmpty)
    }
}
