//! What the game has for tracks to drive, and checking an archive against it.

use glam::Quat;
use throng_formats::events::{Action, EventKey};
use throng_formats::keys::Row;
use throng_formats::path::{self, PropertyPath, ROOT};
use throng_formats::values::{ValueKind, ValueTrack};
use throng_formats::{Time, unknown_name};

use crate::archive::Archive;
use crate::column::{Numbers, SpriteFrame, Value};
use crate::drive::Graph;
use crate::error::{BindProblem, Error, Result};
use crate::save::Losses;

/// The nodes, properties and sounds that each instance of a crowd has, for
/// [`Crowd::bind`](crate::Crowd::bind).
///
/// A path is `node/child:property`, from the instance's root, `.`. It is case-sensitive.
///
/// ```
/// # use throng::{Targets, Time, glam::Vec2};
/// let targets = Targets::new()
///     .value("Sword:rotation", 0.0)
///     .value(".:scale", Vec2::ONE)
///     .node("Feet")
///     .sound("step", Time::from_millis(300));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Targets {
    values: Vec<(String, ValueKind, Row)>,
    nodes: Vec<String>,
    sounds: Vec<(String, Time)>,
    pub(crate) lenient: bool,
}

impl Targets {
    /// Nothing but the root node.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a property, and with it its node. New instances start with `value`, which is also
    /// the rest value unless the clip `RESET` has a key for it.
    pub fn value<T: Value>(mut self, path: impl Into<String>, value: T) -> Self {
        self.values.push((path.into(), T::KIND, value.to_row()));
        self
    }

    /// Declares a node that only takes calls, sounds or sub-animations. A path above the root,
    /// such as `..`, reaches nothing unless it is declared.
    pub fn node(mut self, path: &str) -> Self {
        self.nodes.push(path::node(path));
        self
    }

    /// Declares a sound. Its length lets the crowd follow each voice's gain, and stop it.
    pub fn sound(mut self, name: impl Into<String>, length: Time) -> Self {
        self.sounds.push((name.into(), length));
        self
    }

    /// Makes binding skip the tracks that it has problems with, rather than fail.
    pub fn lenient(mut self) -> Self {
        self.lenient = true;
        self
    }

    /// Replaces with frame 0 each sprite frame whose name a reload takes away.
    pub(crate) fn renamed(mut self, old: &Archive, new: &Archive, losses: &mut Losses) -> Self {
        for (_, _, value) in self.values.iter_mut().filter(|it| it.1 == ValueKind::SpriteFrame) {
            if let SpriteFrame::Named(name) = SpriteFrame::from_row(*value)
                && new.own_name(name).is_none()
            {
                losses.add("name", old.name_text(name));
                *value = SpriteFrame::Index(0).to_row();
            }
        }
        self
    }

    pub(crate) fn sound_length(&self, name: &str) -> Option<Time> {
        self.sounds.iter().rfind(|sound| sound.0 == name).map(|sound| sound.1)
    }

    pub(crate) fn declared(&self, archive: &Archive) -> Result<Declared<'_>> {
        if let Some((name, length)) = self.sounds.iter().find(|sound| sound.1 < Time::ZERO) {
            return Err(Error::BadValue(format!("the sound {name:?} cannot last {length:?}")));
        }
        let properties = self.values.iter().map(|&(ref text, kind, mut value)| {
            let Some(PropertyPath { node, property: name, component: None }) =
                PropertyPath::parse(text)
            else {
                let cause = format!("{text:?} is not a whole property, such as \"Sword:position\"");
                return Err(Error::BadValue(cause));
            };
            if kind == ValueKind::SpriteFrame
                && let SpriteFrame::Named(name) = SpriteFrame::from_row(value)
            {
                let cause = || format!("the value of {text:?} is a name that the archive lacks");
                let name = archive.own_name(name).ok_or_else(|| Error::BadValue(cause()))?;
                value = SpriteFrame::Named(name).to_row();
            }
            match value_fault(kind, value) {
                Some(fault) => Err(Error::BadValue(format!("the value of {text:?} {fault}"))),
                None => Ok(DeclaredProperty { node, name, kind, value }),
            }
        });
        Ok(Declared { targets: self, properties: properties.collect::<Result<_>>()? })
    }
}

/// Says what is wrong with a value that the game gave, if anything is.
pub(crate) fn value_fault(kind: ValueKind, value: Row) -> Option<&'static str> {
    /// Values blend as `f32`, which from here on skips whole numbers.
    const INEXACT: f32 = (1 << 24) as f32;

    match kind {
        _ if !value.iter().all(|number| number.is_finite()) => Some("is not finite"),
        ValueKind::Rotation if !Quat::from_array(value).is_normalized() => {
            Some("is not a unit quaternion")
        }
        ValueKind::Int | ValueKind::SpriteFrame if value[0].abs() >= INEXACT => {
            Some("is too large: whole numbers must be below 16,777,216")
        }
        _ => None,
    }
}

/// Targets whose paths have been parsed.
pub(crate) struct Declared<'a> {
    targets: &'a Targets,
    pub(crate) properties: Vec<DeclaredProperty<'a>>,
}

pub(crate) struct DeclaredProperty<'a> {
    pub(crate) node: String,
    pub(crate) name: &'a str,
    pub(crate) kind: ValueKind,
    pub(crate) value: Row,
}

impl Declared<'_> {
    /// Finds a property. If it was declared twice, the last declaration counts.
    pub(crate) fn property(&self, node: &str, name: &str) -> Option<&DeclaredProperty<'_>> {
        self.properties.iter().rfind(|property| property.node == node && property.name == name)
    }

    /// Every problem in the archive's clips, and in the states of these graphs.
    pub(crate) fn problems(&self, archive: &Archive, graphs: &[Graph]) -> Vec<BindProblem> {
        let mut problems = Vec::new();
        let mut report = |clip: &str, path: &str, cause: Option<String>| {
            let problem =
                cause.map(|cause| BindProblem { clip: clip.into(), path: path.into(), cause });
            problems.extend(problem.filter(|problem| !problems.contains(problem)));
        };
        let name = |index: u32| archive.contents().names[index as usize].as_str();
        let check_keys =
            |clip: &str, keys: &[EventKey], report: &mut dyn FnMut(&str, &str, Option<String>)| {
                for key in keys {
                    report(clip, name(key.target), self.node_fault(name(key.target)));
                    if let Action::Audio(_) = key.action {
                        report(clip, name(key.name), self.sound_fault(name(key.name)));
                    }
                }
            };

        for clip in &archive.contents().clips {
            for track in clip.values.iter().flat_map(|bundle| &bundle.tracks) {
                report(&clip.name, &track.path, self.track_fault(archive, track));
            }
            check_keys(&clip.name, &clip.events, &mut report);
            for child in clip.links.iter().flat_map(|links| &links.children) {
                report(&clip.name, name(child.target), self.node_fault(name(child.target)));
            }
        }
        for graph in graphs {
            for state in &graph.stored().states {
                check_keys(&format!("{}/{}", graph.id(), state.path), &state.events, &mut report);
            }
        }
        problems
    }

    fn nodes(&self) -> impl Iterator<Item = &str> {
        let declared =
            self.properties.iter().map(|property| &property.node).chain(&self.targets.nodes);
        declared.map(String::as_str).chain([ROOT])
    }

    pub(crate) fn has_node(&self, node: &str) -> bool {
        self.nodes().any(|other| other == node)
    }

    fn node_fault(&self, node: &str) -> Option<String> {
        if self.has_node(node) {
            None
        } else if node.starts_with("..") || node.starts_with('/') {
            Some(format!("{node:?} is outside the instance, and was not declared"))
        } else {
            Some(unknown_name("node", node, self.nodes()))
        }
    }

    fn sound_fault(&self, sound: &str) -> Option<String> {
        let sounds = self.targets.sounds.iter().map(|sound| sound.0.as_str());
        self.targets.sound_length(sound).is_none().then(|| unknown_name("sound", sound, sounds))
    }

    pub(crate) fn track_fault(&self, archive: &Archive, track: &ValueTrack) -> Option<String> {
        let keyed = &archive.contents().properties[track.property as usize];
        let Some(DeclaredProperty { kind, .. }) = self.property(&keyed.node, &keyed.name) else {
            let siblings = self.properties.iter().filter(|property| property.node == keyed.node);
            let unknown =
                || unknown_name("property", &keyed.name, siblings.map(|property| property.name));
            return Some(self.node_fault(&keyed.node).unwrap_or_else(unknown));
        };
        match (keyed.kind, track.component) {
            (Some(keyed), _) if keyed != *kind => {
                Some(format!("it is keyed as a {keyed:?}, and the property is a {kind:?}"))
            }
            (_, Some(component)) if !kind.has_component(component) => {
                Some(format!("a {kind:?} has no such component"))
            }
            _ => None,
        }
    }
}
