//! The commands, run through the real binary.

mod bake;
mod corpus;
mod documents;
mod errors;
mod fixture;
mod graph;
mod harness;
mod reports;
mod run;
mod scenarios;
mod steering;
mod trace;
mod verify;
