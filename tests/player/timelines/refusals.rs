//! Timelines that cannot be baked, and what is said of them.

use throng::LoopMode;
use throng_bake::Builder;
use throng_bake::model::{Clip, Joint, Transform};

use super::*;

fn problems(timelines: &[Timeline]) -> String {
    let joints = vec![Joint::new("hip", None, Transform::IDENTITY)];
    let mut clips = Builder::from(Model::new(joints, vec![]));
    clips.reset_clip();
    clips.clip("walk").play_on(0.0, "Cape", "walk");
    clips.timelines(&[Timeline::new("elsewhere")]).timelines(timelines);
    clips.bake().unwrap_err().to_string()
}

fn plays(name: &str, others: &[&str]) -> Timeline {
    timeline(name, others.iter().map(|other| Frame::at(0.0, Action::play(*other))))
}

#[test]
fn only_actions_of_this_scene_can_be_played() {
    assert_eq!(
        problems(&[plays("main", &["hip", "RESET", "elsewhere", "wlak"])]),
        r#"timelines[0].frames[0].action: "hip" is a joint, not an action: key it with a `track`
timelines[0].frames[1].action: "RESET" holds rest values, and is not an action
timelines[0].frames[2].action: "elsewhere" is a timeline of another scene: only those of one document can be nested
timelines[0].frames[3].action: there is no clip or timeline named "wlak"; the closest is "walk""#
    );
}

#[test]
fn a_timeline_cannot_contain_itself_however_indirectly() {
    let cause = "frames[0].action: a timeline cannot contain itself:";
    assert_eq!(problems(&[plays("a", &["a"])]), format!(r#"timelines[0].{cause} "a" plays "a""#));
    assert_eq!(
        problems(&[plays("a", &["b"]), plays("b", &["c"]), plays("c", &["b"])]),
        format!(r#"timelines[2].{cause} "b" plays "c" plays "b""#)
    );
}

#[test]
fn each_mistake_in_a_frame_names_its_field() {
    let moving = || Action::Position(slide(0.0, 1.0, 1.0));
    let at_start = |action| Frame::at(0.0, action);
    let on_joint =
        Track::new(throng_bake::timeline::Channel::Scale("hpi".into()), [(0.0, [1.0; 3])]);
    for (frame, expected) in [
        (Frame::at(-1.0, moving()), "start: -1.0 seconds is not from 0 to 14400s"),
        (Frame::at(14_400.0, moving()), "start: the frame ends after 14400s"),
        (at_start(moving()).lasting(f64::NAN), "duration: NaN seconds"),
        (at_start(moving()).in_lane(u32::MAX), "lane: lanes go from 0 to 4095"),
        (at_start(moving()).on("Door:angle"), r#"target: "Door:angle" is a property"#),
        (at_start(Action::Alpha(slide(0.0, 1.0, 1.0))), "action: `from` and `to` must be alike"),
        (at_start(Action::Position(slide(0.0, 1.0, -1.0))), "action: its length is -1s"),
        (
            at_start(Action::Position(slide(0.0, f64::NAN, 1.0))),
            "action: track \".:position\" has a number",
        ),
        (at_start(Action::timer("", 1.0)), r#"action: event "" needs a name"#),
        (at_start(track("angle", &[(0.0, 1.0)])), r#"action: track "angle" has a malformed path"#),
        (at_start(Action::Track(on_joint)), r#"action: the scale of "hpi": there is no joint"#),
        (
            at_start(track(".:position", &[(0.0, 1.0)])),
            r#"action: ".:position" has Float keys, but Vec2"#,
        ),
        (
            at_start(track(".:position:z", &[(0.0, 1.0)])),
            r#"action: ".:position:z" is a component that"#,
        ),
        (
            at_start(Action::play("walk")).lasting(2.0).looping(LoopMode::PingPong),
            r#"action: "walk" has sub-animations"#,
        ),
    ] {
        let found = problems(&[timeline("main", [at_start(moving()), frame])]);
        let is_one = found.lines().count() == 1;
        assert!(
            is_one && found.starts_with(&format!("timelines[0].frames[1].{expected}")),
            "{found}"
        );
    }
}

#[test]
fn a_faulty_clip_is_not_played_even_if_it_is_then_removed() {
    let mut clips = Builder::from(Model::new(vec![], vec![Clip::new("bad", secs(-1.0))]));
    clips.timelines(&[plays("main", &["bad"])]).remove("bad");
    assert!(
        clips.build().unwrap_err().to_string().contains(r#""bad" cannot be played: its length"#)
    );
}

#[test]
fn nesting_that_doubles_and_loops_that_never_end_meet_a_limit() {
    let level = |level: usize| {
        let inner = format!("t{}", level + 1);
        plays(&format!("t{level}"), &[&inner, &inner])
    };
    let innermost = timeline("t50", [Frame::at(0.0, Action::timer("ring", 0.0))]);
    let doubling = Vec::from_iter((0..50).map(level).chain([innermost]));
    let blur = Frame::at(0.0, Action::Position(slide(0.0, 1.0, 1e-6))).looping(LoopMode::Linear);
    for scene in [doubling, vec![timeline("main", [blur.lasting(3600.0)])]] {
        let found = problems(&scene);
        assert!(found.contains("over 500000 pieces") && found.lines().count() == 1, "{found}");
    }
}

#[test]
fn nesting_has_the_same_greatest_depth_in_any_order() {
    let chain = |depth: usize| {
        let outer =
            (1..depth).map(|level| plays(&format!("t{level}"), &[&format!("t{}", level + 1)]));
        Vec::from_iter(outer.chain([Timeline::new(format!("t{depth}"))]))
    };
    for reversed in [false, true] {
        let [mut deepest, mut deeper] = [64, 65].map(chain);
        if reversed {
            deepest.reverse();
            deeper.reverse();
        }
        assert_eq!(bake_timelines(&deepest).clips().count(), 64);
        assert!(problems(&deeper).ends_with("timelines are nested over 64 deep"));
    }
}
