//! A body whose joints turn, move and grow in every way that keys can be stored.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3};
use throng::Time;
use throng_bake::model::{Clip, Curve, Joint, Keyable, Model, Track, Transform};
use throng_bake::{Baker, Builder, Proportion};

use crate::repertoire::{self, CLIPS};

fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// The repertoire of the random graphs, with arms and legs.
pub fn model() -> Model {
    let (mut model, mut rng) = (repertoire::model(), Rng::with_seed(3));
    let first = model.joints.len();
    for limb in ["legs", "chest", "head"] {
        let bones = [(); 4].map(|()| (vector(&mut rng) * 0.15 + DVec3::X * 0.1, vector(&mut rng)));
        for (side, sign) in [("L", 1.0), ("R", -1.0)] {
            let mut parent = model.joints.iter().position(|it| it.name == limb);
            for (index, (at, turn)) in bones.into_iter().enumerate() {
                let mirror = DVec3::new(sign, 1.0, 1.0);
                let rest = Transform {
                    translation: at * mirror,
                    rotation: DQuat::from_scaled_axis(turn * mirror * sign),
                    scale: DVec3::ONE,
                };
                let offset = DAffine3::from_rotation_x(if index == 2 { 0.3 } else { 0.0 });
                model.joints.push(
                    Joint::new(format!("{limb}{index}.{side}"), parent, rest).with_offset(offset),
                );
                parent = Some(model.joints.len() - 1);
            }
        }
    }
    for clip in &mut model.clips {
        for (index, joint) in model.joints.iter().enumerate().skip(first) {
            animate(clip, index, joint.rest, &mut rng);
        }
    }
    let mut clips = Builder::from(model);
    for clip in (0..CLIPS).step_by(3) {
        clips
            .edit(&repertoire::name(clip))
            .additive_reference(&repertoire::name((clip + 1) % CLIPS), 0.07);
    }
    clips.build().unwrap()
}

pub fn baker(model: &Model) -> Baker<'_> {
    Baker::new(model)
        .proportion("legs", Proportion::legs(["legs0.?", "legs1.?"]))
        .proportion("arms", Proportion::length(["chest0.?", "chest1.?"]))
        .proportion("hands", Proportion::size(["chest2.?"]))
}

/// Leaves a joint at rest, holds it still, or gives it smooth or stepped keys.
pub fn animate(clip: &mut Clip, joint: usize, rest: Transform, rng: &mut Rng) {
    let keys = [0, 1, 2, 5, 5][rng.usize(..5)];
    let times = Vec::from_iter(
        (0..keys).map(|key| Time::from_units(clip.length.units() * key / (keys - 1).max(1))),
    );
    let steps = rng.u8(..12) == 0;
    if keys == 0 {
        return;
    }
    // Some turn so far that their w is stored.
    let reach = if rng.u8(..8) == 0 { 2.5 } else { 0.5 };
    let turns =
        curve(&times, steps, || rest.rotation * DQuat::from_scaled_axis(vector(rng) * reach));
    clip.tracks.push(Track::Rotation(joint, turns));
    if rng.bool() {
        clip.tracks.push(Track::Translation(
            joint,
            curve(&times, steps, || rest.translation + vector(rng) * 0.05),
        ));
    }
    if rng.u8(..4) == 0 {
        clip.tracks.push(Track::Scale(joint, curve(&times, steps, || 1.0 + vector(rng) * 0.1)));
    }
}

fn curve<T: Keyable>(times: &[Time], steps: bool, mut value: impl FnMut() -> T) -> Curve<T> {
    let keys = times.iter().map(|&time| (time, value()));
    if steps { Curve::step(keys) } else { Curve::linear(keys) }
}
