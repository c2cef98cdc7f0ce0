//! What is said of a file's unit and axes, by the import and the bake together.

use glam::DVec3;
use throng_bake::{ImportOptions, Imported};

use crate::common::{KEEP_SPACE, METRES, import};

const STANDING: [f64; 6] = [0.0, 1.0, 0.0, 0.0, 0.0, 0.0];

/// A person 1.6 m tall, in a unit so many metres long. `axes` turns the offsets. The hips hang from
/// a base by `hips`, and `frame` has their position and their turns about X, Y and Z.
fn person(unit: f64, axes: fn(DVec3) -> DVec3, hips: [f64; 3], frame: [f64; 6]) -> String {
    let text = |at: DVec3| format!("{} {} {}", at.x / unit, at.y / unit, at.z / unit);
    let chain = |name: &str, bones: &[[f64; 3]]| {
        let joints = bones.iter().enumerate().map(|(index, &bone)| {
            format!("JOINT {name}{index} {{ OFFSET {}\n", text(axes(bone.into())))
        });
        joints.collect::<String>() + &"}".repeat(bones.len())
    };
    let leg = |x| [[x, -0.1, 0.0], [0.0, -0.4, 0.0], [0.0, -0.42, 0.0], [0.0, -0.05, 0.15]];
    let spine = chain("spine", &[[0.0, 0.21, 0.0]; 3]);
    let body = [spine, chain("left", &leg(0.1)), chain("right", &leg(-0.1))].join("\n");
    let [x, y, z, turns @ ..] = frame;
    format!(
        "HIERARCHY ROOT base {{ OFFSET 0 0 0\nJOINT hips {{ OFFSET {}\n\
         CHANNELS 6 Xposition Yposition Zposition Xrotation Yrotation Zrotation\n{body} }} }}\n\
         MOTION Frames: 1 Frame Time: 1\n{} {}",
        text(hips.into()),
        text(DVec3::new(x, y, z)),
        turns.map(|turn| turn.to_string()).join(" "),
    )
}

fn y_up(offset: DVec3) -> DVec3 {
    offset
}

fn z_up(offset: DVec3) -> DVec3 {
    DVec3::new(offset.x, -offset.z, offset.y)
}

fn causes(imported: &Imported) -> Vec<String> {
    let baked = imported.baker().bake().unwrap();
    imported.warnings.iter().chain(&baked.warnings).map(|it| it.cause.clone()).collect()
}

fn said(text: &str, options: ImportOptions) -> Vec<String> {
    causes(&import(text, options).unwrap())
}

#[track_caller]
fn assert_advice(said: &[String], flags: &str) {
    assert!(said.len() == 1 && said[0].ends_with(&format!(": give {flags}")), "{said:?}");
}

#[test]
fn a_file_in_another_unit_gets_one_warning_with_the_likely_scale() {
    for unit in [0.001, 0.01, 0.0254, 0.0564, 0.1, 0.3048] {
        let text = person(unit, y_up, [0.0, 1.0, 0.0], STANDING);
        assert_advice(&said(&text, METRES), &format!("--scale {unit}"));
        assert_eq!(said(&text, METRES.scale(unit)), [""; 0]);
        assert_eq!(import(&text, KEEP_SPACE).unwrap().warnings, []);
    }
}

#[test]
fn a_file_with_z_up_gets_one_warning_however_it_rests() {
    let turned_at_rest = person(0.01, z_up, [0.0; 3], [0.3, 2.0, 1.0, 0.0, 0.0, 0.0]);
    let turned_in_frames = person(0.01, y_up, [0.0; 3], [0.3, 2.0, 1.0, 90.0, 0.0, 0.0]);
    let at_the_origin = person(0.01, z_up, [0.0; 3], [0.0; 6]);
    for text in [turned_at_rest, turned_in_frames, at_the_origin] {
        assert_advice(&said(&text, METRES), "--scale 0.01 --z-up");
        assert_advice(&said(&text, METRES.scale(0.01)), "--z-up");
        assert_eq!(said(&text, METRES.scale(0.01).z_up()), [""; 0]);
    }
}

#[test]
fn a_file_in_metres_with_y_up_gets_none() {
    for (case, text) in [
        ("an offset that the frames replace", person(1.0, y_up, [0.0, 1.0, 4.5], STANDING)),
        ("a nearer such offset", person(1.0, y_up, [0.0, 1.0, 3.1], STANDING)),
        ("far from its base", person(1.0, y_up, [0.0; 3], [0.0, 1.0, 3.5, 0.0, 0.0, 0.0])),
        ("at rest along Z", person(1.0, z_up, [0.0; 3], [0.0, 1.0, 0.0, -90.0, 0.0, 0.0])),
        ("asleep", person(1.0, y_up, [0.0; 3], [0.0, 0.1, 0.0, -90.0, 0.0, 0.0])),
    ] {
        assert_eq!(said(&text, METRES), [""; 0], "{case}");
    }
}

#[test]
fn several_files_get_one_warning_for_one_cause() {
    let folder = tempfile::tempdir().unwrap();
    let [metres, walk, run] = [("rig", 1.0), ("walk", 0.01), ("run", 0.01)].map(|(name, unit)| {
        let path = folder.path().join(name);
        std::fs::write(&path, person(unit, y_up, [0.0, 1.0, 0.0], STANDING)).unwrap();
        path
    });
    for paths in [[&walk, &run], [&metres, &run]] {
        assert_advice(&causes(&throng_bake::import(&paths).unwrap()), "--scale 0.01");
    }
}
