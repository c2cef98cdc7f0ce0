//! Makes a clip of each action: from a frame's own fields, or from a clip of the model.

use throng_formats::source::clips::Value;
use throng_formats::values::ValueKind;

use super::{Action, Particles, Timed, Track};
use crate::import::{add_sprites, add_track, argument};
use crate::model::{
    self, Clip, Curve, Interpolation, Keyable, Links, Model, ValueCurve, with_curve,
};
use crate::{Builder, Call, ClipBuilder, LoopMode, Time};

/// The event track of particle calls. Keeping them apart means that a seek always tells an emitter
/// whether it should be running.
const PARTICLE_TRACK: u32 = u32::MAX;

/// The clip of any action but [`Action::Play`], named after what it drives or calls. `rig` has no
/// clips, before or after.
pub(super) fn make(action: &Action, mode: LoopMode, rig: &mut Builder) -> Result<Clip, String> {
    let name = fill(rig.clip("action").loop_mode(mode), action);
    let clip = rig.take_clip();
    Ok(Clip { name: name?, ..clip? })
}

/// Adds an action's keys to its clip. Returns the name that the clip should have.
#[deny(clippy::wildcard_enum_match_arm)]
fn fill(clip: ClipBuilder<'_>, action: &Action) -> Result<String, String> {
    Ok(match action {
        Action::Position(timed) => add_timed(clip, timed, action, "position", &[2, 3])?,
        Action::Rotation(timed) => add_timed(clip, timed, action, "rotation", &[1, 4])?,
        Action::Scale(timed) => add_timed(clip, timed, action, "scale", &[1, 2, 3])?,
        Action::Color(timed) => add_timed(clip, timed, action, "color", &[3, 4])?,
        Action::Alpha(timed) => add_timed(clip, timed, action, "color", &[1])?,
        Action::Timer(timer) => {
            let call = timer.args.iter().map(argument).fold(Call::new(&timer.name), Call::arg);
            clip.length(timer.duration).call(timer.duration.max(0.0), call);
            timer.name.clone()
        }
        Action::Sprites(sprites) => {
            add_sprites(clip, sprites);
            sprites.path.clone()
        }
        Action::Track(track) => {
            let last = key_times(track).last().map_or(0.0, |last| last.as_secs_f64());
            add_track(clip.length(last.max(0.0)), track);
            track.channel().map(|channel| channel.to_string()).unwrap_or_default()
        }
        Action::Particles(command) => {
            let name = match command {
                Particles::Start => "start_particles",
                Particles::Stop => "stop_particles",
            };
            clip.length(0.0).call(0.0, Call::new(name).track(PARTICLE_TRACK));
            name.into()
        }
        Action::Play(_) => unreachable!("what is played is a clip already"),
        _ => throng_formats::unlisted_variant(),
    })
}

/// The times of a track's keys, in order and once each.
pub(super) fn key_times(track: &Track) -> Vec<Time> {
    let plain = track.keys.iter().flatten().map(|key| key.0);
    let seconds = plain.chain(track.bezier.iter().flatten().map(|key| key.time));
    let mut times = Vec::from_iter(seconds.filter_map(Time::from_secs_f64));
    times.sort();
    times.dedup();
    times
}

/// Adds a timed action's track, and returns the path that it drives. `sizes` are how many numbers
/// its values may have.
fn add_timed(
    clip: ClipBuilder<'_>,
    timed: &Timed,
    action: &Action,
    property: &str,
    sizes: &[usize],
) -> Result<String, String> {
    let size = size_of_value(&timed.from);
    if !sizes.contains(&size) || size != size_of_value(&timed.to) {
        let sizes = Vec::from_iter(sizes.iter().map(usize::to_string)).join(" or ");
        return Err(format!("`from` and `to` must be alike, and have {sizes} number(s) each"));
    }
    let component = if matches!(action, Action::Alpha(_)) { ":a" } else { "" };
    let path = format!(".:{}{component}", timed.property.as_deref().unwrap_or(property));
    let keys = [(0.0, timed.from.clone()), (timed.duration, timed.to.clone())];
    let is_quaternion = matches!(action, Action::Rotation(_)) && size == 4;
    let mut track = Track::new(path.as_str(), keys);
    track.kind = is_quaternion.then_some(ValueKind::Rotation);
    track.ease = Some(timed.ease.clone());
    add_track(clip.length(timed.duration), &track);
    Ok(path)
}

#[deny(clippy::wildcard_enum_match_arm)]
fn size_of_value(value: &Value) -> usize {
    match value {
        Value::Bool(_) | Value::Text(_) => 0,
        Value::Int(_) | Value::Float(_) => 1,
        Value::Vec2(_) => 2,
        Value::Vec3(_) => 3,
        Value::Vec4(_) => 4,
        _ => throng_formats::unlisted_variant(),
    }
}

/// Checks a clip of an unchecked model, and returns a copy.
pub(super) fn checked(clip: &Clip, rig: &mut Builder) -> Result<Clip, String> {
    let sound = rig.check_clip(Clip { links: Links::default(), ..clip.clone() });
    let sound = sound.map_err(|cause| format!("{:?} cannot be played: {cause}", clip.name))?;
    Ok(Clip { links: clip.links.clone(), ..sound })
}

/// A copy of the model with only the parts that a track can name.
pub(super) fn rig_of(model: &Model) -> Model {
    Model { joints: model.joints.clone(), morph_sets: model.morph_sets.clone(), ..Model::default() }
}

/// Prepares a clip to be laid on a timeline: drops the tracks that do nothing, and splices the
/// rest.
pub(super) fn ready(mut ready: Clip) -> Clip {
    fn whole<T: Keyable>(curve: &mut Curve<T>, clip: &Clip) {
        *curve = curve.unwrapped(clip).into_spliced(Time::ZERO);
    }

    let clip = &Clip { loop_mode: ready.loop_mode, ..Clip::new("", ready.length) };
    for track in &mut ready.tracks {
        match track {
            model::Track::Translation(_, curve) | model::Track::Scale(_, curve) => {
                whole(curve, clip)
            }
            model::Track::Rotation(_, curve) => whole(curve, clip),
            model::Track::MorphWeight { curve, .. } => whole(curve, clip),
        }
    }
    ready.values.retain(|track| track.is_active());
    for track in &mut ready.values {
        let start = track.start();
        with_curve!(&mut track.curve, curve => if track.discrete && !curve.is_spliced() {
            *curve = Curve::new(curve.keys.clone(), Interpolation::Step).into_spliced(start);
        } else {
            whole(curve, clip);
        });
    }
    ready
}
