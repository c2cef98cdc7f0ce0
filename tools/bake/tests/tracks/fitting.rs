//! The stored polynomials against the curves that they were fitted to.

use fastrand::Rng;
use glam::{DQuat, DVec3, DVec4, Quat, Vec2, Vec4};
use throng_bake::model::{Clip, Keyable, Value, ValueTrack};
use throng_bake::{Baker, Builder, Ease, EaseFamily, Keys, LoopMode, Time};

use crate::curves::FAMILIES;
use crate::stored::{Stored, secs};

const PROMISED: f64 = 2e-5;
const UNIT: Time = Time::from_units(1);

fn signed(rng: &mut Rng) -> f64 {
    rng.f64() * 2.0 - 1.0
}

fn any_ease(rng: &mut Rng) -> Ease {
    let family = FAMILIES[rng.usize(..FAMILIES.len())];
    let mut corners = [rng.f64(), rng.f64(), rng.f64()];
    corners.sort_by(f64::total_cmp);
    match rng.u8(..10) {
        0 => Ease::Linear,
        1 => Ease::Step,
        2 => Ease::Bezier([rng.f64(), signed(rng), rng.f64(), 1.0 + signed(rng)]),
        3 => Ease::Custom(corners.map(|u| [u, rng.f64()]).into()),
        4 | 5 => Ease::In(family),
        6 | 7 => Ease::Out(family),
        _ => Ease::InOut(family),
    }
}

/// Keys at the clip's ends and a few units apart are common, since they are the hard cases.
fn any_keys(rng: &mut Rng, length: f64) -> (Keys, Vec<Time>) {
    let time = |_| match rng.u8(..8) {
        0 => Time::ZERO,
        1 => secs(length),
        2 => UNIT * rng.i64(0..9),
        _ => secs(rng.f64() * length),
    };
    let mut times: Vec<_> = (0..5).map(time).collect();
    times.truncate(rng.usize(1..=5));
    times.sort();
    times.dedup();

    let kind = rng.u8(..3);
    let value = |rng: &mut Rng| {
        let numbers = DVec4::from_array([(); 4].map(|()| signed(rng)));
        match kind {
            0 => Value::Float(numbers.x * 90.0),
            1 => Value::Vec3(DVec3::narrow(numbers) * 2.0),
            _ => Value::Rotation(DQuat::narrow(numbers.normalize())),
        }
    };
    let pairs: Vec<_> = times.iter().map(|time| (time.as_secs_f64(), value(rng))).collect();
    let keys = match rng.u8(..6) {
        0 => Keys::nearest(pairs),
        1 | 2 => Keys::linear(pairs),
        3 | 4 => Keys::cubic(pairs),
        _ => Keys::bezier(pairs.iter().map(|&(at, _)| {
            let mut handle = |side: f64| (side * rng.f64() * length / 3.0, signed(rng));
            let (incoming, outgoing) = (handle(-1.0), handle(1.0));
            (at, signed(rng), incoming, outgoing)
        })),
    };
    let eases = (0..rng.usize(..times.len())).map(|_| any_ease(rng));
    (keys.eases(eases), times)
}

fn numbers(track: &ValueTrack, clip: &Clip, time: Time) -> DVec4 {
    match track.sample(clip, time).unwrap() {
        Value::Float(number) => number.widen(),
        Value::Vec3(vector) => vector.widen(),
        Value::Rotation(rotation) => rotation.widen(),
        other => panic!("{other:?} is never keyed"),
    }
}

#[test]
fn any_track_is_followed_everywhere_and_exactly_at_its_keys() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let length = [0.05, 1.0, 600.0][rng.usize(..3)];
        let tracks: Vec<_> = (0..4).map(|_| any_keys(rng, length)).collect();
        let mut builder = Builder::new();
        let mode = if rng.bool() { LoopMode::Linear } else { LoopMode::None };
        let mut clip = builder.clip("clip").length(length).loop_mode(mode);
        for (index, (keys, _)) in tracks.iter().enumerate() {
            clip = clip.track(&format!(".:p{index}"), keys.clone());
        }
        let model = builder.build().unwrap();
        let (clip, stored) = (&model.clips[0], Stored::from(Baker::new(&model).bake().unwrap()));

        for (track, (_, keys)) in clip.values.iter().zip(&tracks) {
            let pair = |time| (stored.sample(&track.path, time), numbers(track, clip, time));
            for &time in keys.iter().chain(&[Time::ZERO, clip.length]) {
                let (found, source) = pair(time);
                assert_eq!(found, source.as_vec4(), "seed {seed}, {} at {time:?}", track.path);
            }

            let offsets = [-900, -30, -2, -1, 1, 2, 30, 900];
            let near = keys.iter().flat_map(|&key| offsets.map(|units| key + UNIT * units));
            let times = near.chain((0..500).map(|_| secs(rng.f64() * length)));
            let inside = times.filter(|time| (Time::ZERO..=clip.length).contains(time));
            let samples: Vec<_> = inside.map(|time| (time, pair(time))).collect();
            let largest = samples.iter().map(|(_, (_, source))| source.abs().max_element());
            // Evaluating a cubic rounds several times, among terms larger than their sum.
            let allowed = PROMISED + largest.fold(0.0, f64::max) * 8.0 * f64::from(f32::EPSILON);
            for (time, (found, source)) in samples {
                let error = (found.as_dvec4() - source).abs().max_element();
                assert!(error <= allowed, "seed {seed}, {} at {time:?}: {error}", track.path);
            }
        }
    }
}

#[test]
fn straight_pieces_have_no_higher_terms_even_when_they_share_segments() {
    let wobble = Keys::linear([(0.0, 0.0), (1.0, 1.0)]).ease(Ease::InOut(EaseFamily::Sine));
    let slide = [(0.1, Vec2::new(0.3, 7.7)), (0.7, Vec2::new(-9.1, 7.7))];
    let stored = Stored::bake(|clips| {
        clips.clip("clip").track(".:wobble", wobble).track(".:slide", slide);
    });
    assert_eq!(stored.clip("clip").values.len(), 1);
    for step in 0..=100 {
        let ([constant, linear, higher @ ..], _) =
            stored.cubics(".:slide", Time::from_millis(step * 10))[0];
        assert_eq!((constant[1], linear[1], higher), (7.7, 0.0, [[0.0; 4]; 2]));
    }
}

#[test]
fn a_whole_number_is_exactly_halfway_at_each_tie() {
    for steps in 1..=30 {
        let stored = Stored::bake(|clips| {
            let count = [(0.0, -7), (0.2 * f64::from(steps), steps - 7)];
            clips
                .clip("clip")
                .length(6.0)
                .track(".:count", count)
                .set(".:x", 1.0)
                .track(".:y", [(0.0371, 1.0), (1.93, 2.0)]);
        });
        for step in 0..steps {
            let found = stored.sample(".:count", secs(0.1 + 0.2 * f64::from(step))).x;
            assert_eq!(found, step as f32 - 6.5, "step {step} of {steps}");
        }
    }
}

#[test]
fn a_typical_clip_is_one_bundle_and_adds_no_joint_frames() {
    let fade =
        Keys::linear([(0.1, Vec4::ONE), (0.9, Vec4::ZERO)]).ease(Ease::Out(EaseFamily::Sine));
    let stored = Stored::bake(|clips| {
        clips.clip("empty");
        clips
            .clip("typical")
            .track(".:position", Keys::cubic([(0.0, Vec2::ZERO), (0.3, Vec2::X), (1.0, Vec2::Y)]))
            .track(".:rotation", [(0.0, Quat::IDENTITY), (0.45, Quat::from_rotation_z(2.0))])
            .track(".:tint", fade)
            .track(".:frame", Keys::frames((0..8).map(|frame| (f64::from(frame) / 8.0, frame))));
    });
    assert_eq!(stored.clip("typical").values.len(), 1);
    assert_eq!(stored.clip("typical").shape, stored.clip("empty").shape);
}

#[test]
fn tracks_share_segments_only_while_that_is_cheap() {
    let bytes = |seed_of_track: fn(u64) -> u64| {
        let stored = Stored::bake(|clips| {
            let mut clip = clips.clip("clip");
            for track in 0..50 {
                let mut rng = Rng::with_seed(seed_of_track(track));
                let keys = Vec::from_iter((0..40).map(|_| (rng.f64(), rng.f64())));
                clip = clip.track(&format!(".:p{track}"), keys);
            }
        });
        let bundles = &stored.clip("clip").values;
        (bundles.len(), bundles.iter().map(|bundle| bundle.key_bytes()).sum::<u64>())
    };
    let ((bundles, together), (_, unrelated)) = (bytes(|_| 0), bytes(|track| track));
    assert_eq!(bundles, 1);
    assert!(unrelated < 4 * together, "{unrelated} bytes against {together}");
}
