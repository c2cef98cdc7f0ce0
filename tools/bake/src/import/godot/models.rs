//! Reading the models that a scene animates, or takes libraries from, without Godot.

use std::path::{Path, PathBuf};

use super::clips::Track;
use super::import_settings;
use super::libraries::{Library, in_library};
use super::mixers::Mixer;
use super::model_names::{imported_name, is_named_as_loop};
use super::overrides;
use super::project::{ASK_GODOT, Project};
use super::scene::{Node, Scene};
use super::text::External;
use crate::import::Source;
use crate::import::assembly::Assembly;
use crate::{Diagnostic, ImportOptions, LoopMode};

/// The models that an import has read.
#[derive(Default)]
pub(in crate::import) struct Models {
    pub paths: Vec<PathBuf>,
    /// Whether a scene has put the first where it stands in that scene.
    is_placed: bool,
}

impl Models {
    /// Whether a file of this name was read, from wherever it was.
    pub(super) fn has(&self, file: &External) -> bool {
        self.paths.iter().any(|path| path.file_name() == Path::new(&file.path).file_name())
    }
}

/// Makes sure of the model whose player or bones the scene uses, and of those that are its libraries.
/// Unless one is baked alongside, it is read from where the scene says. It is then placed, and its
/// clips loop, as in Godot.
pub(super) fn provide(
    scene: &Scene,
    mixers: &[Mixer<'_>],
    libraries: &[Library],
    options: ImportOptions,
    project: &mut Project,
    assembly: &mut Assembly,
) -> Result<(), Diagnostic> {
    let Some((instance, model)) = animated_model(scene, mixers, libraries)? else { return Ok(()) };
    if assembly.rig.is_none()
        && let Some(path) = project.find(model)
        && let Source::Model(file) = assembly.read(&path, options, None)?
    {
        assembly.add_model(file, &path)?;
    }
    if assembly.rig.is_none() {
        return Ok(());
    }
    let unread = libraries.iter().flat_map(|library| &library.unread);
    let as_libraries = Vec::from_iter(unread.filter(|(file, ..)| file.is_model()));
    for (file, name, _) in &as_libraries {
        add_library(file, name, options, project, assembly)?;
    }

    let Assembly { rig: Some(rig), models, imported, .. } = assembly else { return Ok(()) };
    for clip in rig.clips.iter_mut().filter(|clip| clip.provenance.loop_is_guessed) {
        let name = clip.provenance.shared_name.as_ref().unwrap_or(&clip.name);
        clip.loop_mode = if is_named_as_loop(name) { LoopMode::Linear } else { LoopMode::None };
    }
    let mut has_settings = false;
    for file in as_libraries.iter().map(|(file, ..)| &**file).chain([model]) {
        let settings = External { path: format!("{}.import", file.path), from: file.from.clone() };
        let Some(path) = project.find(&settings) else { continue };
        // Another model in its place may have been exported from Godot, with the settings applied.
        import_settings::apply(&path, file, models.has(file), &mut rig.clips)?;
        has_settings = true;
    }
    if models.has(model) {
        overrides::check(scene, instance, rig)?;
    }
    if !std::mem::replace(&mut models.is_placed, true) {
        let placement = scene.placement(&instance.path)?;
        let roots = rig.joints.iter_mut().filter(|joint| joint.parent.is_none());
        roots.for_each(|joint| joint.offset = placement * joint.offset);
    }

    let none_loops = rig.clips.iter().all(|clip| clip.loop_mode == LoopMode::None);
    if has_settings || none_loops {
        // The settings decide the loop modes, or else one warning covers them all.
        rig.clips.iter_mut().for_each(|clip| clip.provenance.loop_is_guessed = false);
    }
    if !has_settings && none_loops {
        let cause = format!(
            "{}.import was not found, so none of the model's clips loops unless a manifest or a \
             clip document says so",
            model.path
        );
        imported.warnings.push(Diagnostic::new("", cause).in_file(&model.from));
    }
    Ok(())
}

/// The model that the scene animates, and the node that instances it.
fn animated_model<'a>(
    scene: &'a Scene,
    mixers: &[Mixer<'_>],
    libraries: &[Library],
) -> Result<Option<(&'a Node, &'a External)>, Diagnostic> {
    let mut used = Vec::from_iter(mixers.iter().map(|mixer| mixer.library_owner.clone()));
    for library in libraries {
        if library.unread.iter().any(|(file, ..)| file.is_model()) {
            used.push(library.root.clone());
        }
        for animation in &library.animations {
            let tracks = Track::all_of(&animation.object)?.into_iter().filter(Track::drives_rig);
            used.extend(tracks.map(|track| scene.resolve(&library.root, track.node)));
        }
    }
    let instances = used.iter().filter_map(|path| scene.opaque_instance(path));
    let models = instances.filter_map(|node| Some((node, node.opaque.as_deref()?)));
    let mut models = models.filter(|(_, file)| file.is_model());
    let Some(first) = models.next() else { return Ok(None) };
    match models.find(|(_, file)| file.path != first.1.path) {
        Some((node, other)) => Err(node.object.origin.fault(format!(
            "the scene animates both {} and {}, and only Godot can put them together: {ASK_GODOT}",
            first.1.path, other.path
        ))),
        None => Ok(Some(first)),
    }
}

/// Adds the clips of a model that is the library with this `name`, unless it was baked alongside.
fn add_library(
    model: &External,
    name: &str,
    options: ImportOptions,
    project: &mut Project,
    assembly: &mut Assembly,
) -> Result<(), Diagnostic> {
    if !assembly.models.has(model)
        && let Some(path) = project.find(model)
        && let Source::Model(mut file) = assembly.read(&path, options, None)?
    {
        for clip in &mut file.model.clips {
            clip.provenance.shared_name = Some(clip.name.clone());
            clip.name = in_library(name, &imported_name(&clip.name));
        }
        if let Some(rig) = &mut assembly.rig {
            rig.clips.retain(|old| file.model.clips.iter().all(|new| new.name != old.name));
        }
        assembly.add_model(file, &path)?;
    }
    Ok(())
}
