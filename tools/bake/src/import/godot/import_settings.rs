//! A model's `.import` file. Its loop modes are applied. Whatever else in it changes the animation is
//! left to Godot's own importer.

use std::path::Path;

use super::clips::LOOP_MODES;
use super::model_names::find_clip_from;
use super::project::ASK_GODOT;
use super::text::{self, External, Object, Value, Variant};
use crate::model::{Clip, Track};
use crate::{Diagnostic, Time};

/// The settings that change the animation unless they are off, and what each does.
const OF_MODEL: [(&str, &str); 1] = [("import_script/path", "an import script")];
const OF_ANIMATION: [(&str, &str); 2] =
    [("slices/amount", "slices"), ("save_to_file/enabled", "a clip that is saved to a file")];
const OF_NODE: [(&str, &str); 3] = [
    ("retarget/bone_map", "a bone map"),
    ("rest_pose/load_pose", "another rest pose"),
    ("import/skip_import", "a node that is skipped"),
];

/// Gives the clips of a `model` their loop modes. If it `was_read` as it is, fails on any setting that
/// only Godot can apply.
pub(super) fn apply(
    path: &Path,
    model: &External,
    was_read: bool,
    clips: &mut [Clip],
) -> Result<(), Diagnostic> {
    let model = Path::new(&model.path);
    for section in text::parse_settings(&crate::text::read_file(path)?, path)? {
        if was_read {
            check(&section.body, model, clips)?;
        }
        for (name, settings) in parts(&section.body, "animations")? {
            if let Some(mode) = settings.get("settings/loop_mode")?
                && let Some(clip) = find_clip_from(clips, name, model)
            {
                clips[clip].loop_mode = mode.choice(&LOOP_MODES)?;
            }
        }
    }
    Ok(())
}

/// The settings of each part of one kind, such as `nodes`.
fn parts<'a>(settings: &'a Object, kind: &str) -> Result<Vec<(&'a str, Value<'a>)>, Diagnostic> {
    let of_kind = settings.get("_subresources").map(|all| all.get(kind)).transpose()?.flatten();
    of_kind.map_or(Ok(Vec::new()), Value::entries)
}

fn check(settings: &Object, model: &Path, clips: &[Clip]) -> Result<(), Diagnostic> {
    let refuse = |at: Value<'_>, what: &str| {
        Err(at.fault(format!("only Godot can import a model with {what}: {ASK_GODOT}")))
    };
    if let Some(scale) = settings.get("nodes/root_scale")
        && scale.number()? != 1.0
    {
        return refuse(scale, "a root scale");
    }
    let is_own = |clip: &&Clip| {
        clip.provenance.file.as_deref().is_some_and(|file| file.file_name() == model.file_name())
    };
    if let Some(trimming) = settings.get("animation/trimming").filter(|&it| is_on(it))
        && let Some(clip) = clips.iter().filter(is_own).find(|clip| starts_late(clip))
    {
        return refuse(trimming, &format!("trimming, which shortens {:?}", clip.name));
    }
    for (name, what) in OF_MODEL {
        settings.get(name).filter(|&it| is_on(it)).map_or(Ok(()), |at| refuse(at, what))?;
    }
    for (kind, table) in [("animations", &OF_ANIMATION[..]), ("nodes", &OF_NODE)] {
        for (part, own) in parts(settings, kind)? {
            for (name, what) in table {
                let set = own.get(name)?.filter(|&it| is_on(it));
                set.map_or(Ok(()), |at| refuse(at, &format!("{what} ({part:?})")))?;
            }
        }
    }
    Ok(())
}

fn is_on(setting: Value<'_>) -> bool {
    !matches!(setting.variant, Variant::Null | Variant::Bool(false) | Variant::Integer(0))
        && setting.text().ok() != Some("")
}

fn starts_late(clip: &Clip) -> bool {
    let first_key = |track: &Track| match track {
        Track::Translation(_, curve) | Track::Scale(_, curve) => Some(curve.keys.first()?.0),
        Track::Rotation(_, curve) => Some(curve.keys.first()?.0),
        Track::MorphWeight { curve, .. } => Some(curve.keys.first()?.0),
    };
    clip.tracks.iter().filter_map(first_key).min() > Some(Time::ZERO)
}
