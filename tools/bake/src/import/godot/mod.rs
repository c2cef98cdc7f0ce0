//! Godot 4 scenes and resources.
//!
//! The [`text`] is parsed into objects, and a [`scene`] is laid out with its instances. The
//! [`libraries`] of its [`mixers`] give [`clips`], which drive properties or the [`rig`], and each
//! AnimationTree gives a [`graph`].

mod clips;
mod graph;
mod libraries;
mod mixers;
mod models;
mod project;
mod rig;
mod saved;
mod scene;
mod text;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use throng_formats::path::ROOT;

use self::libraries::Library;
use self::mixers::Mixer;
use self::project::Project;
use self::scene::Scene;
pub(super) use self::text::{BINARY, is_binary, is_text};
use self::text::{Document, Object};
use super::Imported;
use super::assembly::Assembly;
use crate::model::Model;
use crate::{Diagnostic, Error, ImportOptions};

/// A scene or a resource that has been parsed, and waits for the models that it may build on.
pub(super) struct File {
    document: Document,
    path: PathBuf,
    options: ImportOptions,
    /// The library to put its clips in.
    pub library: Option<String>,
}

impl File {
    pub(super) fn parse(
        bytes: &[u8],
        path: &Path,
        options: ImportOptions,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { document: text::parse(bytes, path)?, path: path.into(), options, library: None })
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
        add(file, &mut project, assembly).map_err(|error| error.in_file(&file.path))
    });
    assembly.imported.files.append(&mut project.files);
    added
}

fn add(file: &File, project: &mut Project, assembly: &mut Assembly) -> Result<(), Error> {
    let scene = match &file.document {
        Document::Scene(sections) => Scene::new(sections, project)?,
        Document::Resource(_) => Scene::default(),
    };
    let mixers = Mixer::all_in(&scene)?;
    let mut libraries = match &file.document {
        Document::Scene(_) => Library::of_mixers(&mixers, project)?,
        Document::Resource(_) if file.lone_graph().is_some() => Vec::new(),
        Document::Resource(resource) => vec![Library::of_resource(resource, file.stem(), project)?],
    };
    models::provide(&scene, &mixers, &libraries, file.options, project, assembly)?;

    let mut import = Import {
        scene: &scene,
        root: mixers.first().map_or(ROOT, |main| &main.root),
        project,
        model: assembly.rig.get_or_insert_default(),
        imported: &mut assembly.imported,
        joints: HashMap::new(),
        keyed_numbers: 0,
        missing: models::Missing::default(),
        warned: HashSet::new(),
    };
    import.add_skeletons()?;
    import.take_root_motion(&mixers)?;
    import.add_clips(&mut libraries, file.library.as_deref())?;
    import.add_saved_values();
    import.add_drivers(&mixers, &libraries)?;
    if let Some(root) = file.lone_graph() {
        import.add_graph(&file.stem(), root, None, &[])?;
    }
    import.finish(&libraries)
}

/// The import of one file.
struct Import<'a> {
    scene: &'a Scene,
    /// The path of the node that an instance stands for.
    root: &'a str,
    project: &'a mut Project,
    model: &'a mut Model,
    imported: &'a mut Imported,
    /// The joints that the scene has given, by the path of a node and the name of a bone, which is
    /// empty for the node itself.
    joints: HashMap<(String, String), usize>,
    /// How many numbers the clips' keys have so far.
    keyed_numbers: usize,
    missing: models::Missing,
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
        libraries: &[Library],
    ) -> Result<(), Diagnostic> {
        for mixer in mixers {
            let (object, preset) = (&mixer.node.object, mixer.preset(&mut self.imported.warnings)?);
            if !mixer.is_tree {
                if *self.imported.setup.player.get_or_insert(preset) != preset {
                    let cause = "an archive has one set of player settings, so the speed, blending \
                                 and default fade of an earlier player are used";
                    self.warn(object.origin.fault(cause));
                }
            } else if let Some(root) = object.get("tree_root") {
                let Some(root) = self.needed_resource(root)? else { continue };
                let id = self.add_graph(&mixer.node.name, &root, Some(mixer), libraries)?;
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
