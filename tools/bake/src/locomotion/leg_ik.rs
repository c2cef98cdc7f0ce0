//! Bending the legs of a pose to put its feet somewhere else.

use glam::{DQuat, DVec3};

use super::feet::{Feet, Foot};
use crate::model::{Model, ModelPose};

/// A knee that is out of line by less than this share of its leg is helped to bend the right way.
const STRAIGHT: f64 = 0.02;

/// Moves the pelvis up by `rise`, and then puts each foot at its goal, or as near as its leg goes.
pub(super) fn reach(model: &Model, feet: &Feet, pose: &mut ModelPose, rise: f64, goals: [Foot; 2]) {
    let legs = &feet.legs;
    let bones = [0, 1].map(|it| {
        [
            pose.between(legs.thighs[it], legs.knees[it]),
            pose.between(legs.knees[it], legs.ankles[it]),
        ]
    });
    pose.place(model, [(feet.pelvis, pose.position(feet.pelvis) + DVec3::Y * rise)]);
    let solved = [0, 1].map(|half| {
        let (hip, thigh) = (pose.position(legs.thighs[half]), pose.orientation(legs.thighs[half]));
        let [upper, lower] =
            bend(bones[half], goals[half].ankle - hip, thigh * feet.knee_directions[half]);
        let swing = arc(bones[half][0], upper);
        let shin = arc(swing * bones[half][1], lower) * swing * pose.orientation(legs.knees[half]);
        (swing * thigh, shin, hip + upper + lower)
    });
    pose.orient(model, [0, 1].map(|half| (legs.thighs[half], solved[half].0)));
    pose.orient(model, [0, 1].map(|half| (legs.knees[half], solved[half].1)));
    pose.orient(model, [0, 1].map(|half| (legs.ankles[half], goals[half].turn * feet.flat[half])));
    pose.place(model, detached(model, feet).map(|half| (legs.ankles[half], solved[half].2)));
}

/// The feet that do not hang from their shins, and so must be moved there.
pub(super) fn detached(model: &Model, feet: &Feet) -> impl Iterator<Item = usize> {
    (0..2).filter(|&half| !model.is_below(feet.legs.ankles[half], feet.legs.knees[half]))
}

/// Two bones of the same lengths as these, that end at `goal` and bend the same way.
fn bend([upper, lower]: [DVec3; 2], goal: DVec3, knee_direction: DVec3) -> [DVec3; 2] {
    let (a, b) = (upper.length(), lower.length());
    let (Some(from), Some(to)) = ((upper + lower).try_normalize(), goal.try_normalize()) else {
        return [upper, lower];
    };
    let (out, usual) = (
        upper.reject_from_normalized(from),
        knee_direction.reject_from_normalized(from).normalize_or_zero(),
    );
    let nudge = if out.length() < 3.0 * STRAIGHT * (a + b) {
        (STRAIGHT * (a + b) - out.dot(usual)).max(0.0)
    } else {
        0.0
    };
    let out = arc(from, to) * (out + usual * nudge).normalize_or_zero();
    let c = goal.length().max((a - b).abs()).min(a + b);
    let along = (a * a - b * b + c * c) / (2.0 * c);
    let knee = to * along + out * (a * a - along * along).max(0.0).sqrt();
    [knee, to * c - knee]
}

fn arc(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}
