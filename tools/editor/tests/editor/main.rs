//! The editor as a user works it: by clicking, dragging and typing in its window.
//!
//! With `THRONG_PICTURES` set to a folder, the tests also leave pictures of the window there.

mod clips;
mod command;
mod debugger;
mod files;
mod folder;
mod gestures;
mod graphs;
mod knight;
mod recording;
mod timelines;
mod window;
