//! The corpus's army, and the 53-joint rig.

use std::path::{Path, PathBuf};

use throng::{Archive, Palette};
use throng_bake::{GraphSource, import};

use crate::graphs::compare;
use crate::harness::{Comparison, open};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

pub fn army() -> Archive {
    open(import(&[shared("army/knight.json")]).unwrap().baker())
}

#[test]
#[ignore = "reads the corpus"]
fn real_characters_pose_as_on_the_cpu() {
    let library = import(&[shared("corpus/gltf/AnimationLibrary_Godot_Standard.gltf")]).unwrap();
    let hero = GraphSource::parse(include_str!("../../../../benches/hero.json")).unwrap();
    for archive in [army(), open(library.baker().graph(hero))] {
        for graph in archive.graphs() {
            let mut comparison = Comparison::new(Palette::skin(&archive, 0).unwrap());
            (0..2).for_each(|seed| compare(&graph, &mut comparison, 150, 25, seed));
            println!("{}: at most {:.4} mm apart", graph.id(), comparison.worst * 1e3);
        }
    }
}
