//! A trimmed clip shows exactly what its part of the source did.

use glam::{DQuat, DVec3};
use throng_bake::model::{Clip, Curve, EventKind, Handles, Interpolation, Model, Tangents, Track};
use throng_bake::{Builder, Ease, EaseFamily, Keys, LoopMode};

use crate::figure::{ACTOR, assert_same, at, clip, posed, times};

/// A clip `take` of 2 s with every kind of curve, whose keys are at these times.
pub fn every_curve(key_times: [f64; 3], loop_mode: LoopMode) -> Model {
    let mut model = ACTOR.model();
    let mut take = Clip::new("take", at(2.0)).with_loop_mode(loop_mode);
    let points =
        [DVec3::new(0.1, 0.2, 0.3), DVec3::new(-0.2, 0.1, 0.0), DVec3::new(0.3, -0.1, 0.2)];
    let interpolations = [
        Interpolation::Step,
        Interpolation::Linear,
        Interpolation::Cubic,
        Interpolation::Spline(
            points.map(|slope| Tangents { incoming: slope, outgoing: -slope }).into(),
        ),
        Interpolation::Bezier(
            points.map(|rise| Handles { incoming: (-0.1, rise), outgoing: (0.2, rise) }).into(),
        ),
    ];
    for (joint, interpolation) in interpolations.into_iter().enumerate() {
        let mut curve = Curve::new(key_times.map(at).into_iter().zip(points), interpolation);
        curve.set_ease(1, Ease::In(EaseFamily::Quad));
        take.tracks.push(Track::Translation(ACTOR.limb(0, joint), curve));
    }
    let mut turns = points.map(|point| DQuat::from_scaled_axis(point * 4.0));
    turns[1] = -turns[1];
    take.tracks.push(Track::Rotation(
        1,
        Curve::new(key_times.map(at).into_iter().zip(turns), Interpolation::Cubic),
    ));
    model.clips.push(take);
    model
}

#[test]
fn every_kind_of_curve_keeps_its_shape_even_across_a_seam() {
    for key_times in [[0.0, 0.9, 2.0], [0.4, 0.9, 1.5], [0.0, 0.9, 1.5]] {
        for loop_mode in [LoopMode::None, LoopMode::Linear] {
            for (start, end) in [(0.1, 1.9), (0.0, 1.0), (1.0, 2.0)] {
                let mut clips = Builder::from(every_curve(key_times, loop_mode));
                clips.copy("take", "part").trim(start..end);
                let model = clips.build().unwrap();
                for time in times(at(end - start)) {
                    assert_same(
                        &posed(&model, "part", time),
                        &posed(&model, "take", time + at(start)),
                        1e-12,
                    );
                }
            }
        }
    }
}

#[test]
fn values_move_with_the_cut_and_still_bake() {
    let mut clips = Builder::new();
    let fade = Keys::cubic([(0.5, 0.0), (1.0, 3.0), (1.5, 1.0)]);
    let lamp = Keys::linear([(0.2, 1.0), (1.2, 2.0)]).discrete();
    clips
        .clip("take")
        .length(2.0)
        .loop_mode(LoopMode::Linear)
        .track(".:a", fade)
        .track(".:b", lamp);
    clips.copy("take", "early").trim(0.1..1.0);
    clips.copy("take", "late").trim(1.1..);
    let model = clips.clone().build().unwrap();
    let take = clip(&model, "take");
    for (part, start) in [(clip(&model, "early"), 0.1), (clip(&model, "late"), 1.1)] {
        for (time, track) in times(part.length).flat_map(|time| [(time, 0), (time, 1)]) {
            assert_eq!(
                part.values[track].sample(part, time),
                take.values[track].sample(take, time + at(start))
            );
        }
    }
    assert_eq!(clips.bake().unwrap().warnings, []);
}

#[test]
fn a_split_gives_each_event_to_one_part_and_cuts_spans() {
    let mut clips = Builder::new();
    let take = clips.clip("take").length(2.0).call(0.5, "a").sound(1.0, "b").call(2.0, "c");
    take.span(0.75..1.25, "both").span(0.5..1.0, "early").stop_on(1.5, "Prop");
    clips.copy("take", "first").trim(..1.0);
    clips.copy("take", "second").trim(1.0..);
    let model = clips.build().unwrap();

    let events = |name| {
        Vec::from_iter(clip(&model, name).events.iter().map(|event| {
            let end = if let EventKind::Span { end } = event.kind { end } else { event.time };
            (event.name.as_str(), event.time.as_secs_f64(), end.as_secs_f64())
        }))
    };
    assert_eq!(events("first"), [("a", 0.5, 0.5), ("both", 0.75, 1.0), ("early", 0.5, 1.0)]);
    assert_eq!(events("second"), [("b", 0.0, 0.0), ("c", 1.0, 1.0), ("both", 0.0, 0.25)]);
    assert_eq!(clip(&model, "first").links.sub_animations, []);
    assert_eq!(clip(&model, "second").links.sub_animations[0].time, at(0.5));
}

/// A clip `take` of 2 s, in which each kind of curve has 101 keys.
fn dense_take() -> Model {
    let mut model = every_curve([0.0, 0.9, 2.0], LoopMode::None);
    let mut rng = fastrand::Rng::with_seed(7);
    for track in &mut model.clips[0].tracks {
        for time in (0..=100).map(|key| at(f64::from(key) / 50.0)) {
            let point = DVec3::new(rng.f64(), rng.f64(), rng.f64());
            match track {
                Track::Translation(_, curve) => _ = curve.insert(time, point),
                Track::Rotation(_, curve) => _ = curve.insert(time, DQuat::from_scaled_axis(point)),
                _ => unreachable!(),
            }
        }
    }
    model
}

#[test]
fn a_part_keeps_only_the_keys_that_shape_it() {
    for (start, end) in [(0.0, 0.1), (0.51, 0.61), (0.86, 0.96), (1.9, 2.0)] {
        let mut clips = Builder::from(dense_take());
        clips.copy("take", "part").trim(start..end);
        let model = clips.build().unwrap();
        for track in &clip(&model, "part").tracks {
            let Track::Translation(_, curve) = track else { continue };
            assert!(curve.keys.len() <= 11 && curve.keys.capacity() < 20, "{}", curve.keys.len());
        }
        for time in times(at(end) - at(start)) {
            let expected = posed(&model, "take", time + at(start));
            assert_same(&posed(&model, "part", time), &expected, 1e-12);
        }
    }
}

#[test]
fn a_part_can_be_lengthened_only_while_it_has_the_keys() {
    let mut clips = Builder::from(dense_take());
    clips.copy("take", "part").trim(0.5..0.6).length(1.0);
    let model = clips.clone().build().unwrap();
    assert_same(&posed(&model, "part", at(0.9)), &posed(&model, "take", at(1.4)), 1e-12);

    clips.copy("part", "longer").length(1.5);
    assert!(clips.build().unwrap_err().to_string().contains("move that trim's end"));
}
