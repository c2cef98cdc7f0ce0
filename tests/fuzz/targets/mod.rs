//! What is fuzzed. Each target takes any bytes, and panics only on a fault of ours.
//!
//! The seeded tests beside this folder and the coverage-guided fuzzer in `fuzz/` both run them.

mod dice;
mod game;
mod showing;
mod sources;
mod specimens;
mod steering;
mod stored;

pub struct Target {
    pub name: &'static str,
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Returns whether the input was accepted, and so was played.
    pub run: fn(&[u8]) -> bool,
}

const TARGETS: [Target; 6] = [
    Target { name: "archive", seeds: stored::archive_seeds, run: stored::archive },
    Target { name: "save", seeds: stored::save_seeds, run: stored::save },
    Target { name: "calls", seeds: game::call_seeds, run: game::calls },
    Target { name: "source", seeds: sources::source_seeds, run: sources::source },
    Target { name: "clips", seeds: sources::clips_seeds, run: sources::clips },
    Target { name: "graph", seeds: sources::graph_seeds, run: sources::graph },
];

pub fn named(name: &str) -> &'static Target {
    let names = TARGETS.map(|target| target.name);
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("{name:?} is not one of the targets: {names:?}"))
}
