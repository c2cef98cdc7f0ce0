//! What the bake finds of a clip's feet, and the root motion that it makes for a clip without any.

use glam::Vec3;
use throng::{Archive, Argument, Gait, RootAxes, Side, Time};
use throng_bake::model::{ClipRootMotion, RootSource};
use throng_bake::{Baker, Footfalls};

use crate::footprints::{Footprints, joints, playing};
use crate::support::{open, secs};
use crate::walker::{RUN, WALK, Walk, bake, builder, captured};

pub fn gait<'a>(archive: &'a Archive, clip: &str) -> Gait<'a> {
    archive.gait(archive.clip(clip).unwrap()).unwrap().unwrap()
}

#[test]
fn speed_and_contacts_are_found_whether_a_clip_travels_or_runs_in_place() {
    for (walk, travel) in [WALK, RUN].into_iter().flat_map(|walk| [(walk, 0.0), (walk, 1.0)]) {
        let archive = bake(builder([Walk { travel, ..walk }.clip("gait")]));
        let gait = gait(&archive, "gait");
        assert!(gait.velocity.distance(Vec3::Z * walk.speed as f32) < 0.005, "{}", gait.velocity);
        assert!(gait.turn == 0.0 && gait.slide() < 0.002, "{gait:?}");
        assert_eq!(gait.contacts().len(), 2);
        for (contact, (foot, lands)) in gait.contacts().zip([(Side::Left, 0.1), (Side::Right, 0.6)])
        {
            let expected = secs(lands * walk.cycle)..secs((lands + walk.duty) * walk.cycle);
            let misses = [contact.during.start - expected.start, contact.during.end - expected.end];
            assert!(
                contact.foot == foot
                    && misses.iter().all(|it| it.units().abs() <= Time::TICK.units()),
                "{contact:?}"
            );
        }
    }
}

#[test]
fn the_report_has_the_sliding_that_there_is_and_locking_takes_it_out() {
    // The body goes a tenth too fast, so a foot is dragged 6 cm while it is down.
    let mut clips = builder([Walk { travel: 1.1, ..WALK }.clip("skid")]);
    clips.edit("skid").root_motion(RootSource::Hips);
    clips.copy("skid", "locked").lock_feet();
    let archive = bake(clips);
    assert!((gait(&archive, "skid").slide() - 0.06).abs() < 0.003);
    assert!((Footprints::of_clip(&archive, "skid").worst_slide() - 0.06).abs() < 0.003);
    assert!(
        gait(&archive, "locked").slide() < 0.001
            && Footprints::of_clip(&archive, "locked").worst_slide() < 0.002
    );
    assert_eq!(gait(&archive, "locked").velocity, gait(&archive, "skid").velocity);
}

#[test]
fn footfalls_become_markers_and_calls_once_however_often_they_are_asked_for() {
    let mut clips = builder([Walk { travel: 0.0, ..WALK }.clip("walk")]);
    clips
        .edit("walk")
        .footfalls(Footfalls::default())
        .footfalls(Footfalls::default().sound("thud"));
    let clip = &clips.build().unwrap().clips[0];
    assert_eq!(
        Vec::from_iter(clip.markers.iter().map(|it| (it.time, &*it.name))),
        [(secs(0.1), "left"), (secs(0.6), "right")]
    );
    let events = clip.events.iter().map(|it| (it.time, &*it.name, it.arguments.first().cloned()));
    let side = |side: &str| Some(Argument::from(side));
    let expected = [
        (0.1, "footstep", side("left")),
        (0.1, "thud", None),
        (0.6, "footstep", side("right")),
        (0.6, "thud", None),
    ];
    assert_eq!(Vec::from_iter(events), expected.map(|(time, name, side)| (secs(time), name, side)));
}

#[test]
fn a_capture_gets_a_root_that_goes_steadily_forward_beneath_its_surging_hips() {
    let archive = bake(builder([
        captured(WALK.clip("loop")),
        captured(Walk { seconds: 4.0, ..WALK }.clip("take")),
    ]));
    // A take's first and last second are smoothed from one side only.
    for (clip, [in_middle, at_ends]) in [("loop", [1e-4, 1e-4]), ("take", [0.005, 0.1])] {
        let mut crowd = playing(&archive, clip);
        for tick in 0..240 {
            crowd.advance(Time::TICK).unwrap();
            let allowed = if (60..180).contains(&tick) { in_middle } else { at_ends };
            // The hips' own speed varies by a quarter.
            assert!(
                (crowd.root_motion()[0].translation * 60.0).distance(Vec3::Z) < allowed,
                "{clip}: {:?}",
                crowd.root_motion()
            );
            let pose = joints(&mut crowd);
            assert!(
                pose[0].translation.length() < 1e-4
                    && pose[1].translation.with_y(0.0).length() < 0.04
            );
        }
        assert!(Footprints::of_clip(&archive, clip).worst_slide() < 0.002);
    }
}

#[test]
fn each_clip_can_say_where_its_root_motion_comes_from() {
    let mut clips = builder([
        WALK.clip("authored"),
        captured(WALK.clip("capture")),
        Walk { travel: 0.0, ..WALK }.clip("in place"),
    ]);
    clips.copy("authored", "hips").root_motion(RootSource::Hips);
    clips.copy("capture", "none").root_motion(RootSource::None);
    clips.copy("capture", "joint").root_motion(RootSource::Joint);
    let sideways = RootAxes { translation: [true, false, false], ..RootAxes::GROUND };
    clips.copy("capture", "sideways").root_motion(ClipRootMotion::default().with_axes(sideways));
    clips.copy("in place", "feet").root_motion(RootSource::Feet);
    clips.copy("in place", "given").root_motion(RootSource::Feet).ground_speed(2.5);
    let archive = bake(clips);
    let expected = [
        ("authored", 0.0),
        ("capture", 1.0),
        ("in place", 0.0),
        ("hips", 1.0),
        ("none", 0.0),
        ("joint", 0.0),
        ("sideways", 0.0),
        ("feet", 1.0),
        ("given", 2.5),
    ];
    for (clip, speed) in expected {
        let found = Footprints::of_clip(&archive, clip).body.translation / 3.0;
        assert!(Vec3::from(found).distance(Vec3::Z * speed) < 0.005, "{clip}: {found}");
    }
    assert!(Footprints::of_clip(&archive, "feet").worst_slide() < 0.004);
}

#[test]
fn settings_for_root_motion_are_refused_in_a_bake_that_takes_none() {
    let mut clips = builder([WALK.clip("walk")]);
    let plain = open(Baker::new(&clips.clone().build().unwrap()));
    assert!((gait(&plain, "walk").speed() - 1.0).abs() < 1e-4);
    clips.edit("walk").root_motion(RootSource::Hips);
    let refusal = clips.bake().unwrap_err().to_string();
    assert!(refusal.contains("\"walk\"") && refusal.contains("the bake takes none"), "{refusal}");
}
