//! Keying the joints and morph targets of an imported model.

use glam::{DQuat, DVec3, Vec3};
use throng_bake::model::Model;
use throng_bake::{Builder, Ease, EaseFamily, Keys, LoopMode, import};

use crate::stored::{Stored, secs};

pub const RIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tracks/files/rig.gltf");

/// A joint `hip`, a mesh `Face` with `smile` and `blink`, and a clip `Take 001` that slides the hip
/// from x = 0 at 0.5 s to x = 2 at 1 s.
pub fn rig() -> Builder {
    import(&[RIG]).unwrap().model.into()
}

fn model(build: impl FnOnce(&mut Builder)) -> Model {
    let mut builder = rig();
    build(&mut builder);
    builder.build().unwrap()
}

#[test]
fn an_edit_adds_to_an_imported_clip_whose_own_curves_do_not_wrap() {
    let model = model(|clips| {
        let clip = clips.edit("Take 001").loop_mode(LoopMode::Linear);
        clip.morph("Face", "blink", [(0.5, 0.0), (1.0, 1.0)]).morph("Face", "#0", [(0.0, 0.75)]);
    });
    let pose = |at| model.sample(&model.clips[0], secs(at));
    assert_eq!([0.25, 0.75].map(|at| pose(at).joints[0].translation.x), [0.0, 1.0]);
    assert_eq!(pose(0.125).morph_weights, [0.75, 0.75]);
}

#[test]
fn only_the_global_reset_sets_the_rest_pose() {
    let turn = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let model = model(|clips| {
        clips.clip("pose").rotation("hip", [(0.0, turn * 2.0)]);
        clips.rename("pose", "RESET");
        clips.reset_clip().translation("hip", [(0.0, Vec3::Y)]).morph(
            "Face",
            "blink",
            [(0.0, 0.5)],
        );
        clips.clip("lib/RESET").scale("hip", [(0.0, Vec3::splat(2.0))]);
    });
    let rest = model.joints[0].rest;
    assert_eq!((rest.translation, rest.rotation, rest.scale), (DVec3::Y, turn, DVec3::ONE));
    assert_eq!(model.morph_sets[0].rest, [0.0, 0.5]);
}

#[test]
fn an_eased_joint_gets_the_frames_that_it_needs() {
    let frames = |ease| {
        let mut clips = rig();
        let keys = Keys::linear([(0.0, Vec3::ZERO), (1.0, Vec3::X)]).ease(ease);
        clips.clip("eased").translation("hip", keys);
        let stored = Stored::from(clips.bake().unwrap());
        assert_eq!(stored.warnings, [""; 0]);
        stored.clip("eased").shape.frames
    };
    // The spike lies between the times that fitting tries.
    let spike = Ease::Custom(vec![[0.1, 0.1], [0.11, 1.0], [0.12, 0.12]]);
    assert_eq!([Ease::Linear, Ease::Step, spike].map(frames), [2, 3, 5]);
    assert!(frames(Ease::Out(EaseFamily::Elastic)) > 50);
}
