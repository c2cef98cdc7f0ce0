//! The line at the top of every picture: what it shows, and what its colours mean.

use glam::vec2;

use super::paint::{Area, Canvas, Colour, Fonts, Style};

/// The margin around the picture, in pixels.
pub const MARGIN: f32 = 16.0;

pub struct Heading {
    pub title: String,
    pub facts: Vec<String>,
    pub legend: Vec<(String, Colour)>,
}

impl Heading {
    pub const HEIGHT: f32 = 48.0;
    const DOT: f32 = 15.0;
    const GAP: f32 = 14.0;

    pub fn draw(&self, canvas: &mut Canvas, fonts: &Fonts) {
        let mut room =
            Area::new(MARGIN, 2.0, canvas.area().max.x - 2.0 * MARGIN, Self::HEIGHT - 2.0);
        let facts = self.facts.join("  ·  ");
        let wanted = fonts.width(&self.title, Style::TITLE) + fonts.width(&facts, Style::ASIDE);
        let for_legend = (room.size().x - wanted - 2.0 * Self::GAP).max(0.45 * room.size().x);
        room.max.x = self.draw_legend(canvas, fonts, room, for_legend) - Self::GAP;

        let for_facts = fonts.width(&facts, Style::ASIDE).min(0.5 * room.size().x);
        let title = Area { max: room.max - vec2(for_facts + Self::GAP, 0.0), ..room };
        room.min.x += fonts.write(canvas, &self.title, title, Style::TITLE) + Self::GAP;
        room.min.y += 3.0;
        fonts.write(canvas, &facts, room, Style::ASIDE);
    }

    /// Draws the legend against the right of `room`, in up to three lines. Returns where it starts.
    fn draw_legend(&self, canvas: &mut Canvas, fonts: &Fonts, room: Area, most: f32) -> f32 {
        const LINE: f32 = 14.0;
        const LONGEST: f32 = 150.0;
        let width =
            |label: &str, style| Self::DOT + fonts.width(label, style).min(LONGEST) + Self::GAP;
        let one_line: f32 = self.legend.iter().map(|(label, _)| width(label, Style::LABEL)).sum();
        let (style, span, top) = if one_line - Self::GAP <= most {
            (Style::LABEL, one_line - Self::GAP, room.centre().y + 1.5 - LINE / 2.0)
        } else {
            (Style::SMALL, most, room.min.y + 1.0)
        };
        let left = room.max.x - span.max(0.0);
        let mut pen = vec2(left, top);
        for (index, (label, colour)) in self.legend.iter().enumerate() {
            let is_last_line = pen.y > top + 1.5 * LINE;
            let spare = if is_last_line && index + 1 < self.legend.len() { 50.0 } else { 0.0 };
            if pen.x + width(label, style) - Self::GAP + spare > room.max.x + 0.5 {
                if is_last_line {
                    let more = format!("{} more", self.legend.len() - index);
                    fonts.write(canvas, &more, Area::new(pen.x, pen.y, 60.0, LINE), style);
                    break;
                }
                pen = vec2(left, pen.y + LINE);
            }
            canvas.disc(pen + vec2(5.0, LINE / 2.0 + 0.5), 5.0, *colour);
            fonts.write(canvas, label, Area::new(pen.x + Self::DOT, pen.y, LONGEST, LINE), style);
            pen.x += width(label, style);
        }
        left
    }
}
