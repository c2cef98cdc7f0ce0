//! Importing FBX, through the public API.

#[path = "../common/mod.rs"]
mod common;
mod deformers;
mod files;
mod fixture;
mod rig;
mod takes;
