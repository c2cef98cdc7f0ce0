//! Eases, as they come out of a baked track.

use throng::LoopMode;
use throng_bake::{Ease, EaseFamily, Keys};

use crate::support::*;

/// Each family's progress a quarter of the way through easing in.
const QUARTERS: [(EaseFamily, f32); 10] = [
    (EaseFamily::Quad, 0.0625),
    (EaseFamily::Cubic, 0.015625),
    (EaseFamily::Quart, 0.003906),
    (EaseFamily::Quint, 0.000977),
    (EaseFamily::Sine, 0.07612),
    (EaseFamily::Expo, 0.005524),
    (EaseFamily::Circ, 0.031754),
    (EaseFamily::Elastic, 0.003906),
    (EaseFamily::Back, -0.064137),
    (EaseFamily::Bounce, 0.027344),
];

fn eased(ease: Ease) -> Track {
    Track::new(ramp(1.0).ease(ease))
}

#[track_caller]
fn assert_progress(ease: Ease, [early, late]: [f64; 2], [first, second]: [f32; 2]) {
    let track = eased(ease);
    assert_all_near([0.0, early, late, 1.0].map(|at| track.at::<f32>(at)), [0., first, second, 1.]);
}

#[test]
fn every_family_eases_in_and_mirrors_that_to_ease_out() {
    for (family, quarter) in QUARTERS {
        assert_progress(Ease::In(family), [0.0, 0.25], [0.0, quarter]);
        assert_progress(Ease::Out(family), [0.75, 1.0], [1.0 - quarter, 1.0]);
    }
}

#[test]
fn in_out_is_both_at_half_size_but_back_overshoots_further() {
    for (family, quarter) in QUARTERS {
        let eighth = if family == EaseFamily::Back { -0.106011 } else { quarter } / 2.0;
        assert_progress(Ease::InOut(family), [0.125, 0.875], [eighth, 1.0 - eighth]);
    }
}

#[test]
fn a_step_waits_for_the_end_and_a_custom_ease_follows_its_points() {
    assert_progress(Ease::Step, [0.5, 0.999_999], [0.0, 0.0]);
    assert_progress(Ease::Custom(vec![[0.5, 0.2]]), [0.25, 0.75], [0.1, 0.6]);
}

#[test]
fn segments_past_the_end_of_the_list_are_linear() {
    let keys =
        Keys::linear([(0.0, 0.0), (1.0, 10.0), (2.0, 20.0)]).eases([Ease::In(EaseFamily::Quad)]);
    let track = Track::in_clip(2.0, LoopMode::None, keys);
    assert_all_near([track.at(0.5), track.at(1.5)], [2.5, 15.0]);
}
