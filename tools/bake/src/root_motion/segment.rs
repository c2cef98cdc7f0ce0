//! The stretches of a clip over which root motion is measured from one starting point.
//!
//! A plain clip is one segment. A timeline has another wherever it starts or loops an action that
//! makes the joint jump, so that each action moves as it does alone, and goes on from the last.

use glam::{BVec3, DAffine3, DMat3, DQuat, DVec3};

use super::heading::{Heading, Instant, yaw};
use super::{JointState, RootRig};
use crate::model::{Clip, Curve, Keyable, Pose, Side, Track, Transform};
use crate::{RootAxes, RootRotation, Time};

/// A change at a cut is a jump from this many radians, or this share of the rig's size.
const SMALLEST_JUMP: f64 = 1e-5;
/// A joint that starts below this share of its rest size is popping in. Its growth stays in the
/// pose, or it would leave the character many times too large.
const POPPING_IN: f64 = 0.5;

#[derive(Clone)]
pub(super) struct Segment {
    pub(super) start: Time,
    /// The fixed turn and move on the ground that the source is given.
    placement: Transform,
    /// The placed joint's state before any motion.
    origin: JointState,
    /// The joint's heading over time, and at the origin. `None` unless yaw is taken.
    heading: Option<(Heading, f64)>,
    takes_scale: bool,
    /// The offset that makes this segment's motion start where the last one's ended: a turn, a
    /// move, and a growth that is added to the scale.
    carry: Transform,
}

/// One moment of a segment, divided between root motion and the pose.
pub(super) struct Split {
    pub(super) placement: Transform,
    /// The root motion since the segment's origin.
    pub(super) motion: Transform,
    /// Where the joint is left in the pose.
    pub(super) position: DVec3,
    /// The local scale that the joint is left with.
    pub(super) scale: DVec3,
}

/// Divides a clip into segments, of which there is at least one.
pub(super) fn divide(rig: &RootRig<'_>, clip: &Clip) -> Vec<Segment> {
    let path = Path::new(rig, clip);
    let mut starts = vec![Time::ZERO];
    starts.extend(path.jumps());

    let mut segments: Vec<Segment> = Vec::with_capacity(starts.len());
    for (index, &start) in starts.iter().enumerate() {
        let next = starts.get(index + 1);
        let end = next.map_or(Instant::new(clip.length, Side::After), |&next| {
            Instant::new(next, Side::Outgoing)
        });
        let mut segment = Segment::new(&path, start, end);
        let motion_of = |segment: &Segment, side| {
            segment.split(rig.axes(), &path.state(start, side), start, side).motion
        };
        if !rig.stays_at_rest || index > 0 {
            let reached = segments.last().map_or(Transform::IDENTITY, |previous| {
                previous.carried(motion_of(previous, Side::Outgoing))
            });
            let incoming = motion_of(&segment, Side::After);
            let rotation = (reached.rotation * incoming.rotation.conjugate()).normalize();
            let translation = reached.translation - rotation * incoming.translation;
            segment.carry =
                Transform { translation, rotation, scale: reached.scale - incoming.scale };
        }
        segments.push(segment);
    }
    segments
}

impl Segment {
    fn new(path: &Path<'_>, start: Time, end: Instant) -> Self {
        let (rig, axes) = (path.rig, path.rig.axes());
        let mut segment = Self {
            start,
            placement: Transform::IDENTITY,
            origin: rig.rest,
            heading: None,
            takes_scale: axes.scale && rig.rest.scale.cmpne(DVec3::ZERO).all(),
            carry: Transform { scale: DVec3::ZERO, ..Transform::IDENTITY },
        };
        if rig.stays_at_rest {
            return segment;
        }

        let Instant { time, side } = path.action_start(start, end);
        let pose = rig.model.sample_side(path.clip, time, side);
        let first = JointState::of(rig.model, rig.joint(), &pose);
        let take =
            if path.clip.trimmed { path.take_start(time, pose.clone()) } else { pose.clone() };
        let home = rig.home_for(path.clip, &take);
        let began = JointState::of(rig.model, rig.joint(), &take);
        // A part goes on from where its take had got to. But one that starts where the take did may
        // be an action of its own, such as a strafe, whose turn must stay in the pose.
        let goes_on = home.is_none() && rig.has_travelled(&began, &first);
        let orientation = if goes_on { began.orientation } else { first.orientation };
        segment.origin = JointState { position: began.position, orientation, ..first };
        segment.takes_scale &= (first.scale / rig.rest.scale).abs().min_element() >= POPPING_IN;
        if home.is_none() && axes.rotation != RootRotation::Yaw {
            return segment;
        }

        let heading = path.heading(start, end);
        let facing = match goes_on {
            true => heading.twist(orientation),
            false => heading.at(time, side, orientation),
        };
        segment.heading = (axes.rotation == RootRotation::Yaw).then_some((heading, facing));
        if let Some(home) = home {
            let turn = if home.is_turned { rig.facing(&pose).unwrap_or(facing) } else { 0.0 };
            let position = DVec3::new(home.position.x, first.position.y, home.position.y);
            let rotation = yaw(-turn);
            let translation = position - rotation * first.position;
            segment.placement = Transform { translation, rotation, scale: DVec3::ONE };
            segment.origin =
                JointState { position, orientation: rotation * first.orientation, ..first };
        }
        segment
    }

    /// Divides the joint's source `state` at a time between root motion and the pose.
    pub(super) fn split(
        &self,
        axes: RootAxes,
        state: &JointState,
        time: Time,
        side: Side,
    ) -> Split {
        let Self { placement, origin, .. } = *self;
        let rotation = match (axes.rotation, &self.heading) {
            (_, Some((heading, facing))) => yaw(heading.at(time, side, state.orientation) - facing),
            (RootRotation::All, None) => {
                (placement.rotation * state.orientation * origin.orientation.conjugate())
                    .normalize()
            }
            (RootRotation::None | RootRotation::Yaw, None) => DQuat::IDENTITY,
        };
        let (mut scale, mut scale_left) = (DVec3::ONE, state.scale);
        if self.takes_scale {
            scale += along_axes(origin.orientation, state.scale / origin.scale - 1.0);
            scale_left = origin.scale;
        }

        // The character turns and grows about its origin, which alone moves a joint that is off it.
        let swung = rotation * (scale * origin.position);
        let moved = placement.rotation * state.position + placement.translation - swung;
        let translation = DVec3::select(BVec3::from(axes.translation), moved, DVec3::ZERO);
        let left = rotation.conjugate() * (moved - translation) / scale;
        Split {
            placement,
            motion: Transform { translation, rotation, scale },
            position: origin.position + DVec3::select(left.is_finite_mask(), left, DVec3::ZERO),
            scale: scale_left,
        }
    }

    /// Motion since the clip's start, given that since the segment's origin.
    pub(super) fn carried(&self, motion: Transform) -> Transform {
        Transform {
            translation: self.carry.translation + self.carry.rotation * motion.translation,
            rotation: self.carry.rotation * motion.rotation,
            scale: self.carry.scale + motion.scale,
        }
    }

    /// Takes the source to where a game should show it, given the motion since the origin.
    pub(super) fn source_to_world(&self, motion: Transform) -> DAffine3 {
        let carry = if self.carry.scale == DVec3::ZERO {
            Transform { scale: DVec3::ONE, ..self.carry }.to_affine()
        } else {
            self.carried(motion).to_affine() * motion.to_affine().inverse()
        };
        carry * self.placement.to_affine()
    }
}

/// Growth along the axes of `orientation`, shared out over the outer axes that they lie along.
pub(super) fn along_axes(orientation: DQuat, growth: DVec3) -> DVec3 {
    let axes = DMat3::from_quat(orientation);
    (0..3).map(|axis| axes.col(axis) * axes.col(axis) * growth[axis]).sum()
}

/// The root motion joint's path through one clip.
struct Path<'a> {
    rig: &'a RootRig<'a>,
    clip: &'a Clip,
    /// The clip with only the tracks that move the joint, which is quicker to sample.
    chain: Clip,
    key_times: Vec<Time>,
}

impl<'a> Path<'a> {
    fn new(rig: &'a RootRig<'a>, clip: &'a Clip) -> Self {
        let moves_joint = |track: &&Track| track.joint().is_some_and(|it| rig.is_in_chain(it));
        let tracks = clip.tracks.iter().filter(moves_joint).cloned().collect();
        let chain = Clip::new("", clip.length).with_loop_mode(clip.loop_mode).with_tracks(tracks);
        Self { rig, clip, key_times: chain.key_times(), chain }
    }

    fn state(&self, time: Time, side: Side) -> JointState {
        let pose = self.rig.model.sample_side(&self.chain, time, side);
        JointState::of(self.rig.model, self.rig.joint(), &pose)
    }

    /// The cuts of a timeline at which the joint jumps, in order.
    fn jumps(&self) -> Vec<Time> {
        let mut cuts = Vec::from_iter(self.chain.tracks.iter().flat_map(Track::cuts));
        cuts.sort();
        cuts.dedup();
        cuts.retain(|&time| {
            let [from, to] = [Side::Outgoing, Side::After].map(|side| self.state(time, side));
            let turn = (to.orientation * from.orientation.conjugate()).xyz().length();
            let jumps = turn > SMALLEST_JUMP
                || from.position.distance(to.position) > SMALLEST_JUMP * self.rig.size
                || from.scale.distance(to.scale) > SMALLEST_JUMP * from.scale.length();
            jumps && Time::ZERO < time && time <= self.clip.length
        });
        cuts
    }

    /// When a segment shows the start of its action: at once, unless it plays that backwards.
    fn action_start(&self, start: Time, end: Instant) -> Instant {
        let turns = self.chain.tracks.iter().filter_map(|track| track.backwards_until(start));
        turns.max().map_or(Instant::new(start, Side::After), |turn| {
            end.min(Instant::new(turn, Side::Outgoing))
        })
    }

    /// The `pose` at a time, with the joint put back to where the take that was trimmed began.
    fn take_start(&self, time: Time, mut pose: Pose) -> Pose {
        fn rewind<T: Keyable>(value: &mut T, curve: &Curve<T>, time: Time) {
            *value = curve.first_value_at(time).unwrap_or(*value);
        }

        for track in &self.chain.tracks {
            match track {
                Track::Translation(joint, it) => {
                    rewind(&mut pose.joints[*joint].translation, it, time)
                }
                Track::Rotation(joint, it) => rewind(&mut pose.joints[*joint].rotation, it, time),
                Track::Scale(..) | Track::MorphWeight { .. } => {}
            }
        }
        pose
    }

    fn heading(&self, start: Time, end: Instant) -> Heading {
        let later = &self.key_times[self.key_times.partition_point(|&time| time <= start)..];
        let inside = later.iter().take_while(|&&time| time < end.time);
        let mut moments = vec![Instant::new(start, Side::After)];
        moments.extend(
            inside.flat_map(|&time| [Side::Before, Side::After].map(|side| Instant { time, side })),
        );
        if start < end.time {
            moments.extend([Instant::new(end.time, Side::Before), end]);
        }
        let orientation = |time, side| self.state(time, side).orientation;
        Heading::new(&moments, self.rig.rest.orientation, orientation)
    }
}
