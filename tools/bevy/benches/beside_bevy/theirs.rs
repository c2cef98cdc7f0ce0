//! The same characters in `bevy_animation`, set up as Bevy's glTF loader would.

use anyhow::{Result, bail};
use bevy::animation::animation_curves::{AnimatableCurve, AnimatableProperty};
use bevy::animation::gltf_curves::SteppedKeyframeCurve;
use bevy::animation::{
    AnimatedBy, AnimationPlugin, AnimationTargetId, VariableCurve, animated_field,
};
use bevy::math::StableInterpolate;
use bevy::math::curve::{ConstantCurve, Interval, UnevenSampleAutoCurve};
use bevy::prelude::*;
use bevy::reflect::Reflectable;
use bevy_throng::throng::glam::{DAffine3, DQuat, DVec3};
use throng_bake::model::{Clip, Curve, Interpolation, Model, Track};

use crate::Blend;

#[derive(Resource)]
struct Skins {
    /// Of all characters, end to end.
    joints: Vec<Entity>,
    inverse_binds: Vec<Mat4>,
    matrices: Vec<Mat4>,
}

pub fn app(model: &Model) -> Result<App> {
    let mut app = crate::bare_app();
    app.add_plugins(AnimationPlugin);
    let world = app.world_mut();
    let mut clips = world.resource_mut::<Assets<AnimationClip>>();
    let clips =
        [clips.add(clip(model, &model.clips[0])?), clips.add(clip(model, &model.clips[1])?)];
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = AnimationGraphHandle(world.resource_mut::<Assets<AnimationGraph>>().add(graph));

    let (skin, mut joints) = (&model.skins[0], Vec::new());
    for (place, phase, blend) in crate::characters() {
        let mut player = AnimationPlayer::default();
        for (&node, clip) in nodes.iter().zip(&model.clips) {
            player.play(node).repeat().seek_to((phase * clip.length.as_secs_f64()) as f32);
        }
        let character = world.spawn((player, graph.clone(), place, blend)).id();
        let skeleton = spawn_skeleton(world, model, character);
        joints.extend(skin.joints.iter().map(|&joint| skeleton[joint]));
    }
    let inverse_binds = skin.inverse_binds.iter().map(|&bind| matrix(bind)).collect();
    world.insert_resource(Skins {
        matrices: vec![Mat4::ZERO; joints.len()],
        joints,
        inverse_binds,
    });

    let steer = move |mut players: Query<(&Blend, &mut AnimationPlayer)>| {
        for (blend, mut player) in &mut players {
            for (&node, weight) in nodes.iter().zip([1.0 - blend.0, blend.0]) {
                player.play(node).set_weight(weight);
            }
        }
    };
    app.add_systems(PostUpdate, steer.before(bevy::app::AnimationSystems));
    Ok(crate::on_one_thread(app))
}

/// What Bevy's renderer does for each joint as it extracts a skin.
pub fn skin(app: &mut App) {
    let extract = |joints: Query<&GlobalTransform, Changed<GlobalTransform>>,
                   skins: ResMut<Skins>| {
        let Skins { joints: entities, inverse_binds, matrices } = skins.into_inner();
        for ((&joint, bind), matrix) in
            entities.iter().zip(inverse_binds.iter().cycle()).zip(matrices)
        {
            if let Ok(joint) = joints.get(joint) {
                *matrix = joint.affine() * *bind;
            }
        }
    };
    app.world_mut().run_system_cached(extract).expect("the app has its skins");
}

pub fn matrices(app: &App) -> &[Mat4] {
    &app.world().resource::<Skins>().matrices
}

fn spawn_skeleton(world: &mut World, model: &Model, character: Entity) -> Vec<Entity> {
    let mut entities: Vec<Entity> = Vec::new();
    for (index, joint) in model.joints.iter().enumerate() {
        let mut parent = joint.parent.map_or(character, |parent| entities[parent]);
        if joint.offset != DAffine3::IDENTITY {
            parent =
                world.spawn((Transform::from_matrix(matrix(joint.offset)), ChildOf(parent))).id();
        }
        let rest = Transform::from_matrix(matrix(joint.rest.to_affine()));
        entities.push(
            world.spawn((rest, ChildOf(parent), target(model, index), AnimatedBy(character))).id(),
        );
    }
    entities
}

fn target(model: &Model, joint: usize) -> AnimationTargetId {
    AnimationTargetId::from_name(&Name::new(model.joints[joint].name.clone()))
}

fn clip(model: &Model, source: &Clip) -> Result<AnimationClip> {
    let vector = |it: DVec3| Vec3::from_array(it.as_vec3().to_array());
    let rotation = |it: DQuat| Quat::from_array(it.as_quat().to_array());
    let mut clip = AnimationClip::default();
    for track in &source.tracks {
        let (joint, curve) = match track {
            Track::Translation(joint, keys) => {
                (joint, curve(animated_field!(Transform::translation), keys, vector)?)
            }
            Track::Rotation(joint, keys) => {
                (joint, curve(animated_field!(Transform::rotation), keys, rotation)?)
            }
            Track::Scale(joint, keys) => {
                (joint, curve(animated_field!(Transform::scale), keys, vector)?)
            }
            _ => continue,
        };
        clip.add_variable_curve_to_target(target(model, *joint), curve);
    }
    clip.set_duration(source.length.as_secs_f32());
    Ok(clip)
}

fn curve<Source: Copy, Value>(
    property: impl AnimatableProperty<Property = Value> + Clone,
    curve: &Curve<Source>,
    convert: impl Fn(Source) -> Value,
) -> Result<VariableCurve>
where
    Value: Animatable + StableInterpolate + Reflectable + FromReflect + Copy + std::fmt::Debug,
{
    let keys = curve.keys.iter().map(|&(time, value)| (time.as_secs_f32(), convert(value)));
    Ok(match (&curve.keys[..], &curve.interpolation) {
        (&[(_, only)], _) => {
            let constant = ConstantCurve::new(Interval::EVERYWHERE, convert(only));
            VariableCurve::new(AnimatableCurve::new(property, constant))
        }
        (_, Interpolation::Linear) => {
            VariableCurve::new(AnimatableCurve::new(property, UnevenSampleAutoCurve::new(keys)?))
        }
        (_, Interpolation::Step) => {
            VariableCurve::new(AnimatableCurve::new(property, SteppedKeyframeCurve::new(keys)?))
        }
        _ => bail!("the benchmark takes only stepped and linear curves"),
    })
}

fn matrix(affine: DAffine3) -> Mat4 {
    bevy::math::Affine3A::from_cols_array(&affine.to_cols_array().map(|number| number as f32))
        .into()
}
