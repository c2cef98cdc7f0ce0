//! What Throng stores, shared by the bake tool that writes it and the runtime that reads it.
//!
//! An archive is a [`container`] of sections. Small ones describe the [`Contents`], and the
//! last holds the compressed [`keys`], which are sampled where they lie.

/// Declares types that are stored through rkyv.
macro_rules! stored {
    ($($type:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
        $type
    )+};
}

pub mod clips;
pub mod container;
mod contents;
pub mod ease;
mod error;
pub mod events;
pub mod extents;
pub mod filters;
pub mod graphs;
pub mod keys;
pub mod limits;
pub mod path;
pub mod save;
pub mod setup;
pub mod skeleton;
#[cfg(feature = "source")]
pub mod source;
mod suggest;
mod time;
pub mod values;

pub use contents::Contents;
pub use error::FormatError;
pub use suggest::{close_name, unknown_name};
pub use time::Time;

#[cfg(target_endian = "big")]
compile_error!("archives are little-endian and are sampled in place");
