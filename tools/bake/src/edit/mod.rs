//! Changes to whole clips and rigs, made before they are baked.

mod mirror;
mod prune;
mod reflection;
mod retime;
mod reverse;
mod symmetry;
mod trim;

pub(crate) use self::reflection::Reflection;
pub(crate) use self::symmetry::Symmetry;
pub(crate) use mirror::mirror;
pub(crate) use prune::prune;
pub(crate) use retime::{Window, retime};
pub(crate) use reverse::reverse;
pub(crate) use trim::{crop, trim};
