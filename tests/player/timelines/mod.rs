//! Timelines: what they play, what is refused, and editing them.

mod differential;
mod documents;
mod editing;
mod generator;
mod history;
mod keying;
mod naive;
mod playing;
mod previewing;
mod refusals;
mod reshaping;
mod root_motion;

use glam::{DAffine3, DMat4};
use throng::{Archive, Palette, Selection};
use throng_bake::Error;
use throng_bake::model::{Model, Value};
use throng_bake::timeline::{Action, Editor, Frame, Timed, Timeline, Track};

use crate::support::*;

/// The one component of the instance's position that most tests animate.
const POSITION_X: &str = ".:position:x";

fn timeline(name: &str, frames: impl IntoIterator<Item = Frame>) -> Timeline {
    frames.into_iter().fold(Timeline::new(name), Timeline::frame)
}

fn bake_timelines(timelines: &[Timeline]) -> Archive {
    bake(|clips| _ = clips.timelines(timelines))
}

/// A move along X.
fn slide(from: f64, to: f64, seconds: f64) -> Timed {
    Timed::new([from, 0.0], [to, 0.0], seconds)
}

fn track(path: &str, keys: &[(f64, f64)]) -> Action {
    Action::Track(Track::new(path, keys.iter().copied()))
}

/// An editor of a timeline called `main`, with nothing to undo but the adding of these frames.
fn editor(frames: impl IntoIterator<Item = Frame>) -> Editor {
    let mut editor = Editor::new(Model::default(), "main").unwrap();
    editor.change(|timeline| timeline.frames.extend(frames)).unwrap();
    editor
}

/// The times of a frame's keys, counted from its start.
fn local_keys(editor: &Editor, frame: usize) -> Vec<f64> {
    let block = &editor.blocks()[frame];
    block.keys.iter().map(|&time| (time - block.start).as_secs_f64()).collect()
}

#[track_caller]
fn shown(editor: &Editor, path: &str) -> f32 {
    match editor.pose().value(path) {
        Some(Value::Float(number)) => number as f32,
        other => panic!("{path} is {other:?}"),
    }
}

/// Checks that an edit is refused for this reason, and changes nothing at all.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(
    editor: &mut Editor,
    reason: &str,
    edit: impl FnOnce(&mut Editor) -> Result<T, Error>,
) {
    let before = format!("{editor:?}");
    let message = edit(editor).unwrap_err().to_string();
    assert!(message.contains(reason), "{message:?} does not say {reason:?}");
    assert!(format!("{editor:?}") == before, "a refused edit changed something");
}

/// The actor's joints in model space, and its morph weights.
fn rig_of(actor: &mut Actor) -> (Vec<DAffine3>, Vec<f32>) {
    let palette = Palette::model_space(actor.crowd.archive());
    let mut buffer = palette.buffer(1);
    let mut weights = vec![0.0; actor.crowd.archive().morph_target_count()];
    actor.crowd.pose(&palette, &mut buffer).unwrap();
    actor.crowd.morph_weights(Selection::All, &mut weights).unwrap();
    let joints = palette.matrices(&buffer, 0).unwrap().iter().map(|matrix| {
        let mut rows = DMat4::IDENTITY.to_cols_array();
        rows[..matrix.len()].copy_from_slice(&matrix.map(f64::from));
        DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose())
    });
    (joints.collect(), weights)
}
