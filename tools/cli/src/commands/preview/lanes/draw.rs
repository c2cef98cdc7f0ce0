//! Painting lanes: a ruler, then a label and a plot for each.

use glam::{Vec2, vec2};

use super::{Block, Content, Lane, Lanes, Unit};
use crate::commands::preview::heading::MARGIN;
use crate::commands::preview::paint::colour::{self, FAINT, INK, PANEL, PAPER, RULE};
use crate::commands::preview::paint::{
    Align, Area, Canvas, Colour, Fonts, Style, number, round_step,
};

const RULER: f32 = 26.0;
const GAP: f32 = 3.0;
/// The least distance between numbers on the ruler.
const TICK_SPACING: f32 = 64.0;
/// The colours of X, Y, Z and W, as places in the series.
const COMPONENTS: [usize; 4] = [2, 3, 0, 9];

impl Lanes {
    /// The width from the margin to where time starts, in a picture of this `width`.
    pub fn gutter(width: f32) -> f32 {
        (0.2 * width).clamp(110.0, 190.0).round()
    }

    pub fn height(&self) -> f32 {
        let rows: f32 = self.lanes.iter().map(|lane| lane.height() + GAP).sum();
        RULER + rows + if self.left_out > 0 { RULER } else { 0.0 }
    }

    /// Each lane, with the area in which its time runs.
    pub(super) fn rows(&self, top: f32, width: f32) -> impl Iterator<Item = (&Lane, Area)> {
        let Area { min, max } = Self::ruler(top, width);
        self.lanes.iter().scan(max.y, move |top, lane| {
            let area = Area::new(min.x, *top, max.x - min.x, lane.height());
            *top = area.max.y + GAP;
            Some((lane, area))
        })
    }

    fn ruler(top: f32, width: f32) -> Area {
        let left = MARGIN + Self::gutter(width);
        Area::new(left, top, width - MARGIN - left, RULER)
    }

    pub fn draw(&self, canvas: &mut Canvas, fonts: &Fonts, top: f32) {
        let width = canvas.area().max.x;
        let ruler = Plot { area: Self::ruler(top, width), length: self.axis.length };
        let ticks = self.draw_ruler(canvas, fonts, ruler);
        for (lane, area) in self.rows(top, width) {
            let label = Area::new(MARGIN, area.min.y, Self::gutter(width) - 10.0, area.size().y);
            lane.draw_label(canvas, fonts, label);
            canvas.rectangle(area, PANEL);
            for &x in &ticks {
                canvas.rectangle(Area::new(x, area.min.y, 1.0, area.size().y), RULE.lighter(0.3));
            }
            Plot { area, ..ruler }.draw(canvas, fonts, &lane.content);
        }
        if self.left_out > 0 {
            let area = Self::ruler(top + self.height() - RULER, width);
            fonts.write(canvas, &format!("and {} more", self.left_out), area, Style::ASIDE);
        }
    }

    /// Draws a line down all the lanes at a time.
    pub fn draw_playhead(&self, canvas: &mut Canvas, top: f32, time: f32) {
        let area = Self::ruler(top, canvas.area().max.x);
        let x = Plot { area, length: self.axis.length }.x(time);
        let bottom = (top + self.height() - GAP).max(area.max.y);
        canvas.line([vec2(x, area.max.y - 3.0), vec2(x, bottom)], 1.5, INK);
        canvas.disc(vec2(x, area.max.y - 3.0), 3.0, INK);
    }

    /// Draws the time ruler, and returns the columns that it numbers.
    fn draw_ruler(&self, canvas: &mut Canvas, fonts: &Fonts, ruler: Plot) -> Vec<f32> {
        let Area { min, max } = ruler.area;
        let (name, finest) = match self.axis.unit {
            Unit::Seconds => ("seconds", 1e-6),
            Unit::Ticks => ("ticks", 1.0),
        };
        let label = Area::new(MARGIN, min.y, min.x - MARGIN - 10.0, RULER - 6.0);
        fonts.write(canvas, name, label, Style::SMALL.aligned(Align::Right));
        canvas.rectangle(Area::new(min.x, max.y - 2.0, max.x - min.x, 1.0), RULE);

        let step = round_step(ruler.length * TICK_SPACING / (max.x - min.x)).max(finest);
        let times =
            (0..).map(|tick| tick as f32 * step).take_while(|&it| it <= ruler.length * 1.0001);
        let number_tick = |time: f32| {
            let x = ruler.x(time).round().min(max.x - 1.0);
            canvas.rectangle(Area::new(x, max.y - 6.0, 1.0, 4.0), FAINT);
            let area = Area::new(x - 30.0, min.y, 61.0, RULER - 6.0);
            fonts.write(canvas, &number(time), area, Style::SMALL.aligned(Align::Centre));
            x
        };
        times.map(number_tick).collect()
    }
}

impl Lane {
    /// Draws the lane's label, with the scale of any curves below it.
    fn draw_label(&self, canvas: &mut Canvas, fonts: &Fonts, mut area: Area) {
        if let Content::Curves(curves) = &self.content {
            let [low, high] = range(curves);
            // What is next to nothing beside the range is only rounding.
            let tidy = |end: f32| number(if end.abs() < 1e-4 * (high - low) { 0.0 } else { end });
            let scale =
                if low == high { tidy(low) } else { format!("{} to {}", tidy(low), tidy(high)) };
            area.max.y -= 15.0;
            let below = Area::new(area.min.x, area.max.y - 4.0, area.size().x, 15.0);
            fonts.write(canvas, &scale, below, Style::SMALL.aligned(Align::Right));
        }
        fonts.write(canvas, &self.label, area, Style::LABEL.aligned(Align::Right));
    }

    fn height(&self) -> f32 {
        match &self.content {
            Content::Blocks(blocks) if blocks.iter().any(|block| !block.keys.is_empty()) => 34.0,
            Content::Blocks(_) | Content::Colours(_) => 24.0,
            Content::Marks(..) => 20.0,
            Content::Weight(..) => 30.0,
            Content::Curves(_) => 40.0,
        }
    }
}

fn range(curves: &[Vec<Vec2>]) -> [f32; 2] {
    let bounds = Area::around(curves.iter().flatten().copied());
    [bounds.min.y, bounds.max.y]
}

#[derive(Clone, Copy)]
struct Plot {
    area: Area,
    length: f32,
}

impl Plot {
    fn x(self, time: f32) -> f32 {
        self.area.min.x + self.area.size().x * (time / self.length).clamp(0.0, 1.0)
    }

    /// The samples, with the first and the last held out to the plot's ends so that even one shows.
    fn edge_to_edge(self, samples: &[Vec2]) -> impl Iterator<Item = Vec2> {
        let start = samples.first().map(|first| first.with_x(0.0));
        let end = samples.last().map(|last| last.with_x(self.length));
        start.into_iter().chain(samples.iter().copied()).chain(end)
    }

    /// Where a time and a value are, on a scale from `low` to `high`.
    fn point(self, sample: Vec2, [low, high]: [f32; 2], padding: f32) -> Vec2 {
        let share = if high > low { (sample.y - low) / (high - low) } else { 0.5 };
        vec2(
            self.x(sample.x),
            self.area.max.y - padding - share * (self.area.size().y - 2.0 * padding),
        )
    }

    fn draw(self, canvas: &mut Canvas, fonts: &Fonts, content: &Content) {
        match content {
            Content::Blocks(blocks) => {
                let starts = blocks.iter().skip(1).map(|next| next.span.start);
                for (block, next) in blocks.iter().zip(starts.chain([self.length])) {
                    self.block(canvas, fonts, block, next);
                }
                for block in blocks {
                    for at in block.keys.iter().map(|&key| vec2(self.x(key), self.area.max.y - 8.0))
                    {
                        canvas.mark(at, 4.0, block.colour.darker(0.5));
                    }
                }
            }
            Content::Marks(times, colour) => {
                for &time in times {
                    canvas.mark(vec2(self.x(time), self.area.centre().y), 6.0, *colour);
                }
            }
            Content::Weight(samples, colour) => self.weight(canvas, samples, *colour),
            Content::Curves(curves) => self.curves(canvas, curves),
            Content::Colours(samples) => self.colours(canvas, samples),
        }
    }

    /// Draws a block. Its label goes after it, if it does not fit within and there is more room
    /// before `next`.
    fn block(self, canvas: &mut Canvas, fonts: &Fonts, block: &Block, next: f32) {
        let [left, right] = [block.span.start, block.span.end].map(|time| self.x(time));
        let area =
            Area::new(left, self.area.min.y, (right - left - 1.0).max(3.0), self.area.size().y);
        canvas.rounded(area, 5.0, block.colour);
        canvas.rounded(area.inset(vec2(1.0, 1.0)), 4.0, block.colour.lighter(0.55));
        for &seam in &block.seams {
            let seam = Area::new(self.x(seam).round(), area.min.y, 1.0, area.size().y);
            canvas.rectangle(seam, block.colour.lighter(0.3));
        }
        let line = area.size().y.min(23.0);
        let inside = Area::new(left + 7.0, area.min.y, area.size().x - 10.0, line);
        let after = Area::new(area.max.x + 5.0, area.min.y, self.x(next) - area.max.x - 8.0, line);
        let room = fonts.width(&block.label, Style::LABEL).min(after.size().x);
        let label = if inside.size().x >= room { inside } else { after };
        fonts.write(canvas, &block.label, label, Style::LABEL.coloured(block.colour.darker(0.8)));
    }

    fn weight(self, canvas: &mut Canvas, samples: &[Vec2], colour: Colour) {
        let high = samples.iter().map(|sample| sample.y).fold(1.0, f32::max);
        let point = |sample| self.point(sample, [0.0, high], 1.0);
        let floor = [vec2(self.length, 0.0), Vec2::ZERO];
        canvas.polygon(self.edge_to_edge(samples).chain(floor).map(point), colour.lighter(0.45));
        canvas.line(self.edge_to_edge(samples).map(point), 1.5, colour);
    }

    fn curves(self, canvas: &mut Canvas, curves: &[Vec<Vec2>]) {
        let range = range(curves);
        for (curve, component) in curves.iter().zip(COMPONENTS.iter().cycle()) {
            let colour = colour::series(if curves.len() == 1 { 0 } else { *component });
            canvas.line(
                self.edge_to_edge(curve).map(|sample| self.point(sample, range, 4.0)),
                1.6,
                colour,
            );
        }
    }

    /// Draws a strip of colours over a chequer, so that transparency shows.
    fn colours(self, canvas: &mut Canvas, samples: &[(f32, Colour)]) {
        const SQUARE: usize = 6;
        let Area { min, max } = self.area.inset(vec2(0.0, 3.0));
        for column in 0..(max.x - min.x) as usize {
            let time = self.length * column as f32 / (max.x - min.x);
            let next = samples.partition_point(|sample| sample.0 <= time);
            let Some(&(_, colour)) = samples.get(next.saturating_sub(1)) else { return };
            for row in 0..(max.y - min.y) as usize / SQUARE {
                let under = if (column / SQUARE + row).is_multiple_of(2) { PAPER } else { RULE };
                let at = min + vec2(column as f32, (row * SQUARE) as f32);
                let shown = under.mix(colour.with_opacity(1.0), colour.0.w);
                canvas.rectangle(Area::new(at.x, at.y, 1.0, SQUARE as f32), shown);
            }
        }
    }
}
