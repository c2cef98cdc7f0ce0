//! Trimming and mirroring a timeline's clip.

use glam::{DQuat, DVec3};
use throng::LoopMode;
use throng_bake::model::{Joint, Transform};
use throng_bake::{Builder, Ease, EaseFamily, Keys};

use super::*;

#[test]
fn a_timeline_can_be_trimmed_like_any_clip_and_then_played_in_another() {
    let archive = bake(|clips| {
        clips
            .clip("wave")
            .length(2.0)
            .track(X, Keys::linear([(0.0, 0.0), (2.0, 8.0)]).ease(Ease::In(EaseFamily::Cubic)));
        clips.timelines(&[timeline("long", [Frame::at(1.0, Action::play("wave"))])]);
        clips.copy("long", "part").trim(1.5..2.5);
        clips.timelines(&[timeline("main", [Frame::at(0.0, Action::play("part"))])]);
    });
    assert_all_near(Actor::playing(&archive, "main").trace(0.5), [1.0, 3.375, 3.375]);
}

#[test]
fn a_mirrored_timeline_is_a_timeline_of_mirrored_clips_and_lists_no_frames() {
    let at = |x, y| Transform::from_translation(DVec3::new(x, y, 0.0));
    let joints = vec![
        Joint::new("hip", None, at(0.0, 1.0)),
        Joint::new("LeftFoot", Some(0), at(0.2, -1.0)),
        Joint::new("RightFoot", Some(0), at(-0.2, -1.0)),
    ];
    let mut clips = Builder::from(Model::new(joints, vec![]));
    let kick = [(0.0, DQuat::from_rotation_x(0.2)), (1.0, DQuat::from_rotation_z(1.0))];
    let sway = Keys::cubic([(0.0, DVec3::Y), (0.5, DVec3::ONE), (1.0, DVec3::X)]);
    clips.clip("left").rotation("LeftFoot", kick).translation("hip", sway);
    clips.copy("left", "right").mirror();
    let thrice = |name, clip| {
        let frame = Frame::at(0.5, Action::play(clip)).lasting(2.75);
        timeline(name, [frame.looping(LoopMode::PingPong)])
    };
    clips.timelines(&[thrice("lefts", "left"), thrice("rights", "right")]);
    clips.copy("lefts", "mirrored").mirror();
    let model = clips.build().unwrap();

    let [.., rights, mirrored] = &model.clips[..] else { unreachable!() };
    for time in (0..=26).map(|eighth| secs(f64::from(eighth) / 8.0)) {
        let [found, expected] = [mirrored, rights].map(|clip| model.sample(clip, time).joints);
        for (found, expected) in found.into_iter().zip(expected) {
            assert!(found.to_affine().abs_diff_eq(expected.to_affine(), 1e-9), "at {time:?}");
        }
    }
    assert_eq!(mirrored.timeline, None);
}
