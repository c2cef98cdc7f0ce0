//! Actions that the game starts at run time: TML-1's last sentence, and TML-2.

use glam::{Quat, Vec2, Vec4};
use serde_json::json;
use throng::{
    Action, ActionChange, ActionId, Archive, Crowd, Ease, EaseFamily, Error, EventKind, LoopMode,
    SpriteFrame, Targets, Time, Value,
};
use throng_bake::{Baker, Builder, GraphSource};

use crate::support::*;

/// No clip keys these.
const FREE: &str = ".:free";
const COLOUR: &str = ".:colour";

fn archive() -> Archive {
    let mut clips = Builder::new();
    clips.reset_clip().set(X, 0.0);
    clips.clip("ramp").length(100.0).track(X, ramp(100.0)).call(1.0, "tick");
    let graph = json!({"id": "graph", "states": [{"id": "ramp", "clip": "ramp"}]});
    let graph = GraphSource::parse(&graph.to_string()).unwrap();
    let baked = Baker::new(&clips.build().unwrap()).graph(graph).bake().unwrap();
    Archive::from_bytes(&baked.bytes).unwrap()
}

fn targets() -> Targets {
    let scalars = Targets::new().value(X, 0.0).value(FREE, -1.0).value(".:count", 0);
    let others = scalars.value(".:turn", Quat::IDENTITY).value(".:frame", SpriteFrame::Index(0));
    others.value(COLOUR, Vec4::ONE).value(".:size", Vec2::ONE)
}

fn bound(mut actor: Actor) -> Actor {
    actor.crowd.bind(&targets()).unwrap();
    actor
}

fn idle() -> Actor {
    bound(Actor::idle(&archive()))
}

impl Actor {
    fn tween<T: Value>(&self, path: &str, to: T, seconds: f64) -> Action<T> {
        Action::new(self.crowd.property(path).unwrap(), to, secs(seconds))
    }

    fn alpha(&self, to: f32, seconds: f64) -> Action<f32> {
        Action::component(self.crowd.property::<Vec4>(COLOUR).unwrap(), 3, to, secs(seconds))
    }

    fn start<T>(&mut self, action: Action<T>) -> ActionId {
        self.crowd.start_action(self.instance, &action).unwrap()
    }

    /// Steps, and gives what was reported of actions.
    fn changes(&mut self, dt: f64) -> Vec<(ActionId, ActionChange)> {
        self.crowd.advance(dt).unwrap();
        let change = |event: &throng::Event| match event.kind {
            EventKind::Action { id, change, .. } => Some((id, change)),
            _ => None,
        };
        self.crowd.take_events().iter().filter_map(change).collect()
    }

    /// The value of [`FREE`] after each of some steps.
    fn free<const N: usize>(&mut self, dt: f64) -> [f32; N] {
        std::array::from_fn(|_| {
            self.step(dt);
            self.get(FREE)
        })
    }
}

#[test]
fn an_action_writes_nothing_early_and_leaves_its_end_value_in_any_kind_of_crowd() {
    let archive = archive();
    let in_graph = Actor::new(Crowd::new(&archive.graph("graph").unwrap()));
    for actor in [Actor::idle(&archive), Actor::layered(&archive, &[("ramp", 1.0)]), in_graph] {
        let mut actor = bound(actor);
        let slide = actor.tween(FREE, 10.0, 2.0).starting_from(0.0).with_delay(secs(1.0));
        actor.start(slide.with_ease(Ease::In(EaseFamily::Quad)));
        let seen = [0.5, 0.5, 1.0, 5.0, 1.0].map(|dt| {
            actor.step(dt);
            (actor.get::<f32>(FREE), actor.written::<f32>(FREE))
        });
        assert_eq!(seen, [(-1.0, false), (0.0, true), (2.5, true), (10.0, true), (10.0, false)]);
    }
}

#[test]
fn eases_pace_it_as_they_do_a_track() {
    let custom = Ease::Custom(vec![[0.5, 0.2]]);
    let bezier = Ease::Bezier([0.4, 0.0, 0.2, 1.0]);
    let mut actor = idle();
    for ease in [Ease::Step, Ease::Out(EaseFamily::Back), Ease::Power(-2.0), bezier, custom] {
        actor.start(actor.tween(FREE, 1.0, 1.0).starting_from(0.0).with_ease(ease.clone()));
        assert_eq!(actor.free(0.25), [0.25, 0.5, 0.75, 1.0].map(|u| ease.apply(u) as f32));
    }
}

#[test]
fn rotations_turn_evenly_the_short_way_and_whole_numbers_round() {
    let mut actor = idle();
    actor.start(actor.tween(".:turn", -yaw(160.0), 1.0));
    actor.start(actor.tween(".:count", 7, 1.0));
    actor.step(0.25);
    assert_turned(actor.get(".:turn"), yaw(40.0));
    assert_eq!(actor.get::<i32>(".:count"), 2);
}

#[test]
fn loops_wrap_or_turn_and_report_each_end() {
    for (mode, values) in
        [(LoopMode::Linear, [3.0, 2.0, 1.0, 0.0]), (LoopMode::PingPong, [3.0, 2.0, 1.0, 4.0])]
    {
        let mut actor = idle();
        let id = actor.start(actor.tween(FREE, 4.0, 1.0).starting_from(0.0).with_loop_mode(mode));
        assert_eq!(actor.free(0.75), values);
        assert_eq!(actor.changes(2.5), [(id, ActionChange::Completed); 2]);
        assert_eq!(actor.crowd.action(id).unwrap().progress, 0.5);
    }
}

#[test]
fn timers_report_in_the_order_of_time() {
    use ActionChange::{Completed, Started};
    let mut actor = idle();
    let slow = actor.start(Action::timer(secs(0.3)).with_loop_mode(LoopMode::Linear));
    let once = actor.start(Action::timer(secs(0.2)).with_delay(secs(0.2)));
    let expected =
        [(slow, Started), (once, Started), (slow, Completed), (once, Completed), (slow, Completed)];
    assert_eq!(actor.changes(0.6), expected);
    assert_eq!(actor.crowd.action(once), None);

    let report = actor.crowd.advance(600.0).unwrap();
    assert_eq!((report.events, report.dropped_events), (1024, 2000 - 1024));
}

#[test]
fn reports_come_after_the_keys_and_in_slot_order() {
    let mut actor = bound(Actor::playing(&archive(), "ramp"));
    let (first, second) = (actor.instance, actor.crowd.spawn());
    actor.crowd.play(second, actor.clip("ramp")).unwrap();
    for instance in [second, first] {
        actor.crowd.start_action(instance, &Action::timer(secs(5.0))).unwrap();
    }
    actor.crowd.advance(2.0).unwrap();
    let events = actor.crowd.take_events().iter();
    let heard =
        Vec::from_iter(events.map(|event| (event.instance, event.kind == EventKind::Method)));
    assert_eq!(heard, [(first, true), (second, true), (first, false), (second, false)]);
}

#[test]
fn it_can_be_paused_resumed_and_stopped() {
    use ActionChange::{Paused, Resumed, Started, Stopped};
    let mut actor = idle();
    let id = actor.start(actor.tween(FREE, 3.0, 4.0).with_delay(secs(1.0)));
    actor.crowd.pause_action(id).unwrap();
    actor.crowd.pause_action(id).unwrap();
    assert_eq!(actor.changes(9.0), [(id, Paused)]);
    assert_eq!(actor.crowd.action(id).unwrap().time, secs(-1.0));

    actor.crowd.resume_action(id).unwrap();
    assert_eq!(actor.changes(2.0), [(id, Resumed), (id, Started)]);
    actor.crowd.pause_action(id).unwrap();
    actor.put(FREE, 99.0);
    assert_eq!(actor.free(1.0), [0.0, 0.0]);
    let state = actor.crowd.action(id).unwrap();
    assert_eq!((state.time, state.progress, state.paused), (secs(1.0), 0.25, true));

    actor.crowd.stop_action(id).unwrap();
    actor.crowd.resume_action(id).unwrap();
    assert_eq!(actor.crowd.action(id), None);
    assert_eq!(actor.changes(1.0), [(id, Stopped)]);
    assert_eq!((actor.get(FREE), actor.written::<f32>(FREE)), (0.0, false));
}

#[test]
fn the_latest_start_wins_from_the_value_of_that_moment_however_time_is_cut() {
    for steps in [1, 3, 90] {
        let mut actor = idle();
        let late = actor.start(actor.tween(FREE, 0.0, 1.0).with_delay(secs(1.0)));
        let early = actor.start(actor.tween(FREE, 40.0, 4.0).starting_from(0.0));
        let changes = Vec::from_iter((0..steps).flat_map(|_| actor.changes(1.5 / steps as f64)));
        assert_eq!(changes[1..], [(early, ActionChange::Stopped), (late, ActionChange::Started)]);
        assert_eq!(actor.get::<f32>(FREE), 5.0);
        assert_eq!(actor.free(1.0), [0.0, 0.0]);
    }
}

#[test]
fn a_component_is_taken_over_alone() {
    let mut actor = idle();
    let whole = actor.start(actor.tween(COLOUR, Vec4::splat(5.0), 4.0));
    actor.step(1.0);
    actor.start(actor.alpha(0.0, 2.0));
    actor.step(1.0);
    assert_eq!(actor.get::<Vec4>(COLOUR), Vec4::new(3.0, 3.0, 3.0, 1.0));
    actor.step(1.0);
    assert!(actor.changes(1.0).contains(&(whole, ActionChange::Completed)));
    assert_eq!(actor.get::<Vec4>(COLOUR), Vec4::new(5.0, 5.0, 5.0, 0.0));

    actor.start(actor.alpha(1.0, 1.0).starting_from(0.5));
    actor.step(0.5);
    assert_eq!(actor.get::<Vec4>(COLOUR), Vec4::new(5.0, 5.0, 5.0, 0.75));
}

#[test]
fn it_writes_over_a_clip_which_takes_the_property_back_unless_it_is_held() {
    let mut actor = bound(Actor::playing(&archive(), "ramp"));
    actor.step(2.0);
    actor.start(actor.tween(X, 22.0, 2.0));
    assert_all_near(actor.trace(1.0), [12.0, 22.0, 5.0]);

    let id = actor.start(actor.tween(X, -1.0, 0.0).held());
    assert_eq!(actor.changes(0.0), [(id, ActionChange::Started), (id, ActionChange::Completed)]);
    assert_eq!(actor.changes(1.0), []);
    actor.seek(50.0);
    assert_eq!(actor.get::<f32>(X), -1.0);
    actor.crowd.stop_action(id).unwrap();
    assert_all_near(actor.trace(1.0), [51.0]);
}

#[test]
fn it_follows_its_instances_group_scale_and_activity() {
    let mut actor = idle();
    actor.start(actor.tween(FREE, 10.0, 10.0).starting_from(0.0));
    actor.crowd.set_time_group(actor.instance, 1).unwrap();
    actor.set_time_scale(-2.0);
    actor.crowd.advance([5.0, 1.0]).unwrap();
    assert_eq!(actor.get::<f32>(FREE), 2.0);
    actor.crowd.set_active(actor.instance, false).unwrap();
    assert_eq!((actor.free(1.0), actor.written::<f32>(FREE)), ([2.0], false));
    actor.crowd.set_active(actor.instance, true).unwrap();
    assert_eq!(actor.free(1.0), [4.0]);
}

#[test]
fn steps_too_short_to_scale_still_add_up() {
    let mut actor = idle();
    actor.set_time_scale(0.25);
    let id = actor.start(Action::timer(secs(1.0)));
    (0..40).for_each(|_| _ = actor.step(Time::from_units(1)));
    assert_eq!(actor.crowd.action(id).unwrap().time, Time::from_units(10));
}

#[test]
fn it_outlives_a_reset_but_not_its_instance_or_its_binding() {
    let mut actor = idle();
    let tween = actor.start(actor.tween(X, 10.0, 10.0));
    let timer = actor.start(Action::timer(secs(10.0)));
    actor.step(1.0);
    actor.ask(Crowd::reset);
    assert_eq!(actor.get::<f32>(X), 1.0);

    actor.crowd.bind(&targets()).unwrap();
    assert_eq!(actor.changes(1.0), [(tween, ActionChange::Stopped)]);
    assert_eq!(actor.crowd.action(timer).unwrap().time, secs(2.0));

    actor.start(actor.tween(FREE, 10.0, 10.0));
    actor.ask(Crowd::despawn);
    actor.instance = actor.crowd.spawn();
    assert_eq!(actor.crowd.action(timer), None);
    assert!(matches!(actor.crowd.stop_action(timer), Err(Error::StaleInstance(_))));
    assert_eq!((actor.changes(20.0), actor.get(FREE)), (vec![], -1.0));
}

#[test]
fn a_handler_sees_the_end_value_and_can_start_the_next() {
    let mut actor = idle();
    let free = actor.crowd.property::<f32>(FREE).unwrap();
    actor.start(actor.tween(FREE, 4.0, 1.0));
    let double = |crowd: &mut Crowd, event: throng::Event| {
        if let EventKind::Action { change: ActionChange::Completed, .. } = event.kind {
            let next = Action::new(free, 2.0 * crowd.values(free).unwrap()[0], secs(1.0));
            crowd.start_action(event.instance, &next).unwrap();
        }
    };
    actor.crowd.advance_with(1.0, double).unwrap();
    assert_eq!(actor.free(0.5), [6.0, 8.0]);
}

#[test]
fn each_instance_of_a_crowd_keeps_its_own() {
    let mut actor = idle();
    let (free, mut rng) = (actor.crowd.property::<f32>(FREE).unwrap(), fastrand::Rng::with_seed(7));
    let instances = actor.crowd.spawn_many(200);
    let mut latest = std::collections::BTreeMap::new();
    for frame in 0..64 {
        for _ in 0..20 {
            let instance = instances[rng.usize(..instances.len())];
            let count_up = Action::new(free, 64.0, secs(64.0)).starting_from(0.0);
            latest
                .insert(instance, (actor.crowd.start_action(instance, &count_up).unwrap(), frame));
        }
        actor.step(1.0);
        for (instance, &(id, started)) in latest.iter().filter(|_| frame < 63) {
            let age = frame + 1 - started;
            assert_eq!(actor.crowd.values(free).unwrap()[instance.slot()], age as f32);
            assert_eq!(actor.crowd.action(id).unwrap().time, Time::from_secs(age));
        }
    }
}

#[test]
fn an_impossible_action_is_refused_and_changes_nothing() {
    fn refusal<T>(actor: &mut Actor, action: impl FnOnce(&Actor) -> Action<T>, cause: &str) {
        let action = action(actor);
        let error = actor.crowd.start_action(actor.instance, &action).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let actor = &mut idle();
    let size = actor.crowd.property::<Vec2>(".:size").unwrap();
    let timer = |seconds| Action::timer(secs(seconds));
    refusal(actor, |_| timer(-1.0), "duration of -1s");
    refusal(actor, |_| timer(1.0).with_delay(Time::from_units(i64::MAX)), "delay of");
    refusal(actor, |_| timer(0.0).with_loop_mode(LoopMode::Linear), "has no duration");
    refusal(actor, |_| Action::component(size, 2, 0.0, secs(1.0)), "component 2");
    refusal(actor, |actor| actor.alpha(f32::NAN, 1.0), "end value is not finite");
    refusal(actor, |actor| actor.alpha(0.0, 1.0).starting_from(f32::INFINITY), "start value");
    refusal(actor, |actor| actor.alpha(0.0, 1.0).with_ease(Ease::Power(f64::NAN)), "not finite");
    refusal(actor, |actor| actor.tween(".:turn", yaw(9.0) * 2.0, 1.0), "unit quaternion");
    refusal(actor, |actor| actor.tween(".:frame", SpriteFrame::Index(1), 1.0), "do not blend");

    let stale = actor.alpha(0.0, 1.0);
    actor.crowd.bind(&Targets::new().value(X, 0.0)).unwrap();
    refusal(actor, |_| stale, "before the last bind");
    assert_eq!(actor.changes(1.0), []);
}

#[test]
fn thousands_of_delayed_actions_do_in_one_step_what_they_do_in_many() {
    const COUNT: i64 = 3000;
    let run = |steps: i64| {
        let mut actor = idle();
        let colour = actor.crowd.property::<Vec4>(COLOUR).unwrap();
        // Given out of order. Some complete, and others are cut off by the next on their component.
        for beat in (0..COUNT).map(|index| index * 7 % COUNT) {
            let duration = Time::from_millis(beat % 5 * 2);
            let action = Action::component(colour, (beat % 3) as u8, beat as f32, duration);
            actor.start(action.with_delay(Time::from_millis(beat)));
        }
        let dt = COUNT as f64 / 1000.0 / steps as f64;
        let changes = Vec::from_iter((0..steps).flat_map(|_| actor.changes(dt)));
        (changes, actor.get::<Vec4>(COLOUR))
    };
    let (changes, colour) = run(1);
    let count = |wanted| changes.iter().filter(|(_, change)| *change == wanted).count();
    let counts = [ActionChange::Started, ActionChange::Completed, ActionChange::Stopped].map(count);
    // The last three have yet to end.
    assert_eq!(counts, [3000, 1200, 1797]);
    assert!(run(COUNT) == (changes, colour));
}
