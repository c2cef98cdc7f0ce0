//! Which way a joint faces, as a turn about Y.
//!
//! While the joint is upright, that is the twist of its rotation. Twist loses its meaning as the
//! joint turns over: a straight roll would spin it by a whole circle. So across a tilted stretch
//! the heading follows the joint's angular velocity about Y instead. Whatever that leaves between
//! it and the next upright twist is spread over the stretch, by how far the joint turns.

use glam::DQuat;

use crate::Time;
use crate::model::{Side, twist, wrapped, yaw};

/// The square of the cosine of half the largest tilt that is upright, which is 45 degrees.
const UPRIGHT: f64 = 0.853_553_390_593_273_7;
/// The number of steps in which the turn from one key to the next is followed.
const STEPS_PER_KEY: i64 = 4;

/// A joint's heading over some time, in radians from rest.
#[derive(Clone)]
pub(super) struct Heading {
    /// The joint's orientation when it is upright and faces forward.
    upright: DQuat,
    /// The heading on both sides of each key. Never empty.
    knots: Vec<Knot>,
}

/// A time, and the side of any jump at that time. Instants are ordered by time and then by side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Instant {
    pub(super) time: Time,
    pub(super) side: Side,
}

impl Instant {
    pub(super) fn new(time: Time, side: Side) -> Self {
        Self { time, side }
    }
}

/// One side of a key.
#[derive(Clone, Copy)]
struct Knot {
    at: Instant,
    heading: f64,
    /// Whether the joint is upright all the way to the next knot.
    stays_upright: bool,
}

/// The turn from one knot to the next.
#[derive(Clone, Copy, Default)]
struct Turn {
    /// The turn about Y.
    yaw: f64,
    /// The turn about any axis, which is never negative.
    swept: f64,
}

impl Heading {
    /// Follows a joint's heading. `moments` are both sides of each key, in order. `orientation` is
    /// in model space.
    pub(super) fn new(
        moments: &[Instant],
        rest: DQuat,
        orientation: impl Fn(Time, Side) -> DQuat,
    ) -> Self {
        let at_knots = Vec::from_iter(moments.iter().map(|at| orientation(at.time, at.side)));
        let upright = choose_upright(rest, at_knots[0], at_knots[at_knots.len() - 1]);
        let is_upright = |orientation: DQuat| is_upright(orientation * upright.conjugate());

        let knot = |&at| Knot { at, heading: 0.0, stays_upright: true };
        let mut knots = Vec::from_iter(moments.iter().map(knot));
        let mut turns = vec![Turn::default(); moments.len() - 1];
        for (index, turn) in turns.iter_mut().enumerate() {
            let (start, span) =
                (moments[index].time, moments[index + 1].time - moments[index].time);
            let inside = (1..STEPS_PER_KEY).map(|step| span.units() * step / STEPS_PER_KEY);
            let inside = inside.filter(|&elapsed| elapsed > 0);
            let inside = inside.map(|it| orientation(start + Time::from_units(it), Side::After));
            let mut previous = at_knots[index];
            for next in inside.chain([at_knots[index + 1]]) {
                knots[index].stays_upright &= is_upright(previous) && is_upright(next);
                turn.add(next * previous.conjugate());
                previous = next;
            }
        }

        let anchors = at_knots.iter().enumerate().filter(|(_, it)| is_upright(**it));
        let anchors = anchors.map(|(index, &it)| (index, twist(it * upright.conjugate())));
        fill_in(&mut knots, &turns, &Vec::from_iter(anchors));
        Self { upright, knots }
    }

    /// The heading at a moment when the joint has this orientation, give or take whole circles.
    pub(super) fn at(&self, time: Time, side: Side, orientation: DQuat) -> f64 {
        let index =
            self.knots.partition_point(|knot| knot.at <= Instant { time, side }).saturating_sub(1);
        let from = self.knots[index];
        match self.knots.get(index + 1) {
            Some(to) if from.at.time < time && !from.stays_upright => {
                let [elapsed, span] =
                    [time, to.at.time].map(|it| (it - from.at.time).units() as f64);
                from.heading + (to.heading - from.heading) * (elapsed / span)
            }
            Some(_) if from.at.time < time => self.twist(orientation),
            _ => from.heading,
        }
    }

    /// The heading of an orientation that is upright.
    pub(super) fn twist(&self, orientation: DQuat) -> f64 {
        twist(orientation * self.upright.conjugate())
    }
}

impl Turn {
    fn add(&mut self, step: DQuat) {
        let step = if step.w < 0.0 { -step } else { step };
        let sine = step.xyz().length();
        if sine > 0.0 {
            let angle = 2.0 * libm::atan2(sine, step.w);
            self.yaw += angle * step.y / sine;
            self.swept += angle;
        }
    }
}

/// Chooses the orientation that counts as upright. That is rest, unless the joint is tilted from
/// rest at both ends, as in a crawl or in a capture whose rest pose lies on its side. Then it is
/// the starting tilt.
fn choose_upright(rest: DQuat, first: DQuat, last: DQuat) -> DQuat {
    if [first, last].into_iter().any(|end| is_upright(end * rest.conjugate())) {
        return rest;
    }
    yaw(twist(first * rest.conjugate())).conjugate() * first
}

/// Gives each knot its heading. `anchors` are the upright ones, with their twists.
fn fill_in(knots: &mut [Knot], turns: &[Turn], anchors: &[(usize, f64)]) {
    let (first, heading) = anchors.first().copied().unwrap_or_default();
    knots[first].heading = heading;
    for index in (0..first).rev() {
        knots[index].heading = knots[index + 1].heading - turns[index].yaw;
    }

    let mut from = first;
    for &(to, twist) in anchors.iter().skip(1) {
        let turned: f64 = turns[from..to].iter().map(|turn| turn.yaw).sum();
        let swept: f64 = turns[from..to].iter().map(|turn| turn.swept).sum();
        let missed = wrapped(twist - knots[from].heading - turned);
        for index in from..to {
            let share = if swept > 0.0 { turns[index].swept / swept } else { 0.0 };
            knots[index + 1].heading = knots[index].heading + turns[index].yaw + missed * share;
        }
        from = to;
    }
    for index in from..turns.len() {
        knots[index + 1].heading = knots[index].heading + turns[index].yaw;
    }
}

fn is_upright(turn: DQuat) -> bool {
    turn.y * turn.y + turn.w * turn.w > UPRIGHT
}
