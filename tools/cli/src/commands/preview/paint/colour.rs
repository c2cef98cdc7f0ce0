//! The previews' colours.

use glam::Vec4;

/// Red, green, blue and opacity, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub Vec4);

pub const PAPER: Colour = Colour::hex(0xffffff);
pub const PANEL: Colour = Colour::hex(0xf4f3f0);
pub const RULE: Colour = Colour::hex(0xdedcd6);
pub const FAINT: Colour = Colour::hex(0x6e747e);
pub const INK: Colour = Colour::hex(0x232833);

pub const TRUNK: Colour = Colour::hex(0xaeb4bf);
pub const LEFT: Colour = Colour::hex(0x4f93d2);
pub const RIGHT: Colour = Colour::hex(0xeb8a50);

const SERIES: [Colour; 10] = [
    Colour::hex(0x5f93c4),
    Colour::hex(0xeeb03f),
    Colour::hex(0xe06456),
    Colour::hex(0x56ab86),
    Colour::hex(0x9a7bc6),
    Colour::hex(0x55b9c9),
    Colour::hex(0xdd86b4),
    Colour::hex(0xa1b24c),
    Colour::hex(0xa9805f),
    Colour::hex(0x828c9b),
];

/// The colour for one of several things to be told apart. After ten they come round darker, then
/// lighter.
pub fn series(index: usize) -> Colour {
    let colour = SERIES[index % SERIES.len()];
    [colour, colour.darker(0.4), colour.lighter(0.45)][index / SERIES.len() % 3]
}

impl Colour {
    const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self(Vec4::new(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, 1.0))
    }

    pub fn mix(self, other: Self, share: f32) -> Self {
        Self(self.0.lerp(other.0, share))
    }

    pub fn lighter(self, by: f32) -> Self {
        self.mix(PAPER, by)
    }

    pub fn darker(self, by: f32) -> Self {
        self.mix(INK, by)
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        Self(self.0.with_w(opacity))
    }

    pub fn bytes(self) -> [u8; 4] {
        self.0.to_array().map(|part| (255.0 * part).round() as u8)
    }
}
