//! Properties that hold for any clips and any requests, tried from fixed seeds.

use fastrand::Rng;
use glam::{Quat, Vec3, Vec4};
use throng::{
    Archive, BlendMode, Blending, ClipId, Crowd, DiscretePolicy, Instance, Layer, LoopMode, Play,
    SeekMode, SpriteFrame, Targets, Time,
};
use throng_bake::{Keys, Sprites};

use crate::support::*;

const MODES: [BlendMode; 2] = [BlendMode::Deterministic, BlendMode::Hold];
const LOOPS: [LoopMode; 3] = [LoopMode::None, LoopMode::Linear, LoopMode::PingPong];
const CLIPS: usize = 8;

fn number(rng: &mut Rng) -> f32 {
    rng.f32() * 20.0 - 10.0
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

#[test]
fn layers_blend_as_a_model_in_f64_does() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let rest = [(); 3].map(|()| number(rng));
        // For each clip and component, the ends of a straight line, if it has a track.
        let lines =
            [(); CLIPS].map(|()| [(); 3].map(|()| rng.bool().then(|| [number(rng), number(rng)])));
        let archive = bake(|clips| {
            clips.reset_clip().set(X, Vec3::from(rest));
            clips.clip("whole").set(X, Vec3::ZERO);
            for (index, lines) in lines.iter().enumerate() {
                let mut clip = clips.clip(index.to_string());
                for (axis, line) in "xyz".chars().zip(lines) {
                    let Some([from, to]) = *line else { continue };
                    clip = clip.track(&format!("{X}:{axis}"), [(0.0, from), (1.0, to)]);
                }
            }
        });

        let mut actor = Actor::layered(&archive, &[]);
        for _ in 0..50 {
            let chosen = Vec::from_iter((0..rng.usize(..=4)).map(|_| {
                (
                    rng.usize(..CLIPS),
                    secs(rng.f64()),
                    if rng.u8(..5) == 0 { 0.0 } else { rng.f32() },
                )
            }));
            let layers = Vec::from_iter(chosen.iter().map(|&(clip, time, weight)| {
                Layer::new(actor.clip(&clip.to_string())).at(time).with_weight(weight)
            }));
            let (mode, before) = (pick(rng, &MODES), actor.get::<Vec3>(X));
            actor.crowd.blending_mut().mode = mode;
            actor.crowd.set_layers(actor.instance, &layers).unwrap();
            actor.step(0.0);

            let expected = [0, 1, 2].map(|axis| {
                let (mut sum, mut total, rest) = (0.0, 0.0, f64::from(rest[axis]));
                for &(clip, time, weight) in &chosen {
                    let Some([from, to]) = lines[clip][axis].map(|ends| ends.map(f64::from)) else {
                        continue;
                    };
                    sum += f64::from(weight) * (from + (to - from) * time.as_secs_f64() - rest);
                    total += f64::from(weight);
                }
                match mode {
                    BlendMode::Deterministic => (rest + sum) as f32,
                    BlendMode::Hold if total > 0.0 => (rest + sum / total) as f32,
                    BlendMode::Hold => before[axis],
                    _ => unreachable!(),
                }
            });
            assert_all_near(actor.get::<Vec3>(X), expected);
        }
    }
}

/// Clips of every loop mode, some of no length, that each key some properties of several types.
fn assorted(rng: &mut Rng) -> Archive {
    bake(|clips| {
        let reset =
            clips.reset_clip().set(X, 1.0).set(".:tint", Vec4::ONE).set(".:turn", yaw(20.0));
        reset.track(".:frame", Keys::frames([(0.0, 0)]));
        for index in 0..CLIPS {
            let length = [0.0, 0.05, 0.3, 1.0][index % 4];
            let times = [0.0, length / 3.0, length];
            let mut clip = clips.clip(index.to_string()).length(length).loop_mode(LOOPS[index % 3]);
            clip = clip.call(length / 2.0, "call");
            for _ in 0..2 {
                let numbers = times.map(|time| (time, number(rng)));
                clip = match rng.u8(..7) {
                    0 => clip.track(X, Keys::cubic(numbers)),
                    1 => clip.track(X, Keys::linear(numbers).discrete()),
                    2 => clip.track(".:tint:g", numbers),
                    3 => clip.track(".:tint", numbers.map(|(time, it)| (time, Vec4::splat(it)))),
                    4 => clip.track(".:turn", numbers.map(|(time, it)| (time, yaw(it * 36.0)))),
                    5 => clip.sprites(".:frame", Sprites::even(0..4, 0.01)),
                    _ => clip.next(&rng.usize(..CLIPS).to_string()).fade(0.2),
                };
            }
        }
    })
}

fn make_request(crowd: &mut Crowd, instance: Instance, rng: &mut Rng) {
    let clip: ClipId = crowd.archive().clip(&rng.usize(..CLIPS).to_string()).unwrap();
    let rate = pick(rng, &[1.0, 1.0, -1.0, 0.0, 0.37, -2.5, 1e-6, f32::MAX]);
    let time = pick(rng, &[Time::ZERO, Time::from_units(1), secs(0.2), Time::from_units(i64::MAX)]);
    let seek = pick(rng, &[SeekMode::LastKey, SeekMode::Silent, SeekMode::Replay]);
    let result = match rng.u8(..12) {
        0..3 => crowd.play(instance, Play::new(clip).with_speed(rate).with_fade(time)),
        3 => crowd.play(instance, Play::new(clip).with_loop_mode(pick(rng, &LOOPS))),
        // A full queue refuses.
        4 => crowd.queue(instance, clip).or_else(|_| crowd.stop(instance)),
        5 => crowd.pause(instance),
        6 => crowd.resume(instance),
        7 => crowd.stop(instance),
        8 => crowd.seek(instance, time, seek),
        9 => crowd.reset(instance),
        10 => crowd.set_time_scale(instance, rate),
        _ => crowd.set_active(instance, rng.u8(..4) > 0),
    };
    result.unwrap();
}

/// All of a slot's values, and whether they were written, as numbers.
fn snapshot(crowd: &Crowd, slot: usize) -> Vec<f32> {
    fn read<T: throng::Value>(crowd: &Crowd, path: &str, slot: usize) -> impl Iterator<Item = f32> {
        let property = crowd.property::<T>(path).unwrap();
        let written = crowd.written(property).unwrap()[slot];
        crowd.values(property).unwrap()[slot].to_row().into_iter().chain([written.into()])
    }
    (read::<f32>(crowd, X, slot).chain(read::<Vec4>(crowd, ".:tint", slot)))
        .chain(read::<Quat>(crowd, ".:turn", slot))
        .chain(read::<SpriteFrame>(crowd, ".:frame", slot))
        .collect()
}

/// Each instance makes requests from its own seed. Gives the bits of its values after every step.
fn histories(archive: &Archive, mode: BlendMode, seeds: std::ops::Range<u64>) -> Vec<Vec<u32>> {
    let mut crowd = Crowd::with_player(archive);
    crowd.blending_mut().mode = mode;
    let mut cast = Vec::from_iter(seeds.map(|seed| (crowd.spawn(), Rng::with_seed(seed), vec![])));
    for _ in 0..10 {
        for (instance, rng, _) in &mut cast {
            make_request(&mut crowd, *instance, rng);
        }
        crowd.advance(0.07).unwrap();
        crowd.take_events();
        for (instance, _, history) in &mut cast {
            history.extend(snapshot(&crowd, instance.slot()).into_iter().map(f32::to_bits));
        }
    }
    cast.into_iter().map(|(_, _, history)| history).collect()
}

#[test]
fn values_are_the_same_bits_alone_as_in_a_crowd_on_any_number_of_threads() {
    let archive = assorted(&mut Rng::with_seed(1));
    for mode in MODES {
        let alone =
            Vec::from_iter((0..1001).flat_map(|seed| histories(&archive, mode, seed..seed + 1)));
        assert!(alone.iter().filter(|history| **history != alone[0]).count() > 500);
        for threads in [1, 2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let together = pool.install(|| histories(&archive, mode, 0..1001));
            let odd = alone.iter().zip(&together).position(|(alone, together)| alone != together);
            assert_eq!(odd, None, "{mode:?} on {threads} threads");
        }
    }
}

#[test]
fn a_storm_of_requests_leaves_every_value_finite_and_every_playhead_in_its_clip() {
    use DiscretePolicy::{Dominant, ForceContinuous, Recessive};

    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let archive = assorted(rng);
        let (mut crowd, mut cast) = (Crowd::with_player(&archive), Vec::new());
        crowd.event_settings_mut().queue_limit = 64;
        for _ in 0..1500 {
            match rng.u8(..20) {
                _ if cast.is_empty() => cast.push(crowd.spawn()),
                0 => cast.push(crowd.spawn()),
                1 => crowd.despawn(cast.swap_remove(rng.usize(..cast.len()))).unwrap(),
                2 => {
                    let targets = (Targets::new().value(X, number(rng)).value(".:tint", Vec4::ONE))
                        .value(".:turn", yaw(number(rng)))
                        .value(".:frame", SpriteFrame::Index(3));
                    crowd.bind(&targets).unwrap();
                }
                3 => {
                    let discrete = pick(rng, &[ForceContinuous, Recessive, Dominant]);
                    *crowd.blending_mut() = Blending::new(pick(rng, &MODES), discrete);
                }
                4..10 => _ = crowd.advance(pick(rng, &[0.0, 1e-7, 0.016, 0.3, 86_400.0])).unwrap(),
                10 => crowd.flush_events(|crowd, _| make_request(crowd, pick(rng, &cast), rng)),
                _ => make_request(&mut crowd, pick(rng, &cast), rng),
            }
            for &instance in &cast {
                let values = snapshot(&crowd, instance.slot());
                assert!(values.iter().all(|value| value.is_finite()), "seed {seed}: {values:?}");
                let state = crowd.player(instance).unwrap();
                let end = state.clip.map_or(Time::ZERO, |it| archive.clip_info(it).unwrap().length);
                assert!((Time::ZERO..=end).contains(&state.time), "seed {seed}: {state:?}");
            }
        }
    }
}
