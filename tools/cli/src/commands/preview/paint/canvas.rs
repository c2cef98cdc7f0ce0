//! Anti-aliased shapes on an opaque picture.

use glam::{UVec2, Vec2};
use tiny_skia::{
    Color, FillRule, GradientStop, LineCap, LineJoin, LinearGradient, Paint, Path, PathBuilder,
    Pixmap, PixmapPaint, Point, Rect, SpreadMode, Stroke, Transform,
};

use super::{Area, Colour};

#[derive(Clone)]
pub struct Canvas(Pixmap);

#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: Vec2,
    pub radius: f32,
}

impl Canvas {
    pub fn new(size: Vec2, background: Colour) -> Self {
        let size = size.as_uvec2().max(UVec2::ONE);
        let mut pixmap = Pixmap::new(size.x, size.y).expect("the flags' limits keep it small");
        pixmap.fill(color(background));
        Self(pixmap)
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.0.width(), self.0.height())
    }

    pub fn area(&self) -> Area {
        Area { min: Vec2::ZERO, max: self.size().as_vec2() }
    }

    /// Red, green, blue and 255 for each pixel, row by row.
    pub(super) fn bytes(&self) -> &[u8] {
        self.0.data()
    }

    /// Lays `colour` over one pixel, if there is one there.
    pub(super) fn tint(&mut self, at: Vec2, colour: Colour) {
        if at.cmpge(Vec2::ZERO).all() && at.cmplt(self.area().max).all() {
            let start = 4 * (at.y as usize * self.0.width() as usize + at.x as usize);
            for (byte, part) in self.0.data_mut()[start..][..3].iter_mut().zip(colour.bytes()) {
                let under = f32::from(*byte);
                *byte = (under + (f32::from(part) - under) * colour.0.w).round() as u8;
            }
        }
    }

    pub fn paste(&mut self, picture: &Self, at: Vec2) {
        let (at, paint) = (at.as_ivec2(), PixmapPaint::default());
        self.0.draw_pixmap(at.x, at.y, picture.0.as_ref(), &paint, Transform::identity(), None);
    }

    pub fn rectangle(&mut self, area: Area, colour: Colour) {
        self.polygon(area.corners(), colour);
    }

    pub fn rounded(&mut self, area: Area, radius: f32, colour: Colour) {
        let radius = radius.min(area.size().min_element() / 2.0);
        let corners = area.corners();
        let mut path = PathBuilder::new();
        path.move_to(area.min.x, area.centre().y);
        for (index, corner) in corners.into_iter().enumerate() {
            let [from, to] =
                [3, 1].map(|on| corner.move_towards(corners[(index + on) % 4], radius));
            path.line_to(from.x, from.y);
            path.quad_to(corner.x, corner.y, to.x, to.y);
        }
        self.fill(path.finish(), colour);
    }

    /// Covers all above the row `solid`, and fades to nothing at the row `depth`.
    pub fn haze(&mut self, solid: f32, depth: f32, colour: Colour) {
        let stops = [(0.0, colour), (1.0, colour.with_opacity(0.0))];
        let shader = LinearGradient::new(
            Point::from_xy(0.0, solid),
            Point::from_xy(0.0, depth),
            stops.map(|(at, colour)| GradientStop::new(at, color(colour))).into(),
            SpreadMode::Pad,
            Transform::identity(),
        );
        if let Some((shader, rect)) =
            shader.zip(Rect::from_xywh(0.0, 0.0, self.area().max.x, depth))
        {
            let paint = Paint { shader, ..Paint::default() };
            self.0.fill_rect(rect, &paint, Transform::identity(), None);
        }
    }

    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Vec2>, colour: Colour) {
        let mut path = PathBuilder::new();
        push_points(&mut path, corners);
        self.fill(path.finish(), colour);
    }

    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.capsules([[Disc { centre, radius }; 2]], colour);
    }

    /// Fills the union of the hulls of pairs of discs, so that no overlap shows.
    pub fn capsules(&mut self, pairs: impl IntoIterator<Item = [Disc; 2]>, colour: Colour) {
        self.squashed_capsules(pairs, 1.0, colour);
    }

    /// Fills the union of the hulls of pairs of ellipses, which are `squash` times as tall as they
    /// are wide.
    pub fn squashed_capsules(
        &mut self,
        pairs: impl IntoIterator<Item = [Disc; 2]>,
        squash: f32,
        colour: Colour,
    ) {
        let mut path = PathBuilder::new();
        let stretch = |disc: Disc| Disc { centre: disc.centre / Vec2::new(1.0, squash), ..disc };
        for [a, b] in pairs.into_iter().map(|pair| pair.map(stretch)) {
            path.push_circle(a.centre.x, a.centre.y, a.radius);
            path.push_circle(b.centre.x, b.centre.y, b.radius);
            let (along, length) = (b.centre - a.centre).normalize_and_length();
            let taper = (a.radius - b.radius) / length;
            if taper.abs() < 1.0 {
                // Where the common tangents touch, in the same turning order as the circles.
                let across = along.perp() * (1.0 - taper * taper).sqrt();
                let touch = |disc: Disc, side| disc.centre + disc.radius * (along * taper + side);
                let corners = [(a, -across), (b, -across), (b, across), (a, across)];
                push_points(&mut path, corners.map(|(disc, side)| touch(disc, side)));
                path.close();
            }
        }
        self.fill(
            path.finish().and_then(|it| it.transform(Transform::from_scale(1.0, squash))),
            colour,
        );
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Vec2>, width: f32, colour: Colour) {
        let mut path = PathBuilder::new();
        push_points(&mut path, points);
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
        if let Some(path) = path.finish() {
            self.0.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    /// A diamond with a pale edge, which stands for an instant.
    pub fn mark(&mut self, at: Vec2, radius: f32, colour: Colour) {
        for (radius, colour) in [(radius + 1.5, super::colour::PAPER), (radius, colour)] {
            self.polygon([Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|to| at + radius * to), colour);
        }
    }

    fn fill(&mut self, path: Option<Path>, colour: Colour) {
        let visible = path.filter(|it| it.bounds().width() * it.bounds().height() > 0.0);
        if let Some(path) = visible {
            self.0.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }
}

fn push_points(path: &mut PathBuilder, points: impl IntoIterator<Item = Vec2>) {
    let mut points = points.into_iter().filter(|point| point.is_finite());
    if let Some(first) = points.next() {
        path.move_to(first.x, first.y);
        points.for_each(|point| path.line_to(point.x, point.y));
    }
}

fn color(colour: Colour) -> Color {
    let [r, g, b, a] = colour.bytes();
    Color::from_rgba8(r, g, b, a)
}

fn paint(colour: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(color(colour));
    paint
}
