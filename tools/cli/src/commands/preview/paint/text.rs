//! Single lines of text, in fonts that are part of the program.

use std::path::Path;

use ab_glyph::{Font, FontArc, ScaleFont, point};
use anyhow::{Context, Result, anyhow};
use glam::{Vec2, vec2};

use super::colour::{FAINT, INK};
use super::{Area, Canvas, Colour};

/// The most characters that are laid out: more than any line has room for.
const MAX_CHARACTERS: usize = 600;

pub struct Fonts {
    regular: FontArc,
    bold: FontArc,
    /// The user's font, for characters that the others lack.
    fallback: Option<FontArc>,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// The size of the em, in pixels.
    size: f32,
    bold: bool,
    colour: Colour,
    align: Align,
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

impl Style {
    pub const TITLE: Self = Self { size: 18.0, bold: true, ..Self::LABEL };
    pub const LABEL: Self = Self { size: 13.0, bold: false, colour: INK, align: Align::Left };
    pub const ASIDE: Self = Self { colour: FAINT, ..Self::LABEL };
    pub const SMALL: Self = Self { size: 11.0, ..Self::ASIDE };

    pub fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

impl Fonts {
    pub fn new(fallback: Option<&Path>) -> Result<Self> {
        let read = |path: &Path| {
            FontArc::try_from_vec(std::fs::read(path)?)
                .map_err(|_| anyhow!("this is not a TrueType or OpenType font"))
        };
        Ok(Self {
            regular: FontArc::try_from_slice(ttf_noto_sans::REGULAR)?,
            bold: FontArc::try_from_slice(ttf_noto_sans::BOLD)?,
            fallback: fallback
                .map(|path| read(path).with_context(|| path.display().to_string()))
                .transpose()?,
        })
    }

    pub fn width(&self, text: &str, style: Style) -> f32 {
        self.length(&self.spell(text, style), style)
    }

    /// Writes across the middle of `area`, and returns the width taken. Text that is too long
    /// loses its middle, since names tend to differ at their ends.
    pub fn write(&self, canvas: &mut Canvas, text: &str, area: Area, style: Style) -> f32 {
        let line = self.shorten(self.spell(text, style), area.size().x, style);
        let width = self.length(&line, style);
        let left = match style.align {
            Align::Left => area.min.x,
            Align::Centre => area.centre().x - width / 2.0,
            Align::Right => area.max.x - width,
        };
        let mut pen = vec2(left, area.centre().y + 0.36 * style.size).round();
        for character in line {
            self.stamp(canvas, character, pen, style);
            pen.x += self.length(&[character], style);
        }
        width
    }

    fn stamp(&self, canvas: &mut Canvas, character: char, pen: Vec2, style: Style) {
        let Some(font) = self.font_of(character, style) else { return };
        let mut glyph = font.scaled_glyph(character);
        glyph.position = point(pen.x, pen.y);
        let Some(outline) = font.outline_glyph(glyph) else { return };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            let at = vec2(corner.x + x as f32, corner.y + y as f32);
            canvas.tint(at, style.colour.with_opacity(coverage.min(1.0)));
        });
    }

    fn font_of(&self, character: char, style: Style) -> Option<impl ScaleFont<&FontArc>> {
        let own = if style.bold { &self.bold } else { &self.regular };
        let has = |font: &&FontArc| font.glyph_id(character).0 != 0 && !character.is_control();
        let font = [own].into_iter().chain(&self.fallback).find(has)?;
        Some(font.into_scaled(style.size * font.height_unscaled() / font.units_per_em()?))
    }

    /// The characters to draw. One that no font has is given by its number, so that names stay
    /// distinct.
    fn spell(&self, text: &str, style: Style) -> Vec<char> {
        let mut line = Vec::new();
        for character in text.chars() {
            match self.font_of(character, style) {
                Some(_) => line.push(character),
                None => line.extend(format!("‹{:04X}›", u32::from(character)).chars()),
            }
        }
        if line.len() > MAX_CHARACTERS { abridged(&line, MAX_CHARACTERS) } else { line }
    }

    fn shorten(&self, line: Vec<char>, room: f32, style: Style) -> Vec<char> {
        let fits = |line: &Vec<char>| self.length(line, style) <= room + 0.5;
        if fits(&line) {
            return line;
        }
        (2..line.len())
            .map(|kept| abridged(&line, kept))
            .take_while(fits)
            .last()
            .unwrap_or_default()
    }

    fn length(&self, line: &[char], style: Style) -> f32 {
        let advance = |&it: &char| self.font_of(it, style).map(|on| on.h_advance(on.glyph_id(it)));
        line.iter().filter_map(advance).sum()
    }
}

fn abridged(line: &[char], kept: usize) -> Vec<char> {
    [&line[..kept.div_ceil(2)], &['…'], &line[line.len() - kept / 2..]].concat()
}
