//! The exports. They convert and guard, and never compute. `include/medvox.h` is generated from this folder.
//!
//! The header's opening comment states the pointer rules that every export relies on. The options structs
//! here are the source of every language's options: `tools/options_model.py` says how their comments are read.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]

pub mod args;
pub mod context;
pub mod device;
pub mod distances;
pub mod labels;
pub mod options;
pub mod patches;
pub mod stats;
pub mod status;
pub mod table;
pub mod table_text;
pub mod tensor;
