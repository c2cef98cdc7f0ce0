//! A running hash for each aspect of a scene, so that a difference shows where to look.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hasher;

use bytemuck::NoUninit;
use fnv::FnvHasher;

#[derive(Default)]
pub struct Hashes(BTreeMap<&'static str, FnvHasher>);

impl Hashes {
    pub fn bytes(&mut self, aspect: &'static str, bytes: &[u8]) {
        self.0.entry(aspect).or_default().write(bytes);
    }

    pub fn numbers<T: NoUninit>(&mut self, aspect: &'static str, numbers: &[T]) {
        self.bytes(aspect, bytemuck::cast_slice(numbers));
    }

    /// A float prints differently if any of its bits differs, unless it is a NaN.
    pub fn text(&mut self, aspect: &'static str, value: impl Debug) {
        self.bytes(aspect, format!("{value:?}").as_bytes());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().map(|(&aspect, hasher)| (aspect, hasher.finish()))
    }

    pub fn lines(&self, scene: &str) -> String {
        self.iter().map(|(aspect, hash)| format!("{hash:016x} {scene} {aspect}\n")).collect()
    }
}
