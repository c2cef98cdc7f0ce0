//! A span that has begun ends exactly once, however it is left.

use serde_json::json;
use throng::{Archive, Crowd, Layer, LoopMode, SeekMode, Time};
use throng_bake::{Baker, Builder, GraphSource};

use crate::support::{Actor, bake, secs};

fn author(clips: &mut Builder) {
    clips.reset_clip();
    clips.clip("a").span(0.2..0.6, "x");
    clips.clip("b").loop_mode(LoopMode::Linear);
    clips.clip("short").length(0.1);
}

fn inside(mut actor: Actor) -> Actor {
    assert_eq!(actor.step(0.3), "+x");
    actor
}

fn open() -> Actor {
    inside(Actor::playing(author))
}

#[test]
fn a_span_begins_at_whichever_end_is_reached_first() {
    let mut actor = Actor::playing(author);
    assert_eq!(actor.log(59, Time::TICK), ["12:+x", "36:-x"]);
    actor.play_backwards("a");
    assert_eq!(actor.log(59, Time::TICK), ["24:+x", "48:-x"]);
}

#[test]
fn adjacent_spans_never_overlap_in_any_direction() {
    let halves = |mode| {
        Actor::playing(|clips| {
            _ = clips.clip("a").loop_mode(mode).span(0.5..1.0, "y").span(0.0..0.5, "x")
        })
    };
    assert_eq!(halves(LoopMode::Linear).steps(0.5), ["+x -x +y", "-y +x"]);
    assert_eq!(halves(LoopMode::PingPong).steps(0.5), ["+x -x +y", "-y +y", "-y +x", "-x +x"]);
    let mut actor = halves(LoopMode::None);
    actor.play_backwards("a");
    assert_eq!(actor.step(2.0), "+y -y +x -x finished");
}

#[test]
fn turning_back_on_the_very_key_ends_the_span_in_that_step() {
    let mut actor = Actor::playing(author);
    assert_eq!(actor.step(0.2), "+x");
    actor.reverse();
    assert_eq!(actor.steps(0.05), ["-x", ""]);
}

#[test]
fn a_cut_a_stop_and_a_reset_each_end_it() {
    let mut actor = open();
    actor.play("b");
    assert_eq!(actor.steps(0.4), ["-x", ""]);

    assert_eq!(open().stop(), "-x");

    let mut actor = open();
    actor.crowd.reset(actor.instance).unwrap();
    assert_eq!(actor.flush(), "-x finished");
}

#[test]
fn it_stays_open_through_a_pause_and_ends_though_muted() {
    let mut actor = open();
    actor.crowd.pause(actor.instance).unwrap();
    assert_eq!(actor.step(1.0), "");
    actor.crowd.resume(actor.instance).unwrap();
    actor.settings().muted = true;
    assert_eq!(actor.step(0.3), "-x");
}

#[test]
fn it_ends_with_the_fade_that_takes_its_clip_away() {
    let mut actor = open();
    actor.fade("b", 0.1);
    assert_eq!(actor.steps(0.05), ["", "-x", ""]);
}

#[test]
fn one_begun_in_a_fade_that_outlasts_the_new_clip_still_ends() {
    let mut actor = Actor::playing(author);
    actor.step(0.0);
    actor.fade("short", 0.3);
    assert_eq!(actor.steps(0.1), ["finished", "+x", "-x", ""]);
}

#[test]
fn a_clip_that_fades_into_itself_has_a_span_for_each_playhead() {
    let mut actor = open();
    actor.fade("b", 5.0);
    actor.fade("a", 5.0);
    assert_eq!(actor.steps(0.1), ["", "+x", "-x", "", "", "-x"]);
}

#[test]
fn a_seek_ends_it_unless_it_stays_inside() {
    for mode in [SeekMode::LastKey, SeekMode::Silent, SeekMode::Replay] {
        for (outside, muted) in [(0.1, false), (0.6, false), (1.0, false), (0.8, true)] {
            let mut actor = open();
            actor.settings().muted = muted;
            assert_eq!(actor.seek(outside, mode), "-x", "{mode:?} to {outside}");
        }
        let mut actor = open();
        assert_eq!(actor.seek(0.5, mode), if mode == SeekMode::LastKey { "-x +x" } else { "" });
        assert_eq!(actor.step(0.1), "-x");
    }
}

#[test]
fn a_seek_begins_every_span_that_covers_its_target_whatever_keys_follow() {
    let mut actor = Actor::playing(|clips| {
        clips.clip("a").span(0.1..0.9, "x").call(0.2, "y").span(0.3..0.8, "z").span(0.4..0.5, "w");
    });
    assert_eq!(actor.seek(0.6, SeekMode::LastKey), "+x y +z");
}

#[test]
fn a_despawn_delivers_the_end_only_if_the_beginning_was() {
    let mut actor = open();
    actor.crowd.despawn(actor.instance).unwrap();
    assert_eq!(actor.flush(), "-x");

    let mut actor = Actor::playing(author);
    actor.crowd.advance(0.3).unwrap();
    actor.crowd.despawn(actor.instance).unwrap();
    assert_eq!(actor.flush(), "");
}

#[test]
fn new_layers_end_it_unless_they_play_on() {
    let archive = bake(author);
    let [a, b] = ["a", "b"].map(|name| Layer::new(archive.clip(name).unwrap()));
    let same = a.at(secs(0.3)).with_weight(0.5);
    for (layers, expected) in
        [(&[same][..], ""), (&[a], "-x"), (&[a.at(secs(0.7))], "-x"), (&[b], "-x"), (&[], "-x")]
    {
        let mut actor = Actor::new(Crowd::with_layers(&archive, 1));
        actor.crowd.set_layers(actor.instance, &[a]).unwrap();
        let mut actor = inside(actor);
        actor.crowd.set_layers(actor.instance, layers).unwrap();
        assert_eq!(actor.step(0.1), expected, "{layers:?}");
    }
}

#[test]
fn a_transition_ends_it_when_its_fade_is_over() {
    for (duration, expected) in [(0.0, ["-x", "", ""]), (0.1, ["", "-x", ""])] {
        let graph = json!({
            "id": "graph",
            "parameters": [{"name": "go", "kind": "Trigger"}],
            "states": [{"id": "a", "clip": "a"}, {"id": "b", "clip": "b"}],
            "transitions":
                [{"to": "b", "duration": duration, "conditions": [{"param": "go", "op": "True"}]}],
        });
        let mut clips = Builder::new();
        author(&mut clips);
        let (model, source) = (clips.build().unwrap(), GraphSource::parse(&graph.to_string()));
        let baked = Baker::new(&model).graph(source.unwrap()).bake().unwrap();
        let graph = Archive::from_bytes(&baked.bytes).unwrap().graph("graph").unwrap();

        let mut actor = inside(Actor::new(Crowd::new(&graph)));
        actor.crowd.set(actor.instance, graph.parameter("go").unwrap(), true).unwrap();
        assert_eq!(actor.steps(0.05), expected);
    }
}
