//! The shaders on a real device, against the CPU. It needs a GPU, or Mesa's software Vulkan.

mod army;
mod damage;
#[allow(dead_code)]
#[path = "../../../../tests/graphs/generator/mod.rs"]
mod generator;
mod graphs;
mod harness;
mod layouts;
mod records;
#[allow(dead_code)]
#[path = "../../../../tests/graphs/repertoire.rs"]
mod repertoire;
mod rig;
