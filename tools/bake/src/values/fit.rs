//! Fits cubic polynomials, end to end, to any function of time.
//!
//! Time is whole units, so a piece need only be right from its first unit to its last, and a jump
//! between two pieces costs nothing.

use std::ops::Range;

use glam::DVec4;

use crate::Time;

/// The error allowed at the times tried: half of what is promised, as peaks fall between them.
const TOLERANCE: f64 = 1e-5;
/// A coefficient this small beside the values is rounding noise from a curve of lower degree.
const NOISE: f64 = 1e-11;
/// Where a piece meets the curve. These Chebyshev points spread the error nearly evenly.
const NODES: [f64; 4] = [0.0, 0.25, 0.75, 1.0];
/// A piece is tried at this many even steps, and next to its ends, where some eases jump.
const PROBES: i64 = 16;
/// Terms that are this many times larger than their sum lose too much to rounding in `f32`.
const MAX_CANCELLATION: f64 = 6.0;
/// The most pieces in one fit, which bounds a bake's time and memory.
const MAX_PIECES: usize = 1 << 20;

/// A polynomial in u, which is 0 at the start of its span and would be 1 at the end.
#[derive(Clone)]
pub(super) struct Piece {
    /// The times that the piece covers, in units.
    pub(super) span: Range<i64>,
    /// The coefficients of 1, u, u² and u³.
    coefficients: [DVec4; 4],
    /// The largest that each component is at any node.
    magnitude: DVec4,
}

/// Pieces from the first of `corners` up to and including the last. They are exact at each corner.
pub(super) fn fit(corners: &[Time], source: impl Fn(Time) -> DVec4) -> Result<Vec<Piece>, String> {
    let source = |units| source(Time::from_units(units));
    let starts = || corners.iter().map(|time| time.units());
    let ends = starts().skip(1).chain(corners.last().map(|last| last.units() + 1));

    let mut pieces: Vec<Piece> = Vec::new();
    for (start, end) in starts().zip(ends) {
        // The spans still to fit, the earliest last.
        let mut spans = Vec::from([Range { start, end }]);
        while let Some(span) = spans.pop() {
            let piece = Piece::through(span.clone(), source);
            if !(piece.suits_f32() && piece.follows(source)) {
                let middle = span.start.midpoint(span.end);
                spans.extend([middle..span.end, span.start..middle]);
            } else if let Some(last) = pieces.last_mut().filter(|last| last.is_held_by(&piece)) {
                last.span.end = span.end;
            } else if pieces.len() < MAX_PIECES {
                pieces.push(piece);
            } else {
                return Err(format!("needs over {MAX_PIECES} segments: split the clip"));
            }
        }
    }
    Ok(pieces)
}

impl Piece {
    /// The polynomial that meets `source` at the nodes, or at every unit of a very short span.
    fn through(span: Range<i64>, source: impl Fn(i64) -> DVec4) -> Self {
        let mut piece =
            Self { span: span.clone(), coefficients: [DVec4::ZERO; 4], magnitude: DVec4::ZERO };
        let last = (span.end - 1 - span.start) as f64;
        let mut times = NODES.map(|node| span.start + (node * last).round() as i64).to_vec();
        times.dedup();

        // Newton's form: each node adds a multiple of a polynomial that is zero at those before.
        let mut basis = [1.0, 0.0, 0.0, 0.0];
        for time in times {
            let (u, value) = (piece.u(time), source(time));
            let height = basis.iter().rfold(0.0, |sum, term| sum * u + term);
            let multiple = (value - piece.at(time)) / height;
            for (coefficient, term) in piece.coefficients.iter_mut().zip(basis) {
                *coefficient += multiple * term;
            }
            let [a, b, c, d] = basis;
            basis = [-u * a, a - u * b, b - u * c, c - u * d];
            piece.magnitude = piece.magnitude.max(value.abs());
        }

        for coefficient in &mut piece.coefficients[1..] {
            let is_noise = coefficient.abs().cmple(piece.magnitude * NOISE);
            *coefficient = DVec4::select(is_noise, DVec4::ZERO, *coefficient);
        }
        piece
    }

    fn follows(&self, source: impl Fn(i64) -> DVec4) -> bool {
        let (first, gap) = (self.span.start, self.span.end - 1 - self.span.start);
        if gap < NODES.len() as i64 {
            return true;
        }
        (1..PROBES).map(|step| gap * step / PROBES).chain([1, gap - 1]).all(|elapsed| {
            let value = source(first + elapsed);
            let allowed = (value.abs() * f64::from(f32::EPSILON)).max(DVec4::splat(TOLERANCE));
            (self.at(first + elapsed) - value).abs().cmple(allowed).all()
        })
    }

    fn suits_f32(&self) -> bool {
        let terms: DVec4 = self.coefficients.iter().map(|coefficient| coefficient.abs()).sum();
        let harmless = DVec4::splat(TOLERANCE / f64::from(f32::EPSILON));
        terms.cmple((self.magnitude * MAX_CANCELLATION).max(harmless)).all()
    }

    /// Whether this piece and `next` are the same constant.
    fn is_held_by(&self, next: &Self) -> bool {
        self.coefficients == next.coefficients && self.coefficients[1..] == [DVec4::ZERO; 3]
    }

    fn u(&self, time: i64) -> f64 {
        (time - self.span.start) as f64 / (self.span.end - self.span.start) as f64
    }

    fn at(&self, time: i64) -> DVec4 {
        let u = self.u(time);
        self.coefficients.iter().rfold(DVec4::ZERO, |sum, coefficient| sum * u + coefficient)
    }

    /// The coefficients of the same curve, with u running over just this part of its span.
    pub(super) fn over(&self, part: &Range<i64>) -> [DVec4; 4] {
        let [_, b, c, d] = self.coefficients;
        let u = self.u(part.start);
        let scale = (part.end - part.start) as f64 / (self.span.end - self.span.start) as f64;
        [
            self.at(part.start),
            (b + (2.0 * c + 3.0 * d * u) * u) * scale,
            (c + 3.0 * d * u) * (scale * scale),
            d * (scale * scale * scale),
        ]
    }
}
