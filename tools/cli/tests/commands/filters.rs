//! The filters that an archive has of its own, from the manifest to a pose, a save and a reload.

use serde_json::{Value, json};
use throng::{Archive, Crowd, Instance, Layer, Montage, Palette, Time};

use crate::fixture::sources;
use crate::harness::{Scratch, assert_close, assert_mentions};

const JOINTS: [&str; 4] = ["hips", "spine", "head", "leg"];

/// A folder with `rig.gltf`, in which the head is under the spine, and the spine and the leg are
/// under the hips.
fn rigged() -> Scratch {
    let scratch = Scratch::new();
    let nodes = json!([
        {"name": "hips", "children": [1, 3]},
        {"name": "spine", "children": [2]},
        {"name": "head"},
        {"name": "leg"},
    ]);
    let skins = json!([{"joints": [0, 1, 2, 3]}]);
    let rig = json!({"asset": {"version": "2.0"}, "nodes": nodes, "skins": skins});
    scratch.write("rig.gltf", rig.to_string());
    scratch
}

/// Writes a manifest with no graph. `Base` holds every joint 1 m along X from its parent, and
/// `Over` holds it 3 m along.
fn write_manifest(scratch: &Scratch, filters: Value) {
    let clips = [("Base", 1), ("Over", 3)].map(|(name, x)| {
        let tracks = JOINTS.map(|joint| json!({"translation": joint, "keys": [[0, [x, 0, 0]]]}));
        json!({"name": name, "length": 1, "loop": "linear", "tracks": tracks})
    });
    let manifest = json!({"sources": [{"file": "rig.gltf"}], "clips": clips, "filters": filters});
    scratch.write("hero.json", format!("{manifest:#}"));
}

fn bake(scratch: &Scratch, filters: Value, flags: &str) -> Archive {
    write_manifest(scratch, filters);
    scratch.throng(&format!("bake hero.json -o hero.throng {flags}")).succeeds();
    Archive::from_bytes(&scratch.read("hero.throng")).unwrap()
}

fn upper() -> Value {
    json!({"upper": {"subtrees": {"spine": 0.5, "head": 1}}})
}

/// A crowd of layers and a crowd of players, each with an instance that plays `Over` on `Base`
/// through the filter `upper`.
fn masked(archive: &Archive) -> [(Crowd, Instance); 2] {
    let [base, over] = ["Base", "Over"].map(|name| archive.clip(name).unwrap());
    let upper = archive.filter("upper").unwrap();

    let mut layers = Crowd::with_layers(archive, 2);
    let layered = layers.spawn();
    layers.set_layers(layered, &[Layer::new(base), Layer::new(over).with_filter(upper)]).unwrap();

    let mut players = Crowd::with_player(archive);
    let player = players.spawn();
    players.play(player, base).unwrap();
    players.play_montage(player, Montage::new(over).with_filter(upper)).unwrap();

    let mut crowds = [(layers, layered), (players, player)];
    for (crowd, _) in &mut crowds {
        crowd.advance_with(Time::from_secs_f64(0.5).unwrap(), |_, _| {}).unwrap();
    }
    crowds
}

/// Asserts how far along X each of [`JOINTS`] is from its parent.
#[track_caller]
fn assert_offsets(crowd: &mut Crowd, expected: [f64; 4]) {
    let palette = Palette::model_space(crowd.archive());
    let mut buffer = palette.buffer(1);
    crowd.pose(&palette, &mut buffer).unwrap();
    let matrices = palette.matrices(&buffer, 0).unwrap();
    let [hips, spine, head, leg] =
        JOINTS.map(|name| f64::from(matrices[crowd.archive().joint(name).unwrap()][3]));
    assert_close(&[hips, spine - hips, head - spine, leg - hips], &expected, 1e-3);
}

#[test]
fn a_layer_and_a_montage_are_masked_without_a_graph_and_stay_so_in_a_save() {
    let archive = bake(&rigged(), upper(), "");
    assert_eq!(archive.graphs().len(), 0);
    let fresh = [Crowd::with_layers(&archive, 2), Crowd::with_player(&archive)];
    for ((mut crowd, _), mut loaded) in masked(&archive).into_iter().zip(fresh) {
        assert_offsets(&mut crowd, [1.0, 2.0, 3.0, 1.0]);
        let mut bytes = Vec::new();
        crowd.save(&mut bytes);
        loaded.load(&bytes).unwrap();
        assert_offsets(&mut loaded, [1.0, 2.0, 3.0, 1.0]);
    }
}

#[test]
fn a_reload_follows_a_filter_by_its_name() {
    let scratch = rigged();
    let crowds = masked(&bake(&scratch, upper(), ""));
    let filters = json!({"legs": {"joints": ["leg"]}, "upper": {"joints": ["hips", "head"]}});
    let renumbered = bake(&scratch, filters, "");
    let without = bake(&scratch, json!({"legs": {"joints": ["leg"]}}), "");
    for (mut crowd, instance) in crowds {
        assert_eq!(crowd.reload(&renumbered).unwrap().lost, []);
        assert_offsets(&mut crowd, [3.0, 1.0, 3.0, 1.0]);

        let mut bytes = Vec::new();
        crowd.save_instance(instance, &mut bytes).unwrap();
        let lost = crowd.reload(&without).unwrap().lost;
        let lost = Vec::from_iter(lost.iter().map(ToString::to_string));
        assert_eq!(lost, [r#"the filter "upper" is gone"#]);
        assert_offsets(&mut crowd, [1.0; 4]);

        crowd.load_instance(instance, &bytes).unwrap();
        assert_mentions(&crowd.load_losses()[0].to_string(), &[&lost[0]]);
    }
}

#[test]
fn the_archives_own_filter_is_found_before_a_graphs() {
    let scratch = rigged();
    let filters = json!({"upper": {"joints": ["leg"]}, "hips": {"joints": ["hips"]}});
    let graph = json!({"id": "idle", "filters": filters, "root": "Base"});
    scratch.write("idle.json", graph.to_string());
    let archive = bake(&scratch, upper(), "--graph idle.json");
    for (mut crowd, _) in masked(&archive) {
        assert_offsets(&mut crowd, [1.0, 2.0, 3.0, 1.0]);
    }
    let graph = archive.graph("idle").unwrap();
    assert_eq!(archive.filter("hips").unwrap(), graph.filter("hips").unwrap());
    assert_mentions(&archive.filter("uper").unwrap_err().to_string(), &[r#""upper""#]);
}

#[test]
fn a_flag_replaces_the_manifests_filter() {
    let archive = bake(&rigged(), upper(), "--filter upper=spine,leg");
    for (mut crowd, _) in masked(&archive) {
        assert_offsets(&mut crowd, [1.0, 3.0, 3.0, 3.0]);
    }
}

#[test]
fn inspect_lists_them() {
    let scratch = rigged();
    bake(&scratch, upper(), "");
    let report = scratch.throng("inspect hero.throng --json").json();
    assert_eq!(report["joints"], json!(JOINTS));
    assert_eq!(report["filters"], json!([{"name": "upper", "weights": [0.0, 0.5, 1.0, 0.0]}]));
    assert_mentions(&scratch.throng("inspect hero.throng").text(), &["filter upper: 2 joints"]);
}

#[test]
fn a_mistake_in_a_manifests_filter_has_its_line_and_place() {
    let scratch = rigged();
    for (filter, written, message) in [
        (json!({"subtrees": ["spin"]}), "spin", ["upper.subtrees[0]", r#""spine""#]),
        (json!({"subtree": ["spine"]}), "subtree", ["upper.subtree", r#"write "subtrees""#]),
        (json!({"joints": {"head": 2}}), "head", ["upper.joints.head", "outside 0.0 to 1.0"]),
        (json!({"tracks": ["head"]}), "head", ["upper.tracks[0]", "is a joint"]),
        (json!({"events": 1}), "events", ["upper.events", "expected true or false"]),
    ] {
        write_manifest(&scratch, json!({"upper": filter}));
        let text = String::from_utf8(scratch.read("hero.json")).unwrap();
        let line = text[..text.rfind(&format!("\"{written}\"")).unwrap()].lines().count();
        let file = format!("hero.json:{line}:");
        scratch.throng("bake hero.json -o hero.throng").fails(&[&file, message[0], message[1]]);
    }
}

#[test]
fn a_mistake_in_the_flag_is_refused() {
    let (scratch, line) = (sources(), "bake rig.gltf -o rig.throng --filter");
    scratch.throng(&format!("{line} upper=arn")).fails(&["filters.upper", r#""arm""#]);
    scratch.throng(&format!("{line} upper")).shows_misuse(&["upper=spine_01"]);
}
