//! Source files. One that bakes must give an archive that opens, verifies and plays.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::TempDir;
use throng::Archive;
use throng_bake::model::Model;
use throng_bake::{Baked, Baker, Error, GraphSource, import};

use super::game::{crowds, play_script};
use crate::{cast, everything};

macro_rules! contents {
    ($path:literal) => {
        include_bytes!(concat!("../../../", $path)).as_slice()
    };
}

const RIG: &[u8] = contents!("tools/bake/tests/tracks/files/rig.gltf");
const WALK: &[u8] = contents!("tests/fuzz/seeds/walk.bvh");
const DOCUMENTS: [&[u8]; 3] = [
    contents!("tools/bake/tests/tracks/files/edits.json"),
    contents!("tools/bake/tests/tracks/files/props.json"),
    contents!("examples/timeline.json"),
];

pub fn source_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        RIG,
        WALK,
        contents!("tests/fuzz/seeds/character.fbx"),
        contents!("tests/fuzz/seeds/character-binary.fbx"),
        contents!("tests/fuzz/seeds/manifest.json"),
        contents!("tests/fuzz/seeds/meshopt-ext.glb"),
        contents!("tests/fuzz/seeds/meshopt-khr.glb"),
        contents!("tests/fuzz/seeds/skinned.glb"),
        contents!("tools/cli/tests/godot-cases/blend-space-2d.tscn"),
        contents!("tools/cli/tests/godot-cases/events-loops.tscn"),
        contents!("tools/cli/tests/godot-cases/machine-nested.tscn"),
        contents!("tools/cli/tests/godot-cases/one-shot.tscn"),
        contents!("tools/cli/tests/godot-cases/root-motion-blend.tscn"),
        contents!("tools/cli/tests/godot-cases/track-bezier-eases.tscn"),
    ];
    seeds.map(Vec::from).into()
}

/// The input is any file that can be baked alone: glTF, FBX, BVH, a Godot scene or a manifest.
pub fn source(input: &[u8]) -> bool {
    let folder = Folder::new();
    folder.write("walk.bvh", WALK);
    plays(bake(&[folder.write("input", input)]))
}

pub fn clips_seeds() -> Vec<Vec<u8>> {
    DOCUMENTS.map(Vec::from).into()
}

/// The input is a document of clips, edits and timelines, for a small rig.
pub fn clips(input: &[u8]) -> bool {
    let folder = Folder::new();
    plays(bake(&[folder.write("rig.gltf", RIG), folder.write("input", input)]))
}

pub fn graph_seeds() -> Vec<Vec<u8>> {
    vec![contents!("tests/common/everything.json").into(), cast::GRAPH.into()]
}

/// The input is a graph.
pub fn graph(input: &[u8]) -> bool {
    static MODEL: LazyLock<Model> = LazyLock::new(everything::model);
    let Ok(graph) = GraphSource::read(Folder::new().write("input", input)) else { return false };
    graph.to_dot();
    let again = GraphSource::parse(&graph.to_json()).expect("it cannot read what it wrote");
    assert_eq!(again.graph(), graph.graph());
    plays(Baker::new(&MODEL).tolerance(0.1).graph(graph).bake())
}

/// An archive with values of every kind, sprites, spans, sounds, sub-animations and timelines.
pub fn props() -> Vec<u8> {
    let folder = Folder::new();
    let files = [RIG, DOCUMENTS[1], DOCUMENTS[2]].into_iter().zip(["rig", "props", "timeline"]);
    bake(&Vec::from_iter(files.map(|(bytes, name)| folder.write(name, bytes)))).unwrap().bytes
}

fn bake(paths: &[PathBuf]) -> Result<Baked, Error> {
    import(paths)?.baker().bake()
}

fn plays(baked: Result<Baked, Error>) -> bool {
    let Ok(Baked { bytes, .. }) = baked else { return false };
    let archive = Archive::from_bytes(&bytes).expect("what was baked does not open");
    archive.verify().expect("what was baked does not verify");
    crowds(&archive).into_iter().for_each(|crowd| drop(play_script(crowd)));
    true
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }
}
