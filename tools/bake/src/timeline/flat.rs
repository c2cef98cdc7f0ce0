//! Laying actions over one another, in order of start, to make one clip.
//!
//! An action that has written a channel goes on writing it. So each one simply cuts off whatever
//! was on the channel, from the moment that it first writes.

use std::collections::BTreeMap;

use throng_formats::path::{self, PropertyPath};

use super::laps::Run;
use crate::Time;
use crate::model::{
    Clip, ClipRootMotion, Curve, Event, Keyable, Lap, SubAnimation, Track, ValueCurve, ValueTrack,
    with_curve,
};

/// A timeline's clip so far.
#[derive(Default)]
pub(super) struct Flat {
    tracks: BTreeMap<(u8, usize, usize), Track>,
    /// The value tracks, by `node:property`.
    properties: BTreeMap<String, Property>,
    events: Vec<Event>,
    /// The sub-animation keys of each target, in order of time.
    sub_animations: BTreeMap<String, Vec<SubAnimation>>,
    /// Whether any action is a capture, so that root motion places it as it would alone.
    captured: bool,
    retargeted: bool,
    /// The first settings that any action has of its own.
    root_motion: ClipRootMotion,
    trimmed: bool,
}

#[derive(Default)]
struct Property {
    whole: Option<ValueTrack>,
    /// A track for each component that is ever driven alone, with everything that drives that
    /// component.
    components: [Option<ValueTrack>; 4],
}

impl Flat {
    /// Lays an action over the clip so far, and returns the events that it adds. `action` must be
    /// [ready](super::actions::ready).
    pub(super) fn lay(
        &mut self,
        action: &Clip,
        run: Run,
        target: &str,
    ) -> Result<&[Event], String> {
        let laps = run.laps();
        self.captured |= action.captured;
        self.retargeted |= action.retargeted;
        if self.root_motion == ClipRootMotion::default() {
            self.root_motion = action.root_motion;
        }
        self.trimmed |= action.trimmed;
        action.tracks.iter().for_each(|track| self.lay_on_rig(track, &laps));
        for track in &action.values {
            let path = PropertyPath::parse(&track.path).expect("an action's paths are checked");
            let whole = PropertyPath { node: beneath(target, &path.node), component: None, ..path };
            let property = self.properties.entry(whole.to_string()).or_default();
            property.lay(&whole, path.component, track, &laps)?;
        }
        self.lay_sub_animations(action, run, &laps, target)?;

        let earlier = self.events.len();
        for &lap in &laps {
            let met = action.events.iter().filter_map(|event| run.meets(lap, event));
            self.events.extend(met.map(|it| Event { target: beneath(target, &it.target), ..it }));
        }
        Ok(&self.events[earlier..])
    }

    pub(super) fn into_clip(self, name: &str, length: Time) -> Clip {
        let mut clip = Clip::new(name, length);
        (clip.captured, clip.trimmed) = (self.captured, self.trimmed);
        (clip.retargeted, clip.root_motion) = (self.retargeted, self.root_motion);
        clip.tracks.extend(self.tracks.into_values());
        for Property { whole, components } in self.properties.into_values() {
            clip.values.extend(whole.into_iter().chain(components.into_iter().flatten()));
        }
        clip.events = self.events;
        clip.links.sub_animations.extend(self.sub_animations.into_values().flatten());
        clip
    }

    fn lay_on_rig(&mut self, track: &Track, laps: &[Lap]) {
        use Track::{MorphWeight, Rotation, Scale, Translation};

        let (channel, empty) = match *track {
            Translation(joint, _) => ((0, joint, 0), Translation(joint, Curve::unspliced())),
            Rotation(joint, _) => ((1, joint, 0), Rotation(joint, Curve::unspliced())),
            Scale(joint, _) => ((2, joint, 0), Scale(joint, Curve::unspliced())),
            MorphWeight { set, target, .. } => {
                ((3, set, target), MorphWeight { set, target, curve: Curve::unspliced() })
            }
        };
        match (self.tracks.entry(channel).or_insert(empty), track) {
            (Translation(_, ours), Translation(_, theirs)) | (Scale(_, ours), Scale(_, theirs)) => {
                ours.splice(theirs, laps);
            }
            (Rotation(_, ours), Rotation(_, theirs)) => ours.splice(theirs, laps),
            (MorphWeight { curve: ours, .. }, MorphWeight { curve: theirs, .. }) => {
                ours.splice(theirs, laps);
            }
            _ => unreachable!("a channel has one kind of track"),
        }
    }

    /// Lays an action's sub-animations. A child stops when the action does, as when a clip
    /// finishes.
    fn lay_sub_animations(
        &mut self,
        action: &Clip,
        run: Run,
        laps: &[Lap],
        target: &str,
    ) -> Result<(), String> {
        let mut keys = action.links.sub_animations.clone();
        if !keys.is_empty() && laps.iter().any(|lap| lap.is_backwards()) {
            return Err(format!("{:?} has sub-animations, which cannot ping-pong", action.name));
        }
        keys.sort_by_key(|key| key.time);
        let mut ends = BTreeMap::new();
        for (&lap, key) in laps.iter().flat_map(|lap| keys.iter().map(move |key| (lap, key))) {
            if let Some(time) = run.fires(lap, key.time) {
                let target = beneath(target, &key.target);
                ends.insert(target.clone(), key.clip.is_some());
                self.take_over(SubAnimation { time, target, clip: key.clip.clone() });
            }
        }
        for (target, _) in ends.into_iter().filter(|&(_, is_playing)| is_playing) {
            let last = laps[laps.len() - 1];
            self.take_over(SubAnimation { time: last.when(last.to), target, clip: None });
        }
        Ok(())
    }

    fn take_over(&mut self, key: SubAnimation) {
        let keys = self.sub_animations.entry(key.target.clone()).or_default();
        keys.truncate(keys.partition_point(|earlier| earlier.time < key.time));
        keys.push(key);
    }
}

impl Property {
    fn lay(
        &mut self,
        whole: &PropertyPath<'_>,
        component: Option<u8>,
        track: &ValueTrack,
        laps: &[Lap],
    ) -> Result<(), String> {
        let path = |component| PropertyPath { component, ..whole.clone() }.to_string();
        let Some(lane) = component else {
            for (ours, lane) in self.components.iter_mut().zip(0..) {
                if let Some(ours) = ours {
                    splice(ours, &component_of(track, lane, path(Some(lane)))?, laps)?;
                }
            }
            return splice(
                self.whole.get_or_insert_with(|| empty_like(track, path(None))),
                track,
                laps,
            );
        };
        let slot = &mut self.components[usize::from(lane)];
        let ours = match (slot.take(), &self.whole) {
            (Some(ours), _) => ours,
            (None, Some(so_far)) => component_of(so_far, lane, path(component))?,
            (None, None) => empty_like(track, path(component)),
        };
        splice(slot.insert(ours), track, laps)
    }
}

fn empty_like(track: &ValueTrack, path: String) -> ValueTrack {
    let mut empty = ValueTrack { path, ..track.clone() };
    with_curve!(&mut empty.curve, curve => *curve = Curve::unspliced());
    if let ValueCurve::SpriteFrame { names, .. } = &mut empty.curve {
        names.clear();
    }
    empty
}

fn component_of(track: &ValueTrack, lane: u8, path: String) -> Result<ValueTrack, String> {
    let kind = track.curve.kind();
    if !kind.has_component(lane) {
        return Err(format!(
            "{path:?} is a component that its property lacks: it has {kind:?} keys"
        ));
    }
    let lane = usize::from(lane);
    let curve = with_curve!(&track.curve, it => it.mapped(&|key| Keyable::widen(key)[lane], 0.0));
    Ok(ValueTrack { discrete: track.discrete, ..ValueTrack::new(path, ValueCurve::Float(curve)) })
}

fn splice(ours: &mut ValueTrack, theirs: &ValueTrack, laps: &[Lap]) -> Result<(), String> {
    use ValueCurve::{Bool, Float, Int, Rotation, SpriteFrame, Vec2, Vec3, Vec4};

    ours.discrete &= theirs.discrete;
    match (&mut ours.curve, &theirs.curve) {
        (Float(a), Float(b)) | (Bool(a), Bool(b)) | (Int(a), Int(b)) => a.splice(b, laps),
        (Vec2(a), Vec2(b)) => a.splice(b, laps),
        (Vec3(a), Vec3(b)) => a.splice(b, laps),
        (Vec4(a), Vec4(b)) => a.splice(b, laps),
        (Rotation(a), Rotation(b)) => a.splice(b, laps),
        (SpriteFrame { curve, names }, SpriteFrame { curve: added, names: added_names }) => {
            // The added frame names go after ours, so the numbers that stand for them move down.
            let shift = if added_names.is_empty() { 0.0 } else { names.len() as f64 };
            names.extend_from_slice(added_names);
            curve.splice(&added.mapped(&|it| if it < 0.0 { it - shift } else { it }, 0.0), laps);
        }
        (earlier, added) => {
            let (path, earlier, added) = (&ours.path, earlier.kind(), added.kind());
            return Err(format!(
                "{path:?} has {added:?} keys, but {earlier:?} in an earlier frame"
            ));
        }
    }
    Ok(())
}

/// Joins the relative path `node` to `target`.
pub(super) fn beneath(target: &str, node: &str) -> String {
    if node.starts_with('/') { path::node(node) } else { path::node(&format!("{target}/{node}")) }
}
