//! Finds the weights of a blend space's inputs, for many positions at once.
//!
//! Every position is tried against every triangle, a vector of positions at a time. With no branch to
//! mispredict, that is quicker than a search, and needs no memory of where a position was.

use glam::{DVec2, Vec2};
use throng_formats::graphs::{Layout, Operand};

use super::instance_view::InstanceView;
use super::memory::Words;
use super::weights::Weights;
use crate::batch::{BATCH, PerLane, each, map};
use crate::simd::vectorised;

/// How many positions are weighed together.
const CHUNK: usize = 16;
/// So few positions are quicker one at a time.
pub(super) const FEW: u32 = 3;
/// In a triangle's own size. Without it, rounding could leave a crack along a shared edge.
const SLACK: f64 = 1e-9;

/// A [`Layout`], made ready to weigh.
pub(crate) struct BlendSpace {
    position: [Operand; 2],
    shape: Shape,
}

enum Shape {
    Single,
    /// The nearest point has all the weight. They are in the order of their inputs.
    Discrete(Vec<DVec2>),
    /// Each input's position, in rising order of position.
    Line(Vec<(f32, u16)>),
    Plane {
        triangles: Vec<Triangle>,
        outline: Vec<Edge>,
    },
}

struct Triangle {
    /// Its inputs in rising order, packed.
    corners: u64,
    /// The last corner.
    origin: DVec2,
    /// How fast the weights of the other two rise, away from there.
    gradients: [DVec2; 2],
}

struct Edge {
    /// Its inputs, packed.
    ends: u64,
    from: DVec2,
    along: DVec2,
    /// How fast the far end's weight rises.
    gradient: DVec2,
}

/// The [`Weights`] of so many positions, laid out for vectors.
pub(crate) struct WeightColumns<const N: usize> {
    pub(super) inputs: [[u32; N]; 3],
    pub(super) shares: [[f32; N]; 3],
}

/// Some lanes side by side, with their weights. The places after the first `len` are spare, and repeat
/// the first.
pub(crate) struct Chunk<const N: usize> {
    pub(super) len: usize,
    lanes: [u8; N],
    pub(super) weights: WeightColumns<N>,
}

impl<const N: usize> Chunk<N> {
    #[inline(always)]
    pub(super) fn lane(&self, index: usize) -> usize {
        usize::from(self.lanes[index]) % BATCH
    }
}

impl BlendSpace {
    pub(super) fn new(layout: &Layout, is_discrete: bool) -> Self {
        let zero = Operand::Constant(0.0);
        let (position, shape) = match layout {
            Layout::Single => ([zero; 2], Shape::Single),
            Layout::Line { position, points } if is_discrete => {
                let mut points = points.clone();
                points.sort_by_key(|point| point.1);
                let points = points.iter().map(|point| DVec2::new(point.0.into(), 0.0));
                ([*position, zero], Shape::Discrete(points.collect()))
            }
            Layout::Line { position, points } => ([*position, zero], Shape::Line(points.clone())),
            Layout::Plane { position, points, triangles, outline } => {
                let points = Vec::from_iter(points.iter().map(|&it| Vec2::from(it).as_dvec2()));
                let triangles = triangles.iter().map(|&it| Triangle::new(&points, it)).collect();
                let outline = outline.iter().map(|&it| Edge::new(&points, it)).collect();
                let plane = Shape::Plane { triangles, outline };
                (*position, if is_discrete { Shape::Discrete(points) } else { plane })
            }
        };
        Self { position, shape }
    }

    /// How many of a blend's [`Weights`] can be above zero.
    #[inline(always)]
    pub(super) fn most_inputs(&self) -> usize {
        match self.shape {
            Shape::Single | Shape::Discrete(_) => 1,
            Shape::Line(_) => 2,
            Shape::Plane { .. } => 3,
        }
    }

    /// Where the parameters put an instance.
    #[inline(always)]
    pub(super) fn position(&self, instance: &InstanceView<'_, impl Words>) -> [f32; 2] {
        [instance.number(self.position[0]), instance.number(self.position[1])]
    }

    /// Where the parameters put some `lanes`.
    #[inline(always)]
    pub(super) fn positions(
        &self,
        instance: &InstanceView<'_, impl Words>,
        lanes: u64,
    ) -> PerLane<[f32; 2]> {
        let x = instance.numbers(self.position[0], lanes);
        if let Operand::Constant(y) = self.position[1] {
            return map(lanes, |lane| [x[lane], y]);
        }
        let y = instance.numbers(self.position[1], lanes);
        map(lanes, |lane| [x[lane], y[lane]])
    }

    #[inline]
    pub(super) fn weights(&self, [x, y]: [f32; 2]) -> Weights {
        self.weigh(&[x], &[y]).of(0)
    }

    /// Calls `visit` with each of some `lanes`, in order, and the weights at its position.
    #[inline(always)]
    pub(super) fn for_each(
        &self,
        positions: &PerLane<[f32; 2]>,
        mut lanes: u64,
        mut visit: impl FnMut(usize, Weights),
    ) {
        while lanes.count_ones() > FEW {
            let chunk = self.take_chunk(positions, &mut lanes);
            for index in 0..chunk.len.min(CHUNK) {
                visit(chunk.lane(index), chunk.weights.of(index));
            }
        }
        for lane in each(lanes) {
            visit(lane, self.weights(positions[lane]));
        }
    }

    /// A chunk of one lane.
    #[inline(always)]
    pub(super) fn chunk_of(&self, lane: usize, [x, y]: [f32; 2]) -> Chunk<1> {
        Chunk { len: 1, lanes: [lane as u8], weights: self.weigh(&[x], &[y]) }
    }

    /// Takes away the first of some `lanes`, and weighs them.
    #[inline(always)]
    pub(super) fn take_chunk(
        &self,
        positions: &PerLane<[f32; 2]>,
        lanes: &mut u64,
    ) -> Chunk<CHUNK> {
        vectorised(
            #[inline(always)]
            || {
                let (all, mut taken) = (*lanes, [0; CHUNK]);
                let [xs, ys] = side_by_side(positions, lanes, &mut taken);
                Chunk {
                    len: (all & !*lanes).count_ones() as usize,
                    lanes: taken,
                    weights: self.weigh(&xs, &ys),
                }
            },
        )
    }

    #[inline(always)]
    fn weigh<const N: usize>(&self, x: &[f32; N], y: &[f32; N]) -> WeightColumns<N> {
        let (mut weights, wide) = (WeightColumns::new(), |it: &[f32; N]| it.map(f64::from));
        match &self.shape {
            Shape::Single => {}
            Shape::Discrete(points) => weights.at_nearest(points, [&wide(x), &wide(y)]),
            Shape::Line(points) => weights.on_line(points, x),
            Shape::Plane { triangles, outline } => {
                weights.on_plane(triangles, outline, [&wide(x), &wide(y)]);
            }
        }
        weights
    }
}

impl Triangle {
    fn new(points: &[DVec2], mut corners: [u16; 3]) -> Self {
        corners.sort_unstable();
        let [a, b, origin] = corners.map(|corner| points[usize::from(corner)]);
        let (a, b) = (a - origin, b - origin);
        let gradients = [-b.perp() / a.perp_dot(b), a.perp() / a.perp_dot(b)];
        Self { corners: pack(corners), origin, gradients }
    }
}

impl Edge {
    fn new(points: &[DVec2], [first, second]: [u16; 2]) -> Self {
        let [from, to] = [first, second].map(|end| points[usize::from(end)]);
        let along = to - from;
        Self {
            ends: pack([first, second, 0]),
            from,
            along,
            gradient: along / along.length_squared(),
        }
    }
}

impl<const N: usize> WeightColumns<N> {
    /// The first input has all the weight.
    #[inline(always)]
    fn new() -> Self {
        Self { inputs: [[0; N]; 3], shares: [[1.0; N], [0.0; N], [0.0; N]] }
    }

    #[inline(always)]
    pub(super) fn of(&self, index: usize) -> Weights {
        let part = |rank: usize| (self.inputs[rank][index] as u16, self.shares[rank][index]);
        Weights([part(0), part(1), part(2)])
    }

    #[inline(always)]
    fn set(&mut self, index: usize, Weights(parts): Weights) {
        for rank in 0..3 {
            (self.inputs[rank][index], self.shares[rank][index]) =
                (parts[rank].0.into(), parts[rank].1);
        }
    }

    /// At the first of the nearest points.
    #[inline(always)]
    fn at_nearest(&mut self, points: &[DVec2], [x, y]: [&[f64; N]; 2]) {
        let (mut least, mut nearest) = ([f64::INFINITY; N], [0_u64; N]);
        for (&point, input) in points.iter().zip(0..) {
            for it in 0..N {
                let distance = remoteness(point, DVec2::new(x[it], y[it]));
                let is_nearer = distance < least[it];
                least[it] = pick(is_nearer, distance, least[it]);
                nearest[it] = pick(is_nearer, input, nearest[it]);
            }
        }
        for it in 0..N {
            self.set(it, Weights::only(nearest[it] as u16));
        }
    }

    #[inline(always)]
    fn on_line(&mut self, points: &[(f32, u16)], x: &[f32; N]) {
        let Some(&(first, input)) = points.first() else { return };
        let (mut low, mut high) = ([first; N], [first; N]);
        let mut ends = [pack([input, input, 0]) as u32; N];
        for (index, &(at, input)) in points.iter().enumerate() {
            let (next_at, next_input) = points[(index + 1).min(points.len() - 1)];
            for it in 0..N {
                let is_past = at <= x[it];
                (low[it], high[it]) =
                    (pick(is_past, at, low[it]), pick(is_past, next_at, high[it]));
                ends[it] = pick(is_past, pack([input, next_input, 0]) as u32, ends[it]);
            }
        }
        for it in 0..N {
            let share = pick(low[it] < high[it], (x[it] - low[it]) / (high[it] - low[it]), 0.0);
            let [from, to, _] = unpack(ends[it].into());
            self.set(it, Weights::between([from, to], share));
        }
    }

    /// In the first triangle that holds a position, or else on the outline.
    #[inline(always)]
    fn on_plane(&mut self, triangles: &[Triangle], outline: &[Edge], [x, y]: [&[f64; N]; 2]) {
        const OUTSIDE: u64 = u64::MAX;

        let (mut found, mut first, mut second) = ([OUTSIDE; N], [0.0; N], [0.0; N]);
        for &Triangle { corners, origin, gradients } in triangles.iter().rev() {
            for it in 0..N {
                let from_origin = DVec2::new(x[it], y[it]) - origin;
                let (a, b) = (gradients[0].dot(from_origin), gradients[1].dot(from_origin));
                let is_inside = (a > -SLACK) & (b > -SLACK) & (a + b < 1.0 + SLACK);
                found[it] = pick(is_inside, corners, found[it]);
                (first[it], second[it]) =
                    (pick(is_inside, a, first[it]), pick(is_inside, b, second[it]));
            }
        }
        if found.iter().fold(false, |any, &corners| any | (corners == OUTSIDE)) {
            self.on_outline(outline, [x, y]);
        }
        let mut third = [0.0; N];
        for it in 0..N {
            third[it] = 1.0 - first[it] - second[it];
        }
        for (rank, shares) in [&first, &second, &third].into_iter().enumerate() {
            let (mut inputs, mut weights) = (self.inputs[rank], self.shares[rank]);
            for it in 0..N {
                let is_inside = found[it] != OUTSIDE;
                inputs[it] =
                    pick(is_inside, u32::from((found[it] >> (16 * rank)) as u16), inputs[it]);
                weights[it] = pick(is_inside, beyond_slack(shares[it]), weights[it]);
            }
            (self.inputs[rank], self.shares[rank]) = (inputs, weights);
        }
    }

    /// At the nearest point of any edge, the first on a tie.
    #[inline(always)]
    fn on_outline(&mut self, outline: &[Edge], [x, y]: [&[f64; N]; 2]) {
        let (mut least, mut nearest, mut shares) = ([f64::INFINITY; N], [0_u64; N], [0.0; N]);
        for &Edge { ends, from, along, gradient } in outline {
            for it in 0..N {
                let position = DVec2::new(x[it], y[it]);
                let share = gradient.dot(position - from);
                let share = pick(share > 0.0, share, 0.0);
                let share = pick(share < 1.0, share, 1.0);
                let distance = remoteness(from + along * share, position);
                let is_nearer = distance < least[it];
                least[it] = pick(is_nearer, distance, least[it]);
                (nearest[it], shares[it]) =
                    (pick(is_nearer, ends, nearest[it]), pick(is_nearer, share, shares[it]));
            }
        }
        for it in 0..N {
            let [from, to, _] = unpack(nearest[it]);
            self.set(it, Weights::between([from, to], beyond_slack(shares[it])));
        }
    }
}

/// Moves the first of some `lanes` to `taken`, and returns their coordinates.
#[inline(always)]
fn side_by_side(
    positions: &PerLane<[f32; 2]>,
    lanes: &mut u64,
    taken: &mut [u8; CHUNK],
) -> [[f32; CHUNK]; 2] {
    let (first, whole) = (each(*lanes).next().unwrap_or(0), (1 << CHUNK) - 1);
    if let Some(neighbours) = positions[first..].first_chunk::<CHUNK>()
        && *lanes >> first & whole == whole
    {
        *taken = std::array::from_fn(|index| (first + index) as u8);
        *lanes &= !(whole << first);
        return [neighbours.map(|[x, _]| x), neighbours.map(|[_, y]| y)];
    }
    // Any spare places repeat the first lane. Another's words could be those of any node.
    *taken = [first as u8; CHUNK];
    let (mut xs, mut ys) = ([positions[first][0]; CHUNK], [positions[first][1]; CHUNK]);
    for (index, lane) in (0..CHUNK).zip(each(*lanes)) {
        ([xs[index], ys[index]], taken[index]) = (positions[lane], lane as u8);
        *lanes &= *lanes - 1;
    }
    [xs, ys]
}

/// A choice that has no branch, since both of its values have been worked out.
#[inline(always)]
fn pick<T: Copy>(condition: bool, then: T, otherwise: T) -> T {
    std::hint::select_unpredictable(condition, then, otherwise)
}

/// A share, or none if it is no more than rounding.
#[inline(always)]
fn beyond_slack(share: f64) -> f32 {
    pick(share > SLACK, share, 0.0) as f32
}

#[inline(always)]
fn pack([first, second, third]: [u16; 3]) -> u64 {
    u64::from(first) | u64::from(second) << 16 | u64::from(third) << 32
}

#[inline(always)]
fn unpack(inputs: u64) -> [u16; 3] {
    [inputs as u16, (inputs >> 16) as u16, (inputs >> 32) as u16]
}

/// Orders points as their distance from `position` does. It is the square of that less the square
/// of `position`, in which the differences would be lost if the position were far away.
#[inline(always)]
fn remoteness(point: DVec2, position: DVec2) -> f64 {
    point.dot(point - 2.0 * position)
}
