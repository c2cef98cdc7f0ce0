//! Editing frames, keys and eases.

use throng::Time;
use throng_bake::timeline::BezierKey;
use throng_bake::{Ease, EaseFamily};

use super::*;

const QUAD: Ease = Ease::In(EaseFamily::Quad);

fn wait(start: f64, seconds: f64) -> Frame {
    Frame::at(start, Action::timer("ring", seconds))
}

fn three_keys(start: f64) -> Frame {
    Frame::at(start, track(X, &[(0.0, 0.0), (1.0, 10.0), (2.0, 20.0)]))
}

fn lanes(editor: &Editor) -> Vec<u32> {
    let shown = Vec::from_iter(editor.blocks().iter().map(|block| block.lane));
    assert_eq!(shown, Vec::from_iter(editor.timeline().frames.iter().map(|frame| frame.lane)));
    shown
}

fn track_of(editor: &Editor) -> &Track {
    let Action::Track(track) = &editor.timeline().frames[0].action else { unreachable!() };
    track
}

fn value_at(editor: &mut Editor, seconds: f64) -> f32 {
    editor.scrub(seconds).unwrap();
    shown(editor, X)
}

#[test]
fn an_overlapping_frame_moves_to_the_first_free_lane_and_the_others_stay() {
    let mut editor = editor([wait(0.0, 2.0), wait(1.0, 2.0), wait(2.0, 1.0), wait(2.5, 0.0)]);
    assert_eq!(lanes(&editor), [0, 1, 0, 2]);
    assert_eq!(editor.add_frame(wait(0.0, 1.0).in_lane(0)), Ok(4));
    assert_eq!(lanes(&editor), [0, 1, 0, 2, 1]);
    editor.move_frame(0, 0.5, 0).unwrap();
    assert_eq!(lanes(&editor), [2, 1, 0, 2, 1]);
    editor.move_frame(0, -3.0, 7).unwrap();
    assert_eq!((editor.blocks()[0].start, lanes(&editor)[0]), (Time::ZERO, 7));
    editor.resize_frame(4, 1.5).unwrap();
    assert_eq!(lanes(&editor), [7, 1, 0, 2, 0]);
    editor.remove_frame(0).unwrap();
    assert_eq!(lanes(&editor), [1, 0, 2, 0]);
}

#[test]
fn whatever_edit_grows_a_frame_it_is_that_one_that_changes_lane() {
    let mut editor = editor([wait(0.0, 1.0), wait(1.0, 1.0)]);
    editor.change(|timeline| timeline.frames[0].action = Action::timer("ring", 2.0)).unwrap();
    assert_eq!(lanes(&editor), [1, 0]);

    let outer = timeline("outer", [Frame::at(0.0, Action::play("main")), wait(2.0, 1.0)]);
    editor.add_timeline(outer).unwrap();
    editor.open("main").unwrap();
    editor.resize_frame(1, 4.0).unwrap();
    editor.open("outer").unwrap();
    assert_eq!(lanes(&editor), [1, 0]);
}

#[test]
fn resizing_makes_a_frame_explicit_and_leaving_auto_freezes_it() {
    let mut editor = editor([three_keys(1.0)]);
    let state = |editor: &Editor| (editor.blocks()[0].is_auto, editor.length().as_secs_f64());
    editor.resize_frame(0, 0.5).unwrap();
    assert_eq!(state(&editor), (false, 1.5));
    editor.set_auto(0, true).unwrap();
    assert_eq!(state(&editor), (true, 3.0));
    editor.set_auto(0, false).unwrap();
    editor.delete_key(0, 2).unwrap();
    assert_eq!(state(&editor), (false, 3.0));
    editor.set_auto(0, true).unwrap();
    assert_eq!(state(&editor), (true, 2.0));
}

#[test]
fn an_auto_frame_follows_the_timeline_that_it_plays() {
    let mut editor = editor([three_keys(0.0)]);
    editor.add_timeline(timeline("outer", [Frame::at(1.0, Action::play("main"))])).unwrap();
    editor.open("main").unwrap();
    editor.move_key(0, 2, 4.0).unwrap();
    assert_refused(&mut editor, "cannot contain itself", |it| {
        it.add_frame(Frame::at(0.0, Action::play("outer")))
    });
    assert_refused(&mut editor, r#"no clip or timeline named "main""#, |it| {
        it.remove_timeline("main")
    });
    editor.open("outer").unwrap();
    assert_eq!(editor.length(), secs(5.0));
    editor.remove_timeline("outer").unwrap();
    assert_refused(&mut editor, "the only timeline", |it| it.remove_timeline("main"));
}

#[test]
fn a_moved_key_snaps_and_then_stays_between_its_neighbours() {
    let (mut editor, unit) = (editor([three_keys(0.0)]), Time::from_units(1));
    editor.set_grid(Some(0.25)).unwrap();
    assert_eq!(editor.move_key(0, 1, 1.4), Ok(secs(1.5)));
    assert_eq!(local_keys(&editor, 0), [0.0, 1.5, 2.0]);
    assert_eq!(editor.move_key(0, 1, 1.9), Ok(secs(2.0) - unit));
    assert_eq!(editor.move_key(0, 1, -5.0), Ok(unit));
    assert_eq!(editor.move_key(0, 0, -5.0), Ok(Time::ZERO));
}

#[test]
fn a_moved_key_grows_an_auto_frame_and_stops_at_the_end_of_an_explicit_one() {
    let mut editor =
        editor([three_keys(1.0), three_keys(1.0).lasting(2.5), three_keys(1.0).lasting(0.5)]);
    assert_eq!([0, 1].map(|frame| editor.move_key(frame, 2, 9.0)), [Ok(secs(9.0)), Ok(secs(3.5))]);
    assert_eq!(editor.blocks()[0].duration, secs(8.0));
    assert_refused(&mut editor, "no room", |it| it.move_key(2, 2, 1.25));
}

#[test]
fn keys_go_by_their_order_in_time_however_they_are_written() {
    let mut editor =
        editor([Frame::at(0.0, track(X, &[(2.0, 20.0), (1.0, 7.0), (0.0, 0.0), (1.0, 10.0)]))]);
    editor.move_key(0, 1, 0.5).unwrap();
    assert_eq!(*track_of(&editor), Track::new(X, [(0.0, 0.0), (0.5, 10.0), (2.0, 20.0)]));
}

#[test]
fn eases_are_a_sparse_list_that_closes_up() {
    let mut editor = editor([three_keys(0.0)]);
    editor.set_ease(0, 1, QUAD).unwrap();
    assert_eq!(track_of(&editor).eases, [Ease::Linear, QUAD]);
    editor.remove_ease(0, 0).unwrap();
    assert_all_near([0.5, 1.5].map(|time| value_at(&mut editor, time)), [2.5, 15.0]);
    assert_refused(&mut editor, "no segment 2 of 2", |it| it.set_ease(0, 2, QUAD));
    assert_refused(&mut editor, "no ease 1 of 1", |it| it.remove_ease(0, 1));
    assert_refused(&mut editor, "outside 0 to 1", |it| it.set_ease(0, 0, Ease::Bezier([7.0; 4])));
}

#[test]
fn an_ease_stays_with_its_key_as_others_come_and_go() {
    let mut editor = editor([three_keys(0.0)]);
    editor.set_ease(0, 1, QUAD).unwrap();
    editor.scrub(0.5).unwrap();
    editor.key_frame(0).unwrap();
    assert_eq!(track_of(&editor).eases, [Ease::Linear, Ease::Linear, QUAD]);
    editor.delete_key(0, 0).unwrap();
    assert_eq!(track_of(&editor).eases, [Ease::Linear, QUAD]);
    assert_near(value_at(&mut editor, 1.5), 12.5);
    editor.delete_key(0, 2).unwrap();
    assert_eq!(track_of(&editor).eases, [Ease::Linear]);
}

#[test]
fn handles_stay_with_their_keys() {
    let key = |time, value, arm: f64| BezierKey {
        time,
        value,
        incoming: (-arm, 0.0),
        outgoing: (arm, 0.0),
    };
    let bezier = Some(vec![key(1.0, 0.0, 0.5), key(2.0, 10.0, 0.5)]);
    let mut track = Track::default();
    (track.path, track.bezier) = (Some(X.into()), bezier);
    let mut editor = editor([Frame::at(0.0, Action::Track(track))]);
    editor.set(X, 3.0).unwrap();
    editor.key_frame(0).unwrap();
    assert_near(value_at(&mut editor, 1.25), 1.05893);
    editor.delete_key(0, 1).unwrap();
    editor.move_key(0, 1, 3.0).unwrap();
    assert_eq!(track_of(&editor).bezier, Some(vec![key(0.0, 3.0, 0.0), key(3.0, 10.0, 0.5)]));
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let mut editor = editor([three_keys(0.0), wait(0.0, 0.0)]);
    let editor = &mut editor;
    editor.set(X, 4.0).unwrap();
    editor.begin_drag().unwrap();
    editor.move_key(0, 1, 0.5).unwrap();
    assert_refused(editor, r#"no frame 2: "main" has 2"#, |it| it.remove_frame(2));
    assert_refused(editor, "no key 3", |it| it.delete_key(0, 3));
    assert_refused(editor, "it is a timer", |it| it.move_key(1, 0, 1.0));
    assert_refused(editor, "out of range", |it| it.move_frame(0, f64::NAN, 0));
    assert_refused(editor, "lanes go from", |it| it.move_frame(0, 0.0, u32::MAX));
    assert_refused(editor, "above zero", |it| it.resize_frame(0, 0.0));
    assert_refused(editor, "above zero", |it| it.set_auto(1, false));
    assert_refused(editor, "above zero", |it| it.set_grid(Some(0.0)));
    assert_refused(editor, "no clip or timeline", |it| {
        it.add_frame(Frame::at(0.0, Action::play("Door")))
    });
    assert_refused(editor, "could not be saved", |it| {
        it.add_frame(wait(0.0, 1.0).lasting(f64::NEG_INFINITY))
    });
    assert_refused(editor, "is used twice", |it| it.add_timeline(Timeline::new("main")));
    assert_refused(editor, "cannot be a Bool", |it| it.set(X, true));
    assert_refused(editor, "not finite", |it| it.set(X, f64::INFINITY));
    assert_refused(editor, "no rotation", |it| it.set(".:turn", glam::DQuat::from_array([0.0; 4])));
    assert_refused(editor, "not from 0 to 14400s", |it| it.resize_frame(1, 1e9));
    assert_refused(editor, "its length is", |it| it.move_key(0, 2, 1e9));
}

#[test]
fn a_previewed_frame_has_the_block_that_adding_it_gives() {
    let mut editor = editor([wait(0.0, 2.0)]);
    let ghost = editor.preview_frame(three_keys(1.0)).unwrap();
    assert_eq!((editor.blocks().len(), ghost.lane, ghost.end()), (1, 1, secs(3.0)));
    editor.add_frame(three_keys(1.0)).unwrap();
    assert_eq!(editor.blocks()[1], ghost);

    let cycle = || Frame::at(0.0, Action::play("main"));
    assert_eq!(editor.preview_frame(cycle()).unwrap_err(), editor.add_frame(cycle()).unwrap_err());
}

#[test]
fn replacing_the_timelines_keeps_the_open_one_by_name_and_is_one_step() {
    let mut editor = editor([wait(0.0, 2.0)]);
    let timelines = vec![timeline("other", []), timeline("main", [wait(1.0, 1.0), wait(3.0, 1.0)])];
    editor.replace_timelines(timelines).unwrap();
    assert_eq!((editor.timeline().name.as_str(), editor.blocks().len()), ("main", 2));
    assert_refused(&mut editor, "there is no timeline", |it| it.replace_timelines(Vec::new()));
    assert_eq!(editor.undo(), Ok(Some("replace timelines")));
    assert_eq!(editor.blocks().len(), 1);
}
