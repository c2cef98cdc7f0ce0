//! Flat drawing: shapes, text and PNG files. Nothing here knows about animation.

mod area;
mod canvas;
pub mod colour;
mod encode;
mod text;

pub use self::area::Area;
pub use self::canvas::{Canvas, Disc};
pub use self::colour::Colour;
pub use self::encode::{Playback, animation, still};
pub use self::text::{Align, Fonts, Style};

/// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
pub fn round_step(least: f32) -> f32 {
    let power = 10_f32.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least).unwrap_or(10.0 * power)
}

/// Formats a number to three significant figures, but with every digit before the point.
pub fn number(value: f32) -> String {
    if value == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e7).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let decimals = (2 - value.abs().log10().floor() as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}
