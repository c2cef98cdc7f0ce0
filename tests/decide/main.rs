//! What a step decides: states, fades, events and root motion.

mod blend_spaces;
#[path = "../common/cast.rs"]
mod cast;
mod counters;
mod delivery;
mod determinism;
mod events;
mod extraction;
mod fades;
mod graph_errors;
mod graph_files;
mod instances;
mod job_systems;
mod root_motion;
mod state_events;
#[path = "../common/support.rs"]
mod support;
mod takes;
mod time;
mod transitions;
