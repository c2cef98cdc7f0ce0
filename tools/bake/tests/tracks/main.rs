//! Authoring tracks in code and in JSON, and what the bake stores for them.

mod curves;
mod documents;
mod errors;
mod fitting;
mod rig;
mod stored;
mod tables;
