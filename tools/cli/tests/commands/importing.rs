//! Axes and units through `bake` and `verify`, and animation pointers through `sample`.

use serde_json::json;

use crate::harness::{Scratch, assert_close, assert_mentions, numbers};

/// One bone, 100 cm up the Z axis.
const Z_UP: &str = r#"; FBX 7.4.0 project file
GlobalSettings: {
  Properties70: {
    P: "CoordAxis", "int", "Integer", "",0
    P: "UpAxis", "int", "Integer", "",2
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
  }
}
Objects: {
  Model: 1, "Model::Hips", "LimbNode" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,0,100
    }
  }
  NodeAttribute: 2, "NodeAttribute::", "LimbNode" {
  }
  AnimationStack: 3, "AnimStack::rise", "" {
  }
  AnimationLayer: 4, "AnimLayer::", "" {
  }
  AnimationCurveNode: 5, "AnimCurveNode::T", "" {
  }
  AnimationCurve: 6, "AnimCurve::", "" {
    KeyTime: *2 {
      a: 0,46186158000
    }
    KeyValueFloat: *2 {
      a: 100,150
    }
    KeyAttrFlags: *1 {
      a: 4
    }
    KeyAttrDataFloat: *4 {
      a: 0,0,0,0
    }
    KeyAttrRefCount: *1 {
      a: 2
    }
  }
}
Connections: {
  C: "OO",1,0
  C: "OO",2,1
  C: "OO",4,3
  C: "OO",5,4
  C: "OP",5,1, "Lcl Translation"
  C: "OP",6,5, "d|Z"
}
"#;

const RISE: &str = "HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 1 Yposition }
MOTION Frames: 2 Frame Time: 1\n100\n150";

/// Bakes `source`, and gives where the hips are at the end of `clip`.
fn hips_after(scratch: &Scratch, source: &str, flags: &str, clip: &str) -> [f64; 3] {
    scratch.write("source", source);
    scratch.throng(&format!("bake source -o a.throng {flags}")).text();
    let pose = scratch.throng(&format!("sample a.throng --clip {clip} --time 1 --json")).json();
    let hips = numbers(&pose["joints"]["Hips"]);
    [hips[3], hips[7], hips[11]]
}

#[test]
fn a_bake_is_in_metres_with_y_up_unless_told_and_verify_finds_out_which() {
    let scratch = Scratch::new();
    for (flags, expected) in [("", [0.0, 1.5, 0.0]), ("--keep-space", [0.0, 0.0, 150.0])] {
        assert_close(&hips_after(&scratch, Z_UP, flags, "rise"), &expected, 1e-4);
        for flags in ["", flags] {
            let report = scratch.throng(&format!("verify a.throng source --json {flags}")).json();
            assert_eq!(report["ok"], true);
        }
        scratch.write("source", Z_UP.replace("100,150", "100,151"));
        assert_eq!(scratch.throng("verify a.throng source").status, Some(1));
    }
}

#[test]
fn verify_keeps_the_recorded_axes_when_it_is_given_the_scale() {
    let scratch = Scratch::new();
    let hips = hips_after(&scratch, Z_UP, "--keep-space --scale 0.01", "rise");
    assert_close(&hips, &[0.0, 0.0, 1.5], 1e-4);
    assert_eq!(scratch.throng("verify a.throng source --scale 0.01 --json").json()["ok"], true);
}

#[test]
fn verify_takes_the_scale_from_the_archive_unless_given_another() {
    let scratch = Scratch::new();
    assert_close(&hips_after(&scratch, RISE, "--scale 0.01", "#0"), &[0.0, 1.5, 0.0], 1e-4);
    scratch.throng("verify a.throng source").text();
    scratch.throng("verify a.throng source --scale 0.01").text();
    assert_eq!(scratch.throng("verify a.throng source --scale 0.02").status, Some(1));
    scratch.throng("bake source -o a.throng --scale 0").shows_misuse(&["above zero"]);
}

#[test]
fn sample_keys_a_pointers_value_by_the_pointer() {
    let pointer = "/materials/0/alphaCutoff";
    let target =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let file = json!({
        "asset": {"version": "2.0"},
        // The floats 0 and 1, which serve as both times and values.
        "buffers": [{"byteLength": 8, "uri": "data:;base64,AAAAAAAAgD8="}],
        "bufferViews": [{"buffer": 0, "byteLength": 8}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2}],
        "animations": [{
            "samplers": [{"input": 0, "output": 0}],
            "channels": [{"sampler": 0, "target": target}],
        }],
    });
    let scratch = Scratch::new();
    scratch.write("fade.gltf", file.to_string());
    scratch.throng("bake fade.gltf -o a.throng").text();
    let pose = scratch.throng("sample a.throng --clip #0 --time 0.25 --json").json();
    assert_eq!(pose["properties"], json!({pointer: 0.25}));
}

/// Hips that rest 2 up.
fn gltf_rig() -> String {
    let nodes = json!([{"name": "Hips", "translation": [0, 2, 0]}]);
    json!({"asset": {"version": "2.0"}, "nodes": nodes, "skins": [{"joints": [0]}]}).to_string()
}

#[test]
fn a_scale_applies_to_gltf_unless_another_input_needs_it() {
    let scratch = Scratch::new();
    scratch.write("rig.gltf", gltf_rig());
    scratch.write("rise.bvh", RISE);
    scratch.write("clips.json", r#"{"clips": [{"name": "still"}]}"#);
    let list = |name, sources| scratch.write(name, json!({"sources": sources}).to_string());
    list("alone.json", json!([{"file": "rig.gltf"}, {"file": "clips.json"}]));
    list("mixed.json", json!([{"file": "rig.gltf"}, {"file": "rise.bvh"}]));
    list("own.json", json!([{"file": "rig.gltf", "scale": 0.5}, {"file": "rise.bvh"}]));
    for (inputs, height) in [
        ("rig.gltf", 0.02),
        ("rig.gltf clips.json", 0.02),
        ("alone.json", 0.02),
        ("rig.gltf rise.bvh", 2.0),
        ("mixed.json", 2.0),
        ("own.json", 1.0),
    ] {
        scratch.throng(&format!("bake {inputs} -o a.throng --scale 0.01")).text();
        let rest = scratch.throng("sample a.throng --json").json();
        assert_close(&[numbers(&rest["joints"]["Hips"])[7]], &[height], 1e-6);
    }
}

#[test]
fn a_bvh_with_z_up_is_stood_up_by_a_flag_or_a_manifest() {
    let (scratch, lying) = (Scratch::new(), RISE.replace("Yposition", "Zposition"));
    assert_close(
        &hips_after(&scratch, &lying, "--scale 0.01 --z-up", "#0"),
        &[0.0, 1.5, 0.0],
        1e-4,
    );
    scratch.write("rise.bvh", lying);
    let manifest = r#"{"sources": [{"file": "rise.bvh", "scale": 0.01, "z_up": true}]}"#;
    assert_close(&hips_after(&scratch, manifest, "", "#0"), &[0.0, 1.5, 0.0], 1e-4);

    scratch.write("rig.gltf", gltf_rig());
    scratch.write("source", manifest.replace("rise.bvh", "rig.gltf"));
    scratch.throng("bake source -o a.throng").fails(&["sources[0].z_up", "only for BVH"]);
}

#[test]
fn a_flag_that_applies_to_nothing_gets_a_warning() {
    let scratch = Scratch::new();
    scratch.write("clips.json", r#"{"clips": [{"name": "still"}]}"#);
    let baked = scratch.throng("bake clips.json -o a.throng --scale 0.01 --z-up").succeeds();
    assert_mentions(&baked.stderr, &["clips.json: the scale is ignored", "--z-up is ignored"]);
}

#[test]
fn names_in_a_code_page_get_a_warning() {
    let scratch = Scratch::new();
    let (before, after) = RISE.split_once("Hips").unwrap();
    scratch.write("rise.bvh", [before.as_bytes(), b"H\xfcfte", after.as_bytes()].concat());
    let garbled = scratch.throng("bake rise.bvh -o a.throng").succeeds();
    assert_mentions(&garbled.stderr, &["rise.bvh", "H\u{fffd}fte", "UTF-8"]);
    scratch.write("rise.bvh", RISE.replace("Hips", "Hüfte"));
    scratch.throng("bake rise.bvh -o a.throng").text();
}
