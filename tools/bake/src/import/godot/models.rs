//! What a scene needs from other files: above all, the model that it animates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Import;
use super::clips::{LOOP_MODES, Track};
use super::libraries::Library;
use super::mixers::Mixer;
use super::project::Project;
use super::scene::Scene;
use super::text::{self, External, Object, Value};
use crate::import::Source;
use crate::import::assembly::Assembly;
use crate::model::Clip;
use crate::{Diagnostic, Error, ImportOptions, LoopMode};

/// The suffixes that, after `-` or `_`, make Godot loop a model's clip. It takes them off the name.
const LOOP_SUFFIXES: [&str; 3] = ["loop_mode", "loop", "cycle"];
/// How many names of one kind a message lists.
const MAX_LISTED: usize = 12;

/// Makes sure of the model whose player or bones the scene uses. Unless one is baked alongside, it is
/// read from where the scene says. Its clips then loop as they do in Godot.
pub(super) fn provide(
    scene: &Scene,
    mixers: &[Mixer<'_>],
    libraries: &[Library],
    options: ImportOptions,
    project: &mut Project,
    assembly: &mut Assembly,
) -> Result<(), Diagnostic> {
    let mut used = Vec::from_iter(mixers.iter().map(|mixer| mixer.library_owner.clone()));
    for library in libraries {
        for animation in &library.animations {
            let tracks = Track::all_of(&animation.object)?.into_iter().filter(Track::drives_rig);
            used.extend(tracks.map(|track| scene.resolve(&library.root, track.node)));
        }
    }
    let mut sources = used.iter().filter_map(|path| scene.opaque_source(path));
    let Some(model) = sources.find(|source| source.is_model()) else { return Ok(()) };

    if assembly.rig.is_none()
        && let Some(path) = project.find(model)
        && let Source::Model(file) = assembly.read(&path, options, None)?
    {
        assembly.add_model(file, &path)?;
    }
    let Some(rig) = &mut assembly.rig else { return Ok(()) };
    for clip in rig.clips.iter_mut().filter(|clip| clip.provenance.loop_is_guessed) {
        let name = clip.provenance.shared_name.as_ref().unwrap_or(&clip.name);
        clip.loop_mode = if is_named_as_loop(name) { LoopMode::Linear } else { LoopMode::None };
    }
    let settings = External { path: format!("{}.import", model.path), from: model.from.clone() };
    let found = project.find(&settings);
    if found.is_none() && rig.clips.iter().any(|clip| clip.loop_mode != LoopMode::None) {
        return Ok(());
    }
    // The settings decide the loop modes, or else one warning covers them all.
    rig.clips.iter_mut().for_each(|clip| clip.provenance.loop_is_guessed = false);
    if let Some(path) = found {
        return apply_import_settings(&path, Path::new(&model.path), &mut rig.clips);
    }
    let cause = format!(
        "{} was not found, so none of the model's clips loops unless a manifest or a clip document \
         says so",
        settings.path
    );
    assembly.warn(vec![Diagnostic::new("", cause)], &model.from);
    Ok(())
}

fn apply_import_settings(path: &Path, model: &Path, clips: &mut [Clip]) -> Result<(), Diagnostic> {
    let sections = text::parse_settings(&crate::text::read_file(path)?, path)?;
    for resources in sections.iter().filter_map(|section| section.body.get("_subresources")) {
        let Some(animations) = resources.get("animations")? else { continue };
        for (name, settings) in animations.entries()? {
            if let Some(mode) = settings.get("settings/loop_mode")?
                && let Some(clip) = find_clip_from(clips, name, model)
            {
                clips[clip].loop_mode = mode.choice(&LOOP_MODES)?;
            }
        }
    }
    Ok(())
}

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

/// Whether Godot makes `name` of a name in a model. It writes `_` for what its paths cannot hold.
pub(super) fn is_imported_as(original: &str, name: &str) -> bool {
    let plain = |character| if ".:@/\"%,[".contains(character) { '_' } else { character };
    original.chars().map(plain).eq(name.chars().map(plain))
}

/// Whether Godot loops a model's clip: if its name begins or ends with a loop word, ignoring a
/// number.
fn is_named_as_loop(name: &str) -> bool {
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

/// What an import cannot do without, and has not found.
#[derive(Default)]
pub(super) struct Missing {
    /// The names of each kind of thing.
    things: BTreeMap<&'static str, BTreeSet<String>>,
    /// The files that may hold the missing things.
    files: BTreeSet<String>,
    /// Where the first missing thing was asked for.
    first: Option<Diagnostic>,
}

impl Missing {
    pub fn add<'a>(
        &mut self,
        kind: &'static str,
        name: &str,
        asked_at: Value<'_>,
        files: impl IntoIterator<Item = &'a Rc<External>>,
    ) {
        self.things.entry(kind).or_default().insert(name.into());
        self.files.extend(files.into_iter().map(|file| file.with_remedy()));
        self.first.get_or_insert_with(|| asked_at.fault(""));
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    fn check(self) -> Result<(), Diagnostic> {
        let Some(first) = self.first else { return Ok(()) };
        let things = self.things.iter().map(|(kind, names)| format!("the {kind} {}", list(names)));
        let things = Vec::from_iter(things).join(", and ");
        let remedy = match Vec::from_iter(self.files).join(" and ") {
            files if files.is_empty() => "bake it with the files that have them".into(),
            files => format!("it needs {files}"),
        };
        Err(Diagnostic { cause: format!("nothing that was read has {things}: {remedy}"), ..first })
    }
}

pub(super) fn list(names: &BTreeSet<String>) -> String {
    let listed = Vec::from_iter(names.iter().take(MAX_LISTED).map(|name| format!("{name:?}")));
    match names.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

impl Import<'_> {
    /// The resource that a property holds. If its file cannot be read, the import will fail.
    pub(super) fn needed_resource(
        &mut self,
        value: Value<'_>,
    ) -> Result<Option<Rc<Object>>, Diagnostic> {
        let resource = self.project.resource(value)?;
        Ok(resource.map_err(|file| self.missing.add("resources", &file.path, value, [&file])).ok())
    }

    /// Fails if something is missing, or if there is nothing to bake.
    pub(super) fn finish(self, libraries: &[Library]) -> Result<(), Error> {
        self.missing.check()?;
        let unread = libraries.iter().flat_map(|library| &library.unread);
        if self.model.clips.is_empty() && self.model.joints.is_empty() {
            let instanced = self.scene.nodes.iter().filter_map(|node| node.opaque.as_ref());
            let files = unread.map(|(file, ..)| file).chain(instanced);
            let files = BTreeSet::from_iter(files.map(|file| file.with_remedy()));
            let cause = match Vec::from_iter(files).join(" and ") {
                files if files.is_empty() => "it has no animations and no skeleton".into(),
                files => format!("it has no animations of its own: it needs {files}"),
            };
            return Err(Diagnostic::new("", cause).into());
        }
        let was_given = |file: &External| {
            let same = |given: &PathBuf| given.file_name() == Path::new(&file.path).file_name();
            self.imported.files.iter().any(same)
        };
        let skipped = unread.filter(|(file, ..)| !was_given(file));
        let warnings = Vec::from_iter(skipped.map(|(.., warning)| warning.clone()));
        self.imported.warnings.extend(warnings);
        Ok(())
    }
}
