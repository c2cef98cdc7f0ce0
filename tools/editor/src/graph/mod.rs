//! Reading and changing a graph's JSON, however unfinished it is. Nothing here judges a graph: the
//! bake does that.

pub mod clipboard;
mod deleting;
pub mod layout;
mod machine;
mod names;
pub mod nodes;
mod outline;
pub mod space;
pub mod wiring;

use serde_json::Value;
use throng_bake::graph::{WRAPPER, is_wrapped};

pub use self::deleting::delete;
pub use self::machine::Machine;
pub use self::names::{parameters_into_dead_ends, rename};
pub use self::outline::{NodeInfo, Outline, Shape};
use crate::json::Pointer;

/// Where a file has its graph.
pub fn top_of(document: &Value) -> Pointer {
    if is_wrapped(document) { Pointer::default().to(WRAPPER) } else { Pointer::default() }
}
