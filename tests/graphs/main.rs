//! Graphs: blend spaces, blend trees, state machines, markers, inertia and montages.

mod abuse;
#[path = "../common/cast.rs"]
mod cast;
#[path = "../common/everything.rs"]
mod everything;
mod figure;
mod inertia;
mod layering;
mod markers;
mod montages;
mod nesting;
mod nodes;
mod one_shots;
mod routes;
mod shorthand;
mod spaces;
#[path = "../common/support.rs"]
mod support;
mod switching;
