//! The editor's playhead, and its live pose against what the archive plays.

use glam::{Quat, Vec2, Vec3, Vec4};
use throng::{LoopMode, SpriteFrame, Time};
use throng_bake::Baker;
use throng_bake::model::Frame as Sprite;

use super::differential::assert_rig;
use super::generator::{CLIPS, Generator};
use super::*;

fn ramp_editor() -> Editor {
    editor([Frame::at(0.0, track(X, &[(0.0, 0.0), (2.0, 20.0)]))])
}

#[test]
fn the_playhead_reaches_an_hour_and_past_the_end_the_end_pose_holds() {
    let mut editor = ramp_editor();
    editor.change(|timeline| timeline.loop_mode = Some(LoopMode::Linear)).unwrap();
    editor.scrub(2.0).unwrap();
    assert_eq!(editor.warning(), None);
    editor.scrub(5000.5).unwrap();
    assert_eq!((editor.playhead(), shown(&editor, X)), (secs(3600.0), 20.0));
    assert_eq!(editor.warning().unwrap().cause, "the playhead is at 3600s, past the end at 2s");
    assert_refused(&mut editor, "out of range", |it| it.scrub(f64::NAN));
}

#[test]
fn playback_ends_a_drag_refuses_edits_and_pauses_at_the_end() {
    let mut editor = ramp_editor();
    editor.begin_drag().unwrap();
    editor.move_key(0, 1, 4.0).unwrap();
    assert_eq!((editor.undo_count(), editor.redo_count()), (1, 0));
    editor.play();
    assert_eq!((editor.undo_count(), editor.redo_count()), (2, 0));
    editor.advance(1.0).unwrap();
    assert_eq!(shown(&editor, X), 5.0);

    let reason = "during playback";
    assert_refused(&mut editor, reason, |it| it.move_key(0, 1, 3.0));
    assert_refused(&mut editor, reason, |it| it.key(&[X.into()]));
    assert_refused(&mut editor, reason, |it| it.set(X, 1.0));
    assert_refused(&mut editor, reason, Editor::snapshot);
    assert_refused(&mut editor, reason, Editor::begin_drag);
    assert_refused(&mut editor, reason, Editor::undo);
    assert_refused(&mut editor, "negative", |it| it.advance(-1.0));

    editor.advance(9.0).unwrap();
    assert_eq!((editor.is_playing(), editor.playhead()), (false, secs(4.0)));
    editor.play();
    assert_eq!((editor.is_playing(), editor.playhead()), (true, Time::ZERO));
}

#[test]
fn a_ping_pong_goes_on_the_same_way_after_a_pause() {
    let mut editor = ramp_editor();
    editor.change(|timeline| timeline.loop_mode = Some(LoopMode::PingPong)).unwrap();
    for (dt, playhead) in [(2.5, 1.5), (0.5, 1.0), (1.25, 0.25)] {
        editor.play();
        editor.advance(dt).unwrap();
        editor.pause();
        editor.advance(1.0).unwrap();
        assert_eq!(editor.playhead(), secs(playhead));
    }
}

#[test]
fn a_paused_edit_shows_at_once_and_only_keys_outlive_the_preview() {
    let mut editor = ramp_editor();
    editor.scrub(1.0).unwrap();
    editor.move_key(0, 1, 4.0).unwrap();
    assert_eq!(shown(&editor, X), 5.0);
    editor.set(X, -1.0).unwrap();
    editor.set(".:other", 3.0).unwrap();
    editor.key(&[X.into()]).unwrap();
    assert_eq!(shown(&editor, ".:other"), 3.0);
    editor.play();
    editor.scrub(1.0).unwrap();
    assert_eq!((shown(&editor, X), editor.pose().value(".:other")), (-1.0, None));
}

#[test]
fn scrubbing_cancels_a_previewed_cross_fade() {
    let mut editor = editor([Frame::at(0.0, track(X, &[(0.0, 0.0), (1.0, 0.0)]))]);
    editor
        .add_timeline(timeline("next", [Frame::at(0.0, track(X, &[(0.0, 9.0), (1.0, 9.0)]))]))
        .unwrap();
    editor.open("main").unwrap();
    assert_refused(&mut editor, r#"the closest is "next""#, |it| it.preview_fade("nxet", None));
    editor.preview_fade("next", None).unwrap();
    editor.advance(0.05).unwrap();
    editor.pause();
    assert_near(shown(&editor, X), 3.0);
    editor.scrub(0.05).unwrap();
    assert_near(shown(&editor, X), 0.0);
}

#[test]
fn the_live_pose_is_what_a_player_shows_in_a_timeline_and_through_a_fade() {
    let mut compared = 0;
    for seed in 0..40 {
        let mut generator = Generator::new(seed);
        let mut editor = Editor::new(generator.model(), "unused").unwrap();
        generator.timelines().into_iter().rev().for_each(|it| editor.add_timeline(it).unwrap());
        let model = editor.model().clone();
        let archive = Archive::from_bytes(&Baker::new(&model).bake().unwrap().bytes).unwrap();
        let mut actor = Actor::playing(&archive, "t0");
        editor.play();
        for step in 0..30 {
            if step == 15 {
                let next = ["t1", "t2", CLIPS[0]][seed as usize % 3];
                editor.preview_fade(next, Some(0.5)).unwrap();
                actor.fade_to(next, 0.5);
            }
            let dt = [0.05, 0.1, 0.037][generator.0.usize(..3)];
            let was_playing = editor.is_playing();
            editor.advance(dt).unwrap();
            actor.step(dt);
            if was_playing {
                compared += compare(&mut actor, &editor, &format!("seed {seed}, step {step}"));
            }
        }
    }
    assert!(compared > 2000, "only {compared} values");
}

/// Returns how many properties were written.
fn compare(actor: &mut Actor, editor: &Editor, place: &str) -> usize {
    let pose = editor.pose();
    assert_rig(actor, editor.model(), &pose.rig, place);
    for path in pose.written() {
        let value = pose.value(path).unwrap();
        let near = match value.clone() {
            Value::Float(it) => (actor.get::<f32>(path) - it as f32).abs() <= TOLERANCE,
            Value::Int(it) => actor.get::<i32>(path) == it,
            Value::SpriteFrame(Sprite::Index(it)) => {
                actor.get::<SpriteFrame>(path) == SpriteFrame::Index(it)
            }
            Value::Rotation(it) => {
                let found = actor.get::<Quat>(path);
                (found * found.dot(it.as_quat()).signum()).abs_diff_eq(it.as_quat(), TOLERANCE)
            }
            Value::Vec2(it) => written_lanes_agree(actor, path, it.as_vec2(), Vec2::abs_diff_eq),
            Value::Vec3(it) => written_lanes_agree(actor, path, it.as_vec3(), Vec3::abs_diff_eq),
            Value::Vec4(it) => written_lanes_agree(actor, path, it.as_vec4(), Vec4::abs_diff_eq),
            other => unreachable!("{other:?}"),
        };
        assert!(near, "{place}: {path} is not {value:?}");
    }
    pose.written().count()
}

/// The pose has a component that is not written at rest, so the actor's is put back there.
fn written_lanes_agree<T: throng::Value>(
    actor: &mut Actor,
    path: &str,
    live: T,
    near: fn(T, T, f32) -> bool,
) -> bool {
    let played = actor.get::<T>(path);
    actor.put(path, actor.rest::<T>(path));
    near(played, live, TOLERANCE)
}
