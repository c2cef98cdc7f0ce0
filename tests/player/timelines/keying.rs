//! Snapshots, and keying frames and channels.

use glam::{DQuat, DVec3, Vec2};
use throng_bake::model::{Joint, MorphSet, Transform};
use throng_bake::timeline::Channel;

use super::*;

fn still(start: f64) -> Frame {
    Frame::at(start, track(POSITION_X, &[(0.0, 0.0)]))
}

fn all_keys(editor: &Editor) -> Vec<Vec<f64>> {
    (0..editor.blocks().len()).map(|frame| local_keys(editor, frame)).collect()
}

#[test]
fn a_snapshot_keys_every_transform_track_that_is_under_way() {
    let other = Frame::at(0.0, track(X, &[(0.0, 0.0)]));
    let mut editor =
        editor([still(1.0), still(0.0).lasting(3.0), still(0.0).lasting(2.0), still(4.0), other]);
    editor.scrub(3.0).unwrap();
    editor.set(POSITION_X, 8.0).unwrap();
    assert_eq!(editor.snapshot(), Ok(2));
    assert_eq!(all_keys(&editor), [&[0.0, 2.0][..], &[0.0, 3.0], &[0.0], &[0.0], &[0.0]]);
    assert_eq!((editor.blocks()[0].is_auto, editor.blocks()[0].end()), (true, secs(3.0)));
    editor.scrub(2.0).unwrap();
    assert_near(shown(&editor, POSITION_X), 4.0);

    assert_eq!(editor.undo(), Ok(Some("snapshot")));
    assert_eq!(all_keys(&editor), [[0.0]; 5]);
}

#[test]
fn a_snapshot_with_no_track_to_key_fails() {
    let timed = Frame::at(0.0, Action::Position(slide(0.0, 1.0, 5.0)));
    let mut editor = editor([still(0.0).lasting(2.0), still(4.0), timed]);
    editor.scrub(3.0).unwrap();
    assert_refused(&mut editor, "no transform track can take a key at 3s", Editor::snapshot);
}

#[test]
fn keying_a_frame_affects_only_it_and_fails_outside_an_explicit_span() {
    let mut editor =
        editor([still(1.0).lasting(1.0), still(1.0), Frame::at(0.0, Action::timer("ring", 9.0))]);
    assert_refused(&mut editor, "0s is outside frame 1", |it| it.key_frame(1));
    editor.scrub(2.0).unwrap();
    editor.key_frame(0).unwrap();
    assert_eq!(all_keys(&editor), [&[0.0, 1.0][..], &[0.0], &[]]);
    editor.scrub(2.5).unwrap();
    assert_refused(&mut editor, "2.5s is outside frame 0, from 1s to 2s", |it| it.key_frame(0));
    assert_refused(&mut editor, "not a track", |it| it.key_frame(2));
}

#[test]
fn keying_a_channel_reuses_the_latest_frame_that_can_take_it() {
    let mut editor = editor([
        still(1.0),
        still(0.0),
        still(2.0).lasting(0.5),
        still(5.0),
        still(1.5).on("Other"),
    ]);
    editor.scrub(3.0).unwrap();
    editor.key(&["./:position:r".into()]).unwrap();
    assert_eq!(all_keys(&editor), [&[0.0, 2.0][..], &[0.0], &[0.0], &[0.0], &[0.0]]);
}

#[test]
fn keying_all_three_makes_what_tracks_it_needs_in_one_step() {
    let moving = Track::new(".:position", [(0.0, Vec2::ZERO)]);
    let mut editor = editor([Frame::at(0.0, Action::Track(moving)).on("Door")]);
    editor.change(|timeline| timeline.target = Some("House".into())).unwrap();
    let (before, turned) = (editor.timelines().to_vec(), DQuat::from_rotation_y(1.0));
    editor.scrub(2.0).unwrap();
    editor.set("Door:rotation", turned).unwrap();
    assert_refused(&mut editor, r#""Door:scale" has no value yet"#, |it| {
        it.key(&Channel::of_node("Door"))
    });
    editor.set("Door:scale", 2.0).unwrap();
    editor.key(&Channel::of_node("Door")).unwrap();

    let blocks = editor.blocks().iter().map(|it| (&*it.target, &*it.name, it.start, it.is_auto));
    let expected = [(".:position", 0.0), (".:rotation", 2.0), (".:scale", 2.0)];
    assert_eq!(
        Vec::from_iter(blocks),
        expected.map(|(name, start)| ("Door", name, secs(start), true))
    );
    assert_eq!(all_keys(&editor), [&[0.0, 2.0][..], &[0.0], &[0.0]]);
    editor.scrub(2.0).unwrap();
    let Some(Value::Rotation(keyed)) = editor.pose().value("Door:rotation") else { panic!() };
    assert_turned(keyed.as_quat(), turned.as_quat());
    editor.undo().unwrap();
    assert_eq!(editor.timelines(), before);
}

#[test]
fn a_property_known_only_by_a_component_is_not_keyed_as_four_numbers() {
    let mut editor = editor([still(0.0)]);
    assert_refused(&mut editor, "has no value yet", |it| it.key(&[".:position".into()]));
    editor.set(".:position", Vec2::ONE).unwrap();
    editor.key(&[".:position".into()]).unwrap();
    assert_eq!(editor.pose().value(".:position"), Some(Vec2::ONE.into()));
}

#[test]
fn a_gizmos_numbers_are_written_as_it_would_print_them() {
    let mut editor = editor([]);
    editor.set(X, 0.1_f32).unwrap();
    editor.set(".:position", Vec2::new(1.2, -0.3)).unwrap();
    editor.set(".:fine", 0.123_456_789_012).unwrap();
    editor.key(&[X, ".:position", ".:fine"].map(Channel::from)).unwrap();
    let expected = [
        Track::new(X, [(0.0, 0.1)]),
        Track::new(".:position", [(0.0, [1.2, -0.3])]),
        Track::new(".:fine", [(0.0, 0.123_456_789_012)]),
    ];
    let actions = editor.timeline().frames.iter().map(|frame| frame.action.clone());
    assert_eq!(Vec::from_iter(actions), expected.map(Action::Track));
}

#[test]
fn values_of_every_type_can_be_keyed() {
    let mut editor = editor([]);
    let sprite = |frame: u32| throng_bake::model::Frame::from(frame).into();
    let values: [[Value; 2]; 4] = [
        [true.into(), false.into()],
        [3.into(), 5.into()],
        ["open".into(), sprite(2)],
        [DVec3::X.into(), DVec3::Y.into()],
    ];
    let paths = [".:on", ".:count", ".:frame", ".:wind"];
    for moment in 0..2 {
        editor.scrub(moment as f64).unwrap();
        paths
            .iter()
            .zip(&values)
            .for_each(|(path, it)| editor.set(*path, it[moment].clone()).unwrap());
        editor.key(&paths.map(Channel::from)).unwrap();
    }
    for moment in 0..2 {
        editor.scrub(moment as f64).unwrap();
        assert_eq!(
            paths.map(|path| editor.pose().value(path).unwrap()),
            values.clone().map(|it| it[moment].clone())
        );
    }
}

#[test]
fn joints_and_morph_targets_are_keyed_from_rest_or_as_they_were_set() {
    let joints = vec![Joint::new("hip", None, Transform::from_translation(DVec3::Y))];
    let face = MorphSet::new("Face", vec![0.0]).with_target_names(vec!["smile".into()]);
    let mut editor =
        Editor::new(Model::new(joints, vec![]).with_morph_sets(vec![face]), "main").unwrap();
    let smile = |name: &str| Channel::Morph("Face".into(), name.into());
    editor.key(&Channel::of_joint("hip")).unwrap();
    editor.key(&[smile("smile")]).unwrap();
    editor.scrub(2.0).unwrap();
    editor.set(Channel::Translation("hip".into()), DVec3::new(4.0, 1.0, 0.0)).unwrap();
    editor.set(smile("smile"), 1.0).unwrap();
    assert_eq!(editor.snapshot(), Ok(3));
    editor.key(&[smile("#0")]).unwrap();
    assert_eq!(all_keys(&editor), [[0.0, 2.0]; 4]);

    editor.scrub(0.5).unwrap();
    let rig = editor.pose().rig;
    assert_eq!(
        (rig.joints[0].translation, rig.morph_weights[0]),
        (DVec3::new(1.0, 1.0, 0.0), 0.25)
    );
    assert_refused(&mut editor, r#"the closest is "hip""#, |it| it.key(&Channel::of_joint("hpi")));
}

#[test]
fn asking_whether_a_key_can_be_made_gives_the_answer_that_making_it_does() {
    let mut editor = editor([still(1.0).lasting(1.0), Frame::at(0.0, Action::timer("ring", 9.0))]);
    for (seconds, is_within) in [(0.5, false), (1.5, true), (2.0, true), (2.5, false)] {
        editor.scrub(seconds).unwrap();
        assert_eq!(editor.can_snapshot().is_ok(), is_within);
        assert_eq!(editor.can_snapshot(), editor.snapshot().map(drop));
        for frame in 0..3 {
            assert_eq!(editor.can_key_frame(frame), editor.key_frame(frame));
        }
    }
    let channels = [0, 1, 2].map(|frame| editor.channel_of(frame));
    assert_eq!(channels, [Some(POSITION_X.into()), None, None]);
}
