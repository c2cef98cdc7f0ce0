//! The crowd: rings of people who walk or run, and some who stand and fence.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_throng::throng::{Budget, EventKind};
use bevy_throng::{
    AnimationArchive, Character, CharacterEvent, Crowd, CrowdMaterial, Detail, InPlace, Parameter,
    ParameterPlugin, Socket, StartPhase,
};
use fastrand::Rng;

use crate::{Actor, Options, Wardrobe, wear};

/// In metres: the first ring's radius, from ring to ring, and between neighbours on one.
const INNERMOST: f32 = 4.0;
const LANE: f32 = 1.5;
const SPACING: f32 = 2.6;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        ParameterPlugin::<Speed>::default(),
        ParameterPlugin::<Attack>::default(),
        ParameterPlugin::<Jump>::default(),
    ))
    .add_systems(
        Update,
        (spawn.run_if(resource_added::<Wardrobe>), steer, carry, fence, flash_swords).chain(),
    );
}

#[derive(Component)]
pub struct Speed(pub f32);

impl Parameter for Speed {
    const NAME: &str = "speed";
    type Value = f32;

    fn value(&self) -> f32 {
        self.0
    }
}

/// A trigger, which fires each time that it is inserted.
#[derive(Component)]
pub struct Attack;

impl Parameter for Attack {
    const NAME: &str = "attack";
    type Value = bool;

    fn value(&self) -> bool {
        true
    }
}

#[derive(Component)]
struct Jump;

impl Parameter for Jump {
    const NAME: &str = "jump";
    type Value = bool;

    fn value(&self) -> bool {
        true
    }
}

/// The circle that someone keeps to.
#[derive(Component)]
struct Ring {
    radius: f32,
    /// 1 or −1.
    way: f32,
}

/// When someone with a sword next moves.
#[derive(Component)]
struct Fencer(Timer);

#[derive(Resource)]
struct Steel {
    plain: Handle<StandardMaterial>,
    flashing: Handle<StandardMaterial>,
}

/// Everyone's ring, angle and speed, from the middle outwards.
fn places(actor: &Actor) -> impl Iterator<Item = (Ring, f32, f32)> {
    (0..).flat_map(move |lane: u64| {
        let mut rng = Rng::with_seed(lane);
        let radius = INNERMOST + LANE * lane as f32;
        let way = if lane % 3 == 1 { -1.0 } else { 1.0 };
        let speed = match lane % 7 {
            0 => 0.0,
            4 => actor.run,
            _ => actor.walk * (0.85 + 0.25 * rng.f32()),
        };
        let count = (TAU * radius / SPACING) as usize;
        (0..count).map(move |index| {
            let angle = TAU * (index as f32 + 0.6 * rng.f32()) / count as f32;
            (Ring { radius: radius + 0.6 * (rng.f32() - 0.5), way }, angle, speed)
        })
    })
}

fn spawn(
    mut commands: Commands,
    (options, actor, wardrobe): (Res<Options>, Res<Actor>, Res<Wardrobe>),
    mut archives: ResMut<Assets<AnimationArchive>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut crowd_materials: ResMut<Assets<CrowdMaterial>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let mut detail = Detail::default()
        .with_budget(Budget::Counts { near: 200, middle: 800 })
        .with_margin(0.25 / actor.scale);
    detail.subset = actor.archive.subsets().next().map(|subset| subset.name.into());
    let archive = archives.add(actor.archive.clone());
    let crowd = commands.spawn((Crowd::new(archive, Actor::GRAPH), detail)).id();

    let outfits = wardrobe.sew(crowd, LinearRgba::WHITE, &mut meshes, &mut crowd_materials)?;

    let steel = Steel {
        plain: materials.add(Color::srgb(0.8, 0.83, 0.88)),
        flashing: materials
            .add(StandardMaterial { unlit: true, ..Color::srgb(1.0, 0.9, 0.4).into() }),
    };
    let sword = (Mesh3d(meshes.add(sword()?)), MeshMaterial3d(steel.plain.clone()));
    commands.insert_resource(steel);

    let mut rng = Rng::with_seed(1);
    for (ring, angle, speed) in places(&actor).take(options.count) {
        let position = Quat::from_rotation_y(angle) * Vec3::Z * ring.radius;
        let body = Transform::from_translation(position)
            .with_rotation(Quat::from_rotation_y(angle))
            .with_scale(Vec3::splat(actor.scale * (0.94 + 0.12 * rng.f32())));
        let speed = speed * actor.scale / body.scale.x;
        let mut person =
            commands.spawn((Character(crowd), StartPhase(rng.f64()), Speed(speed), body));

        wear(&mut person, &outfits[rng.usize(..outfits.len())]);
        if actor.archive.bake_settings().root_motion.is_none() {
            person.insert(InPlace);
        }
        if speed > 0.0 {
            person.insert(ring);
        } else if let Some(hand) = actor.sword_hand {
            let grip = Socket::new(hand).with_offset(
                Transform::from_xyz(0.02, -0.09, 0.0).with_rotation(Quat::from_rotation_x(2.1)),
            );
            let wait = Timer::from_seconds(1.5 + 3.0 * rng.f32(), TimerMode::Repeating);
            person.insert(Fencer(wait)).with_child((grip, sword.clone()));
        }
    }
    Ok(())
}

/// It points up from its grip.
fn sword() -> Result<Mesh> {
    let blade = ConicalFrustum { radius_top: 0.01, radius_bottom: 0.035, height: 0.8 };
    let blade = blade.mesh().resolution(4).build().scaled_by(Vec3::new(0.4, 1.0, 1.0));
    let mut sword = blade.translated_by(Vec3::Y * 0.47);
    sword.merge(&Mesh::from(Cuboid::new(0.03, 0.02, 0.18)).translated_by(Vec3::Y * 0.07))?;
    sword.merge(&Cuboid::new(0.025, 0.16, 0.025).into())?;
    Ok(sword)
}

/// Turns people along their rings. Root motion takes them forward.
fn steer(mut people: Query<(&Ring, &mut Transform)>) {
    for (ring, mut body) in &mut people {
        let (outward, radius) = body.translation.normalize_and_length();
        let ahead = Vec3::Y.cross(outward) * ring.way + outward * (ring.radius - radius);
        body.rotation = Quat::from_rotation_y(ahead.x.atan2(ahead.z));
    }
}

/// Moves those whose clips walk on the spot.
pub fn carry(time: Res<Time>, mut people: Query<(&Speed, &mut Transform), With<InPlace>>) {
    for (speed, mut body) in &mut people {
        body.translation = body.transform_point(Vec3::Z * speed.0 * time.delta_secs());
    }
}

fn fence(mut commands: Commands, time: Res<Time>, mut fencers: Query<(Entity, &mut Fencer)>) {
    for (entity, mut fencer) in &mut fencers {
        if !fencer.0.tick(time.delta()).just_finished() {
            continue;
        }
        if entity.index_u32() % 3 == 0 {
            commands.entity(entity).insert(Jump);
        } else {
            commands.entity(entity).insert(Attack);
        }
    }
}

/// Lights a sword for as long as its hitbox is open.
fn flash_swords(
    mut events: MessageReader<CharacterEvent>,
    steel: If<Res<Steel>>,
    children: Query<&Children>,
    mut swords: Query<&mut MeshMaterial3d<StandardMaterial>, With<Socket>>,
) {
    for call in events.read().filter(|it| it.event.kind == EventKind::Method) {
        let material = match call.name() {
            "open_hitbox" => &steel.flashing,
            "close_hitbox" => &steel.plain,
            _ => continue,
        };
        let mut held =
            swords.iter_many_mut(children.relationship_sources::<Children>(call.character));
        while let Some(mut sword) = held.fetch_next() {
            sword.0 = material.clone();
        }
    }
}
