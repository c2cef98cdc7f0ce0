//! Animation graphs: writing them in code, reading and editing their files, and drawing them.
//!
//! The types here are the JSON format, field for field. Each has calls that fill it in, named after
//! its fields, and a clip's name will do wherever a node is wanted. No call fails: the bake reports
//! every mistake at once.
//!
//! ```
//! use throng_bake::graph::*;
//! use throng_bake::{Baker, Builder};
//!
//! let strafe = BlendSpace2d::default()
//!     .position("move")
//!     .sync(SpaceSync::CyclicMutable)
//!     .point([0.0, 0.0], "Idle")
//!     .point([0.0, 1.0], "Walk")
//!     .point([1.0, 0.0], "Sidestep");
//! let body = Machine::default()
//!     .state(State::new("Move", strafe))
//!     .state(State::new("Jump", "Jump"))
//!     .initial("Move")
//!     .transition(Transition::auto("Move", "Jump").condition("jump").xfade(0.1))
//!     .transition(Transition::auto("Jump", "Move").switch(SwitchMode::AtEnd).xfade(0.2));
//! let aimed = Mix2::new(Node::named("Body", body), "Aim").amount("aim").filter("gun").added();
//! let graph = Graph::new("soldier", aimed)
//!     .vec2("move", [0.0, 0.0])
//!     .float("aim", 0.0)
//!     .trigger("jump")
//!     .filter("gun", Filter::default().track("Gun:pitch", 1.0));
//!
//! let source = GraphSource::from(graph);
//! assert_eq!(GraphSource::parse(&source.to_json())?, source);
//!
//! # let mut clips = Builder::new();
//! # for name in ["Idle", "Walk", "Sidestep", "Jump", "Aim"] {
//! #     clips.clip(name).set("Gun:pitch", 1.0);
//! # }
//! # let model = clips.build()?;
//! let baked = Baker::new(&model).graph(source).bake()?;
//! assert!(baked.warnings.is_empty());
//! # Ok::<(), throng_bake::Error>(())
//! ```

mod compile;
mod describe;
mod dot;
mod nodes;
mod own_filters;
mod report;
mod schema_check;
mod size;
mod source;
mod spelling;
mod store;

pub use throng_formats::source::graph::*;

pub(crate) use self::compile::{Assets, Compiled, compile_all, is_expression};
pub(crate) use self::nodes::check_matched;
pub(crate) use self::own_filters::read_filters;
pub(crate) use self::report::MAX_NAME;
pub(crate) use self::size::check_key_count;
pub use self::source::GraphSource;
#[doc(hidden)] // For `throng graph` and the editor.
pub use self::store::{GraphStore, StoredGraph, Upserted};
#[doc(hidden)] // For the editor.
pub use self::{
    nodes::delaunay,
    source::{WRAPPER, is_wrapped},
    store::rename_mentions,
};

/// An optional name, unless it is empty. Editors write an empty string for a name that is not set.
fn given(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|name| !name.is_empty())
}
