//! What the enums among the options have in common.

use bytemuck::NoUninit;

/// A `repr(i32)` enum whose discriminants are the values of its constants in C.
pub trait Choice: NoUninit + PartialEq {
    /// Each with its name in lower case.
    const ALL: &'static [(Self, &'static str)];

    fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().map(|&(choice, _)| choice)
    }

    fn code(self) -> i32 {
        bytemuck::cast(self)
    }

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(choice, _)| *choice == self).map_or("", |&(_, name)| name)
    }
}
