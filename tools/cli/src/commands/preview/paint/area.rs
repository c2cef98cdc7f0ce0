use glam::{Vec2, vec2};

/// An upright rectangle. On a canvas it is in pixels, with Y down.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { min: vec2(left, top), max: vec2(left + width, top + height) }
    }

    /// The smallest area that holds all the finite `points`.
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        let finite = points.into_iter().filter(|point| point.is_finite());
        let ends = finite.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (min, max) = ends.unwrap_or_default();
        Self { min, max }
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn inset(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max - by }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The corners, clockwise from the top left.
    pub fn corners(self) -> [Vec2; 4] {
        [self.min, vec2(self.max.x, self.min.y), self.max, vec2(self.min.x, self.max.y)]
    }
}
