//! The commands, run through the real binary.

mod bake;
mod builds;
mod corpus;
mod documents;
mod errors;
mod filters;
mod fixture;
mod godot;
mod graph;
mod hardship;
mod harness;
mod importing;
mod interface;
mod manifest;
mod matching;
mod outputs;
mod preview;
mod reports;
mod run;
mod scenarios;
mod spelling;
mod stale;
mod steering;
mod texture;
mod trace;
mod verify;
