//! Graphs: blend spaces, blend trees, state machines, markers, inertia and montages.

mod abuse;
mod army;
#[path = "../common/cast.rs"]
mod cast;
mod company;
mod detail;
mod differential;
mod direct_layers;
#[path = "../common/everything.rs"]
mod everything;
mod exits;
mod figure;
mod footsteps;
mod generator;
mod inertia;
mod interrupting;
mod layering;
mod markers;
mod montages;
mod naive;
mod nesting;
mod nodes;
mod one_shots;
mod repertoire;
mod routes;
mod shorthand;
mod spaces;
#[path = "../common/support.rs"]
mod support;
mod switching;
mod variety;
