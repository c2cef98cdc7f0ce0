//! Throng's C interface. The manual is `docs/c.md`, and `include/throng.h` is generated from here.
//!
//! # Safety
//! Every unsafe function asks the same of its caller, which is called *the contract* within:
//!
//! - A pointer that is neither null nor misaligned points to as much memory as the call is told,
//!   which nothing else uses until it returns. Text ends with a zero byte.
//! - Inputs are initialised, enums too, though they may hold any number.
//!
//! # Compatibility
//! Programs built with an older header must go on working. So functions and the values of enums are
//! only ever added, and a struct is either fixed or passed with its size, to grow at its end.

#![allow(unsafe_code, reason = "it is the boundary with C")]
#![allow(clippy::missing_safety_doc, reason = "all functions have the one contract, above")]

// In the order of the header.
mod status;

mod archive;
mod catalogue;
mod lookup;

mod crowd;
mod selection;
mod threads;

mod requests;
mod values;

mod stepping;

mod events;
mod palette;
mod posing;
mod snapshots;

mod handles;
mod memory;

pub use self::{
    archive::*, catalogue::*, crowd::*, events::*, lookup::*, palette::*, posing::*, requests::*,
    selection::*, snapshots::*, status::*, stepping::*, threads::*, values::*,
};

/// Goes up whenever the interface gains something.
pub const THRONG_INTERFACE_VERSION: u32 = 1;

/// The library's own THRONG_INTERFACE_VERSION. It serves any program whose header's is no higher.
#[unsafe(no_mangle)]
pub extern "C" fn throng_interface_version() -> u32 {
    THRONG_INTERFACE_VERSION
}
