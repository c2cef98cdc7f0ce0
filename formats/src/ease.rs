//! Easing: how progress through a segment is paced.

use std::f64::consts::{FRAC_PI_2, PI};

/// How far a `Back` ease pulls back: by a tenth of the way.
const OVERSHOOT: f64 = 1.70158;
/// Brings each half of an in-out `Back` ease to a tenth of the whole way, too.
const IN_OUT_OVERSHOOT: f64 = OVERSHOOT * 1.525;
/// A bounce is four parabolas, laid out over this span.
const BOUNCE_SPAN: f64 = 2.75;
/// For each parabola of a bounce: where it ends, where its vertex is, and its height there.
const BOUNCES: [[f64; 3]; 4] =
    [[1.0, 0.0, 0.0], [2.0, 1.5, 0.75], [2.5, 2.25, 0.9375], [BOUNCE_SPAN, 2.625, 0.984375]];
/// Keeps a spline that is eased far past its ends inside `f32`.
const MAX_PROGRESS: f64 = 100.0;
const MAX_POWER: f64 = 1e15;

stored! {
    /// An easing curve, which maps the fraction of time passed to the fraction of the way covered.
    #[derive(Default)]
    #[cfg_attr(
        feature = "source",
        derive(serde::Deserialize, serde::Serialize),
        serde(rename_all = "snake_case")
    )]
    #[cfg_attr(all(test, feature = "source"), derive(schemars::JsonSchema))]
    #[non_exhaustive]
    pub enum Ease {
        /// At a steady pace.
        #[default]
        Linear,
        /// Not at all until the end.
        Step,
        /// Starting slowly.
        In(EaseFamily),
        /// Ending slowly.
        Out(EaseFamily),
        /// Starting and ending slowly.
        InOut(EaseFamily),
        /// The control points x1, y1, x2, y2, as in CSS's `cubic-bezier`.
        Bezier([f64; 4]),
        /// Straight lines from (0, 0) through these points of (time, progress) to (1, 1).
        Custom(Vec<[f64; 2]>),
        /// As Godot's `ease`: in by this power above 1, out by its inverse from 0 to 1, and in and
        /// out below 0.
        Power(f64),
    }

    /// The shape of an ease, described here as it eases in.
    #[derive(Copy, Eq)]
    #[cfg_attr(
        feature = "source",
        derive(serde::Deserialize, serde::Serialize),
        serde(rename_all = "snake_case")
    )]
    #[cfg_attr(all(test, feature = "source"), derive(schemars::JsonSchema))]
    #[non_exhaustive]
    pub enum EaseFamily {
        /// u².
        Quad,
        /// u³.
        Cubic,
        /// u⁴.
        Quart,
        /// u⁵.
        Quint,
        /// A quarter of a sine wave.
        Sine,
        /// Doubles ten times.
        Expo,
        /// A quarter of a circle.
        Circ,
        /// Swings ever wider.
        Elastic,
        /// Pulls back first.
        Back,
        /// Bounces ever higher.
        Bounce,
    }
}

impl Ease {
    /// The progress at `u`: 0 up to 0, and 1 from 1. Every machine gives the same bits.
    pub fn apply(&self, u: f64) -> f64 {
        if u <= 0.0 || u >= 1.0 {
            return u.clamp(0.0, 1.0);
        }
        match self {
            Self::Linear => u,
            Self::Step => 0.0,
            Self::In(family) => family.ease_in(u, OVERSHOOT),
            Self::Out(family) => 1.0 - family.ease_in(1.0 - u, OVERSHOOT),
            Self::InOut(family) if u < 0.5 => family.ease_in(2.0 * u, IN_OUT_OVERSHOOT) / 2.0,
            Self::InOut(family) => 1.0 - family.ease_in(2.0 - 2.0 * u, IN_OUT_OVERSHOOT) / 2.0,
            Self::Bezier([x1, y1, x2, y2]) => {
                let [_, first, second, end] = bezier_weights(*x1, *x2, u);
                first * y1 + second * y2 + end
            }
            Self::Custom(points) => {
                let next = points.partition_point(|point| point[0] <= u);
                let [u0, from] = points[..next].last().unwrap_or(&[0.0; 2]);
                let [u1, to] = points.get(next).unwrap_or(&[1.0; 2]);
                from + (to - from) * (u - u0) / (u1 - u0)
            }
            &Self::Power(power) => match power {
                1.0.. => libm::pow(u, power),
                0.0 => 0.0,
                0.0.. => 1.0 - libm::pow(1.0 - u, power.recip()),
                _ if u < 0.5 => libm::pow(2.0 * u, -power) / 2.0,
                _ => 1.0 - libm::pow(2.0 - 2.0 * u, -power) / 2.0,
            },
        }
    }

    /// Checks that the ease's numbers are in range and in order.
    ///
    /// # Errors
    /// The fault, worded to follow the name of whatever has the ease.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), &'static str> {
        let points = match self {
            Self::Bezier(numbers) => numbers.as_chunks().0,
            Self::Custom(points) if points.is_sorted_by_key(|point| point[0]) => points,
            Self::Custom(_) => return Err("has a custom ease whose points are out of order"),
            Self::Power(power) if !(-MAX_POWER..=MAX_POWER).contains(power) => {
                return Err("has a number that is not finite, or is larger than 1e15");
            }
            _ => return Ok(()),
        };
        let fits =
            |[u, progress]: &[f64; 2]| (0.0..=1.0).contains(u) && progress.abs() <= MAX_PROGRESS;
        if points.iter().all(fits) {
            Ok(())
        } else {
            Err("has an ease with a time outside 0 to 1, or a progress outside -100 to 100")
        }
    }

    /// The values of `u` between 0 and 1 at which one formula gives way to another, in any order.
    #[doc(hidden)]
    pub fn corners(&self) -> Vec<f64> {
        match self {
            Self::Linear | Self::Step | Self::Bezier(_) => Vec::new(),
            Self::In(family) => family.corners().collect(),
            Self::Out(family) => family.corners().map(|u| 1.0 - u).collect(),
            Self::InOut(family) => {
                family.corners().flat_map(|u| [u / 2.0, 1.0 - u / 2.0]).chain([0.5]).collect()
            }
            Self::Custom(points) => points.iter().map(|point| point[0]).collect(),
            Self::Power(power) => Vec::from_iter((*power < 0.0).then_some(0.5)),
        }
    }
}

impl EaseFamily {
    fn ease_in(self, u: f64, overshoot: f64) -> f64 {
        let doubling = || libm::exp2(10.0 * u - 10.0);
        match self {
            Self::Quad => u * u,
            Self::Cubic => u * u * u,
            Self::Quart => u * u * u * u,
            Self::Quint => u * u * u * u * u,
            Self::Sine => 1.0 - libm::cos(FRAC_PI_2 * u),
            Self::Expo => doubling(),
            Self::Circ => 1.0 - (1.0 - u * u).sqrt(),
            Self::Elastic => -doubling() * libm::sin(5.0 * PI * (u - 1.1)),
            Self::Back => u * u * ((overshoot + 1.0) * u - overshoot),
            Self::Bounce => {
                let x = (1.0 - u) * BOUNCE_SPAN;
                let [_, vertex, height] = BOUNCES[BOUNCES[..3].partition_point(|arc| arc[0] <= x)];
                1.0 - ((x - vertex) * (x - vertex) + height)
            }
        }
    }

    fn corners(self) -> impl Iterator<Item = f64> {
        let landings = if self == Self::Bounce { &BOUNCES[..3] } else { &[] };
        landings.iter().map(|arc| 1.0 - arc[0] / BOUNCE_SPAN)
    }
}

/// The weights of a cubic Bézier curve's four points where it reaches `x`, given that those points
/// lie at 0, `x1`, `x2` and 1.
pub fn bezier_weights(x1: f64, x2: f64, x: f64) -> [f64; 4] {
    let weights = |s: f64| {
        let r = 1.0 - s;
        [r * r * r, 3.0 * r * r * s, 3.0 * r * s * s, s * s * s]
    };
    // Bisection, since Newton's method fails on the upright tangents that animators like.
    let (mut low, mut high) = (0.0_f64, 1.0);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = low.midpoint(high);
        let [_, first, second, end] = weights(middle);
        let reached = first * x1 + second * x2 + end;
        if reached <= x {
            low = middle;
        }
        if reached >= x {
            high = middle;
        }
    }
    weights(low)
}
