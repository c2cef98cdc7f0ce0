//! Chooses the times at which a clip's channels are stored.

use throng_formats::keys::MIN_FRAME_DOT;
use throng_formats::limits::MAX_FRAMES;

use super::{interpolate, near_zero_scale};
use crate::Time;
use crate::error_metric::{BETWEEN_KEYS, ErrorMetric, Moment};
use crate::model::{Clip, Pose, Side, Track, Transform};

/// The share of the error allowed between keys that straight segments may spend on following a
/// curve. The rest is for quantisation, and for peaks that fall between the times tried.
const CURVE_SHARE: f64 = 0.3;
/// A jump within this many tolerances is an exporter's rounding, and gets no frame of its own.
const UNSEEN_JUMP: f64 = 0.5;
/// Even spacing makes finding a frame one division, which is worth this many times the frames.
const EVEN_SPACING_WORTH: f64 = 1.15;
/// Keys on no grid that come more often than this are those of joints with their own key times. Every
/// frame stores every joint, so only the keys that need it get one.
const CROWDED: Time = Time::from_millis(5);
/// The share of the tolerance that may be lost at a key that gets no frame.
pub(super) const SKIPPED_SHARE: f64 = 0.4;
/// The most frames × (joints + morph targets) in a clip, which bounds a bake's time and memory.
const MAX_SAMPLES: usize = 1 << 26;

/// A time at which every channel is stored. A jump is two frames: before it, and after.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub(super) time: Time,
    pub(super) side: Side,
}

impl Frame {
    /// The frame that shows at `time`.
    pub(super) fn at(time: Time) -> Self {
        Self { time, side: Side::After }
    }
}

/// The source at one frame.
#[derive(Clone)]
struct Sample {
    frame: Frame,
    moment: Moment,
}

impl Sample {
    fn new(metric: &ErrorMetric<'_>, clip: &Clip, frame: Frame) -> Self {
        Self { frame, moment: metric.moment(clip, frame.time, frame.side) }
    }

    /// What the runtime gives at a time between this frame and `end`.
    fn interpolated(&self, end: &Self, time: Time) -> Moment {
        let [elapsed, span] =
            [time, end.frame.time].map(|it| (it - self.frame.time).units() as f64);
        let (from, to, fraction) = (&self.moment, &end.moment, elapsed / span);
        let joints = from.pose.joints.iter().zip(&to.pose.joints);
        let weights = from.pose.morph_weights.iter().zip(&to.pose.morph_weights);
        let pose = Pose {
            joints: joints.map(|(&a, &b)| interpolate(a, b, fraction)).collect(),
            morph_weights: weights.map(|(a, b)| a + (b - a) * fraction).collect(),
        };
        Moment { pose, root: interpolate(from.root, to.root, fraction) }
    }
}

/// Chooses a clip's frames: the source's keys, both sides of every jump, and as many more as it
/// takes to follow the curves. Also returns the keys that were [crowded](CROWDED) and needed none.
pub(super) fn choose(
    metric: &ErrorMetric<'_>,
    clip: &Clip,
) -> Result<(Vec<Frame>, Vec<Frame>), String> {
    let rest = &metric.stored_rest;
    let limit = MAX_FRAMES.min(MAX_SAMPLES / (rest.joints.len() + rest.morph_weights.len()).max(1));
    let too_many = || format!("it needs over {limit} frames, the limit for this rig: split it");

    let keys = clip.key_times();
    if keys.len() > limit {
        return Err(too_many());
    }
    let grid = grid_of(&keys);
    let is_crowded = grid.is_none() && clip.length < CROWDED * (keys.len() as i64 - 1);
    let (times, mut frames, mut skipped) =
        (grid.unwrap_or(keys), vec![Frame::at(Time::ZERO)], Vec::new());
    let sample = |frame| Sample::new(metric, clip, frame);
    let (mut start, mut ahead, mut skips) = (sample(Frame::at(Time::ZERO)), &times[1..], 0);
    while !ahead.is_empty() {
        if is_crowded {
            skips = skippable(metric, clip, &start, ahead, skips, &mut skipped);
        }
        let time = ahead[skips];
        ahead = &ahead[skips + 1..];
        let [before, after] = [Side::Before, Side::After].map(|side| sample(Frame { time, side }));
        let jumps = before.moment != after.moment
            && !is_close(metric, &before.moment, &after.moment, UNSEEN_JUMP);
        // The ends of the segments still to fit, the nearest last.
        let mut ends = vec![if jumps { before } else { after.clone() }];
        while let Some(end) = ends.pop() {
            // A segment that skips keys has been checked already.
            if skips > 0 || follows_source(metric, clip, &start, &end) {
                frames.push(end.frame);
                start = end;
            } else {
                let middle = start.frame.time.units().midpoint(end.frame.time.units());
                ends.extend([end, sample(Frame::at(Time::from_units(middle)))]);
            }
            if frames.len() >= limit {
                return Err(too_many());
            }
        }
        if jumps {
            frames.push(Frame::at(time));
            start = after;
        }
    }
    Ok((frames, skipped))
}

/// The grid that the times nearly cover, if there is one.
fn grid_of(times: &[Time]) -> Option<Vec<Time>> {
    let interval = times.iter().map(|time| time.units()).fold(0, num_integer::gcd).max(1);
    let last = times.last().map_or(0, |length| length.units() / interval);
    let is_covered = (last + 1) as f64 <= times.len() as f64 * EVEN_SPACING_WORTH;
    is_covered.then(|| (0..=last).map(|index| Time::from_units(index * interval)).collect())
}

/// How many of the keys `ahead` a straight segment from `start` can pass over. It tries a little more
/// than the `last` segment did, and then fewer. Those keys are added to `skipped`.
fn skippable(
    metric: &ErrorMetric<'_>,
    clip: &Clip,
    start: &Sample,
    ahead: &[Time],
    last: usize,
    skipped: &mut Vec<Frame>,
) -> usize {
    let is_straight = clip.tracks.iter().all(Track::is_straight);
    let mut count = (last + 1 + last / 4).min(ahead.len() - 1);
    while count > 0 {
        // With no jump at its end, so that the frame there is the same from either side.
        let [before, end] = [Side::Before, Side::After]
            .map(|side| Sample::new(metric, clip, Frame { time: ahead[count], side }));
        let first = skipped.len();
        let mut is_followed = |time: Time| {
            let [before, after] =
                [Side::Before, Side::After].map(|side| metric.moment(clip, time, side));
            skipped.push(Frame::at(time));
            is_same(&before, &after)
                && is_close(metric, &after, &start.interpolated(&end, time), SKIPPED_SHARE)
        };
        // The middle is the likeliest to fail, so the search starts there.
        let (early, late) = ahead[..count].split_at(count / 2);
        if is_same(&before.moment, &end.moment)
            && late.iter().chain(early).all(|&time| is_followed(time))
            && follows_source(metric, clip, start, &end)
            && (is_straight || follows_gaps(metric, clip, start, &end, &ahead[..=count]))
        {
            break;
        }
        skipped.truncate(first);
        count = count * 2 / 3;
    }
    count
}

/// Whether interpolating from `start` to `end` stays close to the source in the gap before each of these keys.
fn follows_gaps(
    metric: &ErrorMetric<'_>,
    clip: &Clip,
    start: &Sample,
    end: &Sample,
    keys: &[Time],
) -> bool {
    let starts = std::iter::once(&start.frame.time).chain(keys);
    starts.zip(keys).all(|(&from, &to)| {
        let quarter = |quarter| from + Time::from_units((to - from).units() * quarter / 4);
        [2, 1, 3].map(quarter).into_iter().all(|time| follows_at(metric, clip, start, end, time))
    })
}

fn follows_at(
    metric: &ErrorMetric<'_>,
    clip: &Clip,
    start: &Sample,
    end: &Sample,
    time: Time,
) -> bool {
    let source = metric.moment(clip, time, Side::After);
    is_close(metric, &source, &start.interpolated(end, time), BETWEEN_KEYS * CURVE_SHARE)
}

/// Whether two moments differ by no more than the rounding of `f64`.
fn is_same(a: &Moment, b: &Moment) -> bool {
    const ROUNDING: f64 = 1e-12;
    let mut joints = a.pose.joints.iter().zip(&b.pose.joints).chain([(&a.root, &b.root)]);
    let mut weights = a.pose.morph_weights.iter().zip(&b.pose.morph_weights);
    joints.all(|(a, b)| {
        a.translation.abs_diff_eq(b.translation, ROUNDING)
            && a.scale.abs_diff_eq(b.scale, ROUNDING)
            && [b.rotation, -b.rotation].iter().any(|it| it.abs_diff_eq(a.rotation, ROUNDING))
    }) && weights.all(|(a, b)| (a - b).abs() <= ROUNDING)
}

/// Whether interpolating from `start` to `end` stays close enough to the source.
fn follows_source(metric: &ErrorMetric<'_>, clip: &Clip, start: &Sample, end: &Sample) -> bool {
    let (from, to) = (&start.moment, &end.moment);
    let span = (end.frame.time - start.frame.time).units();
    if span < 2 {
        return true;
    }
    let joints = || from.pose.joints.iter().zip(&to.pose.joints);
    let near = |(a, b): (&Transform, &Transform)| a.rotation.dot(b.rotation).abs() >= MIN_FRAME_DOT;
    let quarters = [2, 1, 3].map(|quarter| span * quarter / 4);
    let near_zero =
        near_zero_scale::times(metric.model, joints().map(|(a, b)| [a.scale, b.scale]), span);
    joints().chain([(&from.root, &to.root)]).all(near)
        && quarters.into_iter().chain(near_zero).all(|elapsed| {
            follows_at(metric, clip, start, end, start.frame.time + Time::from_units(elapsed))
        })
}

/// Whether `copy` is within so many tolerances of `source`, or as close as `f32` can tell.
fn is_close(metric: &ErrorMetric<'_>, source: &Moment, copy: &Moment, tolerances: f64) -> bool {
    let resolution = |magnitude: f64| magnitude.max(1.0) * f64::from(f32::EPSILON);
    let gauges = metric.gauges(&source.pose).into_iter().chain([metric.root_gauge(source.root)]);
    let placed =
        metric.model.model_space(&copy.pose.joints).into_iter().chain([copy.root.to_affine()]);
    let mut weights = source.pose.morph_weights.iter().zip(&copy.pose.morph_weights);

    // A slight error in the root's turn is a large one at the end of a limb.
    let slip = (source.root != copy.root).then(|| source.slip(copy.root));
    let joints = source.pose.joints.len();

    gauges.zip(placed).enumerate().all(|(joint, (gauge, copy))| {
        let allowed = metric.joint_tolerance(joint) * tolerances;
        gauge.error_with_slip(&copy, slip.filter(|_| joint < joints))
            <= allowed.max(resolution(gauge.placed.translation.length()))
            || gauge.overflows()
    }) && weights.all(|(source, copy)| {
        (copy - source).abs()
            <= (metric.weight_tolerance * tolerances).max(resolution(source.abs()))
    })
}
