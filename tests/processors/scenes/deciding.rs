//! What a step gives gameplay, and the inputs most likely to make that differ.

use std::fmt::Debug;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, Vec4};
use throng::{
    Action, Crowd, DiscretePolicy, Ease, EaseFamily, Event, SpriteFrame, Targets, Time, Value,
    ValueKind,
};

use super::{AWKWARD, Hashes};
use crate::script::Pick;
use crate::witness::describe;

/// Calls a generic function with the type of a kind of value.
macro_rules! by_kind {
    ($kind:expr, $function:ident $arguments:tt) => {
        match $kind {
            ValueKind::Float => $function::<f32> $arguments,
            ValueKind::Vec2 => $function::<Vec2> $arguments,
            ValueKind::Vec3 => $function::<Vec3> $arguments,
            ValueKind::Vec4 => $function::<Vec4> $arguments,
            ValueKind::Rotation => $function::<Quat> $arguments,
            ValueKind::Bool => $function::<bool> $arguments,
            ValueKind::Int => $function::<i32> $arguments,
            ValueKind::SpriteFrame => $function::<SpriteFrame> $arguments,
            other => panic!("{other:?} is not hashed"),
        }
    };
}

/// All of a crowd's properties, and every name as a sound of known length, so that voices are held.
pub fn targets(crowd: &Crowd) -> Targets {
    fn declare<T: Value>(targets: Targets, crowd: &Crowd, path: &str) -> Targets {
        targets.value(path, crowd.rest_value(crowd.property::<T>(path).unwrap()).unwrap())
    }
    let mut targets = Targets::new().lenient();
    for property in crowd.properties() {
        targets = by_kind!(property.kind, declare(targets, crowd, property.path));
    }
    let sound = |targets: Targets, name: &str| targets.node(name).sound(name, Time::TICK * 27);
    crowd.archive().names().fold(targets, sound)
}

pub fn hash(crowd: &Crowd, events: &[Event], hashes: &mut Hashes) {
    hash_states(crowd, hashes);
    events.iter().for_each(|event| hashes.text("events", describe(crowd.archive(), event)));
    for motion in crowd.root_motion() {
        hashes.numbers("root-motion", &[motion.translation, motion.scale]);
        hashes.numbers("root-motion", &[motion.rotation]);
    }
    for property in crowd.properties() {
        by_kind!(property.kind, hash_values(crowd, property.path, hashes));
    }
}

fn hash_states(crowd: &Crowd, hashes: &mut Hashes) {
    for instance in crowd.instances() {
        hashes.numbers("states", &[instance.to_bits()]);
        if let Ok(Some(graph)) = crowd.graph(instance) {
            hashes.text("states", crowd.phase(instance).ok());
            for (_, machine) in graph.machines() {
                let state = crowd.state_in(instance, machine).unwrap().index();
                hashes.text("states", (state, crowd.is_running(instance, machine).unwrap()));
            }
        }
        if let Ok(player) = crowd.player(instance) {
            let clip = player.clip.map(|clip| clip.index());
            hashes.text("states", (clip, player.time, player.playing, player.queued));
        }
        for layer in crowd.layers(instance).into_iter().flatten() {
            hashes.text("states", (layer.clip.index(), layer.time));
        }
    }
}

fn hash_values<T: Value + Debug>(crowd: &Crowd, path: &str, hashes: &mut Hashes) {
    let property = crowd.property::<T>(path).unwrap();
    hashes.text("values", crowd.values(property).unwrap());
    hashes.numbers("values", crowd.written(property).unwrap());
}

/// Gives some instances the awkward numbers, and the actions, that the script never does.
pub fn provoke(crowd: &mut Crowd, rng: &mut Rng) {
    use DiscretePolicy::*;
    crowd.blending_mut().discrete = rng.pick([Recessive, ForceContinuous, Dominant]).unwrap();
    let rotation = crowd.properties().find(|property| property.kind == ValueKind::Rotation);
    let rotation = rotation.map(|property| crowd.property(property.path).unwrap());

    for instance in Vec::from_iter(crowd.instances()).into_iter().step_by(4) {
        crowd.audibility_mut()[instance.slot()] = rng.pick(AWKWARD).unwrap();
        if let Ok(Some(graph)) = crowd.graph(instance).map(|graph| graph.cloned()) {
            // A step refuses parameters that are not finite.
            let finite = Vec::from_iter(AWKWARD.into_iter().filter(|number| number.is_finite()));
            let [x, y] = [(); 2].map(|()| *rng.pick(&finite).unwrap());
            let name = rng.pick(graph.parameters()).unwrap().name;
            if let Ok(float) = graph.parameter(name) {
                crowd.column_mut(float).unwrap()[instance.slot()] = x;
            } else if let Ok(vector) = graph.parameter(name) {
                crowd.column_mut(vector).unwrap()[instance.slot()] = Vec2::new(x, y);
            }
        }
        if let Some(rotation) = rotation.filter(|_| rng.u8(..16) == 0) {
            let turn = Action::new(rotation, super::posing::turn(rng), Time::from_millis(300));
            crowd.start_action(instance, &turn.with_ease(Ease::Out(EaseFamily::Elastic))).unwrap();
        }
    }
}
