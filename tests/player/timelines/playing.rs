//! What a baked timeline plays.

use glam::{Quat, Vec2, Vec4};
use throng::{Crowd, LoopMode, SeekMode, SpriteFrame, Time};
use throng_bake::timeline::{Particles, Sprites};
use throng_bake::{Baker, Builder, Ease, EaseFamily, GraphSource};

use super::*;

const POSITION: &str = ".:position";

fn playing(frames: impl IntoIterator<Item = Frame>) -> Actor {
    Actor::playing(&bake_timelines(&[timeline("main", frames)]), "main")
}

/// The position along X after each of some steps.
fn path<const N: usize>(actor: &mut Actor, dt: f64) -> [f32; N] {
    std::array::from_fn(|_| {
        actor.step(dt);
        actor.get::<Vec2>(POSITION).x
    })
}

fn eight_frames() -> Action {
    Action::Sprites(Sprites::even(".:frame", 0..=7, 0.08))
}

#[test]
fn an_action_runs_in_local_time_writes_nothing_earlier_and_holds_its_end() {
    let eased = slide(0.0, 10.0, 2.0).ease(Ease::In(EaseFamily::Quad));
    let frames =
        [Frame::at(1.0, Action::Position(eased)), Frame::at(4.0, Action::timer("end", 0.0))];
    let mut actor = playing(frames);
    actor.put(POSITION, Vec2::splat(-7.0));
    actor.step(secs(1.0) - Time::from_units(1));
    assert!(!actor.written::<Vec2>(POSITION));
    assert_eq!(actor.get::<Vec2>(POSITION), Vec2::splat(-7.0));
    actor.step(Time::from_units(1));
    assert_eq!(actor.get::<Vec2>(POSITION), Vec2::ZERO);
    assert_all_near(path(&mut actor, 1.0), [2.5, 10.0, 10.0]);
    assert!(actor.written::<Vec2>(POSITION));
}

#[test]
fn the_latest_start_wins_even_after_it_ends() {
    let mut actor = playing([
        Frame::at(1.0, Action::Position(slide(100.0, 101.0, 1.0))),
        Frame::at(0.0, Action::Position(slide(0.0, 4.0, 4.0))),
        Frame::at(3.5, Action::Position(slide(7.0, 7.0, 0.0))),
        Frame::at(3.5, Action::Position(slide(8.0, 8.0, 0.0))),
    ]);
    assert_all_near(path(&mut actor, 0.5), [0.5, 100.0, 100.5, 101.0, 101.0, 101.0, 8.0, 8.0]);
}

#[test]
fn alpha_and_colour_take_turns_on_the_fourth_component() {
    let mut clips = Builder::new();
    clips.timelines(&[timeline(
        "main",
        [
            Frame::at(0.0, Action::Color(Timed::new(Vec4::ZERO, Vec4::ONE, 4.0))),
            Frame::at(1.0, Action::Alpha(Timed::new(0.9, 0.7, 2.0))),
            Frame::at(3.0, Action::Color(Timed::new(Vec4::X, Vec4::Y, 1.0))),
        ],
    )]);
    let baked = clips.bake().unwrap();
    assert_eq!(baked.warnings, []);
    let archive = Archive::from_bytes(&baked.bytes).unwrap();
    let mut actor = Actor::playing(&archive, "main");
    // They are one track, and so cost no more than the same keys in a flat clip.
    assert!(archive.sample::<Vec4>(actor.clip("main"), ".:color", Time::ZERO).is_ok());
    for (dt, colour) in
        [(0.5, [0.125; 4]), (1.5, [0.5, 0.5, 0.5, 0.8]), (1.5, [0.5, 0.5, 0.0, 0.0])]
    {
        actor.step(dt);
        assert_all_near(actor.get::<Vec4>(".:color"), colour);
    }
}

#[test]
fn a_rotation_is_an_angle_that_can_spin_or_a_quaternion() {
    let spin = Timed::new(0.0, 720.0, 1.0).property("angle");
    let turn = Timed::new(Quat::IDENTITY, yaw(90.0), 1.0);
    let mut actor = playing([spin, turn].map(|timed| Frame::at(0.0, Action::Rotation(timed))));
    actor.step(0.75);
    assert_near(actor.get(".:angle"), 540.0);
    assert_turned(actor.get(".:rotation"), yaw(67.5));
}

#[test]
fn a_timeline_ends_with_its_last_frame_however_deep() {
    let inner = timeline("inner", [Frame::at(0.5, eight_frames())]);
    let outer = timeline("outer", [Frame::at(1.0, Action::play("inner"))]);
    let archive = bake_timelines(&[outer, inner]);
    for (name, length) in [("inner", 1.14), ("outer", 2.14)] {
        let mut actor = Actor::playing(&archive, name);
        actor.step(length - 0.64 + 0.18);
        assert_eq!(actor.get::<SpriteFrame>(".:frame"), SpriteFrame::Index(2));
        assert_eq!(actor.step(5.0), "finished");
        actor.assert_at(name, length);
    }
}

#[test]
fn an_explicit_duration_cuts_or_holds_and_never_stretches() {
    let eased = || Action::Position(slide(0.0, 10.0, 2.0).ease(Ease::In(EaseFamily::Quad)));
    let later = || Frame::at(3.0, Action::timer("end", 0.0));
    let mut cut = playing([Frame::at(0.0, eased()).lasting(1.0), later()]);
    assert_all_near(path(&mut cut, 0.5), [0.625, 2.5, 2.5, 2.5]);
    let mut held = playing([Frame::at(0.0, eased()).lasting(4.0)]);
    assert_all_near(path(&mut held, 1.0), [2.5, 10.0, 10.0, 10.0]);
    held.assert_at("main", 4.0);
    let mut auto = playing([Frame::at(0.0, eased()).lasting(-1.0)]);
    auto.step(9.0);
    auto.assert_at("main", 2.0);
}

#[test]
fn a_looping_action_fills_its_frame_and_holds_where_it_is_cut() {
    let looped = |mode, seconds| {
        let frame = Frame::at(0.0, Action::Position(slide(0.0, 4.0, 1.0)));
        let main = timeline("main", [frame.lasting(seconds).looping(mode)]).lasting(3.0);
        path::<6>(&mut Actor::playing(&bake_timelines(&[main]), "main"), 0.5)
    };
    assert_all_near(looped(LoopMode::Linear, 2.25), [2.0, 0.0, 2.0, 0.0, 1.0, 1.0]);
    assert_all_near(looped(LoopMode::Linear, 2.0), [2.0, 0.0, 2.0, 4.0, 4.0, 4.0]);
    assert_all_near(looped(LoopMode::PingPong, 1.75), [2.0, 4.0, 2.0, 1.0, 1.0, 1.0]);
}

#[test]
fn a_timer_calls_at_each_completion() {
    let timer = Frame::at(0.1, Action::timer("ring", 0.2));
    assert_eq!(playing([timer.clone()]).log(60, Time::TICK), ["18:ring finished"]);
    let again = timer.lasting(0.6).looping(LoopMode::Linear);
    assert_eq!(playing([again]).log(60, Time::TICK), ["18:ring", "30:ring", "42:ring finished"]);
}

#[test]
fn a_seek_tells_an_emitter_whether_it_should_be_running() {
    let mut actor = playing([
        Frame::at(0.1, Action::Particles(Particles::Start)),
        Frame::at(0.2, Action::timer("ring", 0.0)),
        Frame::at(0.5, Action::Particles(Particles::Stop)),
    ]);
    actor.crowd.seek(actor.instance, secs(0.3), SeekMode::LastKey).unwrap();
    assert_eq!(actor.step(0.0), "ring start_particles");
    assert_eq!(actor.step(1.0), "stop_particles finished");
}

#[test]
fn a_cut_closes_a_span_and_drops_the_events_after_it() {
    let archive = bake(|clips| {
        clips.clip("swing").span(0.1..0.5, "hitbox").call(0.2, "grunt").sound(0.4, "swish");
        let frame = Frame::at(0.1, Action::play("swing")).lasting(0.3);
        clips.timelines(&[timeline("main", [frame]).lasting(1.0)]);
    });
    assert_eq!(
        Actor::playing(&archive, "main").log(60, Time::TICK),
        ["12:hitbox", "18:grunt", "24:hitbox", "60:finished"]
    );
}

#[test]
fn targets_default_to_the_timelines_and_nest() {
    let moved = |to| Frame::at(0.0, Action::Position(slide(to, to, 0.0)));
    let inner = timeline("inner", [moved(1.0), moved(2.0).on("Hand")]).on("Arm");
    let frames = [Frame::at(0.0, Action::play("inner")), moved(3.0).on("Door")];
    let mut actor =
        Actor::playing(&bake_timelines(&[inner, timeline("outer", frames).on("Guard")]), "outer");
    actor.step(0.0);
    let nodes = ["Guard/Arm", "Guard/Hand", "Door"];
    assert_eq!(nodes.map(|node| actor.get::<Vec2>(&format!("{node}:position")).x), [1.0, 2.0, 3.0]);
}

#[test]
fn named_sprite_frames_of_several_actions_keep_their_names() {
    let archive = bake(|clips| {
        clips.clip("blink").sprites(X, throng_bake::Sprites::even(["open", "shut"], 0.25));
        clips.clip("talk").sprites(X, throng_bake::Sprites::even(["shut", "wide"], 0.25));
        let frames =
            [(0.0, "talk"), (0.5, "blink")].map(|(at, it)| Frame::at(at, Action::play(it)));
        clips.timelines(&[timeline("main", frames)]);
    });
    let mut actor = Actor::playing(&archive, "main");
    for (dt, name) in [(0.0, "shut"), (0.25, "wide"), (0.25, "open"), (0.25, "shut")] {
        actor.step(dt);
        assert_eq!(actor.get::<SpriteFrame>(X), SpriteFrame::Named(archive.name(name).unwrap()));
    }
}

#[test]
fn a_child_plays_until_its_action_stops_or_a_later_one_takes_it() {
    let archive = bake(|clips| {
        clips.clip("glow").length(9.0);
        clips.clip("swing").play_on(0.25, "Trail", "glow");
        let frames =
            [0.0, 0.5, 2.0].map(|start| Frame::at(start, Action::play("swing")).on("Sword"));
        clips.timelines(&[timeline("main", frames)]);
    });
    let mut actor = Actor::playing(&archive, "main");
    let child = actor.crowd.spawn();
    actor.crowd.attach(actor.instance, archive.name("Sword/Trail").unwrap(), child).unwrap();
    let times = [0.5, 0.75, 0.5, 0.75].map(|dt| {
        actor.step(dt);
        Some(actor.crowd.player(child).unwrap()).filter(|it| it.playing).map(|it| it.time)
    });
    assert_eq!(times, [Some(0.25), Some(0.5), None, Some(0.25)].map(|it| it.map(secs)));
}

#[test]
fn a_player_fades_into_a_timeline_in_150_ms() {
    let archive = bake(|clips| {
        clips.clip("idle").set(X, 0.0);
        clips.timelines(&[timeline("main", [Frame::at(0.0, track(X, &[(0.0, 9.0), (1.0, 9.0)]))])]);
    });
    let mut actor = Actor::playing(&archive, "idle");
    actor.step(0.1);
    actor.play("main");
    assert_all_near(actor.trace(0.05), [3.0, 6.0, 9.0]);
}

#[test]
fn a_timeline_is_a_state_of_a_graph_where_it_rests_until_it_writes() {
    let mut clips = Builder::new();
    clips.reset_clip().set(X, -1.0);
    let frame = Frame::at(0.5, track(X, &[(0.0, 0.0), (0.5, 4.0)]));
    clips.timelines(&[timeline("main", [frame]).looping(LoopMode::Linear)]);
    let graph = GraphSource::parse(r#"{"id": "prop", "states": [{"id": "On", "clip": "main"}]}"#);
    let baked = Baker::new(&clips.build().unwrap()).graph(graph.unwrap()).bake().unwrap();
    let archive = Archive::from_bytes(&baked.bytes).unwrap();
    let mut actor = Actor::new(Crowd::new(&archive.graph("prop").unwrap()));
    assert_all_near(actor.trace(0.25), [-1.0, 0.0, 2.0, -1.0, -1.0, 0.0]);
}

#[test]
fn timelines_with_nothing_in_them_or_no_time_for_it_play() {
    let frames =
        || [0.0, 1.0].map(|start| Frame::at(start, Action::Position(slide(3.0, 9.0, 1.0))));
    let nested = ["empty", "instant"]
        .map(|name| Frame::at(0.5, Action::play(name)).lasting(1.0).looping(LoopMode::PingPong));
    let archive = bake_timelines(&[
        Timeline::new("empty").looping(LoopMode::Linear),
        timeline("instant", frames()).lasting(0.0),
        timeline("outer", nested.into_iter().chain([Frame::at(0.0, track(X, &[]))])),
    ]);
    assert_eq!(Actor::playing(&archive, "empty").step(1.0), "");
    assert_all_near(path(&mut Actor::playing(&archive, "instant"), 1.0), [3.0]);
    assert_all_near(path(&mut Actor::playing(&archive, "outer"), 0.4), [0.0, 3.0, 3.0, 3.0]);
}
