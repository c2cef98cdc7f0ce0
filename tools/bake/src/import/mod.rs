//! Reading source files into a [`Model`].

mod assembly;
mod bvh;
mod clip_names;
mod clips;
mod fbx;
mod format;
mod gltf;
mod godot;
mod manifest;
mod merge;
mod names;
mod options;
mod skeleton_mismatch;
mod space;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use throng_formats::setup::Setup;
use throng_formats::source::clips::Document;

use self::assembly::Assembly;
pub(crate) use self::clip_names::loop_if_named_so;
pub use self::clips::parse as parse_clips;
pub(crate) use self::clips::{add_sprites, add_track, apply as apply_clips, argument};
pub use self::format::Format;
#[doc(hidden)]
pub use self::godot::RESOLVER as GODOT_RESOLVER;
pub use self::manifest::{Sources, beside};
pub use self::options::ImportOptions;
use crate::graph::Filter;
use crate::model::Model;
use crate::profile::zone;
use crate::{Baker, Diagnostic, Error, GraphSource, RootAxes, Subset, text};

/// What [`import`] read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The rig of the first model, with the clips of all of them.
    pub model: Model,
    /// If the first model is a VRM avatar or animation, the name of the joint for each human bone,
    /// by its name in VRM 1.0, such as `leftUpperArm`.
    pub humanoid: BTreeMap<String, String>,
    /// The graphs of Godot scenes, and those that a manifest lists.
    pub graphs: Vec<GraphSource>,
    /// The tolerance that a manifest sets.
    pub tolerance: Option<f64>,
    /// The joint and the axes that a manifest or a Godot scene takes root motion from.
    pub root_motion: Option<(String, RootAxes)>,
    /// The joint subsets that a manifest names.
    pub subsets: BTreeMap<String, Subset>,
    /// The filters that a manifest names.
    pub filters: BTreeMap<String, Filter>,
    /// The proportions that a manifest names.
    pub proportions: BTreeMap<String, crate::Proportion>,
    /// The settings and values that Godot scenes were saved with.
    #[doc(hidden)]
    pub setup: Setup,
    /// The files given, and those that they name, once each.
    pub files: Vec<PathBuf>,
    /// Whatever was skipped, renamed or looks wrong.
    pub warnings: Vec<Diagnostic>,
    /// The options of the import, for the archive to record.
    pub(crate) options: ImportOptions,
    /// Whether any file was of a kind that can hold graphs and settings: a manifest, or Godot's.
    pub(crate) has_settings: bool,
    /// The joint that a Godot scene gives as its root motion track.
    pub(crate) scene_root: Option<String>,
    /// Whether one of the warnings says that the rig's unit or axes look wrong.
    pub(crate) warned_of_space: bool,
}

impl Imported {
    /// A bake of the model with these graphs and settings, which warns of loop seams.
    pub fn baker(&self) -> Baker<'_> {
        Baker::of_import(self)
    }
}

/// Reads glTF 2, FBX, BVH and Godot 4 text files and clip documents into one model, in metres
/// with Y up. A file's content decides its format.
///
/// The first model gives the rig. Later ones add their clips, matched to that rig by
/// the names of joints and morph sets. Then Godot's files and the clip documents are applied, in
/// order. They need no rig unless they key its joints.
///
/// A manifest lists such files, and must be the only path.
///
/// Whatever has no name is called `#` and its index. Clips of different files that share a name
/// are named after their files. If names still clash, the first keeps it and the others get `_2`,
/// `_3` and so on, with a warning. A model's clip loops if its name says loop or cycle.
///
/// # Errors
///
/// Fails, naming the file, the place and the cause, if there is no file or one is unreadable,
/// malformed or over a limit, or if a later model animates nothing that the first has.
/// Beside an archive's own limits, there is one on what a file may
/// expand to, which grows with its size.
pub fn import(paths: &[impl AsRef<Path>]) -> Result<Imported, Error> {
    import_with(paths, ImportOptions::default())
}

/// Reads files as [`import`] does, into a space of the caller's choice.
///
/// # Errors
///
/// Fails, naming the file, the place and the cause, if there is no file or one is unreadable,
/// malformed or over a limit, if a later model animates nothing that the first has, or if the scale
/// is not a number above zero.
pub fn import_with(paths: &[impl AsRef<Path>], options: ImportOptions) -> Result<Imported, Error> {
    zone!("import");
    Assembly::run(&Vec::from_iter(paths.iter().map(AsRef::as_ref)), options, None)
}

/// Reads files as [`import_with`] does, and has the Godot 4 editor at `godot` resolve those that are
/// Godot's: their imported models, binary resources and inheritance.
///
/// Godot runs on a temporary copy of the project, which takes a few seconds for each scene.
///
/// # Errors
///
/// Fails as [`import_with`] does, or if Godot cannot be run or cannot load a scene.
pub fn import_with_godot(
    paths: &[impl AsRef<Path>],
    options: ImportOptions,
    godot: impl AsRef<Path>,
) -> Result<Imported, Error> {
    zone!("import");
    Assembly::run(&Vec::from_iter(paths.iter().map(AsRef::as_ref)), options, Some(godot.as_ref()))
}

/// Reads the `text` that [`GODOT_RESOLVER`] has made of the scene at `path`. For the Godot add-on.
#[doc(hidden)]
pub fn import_resolved(text: &str, path: &Path) -> Result<Imported, Error> {
    let mut assembly = Assembly::default();
    assembly.scenes.push(godot::File::resolved(text.as_bytes(), path, Vec::new())?);
    assembly.build()?;
    Ok(assembly.imported)
}

/// The name of the joint for each VRM human bone.
type Humanoid = BTreeMap<String, String>;

/// What one file holds.
enum Source {
    Model(ModelFile),
    Godot(godot::File),
    Clips(Document),
    /// A manifest's text.
    Manifest(String),
}

/// A model, and what else its file says.
struct ModelFile {
    model: Model,
    format: Format,
    humanoid: Humanoid,
    /// A warning that the file's unit or axes look wrong, with the flags to give.
    space_warning: Option<Diagnostic>,
}

impl ModelFile {
    fn new(model: Model, format: Format) -> Self {
        Self { model, format, humanoid: Humanoid::new(), space_warning: None }
    }
}

fn read(
    format: Format,
    bytes: &[u8],
    path: &Path,
    options: ImportOptions,
    kept: &[String],
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Source, Diagnostic> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = match format {
        Format::Gltf => gltf::read_json(bytes, folder, options, kept, files, warnings)?,
        Format::Glb => gltf::read_glb(bytes, folder, options, kept, files, warnings)?,
        Format::Fbx => ModelFile::new(fbx::read(bytes, folder, options, kept, warnings)?, format),
        Format::Bvh => bvh::read(bytes, options, warnings)?,
        Format::Godot => return godot::File::parse(bytes, path, options).map(Source::Godot),
        Format::Clips => return clips::parse(&text::decode(bytes)?).map(Source::Clips),
        Format::Manifest => return Ok(Source::Manifest(text::decode(bytes)?.into())),
        Format::Graph => {
            let cause = "this is a graph: give it with --graph, or in a manifest's `graphs`";
            return Err(Diagnostic::new("", cause));
        }
    };
    if let (Format::Gltf | Format::Glb, Some(scale)) = (format, options.scale) {
        space::scale_lengths(&mut file.model, scale);
    }
    Ok(Source::Model(file))
}
