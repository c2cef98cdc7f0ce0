//! Undo, redo and drags.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};
use throng_bake::timeline::Channel;

use super::generator::{Generator, JOINTS};
use super::*;

#[test]
fn a_finished_drag_is_one_step_and_a_cancelled_one_is_none() {
    let mut editor = editor([Frame::at(0.0, track(X, &[(0.0, 0.0), (1.0, 1.0)]))]);
    editor.begin_drag().unwrap();
    [1.5, 2.0, 2.5].into_iter().for_each(|time| _ = editor.move_key(0, 1, time).unwrap());
    editor.end_drag();
    assert_eq!((editor.undo(), editor.length()), (Ok(Some("move key")), secs(1.0)));

    editor.begin_drag().unwrap();
    editor.move_frame(0, 5.0, 0).unwrap();
    assert_eq!(editor.length(), secs(6.0));
    editor.cancel_drag();
    assert_eq!(((editor.undo_count(), editor.redo_count()), editor.length()), ((1, 1), secs(1.0)));
    assert_eq!((editor.redo(), editor.length()), (Ok(Some("move key")), secs(2.5)));
    assert_eq!(editor.redo(), Ok(None));
}

#[test]
fn a_new_edit_ends_the_drag_before_it_and_forgets_what_was_undone() {
    let mut editor = editor([Frame::at(0.0, Action::timer("ring", 1.0))]);
    editor.begin_drag().unwrap();
    editor.resize_frame(0, 2.0).unwrap();
    editor.remove_frame(0).unwrap();
    assert_eq!((editor.undo(), editor.length()), (Ok(Some("remove frame")), secs(2.0)));
    editor.set_auto(0, true).unwrap();
    assert_eq!((editor.undo_count(), editor.redo_count()), (3, 0));
}

#[test]
fn undo_and_redo_open_the_timeline_that_the_edit_was_made_in() {
    let mut editor = editor([]);
    editor.add_timeline(Timeline::new("other")).unwrap();
    editor.add_frame(Frame::at(0.0, Action::timer("ring", 1.0))).unwrap();
    for step in [Editor::undo, Editor::redo, Editor::undo] {
        editor.open("main").unwrap();
        assert_eq!(step(&mut editor), Ok(Some("add frame")));
        assert_eq!(editor.timeline().name, "other");
    }
}

#[test]
fn a_step_keeps_only_the_frames_that_it_changed() {
    let keys = Vec::from_iter((0..1000).map(|key| (f64::from(key), 0.0)));
    let mut editor =
        editor([track(X, &keys), Action::timer("ring", 1.0)].map(|it| Frame::at(0.0, it)));
    let size = |editor: &Editor| format!("{editor:?}").len();
    let before = size(&editor);
    (1..=20).for_each(|start| editor.move_frame(1, start.into(), 1).unwrap());
    assert!(size(&editor) < before + before / 4, "{before} grew to {}", size(&editor));
}

#[test]
fn undoing_any_edits_restores_the_document_and_redoing_or_reloading_brings_them_back() {
    let (folder, mut labels) = (tempfile::tempdir().unwrap(), BTreeSet::new());
    let path = folder.path().join("scene.json");
    for seed in 0..30 {
        let mut generator = Generator::new(seed);
        let model = generator.model();
        let mut editor = Editor::new(model.clone(), "t0").unwrap();
        // The document after each number of steps.
        let mut documents = vec![editor.timelines().to_vec()];
        for _ in 0..120 {
            let (before, steps) =
                (editor.timelines().to_vec(), (editor.undo_count(), editor.redo_count()));
            if poke(&mut editor, &mut generator).is_err() {
                assert_eq!(
                    (editor.timelines(), (editor.undo_count(), editor.redo_count())),
                    (&before[..], steps),
                    "seed {seed}"
                );
            }
            if editor.undo_count() == documents.len() || editor.redo_count() < steps.1 {
                documents.resize(editor.undo_count(), before);
                documents.push(editor.timelines().to_vec());
            }
            if generator.0.u8(..12) == 0 && !editor.is_playing() {
                editor.undo().unwrap();
                assert_eq!(editor.timelines(), documents[editor.undo_count()], "seed {seed}");
            }
        }

        editor.pause();
        documents.truncate(editor.undo_count() + 1);
        editor.save(&path).unwrap();
        let loaded = Editor::load(model, &path).unwrap();
        assert_eq!(
            (loaded.timelines(), loaded.model()),
            (editor.timelines(), editor.model()),
            "seed {seed}"
        );
        for earlier in documents.iter().rev().skip(1) {
            labels.insert(editor.undo().unwrap().unwrap());
            assert_eq!(editor.timelines(), earlier, "seed {seed}");
        }
        assert_eq!(editor.undo(), Ok(None));
        for later in &documents[1..] {
            editor.redo().unwrap();
            assert_eq!(editor.timelines(), later, "seed {seed}");
        }
        assert!(!editor.is_modified() && editor.model() == loaded.model(), "seed {seed}");
    }
    assert_eq!(labels.len(), 14, "only {labels:?} were tried");
}

/// Does anything that a person might, sensible or not. It makes at most one step.
fn poke(editor: &mut Editor, generator: &mut Generator) -> Result<(), Error> {
    let names = ["t0", "t1", "t2"].map(String::from);
    let (name, time) = (&names[generator.0.usize(..3)], generator.time(30) - 0.25);
    let (frame, key) = (generator.0.usize(..=editor.blocks().len()), generator.0.usize(..3));
    let joint = JOINTS[key % 2];
    match generator.0.u8(..24) {
        0..3 => editor.add_frame(generator.frame(&names)).map(drop),
        3 => editor.remove_frame(frame),
        4 => editor.move_frame(frame, time, key as u32),
        5 => editor.resize_frame(frame, time),
        6 => editor.set_auto(frame, generator.0.bool()),
        7 => editor.snapshot().map(drop),
        8 => editor.key_frame(frame),
        9 => editor.key(&Channel::of_joint(joint)),
        10 => editor.key(&["Arm:position".into()]),
        11 => editor.set("Arm:position", DVec2::splat(generator.number())),
        12 => editor.set(Channel::Translation(joint.into()), DVec3::splat(generator.number())),
        13 => editor.delete_key(frame, key),
        14 => editor.set_ease(frame, key, generator.ease()),
        15 => editor.remove_ease(frame, key),
        16 => editor.scrub(time),
        17 => editor.set_grid(generator.0.bool().then_some(0.25)),
        18 => editor.change(|timeline| timeline.length = (key > 0).then_some(time)),
        19 if key == 0 => editor.remove_timeline(name),
        19 => editor.add_timeline(Timeline::new(name)),
        20 => editor.open(name),
        21 if key == 0 => editor.preview_fade(name, None),
        21 | 22 => editor.advance(time).map(|()| editor.pause()),
        _ => {
            editor.begin_drag()?;
            let moves = (0..3)
                .try_for_each(|_| editor.move_key(frame, key, generator.number() + 1.0).map(drop));
            if moves.is_ok() && key > 0 {
                editor.end_drag()
            } else {
                editor.cancel_drag()
            }
            moves
        }
    }
}
