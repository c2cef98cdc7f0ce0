//! What Godot calls the things in a model.

use std::path::Path;

use crate::model::Clip;

/// The suffixes that, after `-` or `_`, make Godot loop a model's clip. It takes them off the name.
const LOOP_SUFFIXES: [&str; 3] = ["loop_mode", "loop", "cycle"];

/// The clip that Godot calls `name`.
pub(super) fn find_clip(clips: &[Clip], name: &str) -> Option<usize> {
    let renamed =
        |clip: &Clip| is_imported_as(without_loop_suffix(&clip.name).unwrap_or(&clip.name), name);
    clips.iter().position(|clip| clip.name == name).or_else(|| clips.iter().position(renamed))
}

/// The clip from this model that Godot calls `name`, even if it has been named after the file.
pub(super) fn find_clip_from(clips: &[Clip], name: &str, model: &Path) -> Option<usize> {
    let had_name = |clip: &Clip| {
        let file = clip.provenance.file.as_deref();
        let shared = clip.provenance.shared_name.as_deref();
        file.is_some_and(|file| file.file_stem() == model.file_stem())
            && shared.is_some_and(|it| is_imported_as(without_loop_suffix(it).unwrap_or(it), name))
    };
    clips.iter().position(had_name).or_else(|| find_clip(clips, name))
}

/// What Godot usually calls a model's clip.
pub(super) fn imported_name(clip: &str) -> String {
    without_loop_suffix(clip).unwrap_or(clip).chars().map(plain).collect()
}

/// Whether Godot makes `name` of a name in a model.
pub(super) fn is_imported_as(original: &str, name: &str) -> bool {
    original.chars().map(plain).eq(name.chars().map(plain))
}

/// Godot writes `_` for what its paths cannot hold.
fn plain(character: char) -> char {
    if ".:@/\"%,[".contains(character) { '_' } else { character }
}

/// Whether Godot loops a model's clip: if its name begins or ends with a loop word, ignoring a
/// number.
pub(super) fn is_named_as_loop(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || "._ ".contains(c));
    let name = name.to_ascii_lowercase();
    LOOP_SUFFIXES.iter().any(|word| name.starts_with(word) || name.ends_with(word))
}

fn without_loop_suffix(name: &str) -> Option<&str> {
    LOOP_SUFFIXES.iter().find_map(|suffix| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        stem.strip_suffix(['-', '_']).filter(|_| end.eq_ignore_ascii_case(suffix))
    })
}
