//! What the clips of models are called, and what their names say.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;

use super::names;
use crate::model::Clip;
use crate::{Diagnostic, LoopMode};

/// The words, and the ends of words, that say that a clip loops.
const LOOP_WORDS: [&str; 4] = ["loop", "looped", "looping", "cycle"];
/// Prefixes that change or deny a loop word: `bicycle`, `no_loop`, `Idle_To_Loop`.
const FALSE_PREFIXES: [&str; 11] =
    ["bi", "tri", "uni", "motor", "re", "s", "no", "non", "not", "un", "to"];
/// Words that, after a loop word, mean the way into or out of the loop: `Swim_Loop_Start`.
const TRANSITIONS: [&str; 9] =
    ["start", "begin", "enter", "intro", "end", "stop", "exit", "outro", "to"];
/// Words that mean a transition only at the end: `Walk_Loop_In`, but not `Walk_Loop_In_Place`.
const LAST_TRANSITIONS: [&str; 2] = ["in", "out"];

/// Makes a model's clip loop if its name says so, unless it has been told how to play.
pub(crate) fn loop_if_named_so(clip: &mut Clip) {
    if clip.provenance.loop_is_guessed && says_loop(&clip.name) {
        clip.loop_mode = LoopMode::Linear;
    }
}

fn says_loop(name: &str) -> bool {
    // A library comes before a `/`. A Blender take is `armature|action`, perhaps with `|layer`.
    let name = name.rsplit('/').next().unwrap_or(name);
    let name = name.split_once('|').map_or(name, |(_, action)| action).to_snake_case();
    let words =
        Vec::from_iter(name.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()));
    (0..words.len()).any(|at| {
        let Some(stem) = LOOP_WORDS.iter().find_map(|end| words[at].strip_suffix(end)) else {
            return false;
        };
        let before = if stem.is_empty() && at > 0 { words[at - 1] } else { stem };
        let is_last_transition =
            matches!(words[at + 1..], [last] if LAST_TRANSITIONS.contains(&last));
        !FALSE_PREFIXES.contains(&before)
            && !is_last_transition
            && !words.get(at + 1).is_some_and(|after| TRANSITIONS.contains(after))
    })
}

/// Names each clip that shares its name with one of another file after its own file, and numbers
/// any that still clash.
pub(super) fn name_apart(clips: &mut [Clip], warnings: &mut Vec<Diagnostic>) {
    let mut numbered = Vec::from_iter(clips.iter().map(|clip| clip.name.clone()));
    names::number_repeats("clip", &mut numbered);
    let mut clip_counts: HashMap<Option<PathBuf>, usize> = HashMap::new();
    clips.iter().for_each(|clip| *clip_counts.entry(clip.provenance.file()).or_default() += 1);

    let mut renamed = clashing_among(clips, 0..clips.len());
    renamed.retain(|&index| !clips[index].provenance.is_named_by_author);
    let shared = Vec::from_iter(clips.iter().map(|clip| clip.name.clone()));
    let rename = |clips: &mut [Clip], index: usize, with_folder| {
        let is_alone = clip_counts[&clips[index].provenance.file] == 1;
        let own = (!is_alone).then_some(shared[index].as_str());
        clips[index].name = name_after_file(&clips[index], with_folder, own);
    };
    renamed.iter().for_each(|&index| rename(clips, index, false));
    let is_renamed = |index: &usize| renamed.binary_search(index).is_ok();
    let same_stems = clashing_among(clips, renamed.iter().copied());
    same_stems.into_iter().for_each(|index| rename(clips, index, true));
    for &index in &renamed {
        clips[index].provenance.shared_name = Some(shared[index].clone());
        clips[index].provenance.numbered_name = Some(std::mem::take(&mut numbered[index]));
        loop_if_named_so(&mut clips[index]);
    }

    // Renamed clips come last, so that a file's name never displaces a clip's own.
    let mut order = Vec::from_iter(clips.iter_mut().enumerate());
    order.sort_by_key(|(index, _)| is_renamed(index));
    let files = Vec::from_iter(order.iter().map(|(_, clip)| clip.provenance.file()));
    let names = order.into_iter().map(|(_, clip)| &mut clip.name);
    for (at, cause) in names::number_repeats("clip", names) {
        warnings.push(Diagnostic { file: files[at].clone(), ..Diagnostic::new("", cause) });
    }
}

/// The `candidates` that share a name with a clip from another file, in their order.
fn clashing_among(clips: &[Clip], candidates: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
    let mut sole_files = HashMap::new();
    for Clip { name, provenance, .. } in candidates.clone().map(|index| &clips[index]) {
        let sole = sole_files.entry(name).or_insert(Some(&provenance.file));
        sole.take_if(|file| **file != provenance.file);
    }
    candidates.filter(|&index| sole_files[&clips[index].name].is_none()).collect()
}

/// A clip's name of the form `library/folder/stem/own`, with whichever of those parts it has.
fn name_after_file(clip: &Clip, with_folder: bool, own: Option<&str>) -> String {
    let file = clip.provenance.file.as_deref().unwrap_or(Path::new(""));
    // Made absolute, so that the name does not depend on where the bake is run.
    let absolute = std::path::absolute(file).ok().filter(|_| with_folder);
    let folder = absolute.as_deref().and_then(Path::parent).and_then(Path::file_name);
    let library = clip.provenance.library.as_deref();
    let own = own.map(|own| &own[library.map_or(0, |library| library.len() + 1)..]);
    let of_file = folder.into_iter().chain(file.file_stem()).map(|part| part.to_string_lossy());
    let parts = library.map(Into::into).into_iter().chain(of_file).chain(own.map(Into::into));
    Vec::from_iter(parts).join("/")
}
