//! Making clips of a take: retargeting it, finding its loop and turning it round.

use std::fs;

use glam::{DQuat, DVec3, Vec3};
use serde_json::json;
use throng::{Ease, EaseFamily, LoopMode, Time};
use throng_bake::model::{Clip, Curve, EventKind, Model, Track};
use throng_bake::{Builder, ClipBuilder, Keys, Retarget};

use crate::footprints::{Footprints, LIFTING};
use crate::gaits::gait;
use crate::support::secs;
use crate::walker::{BONES, WALK, Walk, bake, baker, builder, captured, rig};

fn take() -> Clip {
    captured(Walk { seconds: 3.5, ..WALK }.clip("take"))
}

#[test]
fn feet_stay_planted_on_legs_of_another_build() {
    let (source, dwarf) = (rig(BONES).with_clips(vec![take()]), rig([0.35, 0.15]));
    let slide = |settings: Retarget| {
        let archive = bake(Builder::from(settings.apply(&source, &dwarf).unwrap().model));
        (gait(&archive, "take").slide(), Footprints::of_clip(&archive, "take"))
    };
    let (reported, prints) = slide(Retarget::new());
    assert!(
        reported < 0.002 && prints.worst_slide() < 0.003,
        "{reported}, {}",
        prints.worst_slide()
    );
    assert!(prints.heights().all(|height| height.abs() < 0.002), "one foot is always on the floor");
    assert!(slide(Retarget::new().lock_feet(false)).0 > 0.02);
}

#[test]
fn a_stage_that_is_not_level_is_made_so() {
    let mut tilted = take();
    if let Track::Translation(_, hips) = &mut tilted.tracks[0] {
        hips.keys.iter_mut().for_each(|key| key.1.y += 0.02 * (key.0.as_secs_f64() - 1.5));
    }
    let moved = Retarget::new().apply(&rig(BONES).with_clips(vec![tilted]), &rig(BONES)).unwrap();
    assert!(
        Footprints::of_clip(&bake(Builder::from(moved.model)), "take")
            .heights()
            .all(|it| it.abs() < 0.002)
    );
}

/// The same animation on a skeleton whose every bone rests along X.
fn heaped(model: &Model) -> Model {
    let mut heap = model.clone();
    let axes = |joint: Option<usize>| {
        let child =
            model.joints.iter().find(|it| it.parent == joint && joint.is_some_and(|it| it > 0));
        child.map_or(DQuat::IDENTITY, |child| {
            DQuat::from_rotation_arc(DVec3::X, child.rest.translation.normalize())
        })
    };
    for (index, joint) in heap.joints.iter_mut().enumerate() {
        joint.rest.translation = axes(joint.parent).conjugate() * joint.rest.translation;
        let clip = &model.clips[0];
        let turned = |tick: i64| {
            axes(joint.parent).conjugate()
                * model.sample(clip, Time::TICK * tick).joints[index].rotation
                * axes(Some(index))
        };
        heap.clips[0].tracks.push(Track::Rotation(
            index,
            Curve::linear((0..=210).map(|it| (Time::TICK * it, turned(it)))),
        ));
    }
    heap
}

#[test]
fn a_rest_pose_that_is_a_heap_gives_way_to_how_the_take_stands() {
    let (proper, target) = (rig(BONES).with_clips(vec![take()]), rig([0.4, 0.3]));
    let [expected, found] = [&proper, &heaped(&proper)].map(|source| {
        let moved = Retarget::new().apply(source, &target).unwrap();
        assert_eq!(moved.warnings, []);
        Footprints::of_clip(&bake(Builder::from(moved.model)), "take").poses
    });
    let miss = expected
        .iter()
        .flatten()
        .zip(found.iter().flatten())
        .map(|(a, b)| a.distance(*b))
        .fold(0.0, f32::max);
    assert!(miss < 0.005, "{miss}");

    let mut lying = heaped(&proper);
    lying.clips[0]
        .tracks
        .push(Track::Rotation(0, Curve::linear([(Time::ZERO, DQuat::from_rotation_x(1.6))])));
    let refusal = Retarget::new().apply(&lying, &target).unwrap_err().to_string();
    assert!(refusal.contains("heap") && refusal.contains("neutral_file"), "{refusal}");
}

#[test]
fn the_best_loop_is_a_whole_stride_and_has_no_seam() {
    // The take stands still, and then walks while its spine slowly bends.
    let mut walk = Walk { seconds: 2.6, cycle: 1.02, ..WALK }.clip("take");
    walk.tracks.push(Track::Rotation(
        2,
        Curve::linear([(secs(0.0), DQuat::IDENTITY), (secs(2.6), DQuat::from_rotation_x(0.2))]),
    ));
    for track in &mut walk.tracks {
        match track {
            Track::Translation(_, curve) => {
                curve.keys.iter_mut().for_each(|key| key.0 += secs(1.5))
            }
            Track::Rotation(_, curve) => curve.keys.iter_mut().for_each(|key| key.0 += secs(1.5)),
            _ => {}
        }
    }
    walk.length += secs(1.5);
    let mut clips = builder([captured(walk)]);
    clips.copy("take", "cut").trim(2.0..3.02).loop_mode(LoopMode::Linear);
    clips.copy("take", "found").find_loop(ClipBuilder::LOOP_LENGTHS);
    clips.copy("take", "closed").trim(2.0..3.1).close_loop();
    let model = clips.clone().build().unwrap();
    assert!(
        (model.clips[2].length.as_secs_f64() - 1.02).abs() < 0.02,
        "{:?}",
        model.clips[2].length
    );
    let warnings = baker(&model).warn_of_seams().bake().unwrap().warnings;
    assert!(warnings.len() == 1 && warnings[0].to_string().contains("\"cut\""), "{warnings:?}");

    let archive = bake(clips.clone());
    for name in ["found", "closed"] {
        let prints = Footprints::of_clip(&archive, name);
        assert!(
            prints.worst_slide() < LIFTING
                && prints.heading() == 0.0
                && prints.body.translation.x.abs() < 1e-3,
            "{name}: {:?}",
            prints.slides()
        );
    }
    clips.copy("take", "long").find_loop(5.0..=9.0);
    assert!(clips.build().unwrap_err().to_string().contains("hold no loop of 5 to 9 s"));
}

#[test]
fn a_reversed_clip_is_the_same_poses_and_events_the_other_way() {
    let mut clips = builder([captured(WALK.clip("walk"))]);
    let nod = Keys::linear([
        (0.0, DQuat::IDENTITY),
        (0.4, DQuat::from_rotation_x(0.5)),
        (1.0, DQuat::IDENTITY),
    ]);
    clips
        .edit("walk")
        .rotation("Head", nod.ease(Ease::In(EaseFamily::Quad)))
        .call(0.25, "call")
        .span(0.1..0.3, "span")
        .marker(0.2, "left");
    clips.copy("walk", "back").reverse();
    let model = clips.clone().build().unwrap();
    let [walk, back] = [0, 1].map(|index| &model.clips[index]);
    for time in (0..=100).map(|it| secs(f64::from(it) / 100.0)) {
        let [a, b] = [(walk, time), (back, secs(1.0) - time)]
            .map(|(clip, time)| model.model_space(&model.sample(clip, time).joints));
        assert!(a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(b, 1e-9)), "{time:?}");
    }
    let events = Vec::from_iter(back.events.iter().map(|it| (it.time, it.kind)));
    assert_eq!(
        events,
        [(secs(0.7), EventKind::Span { end: secs(0.9) }), (secs(0.75), EventKind::Method)]
    );
    assert_eq!(back.markers[0].time, secs(0.8));
    let archive = bake(clips);
    assert!(gait(&archive, "back").velocity.distance(Vec3::NEG_Z) < 1e-3);
    assert!(Footprints::of_clip(&archive, "back").worst_slide() < 0.002);
}

#[test]
fn a_pattern_in_an_edit_reaches_each_clip_once() {
    let folder = tempfile::tempdir().unwrap();
    let import = |edit: serde_json::Value| {
        let (first, second) = (folder.path().join("first.json"), folder.path().join("second.json"));
        fs::write(&first, json!({"clips": [{"name": "walk_a"}, {"name": "idle"}, {"name": "what?"}, {"name": "whats"}]}).to_string()).unwrap();
        let clips = json!([{"name": "walk_b", "from": "walk_a"}, {"name": "walk_c", "from": "idle"}, {"name": "rest", "from": "idle"}]);
        fs::write(&second, json!({"edit": [edit], "clips": clips}).to_string()).unwrap();
        throng_bake::import(&[first, second]).map_err(|error| error.to_string())
    };
    let calls = |name: &str| {
        let model =
            import(json!({"name": name, "calls": [{"time": 0, "name": "step"}]})).unwrap().model;
        Vec::from_iter(model.clips.iter().map(|clip| clip.events.len()))
    };
    assert_eq!(calls("walk_*"), [1, 0, 0, 0, 1, 1, 0]);
    assert_eq!(calls("what?"), [0, 0, 1, 0, 0, 0, 0], "a clip's own name is no pattern");
    assert!(import(json!({"name": "run_*"})).unwrap_err().contains("edit[0].name"));
    assert!(
        import(json!({"name": "idle", "footfalls": true}))
            .unwrap_err()
            .contains("legs were not found")
    );
    assert!(import(json!({"name": "idle", "find_loop": {"mni": 1}})).unwrap_err().contains("mni"));
}
