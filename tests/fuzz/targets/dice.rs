//! Choices that are read from a fuzzer's bytes, so that it can steer them.

use glam::Vec3;
use throng::{LoopMode, Time};

/// Once the bytes run out, every choice is the first.
pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % count.max(1))
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        let index = self.below(items.len());
        (index < items.len()).then(|| items.swap_remove(index))
    }

    pub fn number(&mut self) -> f32 {
        const ODD: [f32; 11] = [
            -0.0,
            1e-45,
            1e-20,
            999.0,
            -1e9,
            1e20,
            f32::MAX,
            f32::MIN,
            f32::INFINITY,
            f32::NEG_INFINITY,
            f32::NAN,
        ];
        let choice = self.below(4 * ODD.len());
        ODD.get(choice).copied().unwrap_or((choice as f32 - 19.0) / 8.0)
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    pub fn time(&mut self) -> Time {
        const HOUR: i64 = Time::from_secs(3600).units();
        const ODD: [i64; 8] = [0, 1, -1, HOUR, 24 * HOUR, 1 << 62, i64::MAX, i64::MIN];
        let choice = self.below(5 * ODD.len());
        ODD.get(choice).map_or(Time::TICK * (choice as i64 - 7), |&units| Time::from_units(units))
    }

    pub fn loop_mode(&mut self) -> LoopMode {
        LoopMode::ALL[self.below(LoopMode::ALL.len())]
    }
}
