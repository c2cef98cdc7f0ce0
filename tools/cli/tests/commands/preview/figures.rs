//! One figure: where it is drawn, and when.

use std::collections::HashMap;

use glam::{Vec2, vec2};
use serde_json::Value;
use throng_bake::model::{Model, Track};
use throng_bake::{Baker, RootAxes};
use throng_cli::demo;

use super::picture::{Frame, Picture, is_coloured, point};
use crate::harness::{Scratch, items, number, numbers};

const YAW: f64 = 35.0;
const PITCH: f64 = 20.0;

/// The built-in character, with its travel left in the joints and with it taken as root motion.
fn character() -> Scratch {
    let (scratch, mut model) = (Scratch::new(), demo::model());
    model.clips.retain(|clip| clip.name == "Attack");
    scratch.write("plain.throng", Baker::new(&model).bake().unwrap().bytes);
    let moving = Baker::new(&model).root_motion(demo::ROOT_JOINT, RootAxes::ALL);
    scratch.write("moving.throng", moving.bake().unwrap().bytes);
    scratch
}

/// Where each joint should be in a pose of the picture, by `throng sample` and trigonometry.
fn expected(scratch: &Scratch, pose: &Value) -> HashMap<String, Vec2> {
    let time = number(&pose["time"]);
    let sample = scratch.throng(&format!("sample plain.throng --clip Attack --time {time} --json"));
    let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) =
        (YAW.to_radians().sin_cos(), PITCH.to_radians().sin_cos());
    let project = |(name, matrix): (&String, &Value)| {
        let [x, y, z] = [3, 7, 11].map(|at| numbers(matrix)[at]);
        let right = x * cos_yaw - z * sin_yaw;
        let up = y * cos_pitch - (x * sin_yaw + z * cos_yaw) * sin_pitch;
        let scale = number(&pose["scale"]) as f32;
        (name.clone(), point(&pose["origin"]) + scale * vec2(right as f32, -up as f32))
    };
    sample.json()["joints"].as_object().unwrap().iter().map(project).collect()
}

fn is_dot([r, g, b]: [u8; 3]) -> bool {
    r < 48 && g < 52 && b < 64
}

/// Every joint has a dot on it, and the dots that stand alone are centred within half a pixel.
#[track_caller]
fn assert_dots(frame: &Frame, joints: &HashMap<String, Vec2>) {
    let dots: Vec<_> = frame.pixels().filter(|it| is_dot(it.1)).map(|it| it.0).collect();
    let mut alone = 0;
    // The root is no part of the figure, and its dot is pale.
    for (name, &at) in joints.iter().filter(|(name, _)| *name != demo::ROOT_JOINT) {
        assert!(is_dot(frame.at(at)), "{name} is not at {at}");
        if joints.values().filter(|other| other.distance(at) < 7.0).count() == 1 {
            let near: Vec<_> = dots.iter().filter(|dot| dot.distance(at) < 4.0).collect();
            let centre = near.iter().copied().sum::<Vec2>() / near.len() as f32;
            assert!(centre.distance(at) < 0.5, "{name} is at {centre}, and not {at}");
            alone += 1;
        }
    }
    assert!(alone >= 10, "only {alone} joints could be measured");
}

#[test]
fn a_sheet_has_its_joints_where_sample_puts_them() {
    let scratch = character();
    for archive in ["plain", "moving"] {
        let flags = format!("{archive}.throng --yaw {YAW} --pitch {PITCH} --poses 4 --height 400");
        let [dotted, plain] =
            ["--joints", ""].map(|it| Picture::new(&scratch, &format!("{flags} {it}")));
        let poses = items(&dotted.details["poses"]);
        assert_eq!(poses.len(), 4);
        for (index, pose) in poses.iter().enumerate() {
            assert!((number(&pose["time"]) - index as f64 * 4.0 / 9.0).abs() < 1e-6);
            let joints = expected(&scratch, pose);
            assert_dots(&dotted.frames[0], &joints);

            // The flesh is on the same joints: blue on the left, and orange on the right.
            // The right is the far side, and only sure to show while the figure stands.
            let right = (index == 0).then_some(("foot.R", false));
            for (joint, is_blue) in [("forearm.L", true), ("shin.L", true)].into_iter().chain(right)
            {
                let pixel = plain.frames[0].at(joints[joint]);
                assert!(
                    is_coloured(pixel) && (pixel[2] > pixel[0]) == is_blue,
                    "{joint}: {pixel:?}"
                );
            }
        }
    }
}

#[test]
fn an_animation_shows_each_frame_at_its_time() {
    let scratch = character();
    let flags = format!("moving.throng --yaw {YAW} --pitch {PITCH} --joints --animate --fps 6");
    let picture = Picture::new(&scratch, &flags);
    assert_eq!((picture.delays.as_slice(), picture.plays), (&[(1, 6); 8][..], Some(0)));
    for (index, (frame, pose)) in
        picture.frames.iter().zip(items(&picture.details["poses"])).enumerate()
    {
        assert!((number(&pose["time"]) - index as f64 / 6.0).abs() < 1e-6);
        assert_dots(frame, &expected(&scratch, pose));
    }
}

#[test]
fn a_clip_of_no_length_is_one_pose() {
    let (scratch, mut model) = (Scratch::new(), demo::model());
    model.clips = vec![throng_bake::model::Clip::new("Pose", throng::Time::ZERO)];
    scratch.write("pose.throng", Baker::new(&model).bake().unwrap().bytes);
    for flags in ["pose.throng", "pose.throng --animate"] {
        let picture = Picture::new(&scratch, flags);
        assert_eq!((picture.frames.len(), items(&picture.details["poses"]).len()), (1, 1));
        assert!(picture.frames[0].pixels().filter(|it| is_coloured(it.1)).count() > 2000);
    }
}

fn scaled(by: f64) -> Model {
    let mut model = demo::model();
    model.clips.retain(|clip| clip.name == "Walk");
    model.joints.iter_mut().for_each(|joint| joint.rest.translation *= by);
    for track in &mut model.clips[0].tracks {
        if let Track::Translation(_, curve) = track {
            curve.keys.iter_mut().for_each(|key| key.1 *= by);
        }
    }
    model
}

#[test]
fn a_figure_fills_its_frame_in_any_units() {
    let scratch = Scratch::new();
    let [tiny, usual, huge] = [1e-3, 1.0, 1e4].map(|by| {
        let model = scaled(by);
        let baked = Baker::new(&model).tolerance(1e-4 * by.min(1.0)).bake().unwrap();
        scratch.write("rig.throng", baked.bytes);
        let picture = Picture::new(&scratch, "rig.throng --poses 2");
        picture.frames[0].pixels().filter(|it| is_coloured(it.1)).count() as f64
    });
    assert!(usual > 4000.0, "{usual}");
    assert!([tiny, huge].iter().all(|it| (it / usual - 1.0).abs() < 0.02), "{tiny} {usual} {huge}");
}

#[test]
#[ignore = "reads ../shared/corpus"]
fn every_model_of_the_corpus_is_drawn() {
    let (scratch, mut drawn) = (Scratch::new(), 0);
    for folder in ["gltf", "gltf/asset-generator", "bvh", "fbx"] {
        let folder = format!("{}/../../../shared/corpus/{folder}", env!("CARGO_MANIFEST_DIR"));
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.extension().is_some_and(|it| it != "bin") {
                scratch
                    .throng_with("bake -o it.throng --tolerance 0.01", &[path.to_str().unwrap()])
                    .succeeds();
                let picture = Picture::new(&scratch, "it.throng --poses 2");
                let body = picture.frames[0].pixels().filter(|(at, _)| at.y > 70.0);
                assert!(body.filter(|(_, pixel)| pixel[0] < 190).count() > 300, "{path:?}");
                drawn += 1;
            }
        }
    }
    assert!(drawn > 50, "{drawn}");
}
