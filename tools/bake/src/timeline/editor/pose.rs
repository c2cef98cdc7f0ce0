//! The pose at the playhead, worked out from the source by the player's rules.

use std::collections::BTreeMap;

use glam::{DQuat, DVec4};
use throng_formats::clips::RESET;
use throng_formats::path::PropertyPath;

use crate::Time;
use crate::model::{Clip, Keyable, Model, Pose, Value, ValueKind, ValueTrack};
use crate::timeline::Channel;

/// Everything that a model's clips animate, at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct LivePose {
    /// The joints and the morph weights. No root motion is taken out of them.
    pub rig: Pose,
    /// The properties' values, by `node:property`.
    properties: BTreeMap<String, Reading>,
}

#[derive(Clone, Debug, PartialEq)]
struct Reading {
    /// The property's type. `None` while only components of it are known.
    kind: Option<ValueKind>,
    numbers: DVec4,
    /// The name of a named sprite frame.
    name: Option<String>,
    writers: [Writer; 4],
}

/// What wrote a component. In a cross-fade, each gives way to those after it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Writer {
    Nothing,
    Discrete,
    Continuous,
}

impl LivePose {
    /// The value of a property, or of one component as a float. One that has not been written is
    /// at rest, and one that no clip drives has none.
    pub fn value(&self, path: &str) -> Option<Value> {
        let (name, component) = split(parse(path).ok()?);
        let reading = self.properties.get(&name)?;
        let kind = reading.kind.unwrap_or(ValueKind::Vec4);
        match component {
            Some(lane) => kind.has_component(lane).then(|| reading.numbers[lane.into()].into()),
            None => Some(Value::from_numbers(kind, reading.numbers, reading.name.as_deref())),
        }
    }

    /// The path of each property that has been written, even in part.
    pub fn written(&self) -> impl Iterator<Item = &str> {
        let written = self.properties.iter().filter(|(_, it)| it.writers != [Writer::Nothing; 4]);
        written.map(|(path, _)| path.as_str())
    }

    pub(super) fn of(model: &Model, clip: &Clip, time: Time) -> Self {
        let mut pose = Self { rig: model.sample(clip, time), properties: BTreeMap::new() };
        for track in model.clips.iter().flat_map(Clip::active_values) {
            let (reading, component) = pose.reading(&track.path);
            reading.kind = reading.kind.or(component.is_none().then(|| track.curve.kind()));
            if reading.kind == Some(ValueKind::Rotation) {
                reading.numbers = DVec4::W;
            }
        }
        for track in model.clips.iter().filter(|it| it.name == RESET).flat_map(Clip::active_values)
        {
            pose.write(track, track.curve.keys().next().map(|key| key.1), Writer::Nothing);
        }
        for track in clip.active_values().filter(|track| track.start() <= time) {
            let blends = !track.discrete && track.curve.kind() != ValueKind::SpriteFrame;
            let writer = if blends { Writer::Continuous } else { Writer::Discrete };
            pose.write(track, track.numbers(clip, time), writer);
        }
        pose
    }

    /// Blends a `share` of the way through a player's cross-fade to `next`, a pose of the same
    /// model.
    pub(super) fn faded(mut self, next: Self, share: f64) -> Self {
        if share <= 0.0 || share >= 1.0 {
            return if share <= 0.0 { self } else { next };
        }
        let turn =
            |from: DQuat, to: DQuat| (from * (1.0 - share) + to.aligned(from) * share).normalized();
        for (joint, to) in self.rig.joints.iter_mut().zip(next.rig.joints) {
            joint.translation = joint.translation.lerp(to.translation, share);
            joint.rotation = turn(joint.rotation, to.rotation);
            joint.scale = joint.scale.lerp(to.scale, share);
        }
        for (weight, to) in self.rig.morph_weights.iter_mut().zip(next.rig.morph_weights) {
            *weight = weight.interpolate(to, share);
        }
        for (reading, to) in self.properties.values_mut().zip(next.properties.into_values()) {
            let mixed = match reading.kind {
                Some(ValueKind::Rotation) => {
                    turn(Keyable::narrow(reading.numbers), Keyable::narrow(to.numbers)).widen()
                }
                _ => reading.numbers.lerp(to.numbers, share),
            };
            for lane in 0..4 {
                let (ours, theirs) = (reading.writers[lane], to.writers[lane]);
                if [ours, theirs] == [Writer::Continuous; 2] {
                    reading.numbers[lane] = mixed[lane];
                } else if theirs > ours
                    || (ours == Writer::Discrete && theirs == ours && share >= 0.5)
                {
                    (reading.numbers[lane], reading.writers[lane]) = (to.numbers[lane], theirs);
                    reading.name.clone_from(&to.name);
                }
            }
        }
        self
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn get(&self, model: &Model, channel: &Channel) -> Result<Value, String> {
        let joint = |name| model.find_joint(name).map(|joint| self.rig.joints[joint]);
        match channel {
            Channel::Property(path) => {
                // Components alone do not tell how many numbers the whole has.
                let is_typed = self.properties.get(path).is_none_or(|it| it.kind.is_some());
                let value = self.value(path).filter(|_| is_typed);
                value.ok_or_else(|| format!("{path:?} has no value yet: set one first"))
            }
            Channel::Translation(name) => Ok(joint(name)?.translation.into()),
            Channel::Rotation(name) => Ok(joint(name)?.rotation.into()),
            Channel::Scale(name) => Ok(joint(name)?.scale.into()),
            Channel::Morph(mesh, target) => {
                Ok(self.rig.morph_weights[weight(model, mesh, target)?].into())
            }
            _ => throng_formats::unlisted_variant(),
        }
    }

    pub(super) fn put(
        &mut self,
        model: &Model,
        channel: &Channel,
        value: &Value,
    ) -> Result<(), String> {
        let mut name = None;
        let numbers = value.numbers(|text| {
            name = Some(text.to_owned());
            0
        });
        if !numbers.is_finite() {
            return Err(format!("{value:?} is not finite"));
        }
        if value.kind() == ValueKind::Rotation && numbers == DVec4::ZERO {
            return Err("a quaternion of all zeros is no rotation".into());
        }
        let wrong_type =
            || Err(format!("{:?} cannot be a {:?}", channel.to_string(), value.kind()));
        let Pose { joints, morph_weights } = &mut self.rig;
        match (channel, value) {
            (Channel::Translation(it), &Value::Vec3(to)) => {
                joints[model.find_joint(it)?].translation = to
            }
            (Channel::Rotation(it), &Value::Rotation(to)) => {
                joints[model.find_joint(it)?].rotation = to.normalized()
            }
            (Channel::Scale(it), &Value::Vec3(to)) => joints[model.find_joint(it)?].scale = to,
            (Channel::Morph(mesh, it), &Value::Float(to)) => {
                morph_weights[weight(model, mesh, it)?] = to
            }
            (Channel::Property(path), _) => {
                let (reading, component) = self.reading(path);
                let fits = match component {
                    Some(lane) => {
                        let has_lane = reading.kind.is_none_or(|kind| kind.has_component(lane));
                        has_lane && value.kind() == ValueKind::Float
                    }
                    None => *reading.kind.get_or_insert(value.kind()) == value.kind(),
                };
                if !fits {
                    return wrong_type();
                }
                reading.write(component, numbers, name, Writer::Continuous);
            }
            _ => return wrong_type(),
        }
        Ok(())
    }

    fn write(&mut self, track: &ValueTrack, numbers: Option<DVec4>, writer: Writer) {
        let Some(numbers) = numbers else { return };
        let (reading, component) = self.reading(&track.path);
        reading.write(
            component,
            numbers,
            track.curve.frame_name(numbers.x).map(Into::into),
            writer,
        );
    }

    /// The property at a sound path, which is added if need be, and the component that it names.
    fn reading(&mut self, path: &str) -> (&mut Reading, Option<u8>) {
        let path = parse(path).expect("paths are checked");
        let numbers = if path.property == "scale" { DVec4::ONE } else { DVec4::ZERO };
        let at_rest = Reading { kind: None, numbers, name: None, writers: [Writer::Nothing; 4] };
        let (name, component) = split(path);
        (self.properties.entry(name).or_insert(at_rest), component)
    }
}

impl Reading {
    fn write(&mut self, component: Option<u8>, numbers: DVec4, name: Option<String>, by: Writer) {
        match component.map(usize::from) {
            Some(lane) => (self.numbers[lane], self.writers[lane]) = (numbers.x, by),
            None => (self.numbers, self.name, self.writers) = (numbers, name, [by; 4]),
        }
    }
}

pub(super) fn parse(path: &str) -> Result<PropertyPath<'_>, String> {
    PropertyPath::parse(path).ok_or_else(|| format!("{path:?} is not a path like node:property"))
}

/// The path of the whole property, and the component.
pub(super) fn split(path: PropertyPath<'_>) -> (String, Option<u8>) {
    let component = path.component;
    (PropertyPath { component: None, ..path }.to_string(), component)
}

/// Where a morph target's weight is in a pose.
fn weight(model: &Model, mesh: &str, target: &str) -> Result<usize, String> {
    let (set, target) = model.find_morph_target(mesh, target)?;
    Ok(model.morph_channel(set, target).expect("it was found"))
}
