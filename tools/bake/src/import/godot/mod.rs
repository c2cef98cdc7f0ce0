//! Godot 4 scenes and resources.
//!
//! The [`text`] is parsed into objects, and a [`scene`] is laid out with its instances. The
//! [`libraries`] of its [`mixers`] give [`clips`], which drive properties or the [`rig`], and each
//! AnimationTree gives a [`graph`].
//!
//! The rig comes from the scene's [`skeletons`], or from one of its [`models`]. Where those need
//! Godot's importer, the [`engine`] first turns the scene into text that needs no other file.

mod clip_list;
mod clips;
mod engine;
mod graph;
mod import_settings;
mod libraries;
mod links;
mod meshes;
mod missing;
mod mixers;
mod model_names;
mod models;
mod morphs;
mod overrides;
mod project;
mod rig;
mod root_motion;
mod saved;
mod scene;
mod skeletons;
mod text;
mod uids;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::DVec4;
use throng_formats::path::ROOT;

pub use self::engine::RESOLVER;
use self::libraries::{Libraries, Library};
use self::missing::Missing;
use self::mixers::Mixer;
pub(super) use self::models::Models;
use self::project::Project;
use self::scene::Scene;
pub(super) use self::text::{BINARY, is_binary, is_text};
use self::text::{Document, Object};
use self::uids::Uids;
use super::Imported;
use super::assembly::Assembly;
use crate::model::Model;
use crate::{Diagnostic, Error, ImportOptions};

/// A scene or a resource that has been parsed, and waits for the models that it may build on.
pub(super) struct File {
    document: Document,
    path: PathBuf,
    options: ImportOptions,
    /// If Godot has resolved it, the files that went into it.
    resolved_from: Option<Vec<PathBuf>>,
    /// The files that Godot did not find. They may be why the import fails.
    left_out: Vec<Diagnostic>,
    /// The library to put its clips in.
    pub library: Option<String>,
}

impl File {
    pub(super) fn parse(
        bytes: &[u8],
        path: &Path,
        options: ImportOptions,
    ) -> Result<Self, Diagnostic> {
        let document = text::parse(bytes, path, &mut Uids::default())?;
        Ok(Self {
            document,
            path: path.into(),
            options,
            resolved_from: None,
            left_out: Vec::new(),
            library: None,
        })
    }

    /// Parses what the [`RESOLVER`] has made of the file at `path`, and of the others `from`.
    pub(super) fn resolved(
        text: &[u8],
        path: &Path,
        from: Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { resolved_from: Some(from), ..Self::parse(text, path, ImportOptions::new())? })
    }

    /// Has the Godot editor at `godot` resolve the file at `path`.
    pub(super) fn resolve(
        godot: &Path,
        path: &Path,
        files: &mut Vec<PathBuf>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let (first, mut left_out) = (files.len(), Vec::new());
        let text = engine::resolve(godot, path, files, &mut left_out)?;
        warnings.extend_from_slice(&left_out);
        Ok(Self { left_out, ..Self::resolved(&text, path, files[first..].to_vec())? })
    }

    /// The root node, if the file is only a graph.
    fn lone_graph(&self) -> Option<&Object> {
        match &self.document {
            Document::Resource(root) if root.class.starts_with("AnimationNode") => Some(root),
            _ => None,
        }
    }

    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }
}

/// Adds what the files hold to the models that have been read.
pub(super) fn add_all(mut files: Vec<File>, assembly: &mut Assembly) -> Result<(), Error> {
    // A graph on its own may play the clips of any other file.
    files.sort_by_key(|file| file.lone_graph().is_some());
    let mut project = Project::default();
    let added = files.iter().try_for_each(|file| {
        add(file, &mut project, assembly)
            .map_err(|error| error.and(&file.left_out).in_file(&file.path))
    });
    assembly.imported.files.append(&mut project.files);
    added
}

fn add(file: &File, project: &mut Project, assembly: &mut Assembly) -> Result<(), Error> {
    let scene = match &file.document {
        Document::Scene(sections) => Scene::new(sections, project)?,
        Document::Resource(_) => Scene::default(),
    };
    let mixers = Mixer::all_in(&scene, file.resolved_from.is_some())?;
    let mut libraries = Libraries::new(match &file.document {
        Document::Scene(_) => Library::of_mixers(&mixers, project)?,
        Document::Resource(_) if file.lone_graph().is_some() => Vec::new(),
        Document::Resource(resource) => vec![Library::of_resource(resource, file.stem(), project)?],
    });
    match &file.resolved_from {
        Some(from) => make_way(&scene, from, assembly)?,
        None => models::provide(&scene, &mixers, &libraries.all, file.options, project, assembly)?,
    }

    let mut import = Import {
        scene: &scene,
        root: mixers.first().map_or(ROOT, |main| &main.root),
        project,
        model: assembly.rig.get_or_insert_default(),
        imported: &mut assembly.imported,
        models: &assembly.models,
        is_resolved: file.resolved_from.is_some(),
        joints: HashMap::new(),
        skeletons: HashMap::new(),
        disabled: HashSet::new(),
        spellings: HashMap::new(),
        zeros: BTreeMap::new(),
        clip_indices: HashMap::new(),
        keyed_numbers: 0,
        missing: Missing::default(),
        warned: HashSet::new(),
    };
    import.add_skeletons(&libraries.all)?;
    import.take_root_motion(&mixers)?;
    import.add_clips(&mut libraries, file.library.as_deref())?;
    import.add_saved_values();
    import.add_drivers(&mixers, &libraries)?;
    if let Some(root) = file.lone_graph() {
        import.add_graph(&file.stem(), root, None, None)?;
    }
    import.finish(&libraries.all)
}

/// Drops the listed models if the resolved scene was made `from` all of them. Fails if the scene
/// has a skeleton and another model is listed, since Godot's importer may have changed that
/// skeleton.
fn make_way(scene: &Scene, from: &[PathBuf], assembly: &mut Assembly) -> Result<(), Diagnostic> {
    let given = &assembly.models.paths;
    let from = Vec::from_iter(from.iter().filter_map(|file| file.canonicalize().ok()));
    let is_in_scene = |model: &&PathBuf| model.canonicalize().is_ok_and(|it| from.contains(&it));
    let has_skeleton = scene.nodes.iter().any(|node| node.object.class == "Skeleton3D");
    match given.iter().find(|model| !is_in_scene(model)) {
        Some(other) if has_skeleton => {
            let cause = format!(
                "Godot gives this scene its skeleton, so {} cannot be baked alongside: add it to \
                 the scene as a library",
                other.display()
            );
            return Err(Diagnostic::new("", cause));
        }
        None if !given.is_empty() => (assembly.rig, assembly.models) = Default::default(),
        _ => {}
    }
    Ok(())
}

/// The import of one file.
struct Import<'a> {
    scene: &'a Scene,
    /// The path of the node that an instance stands for.
    root: &'a str,
    project: &'a mut Project,
    model: &'a mut Model,
    imported: &'a mut Imported,
    models: &'a Models,
    /// Whether Godot has resolved the scene, so that it lacks nothing.
    is_resolved: bool,
    /// The joints that the scene has given, by the path of a node and the name of a bone, which is
    /// empty for the node itself.
    joints: HashMap<(String, String), usize>,
    /// The names of the bones of the skeletons that gave them, by each one's path.
    skeletons: HashMap<String, Vec<String>>,
    /// The bones that ignore their tracks and stay at rest, by skeleton path and bone name.
    disabled: HashSet<(String, String)>,
    /// What the archive calls a node, by its path in the scene and the property that has tracks.
    spellings: HashMap<(String, String), String>,
    /// The paths of the tracks that a deterministic mixer blends, each with what it blends them about.
    zeros: BTreeMap<String, DVec4>,
    /// The index of each of the model's clips by its name, but for those that graphs add.
    clip_indices: HashMap<String, usize>,
    /// How many numbers the clips' keys have so far.
    keyed_numbers: usize,
    missing: Missing,
    warned: HashSet<String>,
}

impl Import<'_> {
    fn warn(&mut self, warning: Diagnostic) {
        // A resource may be used many times over.
        if self.warned.insert(warning.to_string()) {
            self.imported.warnings.push(warning);
        }
    }

    /// Adds each tree's graph, and the settings of the trees and of the first player.
    fn add_drivers(
        &mut self,
        mixers: &[Mixer<'_>],
        libraries: &Libraries,
    ) -> Result<(), Diagnostic> {
        for mixer in mixers {
            let (object, preset) = (&mixer.node.object, mixer.preset(&mut self.imported.warnings)?);
            let library = libraries.of(&mixer.library_owner);
            if !mixer.is_tree {
                self.take_autoplay(mixer, library)?;
                if *self.imported.setup.player.get_or_insert(preset) != preset {
                    let cause = "an archive has one set of player settings, so the speed, blending \
                                 and default fade of an earlier player are used";
                    self.warn(object.origin.fault(cause));
                }
            } else if let Some(root) = object.get("tree_root") {
                let Some(root) = self.needed_resource(root)? else { continue };
                let id = self.add_graph(&mixer.node.name, &root, Some(mixer), library)?;
                self.imported.setup.graphs.insert(id, preset);
            } else {
                self.warn(
                    object.origin.fault("this tree has no `tree_root`, so it gives no graph"),
                );
            }
        }
        Ok(())
    }
}
