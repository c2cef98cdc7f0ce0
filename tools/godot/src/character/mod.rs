//! A character's scene, baked.

pub mod cache;
mod watch;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use godot::classes::{AudioStream, GDScript, PackedScene};
use godot::global::Error;
use godot::prelude::*;
use throng::Archive;

pub use self::watch::Watch;

/// What a scene without a file is called in messages.
const UNSAVED: &str = "the character";

pub struct Character {
    /// It has only the graph of the scene's main tree, if there is one.
    pub archive: Archive,
    /// The streams of the audio tracks, by the names that the archive has for them.
    pub sounds: HashMap<String, Gd<AudioStream>>,
    /// What the bake warned of.
    pub warnings: Vec<String>,
    /// The archive's place in the cache, if the scene has a file.
    pub cache_file: Option<GString>,
    /// An instance of the scene, outside the tree, to take meshes from.
    pub nodes: Detached,
}

/// A node outside the tree, which is freed with this.
pub struct Detached(pub Gd<Node>);

impl Drop for Detached {
    fn drop(&mut self) {
        self.0.clone().free();
    }
}

impl Character {
    /// Takes the archive from the cache if the scene animates just what it did then, and otherwise bakes.
    pub fn of(scene: &Gd<PackedScene>) -> Result<Self> {
        ensure!(scene.can_instantiate(), "the character's scene is empty");
        let nodes =
            Detached(scene.instantiate().context("the character's scene cannot be instantiated")?);
        let (text, sounds) = resolve(&nodes.0)?;
        let (path, mut warnings) = (scene.get_path(), Vec::new());
        let cache_file = (!path.is_empty()).then(|| cache::file_for(&path, &text));
        let archive = match cache_file.as_ref().and_then(cache::read) {
            Some(archive) => {
                warnings.extend(cache_file.iter().flat_map(cache::warnings_of));
                archive
            }
            None => {
                let name = if path.is_empty() { UNSAVED.into() } else { path.to_string() };
                let bytes = bake(&text.to_string(), Path::new(&name), &mut warnings)?;
                cache_file.iter().for_each(|file| cache::write(&path, file, &bytes, &warnings));
                Archive::from_bytes(&bytes)?
            }
        };
        Ok(Self { archive, sounds, warnings, cache_file, nodes })
    }
}

/// Runs the bake's own script, which writes out all that a scene animates.
fn resolve(top: &Gd<Node>) -> Result<(GString, HashMap<String, Gd<AudioStream>>)> {
    let mut script = GDScript::new_gd();
    script.set_source_code(throng_bake::GODOT_RESOLVER);
    ensure!(script.reload() == Error::OK, "this version of Godot cannot run the bake's script");
    let resolver = script.call("new", &[]).try_to::<Gd<RefCounted>>().ok();
    let mut resolver = resolver.context("the bake's script did not start")?;
    let text = resolver.call("scene", vslice![*top, true]).try_to().ok();
    let named = resolver.get("named").try_to::<VarDictionary>().unwrap_or_default();
    let sounds =
        named.iter_shared().filter_map(|(name, it)| Some((name.to_string(), it.try_to().ok()?)));
    Ok((text.context("the bake's script failed")?, sounds.collect()))
}

fn bake(text: &str, path: &Path, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let mut imported = throng_bake::import_resolved(text, path)?;
    imported.graphs.truncate(1);
    let baked = imported.baker().bake().map_err(|error| error.in_file(path))?;
    warnings.extend(imported.warnings.iter().chain(&baked.warnings).map(ToString::to_string));
    Ok(baked.bytes)
}
