//! Drawing a timeline's blocks.

use egui::{Align2, Color32, Painter, Pos2, Rangef, Rect, Stroke, StrokeKind, pos2, vec2};
use throng_bake::timeline::{Action, Block, Sprites, Track};
use throng_bake::{Ease, LoopMode};

use super::palette::look_of;
use crate::ui::time_axis::TimeAxis;
use crate::ui::{theme, widgets};

/// The height of a lane.
pub const LANE: f32 = 44.0;
/// A block that takes no time is drawn this wide.
const LEAST_WIDTH: f32 = 24.0;

/// The lanes during one frame.
pub struct Lanes {
    pub axis: TimeAxis,
    /// Where the first lane starts, after scrolling.
    pub top: f32,
    pub painter: Painter,
}

/// What a block is called: its target, and what it drives, calls or plays.
pub fn label_of(block: &Block) -> String {
    let name = block.name.trim_start_matches(".:");
    if block.target == "." { name.into() } else { format!("{} {name}", block.target) }
}

impl Lanes {
    pub fn rect_of(&self, block: &Block) -> Rect {
        self.span(block.start.as_secs_f64(), block.end().as_secs_f64(), block.lane)
    }

    /// Where a key of a block is drawn.
    pub fn key_at(&self, block: &Block, seconds: f64) -> Pos2 {
        pos2(self.axis.x(seconds), self.rect_of(block).bottom() - 10.0)
    }

    /// Draws the lines between the lanes, and dims what is past the end.
    pub fn draw_background(&self, length: f64) {
        let area = self.painter.clip_rect();
        let first = ((area.top() - self.top) / LANE).ceil().max(1.0);
        for y in (0..)
            .map(|lane| self.top + (first + lane as f32) * LANE)
            .take_while(|y| *y < area.bottom())
        {
            self.painter.hline(
                area.x_range(),
                y,
                Stroke::new(1.0, theme::LINE.gamma_multiply(0.35)),
            );
        }
        self.axis.shade(&self.painter, Rangef::new(self.axis.x(length), self.axis.rect.right()));
    }

    pub fn draw_block(&self, block: &Block, action: Option<&Action>, is_picked: bool) {
        let (rect, (icon, colour), painter) =
            (self.rect_of(block), look_of(block.kind), &self.painter);
        let edge = if is_picked {
            Stroke::new(2.0, theme::ACCENT)
        } else {
            Stroke::new(1.0, theme::wash(colour, 0.6))
        };
        painter.rect(rect, 5, theme::wash(colour, 0.26), edge, StrokeKind::Inside);
        let (start, lap) = (block.start.as_secs_f64(), block.action_length.as_secs_f64());
        if !block.is_auto {
            // A grip marks an explicit end, and lines mark where the action ends or comes round.
            painter.rect_filled(
                Rect::from_x_y_ranges(
                    rect.right() - 5.0..=rect.right() - 2.0,
                    rect.y_range().shrink(7.0),
                ),
                1,
                colour,
            );
            let laps = if block.loop_mode == LoopMode::None { 1 } else { 200 };
            let ends = (1..=laps)
                .map(|it| self.axis.x(start + lap * f64::from(it)))
                .take_while(|x| lap > 0.0 && *x < rect.right() - 6.0);
            ends.for_each(|x| {
                _ = painter.vline(x, rect.y_range(), Stroke::new(1.0, theme::wash(colour, 0.6)))
            });
        }

        let header =
            rect.with_max_y(rect.top() + 20.0).with_min_x(rect.left().max(self.axis.rect.left()));
        painter.text(
            header.left_center() + vec2(12.0, 0.0),
            Align2::CENTER_CENTER,
            icon.unicode(),
            theme::regular(12.0),
            colour,
        );
        // A block that is too short for its name has it beside it.
        let right =
            if rect.width() <= LEAST_WIDTH { rect.right() + 140.0 } else { rect.right() - 6.0 };
        let room = header
            .with_min_x(
                header.left() + LEAST_WIDTH + if rect.width() <= LEAST_WIDTH { 4.0 } else { 0.0 },
            )
            .with_max_x(right);
        widgets::clipped_text(painter, room, &label_of(block), theme::regular(12.0), theme::TEXT);

        let keys =
            Vec::from_iter(block.keys.iter().map(|key| self.key_at(block, key.as_secs_f64())));
        match action {
            Some(Action::Track(track)) => self.draw_segments(track, &keys, colour),
            Some(Action::Sprites(sprites)) => self.draw_sprite_frames(sprites, &keys, rect, colour),
            Some(
                Action::Position(timed)
                | Action::Rotation(timed)
                | Action::Scale(timed)
                | Action::Color(timed)
                | Action::Alpha(timed),
            ) => {
                if let [from, to] = keys[..]
                    && to.x <= rect.right() + 1.0
                {
                    self.draw_ease(&timed.ease, from + vec2(6.0, 0.0), to - vec2(6.0, 0.0), colour);
                }
            }
            _ => {}
        }
        for (time, _) in block.events.iter().take(500) {
            painter.circle_filled(
                self.key_at(block, time.as_secs_f64())
                    .clamp(rect.min + vec2(6.0, 0.0), rect.max - vec2(8.0, 0.0)),
                3.0,
                theme::PINK,
            );
        }
    }

    /// Draws where a dragged action would land, or in red where it cannot.
    pub fn draw_ghost(&self, block: Option<&Block>, start: f64, lane: u32) {
        let refused = || (self.span(start, start + self.axis.duration(90.0), lane), theme::ERROR);
        let (rect, colour) =
            block.map_or_else(refused, |block| (self.rect_of(block), look_of(block.kind).1));
        self.painter.rect(
            rect,
            5,
            colour.gamma_multiply(0.18),
            Stroke::new(1.5, colour),
            StrokeKind::Inside,
        );
        self.painter.vline(
            rect.left(),
            self.painter.clip_rect().y_range(),
            Stroke::new(1.0, colour),
        );
    }

    fn span(&self, start: f64, end: f64, lane: u32) -> Rect {
        let (left, top) = (self.axis.x(start), self.top + lane as f32 * LANE + 3.0);
        Rect::from_x_y_ranges(
            left..=self.axis.x(end).max(left + LEAST_WIDTH),
            top..=top + LANE - 5.0,
        )
    }

    fn draw_segments(&self, track: &Track, keys: &[Pos2], colour: Color32) {
        let is_in_view = |ends: &[Pos2]| {
            ends[1].x - ends[0].x > 14.0
                && self.axis.rect.x_range().intersects(Rangef::new(ends[0].x, ends[1].x))
        };
        for (segment, ends) in keys.windows(2).enumerate().filter(|(_, ends)| is_in_view(ends)) {
            match track
                .eases
                .get(segment)
                .or(track.ease.as_ref())
                .filter(|ease| **ease != Ease::Linear)
            {
                Some(ease) => {
                    self.draw_ease(ease, ends[0] + vec2(7.0, 0.0), ends[1] - vec2(7.0, 0.0), colour)
                }
                None => {
                    _ = self.painter.line_segment(
                        [ends[0], ends[1]],
                        Stroke::new(1.0, theme::wash(colour, 0.7)),
                    )
                }
            }
        }
    }

    fn draw_ease(&self, ease: &Ease, from: Pos2, to: Pos2, colour: Color32) {
        let point = |share: f32| {
            from.lerp(to, share) + vec2(0.0, 6.0 - 13.0 * ease.apply(share.into()) as f32)
        };
        if to.x - from.x > 8.0 {
            self.painter.line(
                (0..=32).map(|step| point(step as f32 / 32.0)).collect(),
                Stroke::new(1.3, colour),
            );
        }
    }

    /// Draws a cell for each frame, with its number or its name.
    fn draw_sprite_frames(&self, sprites: &Sprites, keys: &[Pos2], block: Rect, colour: Color32) {
        let ends = keys.iter().skip(1).map(|key| key.x).chain([block.right()]);
        for (index, (key, end)) in keys.iter().zip(ends).enumerate() {
            let cell = Rect::from_x_y_ranges(
                key.x + 1.5..=end.min(block.right()) - 1.5,
                key.y - 7.0..=key.y + 7.0,
            );
            if cell.width() < 2.0 || !self.axis.rect.intersects(cell) {
                continue;
            }
            let listed = sprites
                .frames
                .as_ref()
                .and_then(|frames| frames.get(index))
                .map(|it| serde_json::json!(it).to_string().replace('"', ""));
            let counted = sprites.range.map(|(first, last)| {
                if first <= last {
                    first + index as u32
                } else {
                    first.saturating_sub(index as u32)
                }
            });
            self.painter.rect_filled(cell, 2, theme::wash(colour, 0.5));
            let text = listed.or(counted.map(|it| it.to_string())).unwrap_or_default();
            widgets::clipped_text(
                &self.painter,
                cell.with_min_x(cell.left() + 3.0),
                &text,
                theme::regular(10.0),
                theme::TEXT,
            );
        }
    }
}
