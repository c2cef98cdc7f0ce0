//! A rig of three joints, whose clips are simple enough to work out by hand.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::Component;
use bevy_throng::Parameter;
use bevy_throng::throng::Archive;
use bevy_throng::throng::glam::{DAffine3, Quat, Vec3, dvec3};
use throng_bake::model::{Joint, Model, Skin, Transform};
use throng_bake::{Baker, Builder, Call, GraphSource, LoopMode, Proportion, RootAxes, Subset};

/// At a `speed` of 2 it walks at 2 m/s. `swing` raises the arm, with a hitbox from 0.15 s to 0.85.
pub const GRAPH: &str = r#"{
    "id": "robot",
    "parameters": [{ "name": "swing", "kind": "Trigger" }],
    "states": [
        { "id": "move", "blend_param": "speed", "blend": [{ "clip": "Idle", "at": 0 }, { "clip": "Walk", "at": 2 }] },
        { "id": "swing", "clip": "Swing", "looping": false }
    ],
    "transitions": [
        { "from": "move", "to": "swing", "conditions": [{ "param": "swing", "op": "True", "value": 0 }], "duration": 0 },
        { "from": "swing", "to": "move", "exit_time": 1, "duration": 0 }
    ],
    "initial": "move"
}"#;

#[derive(Component)]
pub struct Speed(pub f32);

impl Parameter for Speed {
    const NAME: &str = "speed";
    type Value = f32;

    fn value(&self) -> f32 {
        self.0
    }
}

#[derive(Component)]
pub struct Swing;

impl Parameter for Swing {
    const NAME: &str = "swing";
    type Value = bool;

    fn value(&self) -> bool {
        true
    }
}

/// The shoulder is 1 m up, and the hand 1 m along X from it.
pub fn clips() -> Builder {
    let joint = |name, parent, at| Joint::new(name, parent, Transform::from_translation(at));
    let joints = vec![
        joint("root", None, dvec3(0.0, 0.0, 0.0)),
        joint("shoulder", Some(0), dvec3(0.0, 1.0, 0.0)),
        joint("hand", Some(1), dvec3(1.0, 0.0, 0.0)),
    ];
    let mut model = Model::new(joints, vec![]);
    let binds = model.model_space(&model.rest_pose().joints);
    let inverse_binds = binds.iter().map(DAffine3::inverse).collect();
    model.skins.push(Skin::new("body", vec![0, 1, 2], inverse_binds));

    let quarter_turn =
        |axis| [(0.0, Quat::IDENTITY), (1.0, Quat::from_axis_angle(axis, FRAC_PI_2))];
    let mut clips = Builder::from(model);
    clips.clip("Idle").length(1.0).loop_mode(LoopMode::Linear);
    clips
        .clip("Walk")
        .translation("root", [(0.0, Vec3::ZERO), (1.0, Vec3::Z * 2.0)])
        .call(0.25, Call::new("footstep").arg("left"))
        .loop_mode(LoopMode::Linear);
    clips.clip("Turn").rotation("root", quarter_turn(Vec3::Y));
    clips.clip("Swing").rotation("shoulder", quarter_turn(Vec3::Z)).span(0.15..0.85, "hitbox");
    clips.clip("Vanish").scale("hand", [(0.0, Vec3::ZERO), (1.0, Vec3::ZERO)]);
    clips
}

pub fn bake(clips: Builder, graph: &str) -> Vec<u8> {
    let model = clips.build().unwrap();
    let baker = Baker::new(&model).graph(GraphSource::parse(graph).unwrap());
    let baker = baker.root_motion("root", RootAxes::ALL).subset("arm", Subset::without(["hand"]));
    baker
        .proportion("reach", Proportion::length(["shoulder"]).range(0.5, 4.0))
        .bake()
        .unwrap()
        .bytes
}

pub fn archive() -> Archive {
    Archive::from_bytes(&bake(clips(), GRAPH)).unwrap()
}
