//! What a clip's joint tracks, events and links must satisfy.

use std::collections::BTreeSet;

use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_SYNC_MARKERS};

use super::curve::{check_curve, check_rotations};
use super::{Check, Part, require};
use crate::Time;
use crate::error_metric::check_tolerance;
use crate::model::{Argument, Clip, Event, EventKind, Marker, Model, Track};
use crate::pattern::unknown_clip;

/// Checks every clip. Returns each problem's clip, part and cause.
pub(super) fn problems(model: &Model) -> Vec<(usize, Part, String)> {
    let names: BTreeSet<&str> = model.clips.iter().map(|clip| clip.name.as_str()).collect();
    let exists = |name: &str| match names.contains(name) {
        true => Ok(()),
        false => Err(unknown_clip("clip", name, names.iter().copied(), &model.clips)),
    };

    let mut problems = Vec::new();
    let mut seen = BTreeSet::new();
    for (index, clip) in model.clips.iter().enumerate() {
        let mut report = |part, subject: std::fmt::Arguments<'_>, check: Check| {
            problems.extend(check.err().map(|cause| (index, part, format!("{subject} {cause}"))));
        };
        report(Part::Name, format_args!("the name"), require(!clip.name.is_empty(), "is empty"));
        let unique = require(seen.insert(&clip.name), "is used twice");
        report(Part::Name, format_args!("the name"), unique);
        report(Part::Length, format_args!("its length"), check_duration(clip.length));
        let positive = clip.tolerances.lengths().all(|length| check_tolerance(length).is_ok());
        report(
            Part::Name,
            format_args!("a tolerance"),
            require(positive, "is not a positive length"),
        );
        let placed = clip.tolerances.joints.keys().all(|&joint| joint < model.joints.len());
        report(Part::Name, format_args!("a tolerance"), require(placed, "is for a missing joint"));
        for (index, track) in clip.tracks.iter().enumerate() {
            report(Part::Track(index), format_args!("track {index}"), check_track(model, track));
        }
        for (index, event) in clip.events.iter().enumerate() {
            let subject = format_args!("event {:?}", event.name);
            report(Part::Event(index), subject, check_event(clip, event));
        }
        for (index, marker) in clip.markers.iter().enumerate() {
            let subject = format_args!("marker {:?}", marker.name);
            report(Part::Marker(index), subject, check_marker(clip, index));
        }

        let links = &clip.links;
        if let Some((name, time)) = &links.reference {
            let posed = model.clips.iter().find(|clip| clip.name == *name);
            let inside = posed.map_or(Ok(()), |posed| check_inside(posed, *time));
            report(Part::Reference, format_args!("its reference pose:"), exists(name));
            report(Part::Reference, format_args!("its reference pose in {name:?}"), inside);
        }
        report(Part::Fade, format_args!("its fade"), links.fade.map_or(Ok(()), check_duration));
        for (index, (from, fade)) in links.fades_from.iter().enumerate() {
            let part = Part::FadeFrom(index);
            report(part, format_args!("its fade from another clip:"), exists(from));
            report(part, format_args!("its fade from {from:?}"), check_duration(*fade));
        }
        let next = links.next.as_deref().map_or(Ok(()), exists);
        report(Part::Next, format_args!("its next clip:"), next);
        for (index, key) in links.sub_animations.iter().enumerate() {
            let part = Part::SubAnimation(index);
            let subject = format_args!("the sub-animation on {:?}", key.target);
            report(part, subject, check_inside(clip, key.time).and(check_target(&key.target)));
            report(part, format_args!("{subject}:"), key.clip.as_deref().map_or(Ok(()), exists));
        }
    }
    problems
}

pub(super) fn check_track(model: &Model, track: &Track) -> Check {
    let has_joint = |joint| require(joint < model.joints.len(), "drives a missing joint");
    match track {
        Track::Translation(joint, curve) | Track::Scale(joint, curve) => {
            has_joint(*joint).and(check_curve(curve))
        }
        Track::Rotation(joint, curve) => {
            has_joint(*joint).and(check_curve(curve)).and(check_rotations(curve))
        }
        Track::MorphWeight { set, target, curve } => {
            let exists = model.morph_channel(*set, *target).is_some();
            require(exists, "drives a missing morph target").and(check_curve(curve))
        }
    }
}

fn check_event(clip: &Clip, event: &Event) -> Check {
    require(!event.name.is_empty(), "needs a name")?;
    check_inside(clip, event.time)?;
    check_target(&event.target)?;
    require(event.arguments.iter().all(is_number), "has an argument that is not a number")?;
    match event.kind {
        EventKind::Method => Ok(()),
        EventKind::Span { end } => {
            require(event.time < end, "must end after it starts")?;
            check_inside(clip, end).map_err(|cause| format!("has an end that {cause}"))
        }
        EventKind::Audio(sound) => {
            if !(sound.volume.is_finite() && sound.volume >= 0.0) {
                return Err(format!("has a volume of {}", sound.volume));
            }
            require(event.arguments.is_empty(), "is a sound, which takes no arguments")?;
            let offsets = check_duration(sound.start_offset).and(check_duration(sound.end_offset));
            offsets.map_err(|cause| format!("has an offset that {cause}"))
        }
    }
}

fn check_marker(clip: &Clip, index: usize) -> Check {
    let Marker { time, name } = &clip.markers[index];
    if index >= MAX_SYNC_MARKERS {
        // Only the first marker past the limit is reported.
        return require(
            index > MAX_SYNC_MARKERS,
            &format!("is past the limit of {MAX_SYNC_MARKERS}"),
        );
    }
    require(!name.is_empty(), "needs a name")?;
    check_inside(clip, *time)?;
    require(
        *time < clip.length,
        "is at the clip's end, which in a loop is its start: put it at 0",
    )?;
    let earlier = &clip.markers[..index];
    require(earlier.iter().all(|other| other.time != *time), "is at the same time as another")
}

fn is_number(argument: &Argument) -> bool {
    let numbers: &[f32] = match argument {
        Argument::Float(number) => return !number.is_nan(),
        Argument::Vec2(numbers) => numbers,
        Argument::Vec3(numbers) => numbers,
        Argument::Vec4(numbers) => numbers,
        _ => &[],
    };
    numbers.iter().all(|number| !number.is_nan())
}

fn check_target(target: &str) -> Check {
    if target.contains(':') {
        return Err(format!("has the target {target:?}, which is a property and not a node"));
    }
    Ok(())
}

fn check_inside(clip: &Clip, time: Time) -> Check {
    if !(Time::ZERO..=clip.length).contains(&time) {
        return Err(format!("is at {time:?}, outside the clip's {:?}", clip.length));
    }
    Ok(())
}

pub(super) fn check_duration(duration: Time) -> Check {
    if !(Time::ZERO..=MAX_CLIP_LENGTH).contains(&duration) {
        return Err(format!("is {duration:?}, not 0 to {MAX_CLIP_LENGTH:?}"));
    }
    Ok(())
}
