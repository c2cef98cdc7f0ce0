//! How time is cut into steps changes neither events nor the path of the root.

use fastrand::Rng;
use glam::{DQuat, DVec3, Quat, Vec3};
use throng::{Archive, Crowd, LoopMode, RootAxes, RootSpace, Time};
use throng_bake::model::{Joint, Model, Transform};
use throng_bake::{Baker, Builder};

use crate::support::{Actor, words};

fn archive() -> Archive {
    let joints = vec![Joint::new("root", None, Transform::IDENTITY)];
    let mut clips = Builder::from(Model::new(joints, vec![]));
    let path =
        [(0.0, Vec3::ZERO), (0.3, Vec3::new(0.2, 0.1, 0.9)), (1.0, Vec3::new(1.0, 0.0, 2.0))];
    for name in ["straight", "turning"] {
        let clip = clips.clip(name).translation("root", path);
        let clip = clip.call(0.0, "s").call(0.25, "q").call(0.25, "r").call(1.0, "e");
        clip.span(0.0..0.25, "x").span(0.25..1.0, "y").span(0.1..0.7, "z").sound(0.5, "hum");
    }
    clips
        .edit("turning")
        .rotation("root", [(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_y(1.2))]);
    let model = clips.build().unwrap();
    let baked = Baker::new(&model).root_motion("root", RootAxes::ALL).bake().unwrap();
    Archive::from_bytes(&baked.bytes).unwrap()
}

#[derive(Default)]
struct Journey {
    events: Vec<String>,
    facing: DQuat,
    position: DVec3,
    distance: f64,
}

/// Steps to each of the times in turn.
fn travel(mut actor: Actor, space: RootSpace, times: &[i64]) -> Journey {
    actor.crowd.set_root_space(space);
    let (mut journey, mut now) = (Journey::default(), 0);
    for &time in times {
        let events = actor.events(Time::from_units(time - std::mem::replace(&mut now, time)));
        journey.events.extend(events.chunks(1).map(|event| words(&actor.archive, event)));
        let motion = actor.crowd.root_motion()[0];
        journey.facing = (journey.facing * motion.rotation.as_dquat()).normalize();
        let axes = if space == RootSpace::Clip { DQuat::IDENTITY } else { journey.facing };
        journey.position += axes * motion.translation.as_dvec3();
        journey.distance += f64::from(motion.translation.length());
    }
    journey
}

#[test]
fn any_cut_gives_the_events_and_root_motion_of_one_step() {
    let archive = archive();
    for seed in 0..900 {
        let mut rng = Rng::with_seed(seed);
        let (clip, space) = [
            ("turning", RootSpace::Clip),
            ("turning", RootSpace::LocalExact),
            ("straight", RootSpace::Local),
        ][rng.usize(..3)];
        let mode = [LoopMode::None, LoopMode::Linear, LoopMode::PingPong][rng.usize(..3)];
        let speed = [1.0, -1.0, 0.37, -2.5][rng.usize(..4)];
        // A coarse grain lands steps on keys and seams, and makes steps of zero.
        let grain = [1, Time::TICK.units(), 15 * Time::TICK.units()][rng.usize(..3)];
        let most = Time::from_secs(6).units() / grain;
        let mut times = Vec::from_iter((0..rng.usize(2..60)).map(|_| rng.i64(0..=most) * grain));
        times.sort_unstable();

        let [cut, whole] = [&times[..], &times[times.len() - 1..]].map(|times| {
            let mut actor = Actor::new(Crowd::with_player(&archive));
            actor.play_as(clip, |play| play.with_loop_mode(mode).with_speed(speed));
            travel(actor, space, times)
        });
        let case = format!("seed {seed}: {space:?}, {mode:?} at {speed}");
        assert_eq!(cut.events, whole.events, "{case}");
        assert!(!cut.events.is_empty() && cut.distance > 0.0, "{case}");
        assert!(cut.position.distance(whole.position) <= 1e-4 * cut.distance, "{case}");
        let same_side = whole.facing * cut.facing.dot(whole.facing).signum();
        assert!(cut.facing.abs_diff_eq(same_side, 1e-4), "{case}");
    }
}
