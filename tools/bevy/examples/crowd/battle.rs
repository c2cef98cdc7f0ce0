//! Two armies from one graph, with three weapons, left-handers, and no two builds alike.
//!
//! They stand in files, facing each other across x = 0. The first of each file fights the one opposite,
//! and the rest move up when he falls.

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;
use std::fs;
use std::path::Path;

use anyhow::Context;
use bevy::prelude::*;
use bevy_throng::throng::{Archive, Budget, EventKind};
use bevy_throng::{
    AnimationArchive, Character, CharacterEvent, Crowd, CrowdMaterial, Detail, InPlace, Parameter,
    ParameterPlugin, Variety,
};
use fastrand::Rng;

use crate::gltf::{Outfit, Outfits};
use crate::parade::{Attack, Speed, carry};
use crate::{Actor, Options, Wardrobe, wear};

/// Each weapon's clip set, and the meshes that go with the others.
const WEAPONS: [(Option<&str>, &[&str]); 3] = [
    (None, &["2H", "Offhand", "Badge", "Rectangle", "Spike"]),
    (Some("greatsword"), &["1H", "Shield"]),
    (Some("two_swords"), &["2H", "Shield", "Helmet"]),
];
const TINTS: [LinearRgba; 2] = [LinearRgba::rgb(1.0, 0.72, 0.55), LinearRgba::rgb(0.5, 0.72, 1.0)];
/// How many stand in a file.
const DEPTH: usize = 50;
/// In metres: between neighbours, from the middle to the first of a file, and how far back all start.
const SPACING: f32 = 2.0;
const FRONT: f32 = 0.8;
const CHARGE: f32 = 1.5;
/// The chance that a blow kills.
const DEADLINESS: f32 = 0.3;

pub fn actor(model: &Path) -> anyhow::Result<Actor> {
    let folder = tempfile::tempdir()?;
    let manifest = folder.path().join("manifest.json");
    fs::copy(model, folder.path().join("Knight.glb"))
        .with_context(|| model.display().to_string())?;
    fs::write(&manifest, include_str!("../../../../examples/battle/manifest.json"))?;
    fs::write(
        folder.path().join("graph.json"),
        include_str!("../../../../examples/battle/graph.json"),
    )?;
    let archive = Archive::from_bytes(&throng_bake::import(&[manifest])?.baker().bake()?.bytes)?;
    Ok(Actor { archive, scale: 0.7, walk: 0.73, run: 4.6, sword_hand: None })
}

/// For each weapon, a right-hander's outfit and then a left-hander's.
pub fn outfits() -> Outfits {
    let both = |(_, hidden): (_, &[&str])| {
        let hidden = Vec::from_iter(hidden.iter().map(ToString::to_string));
        [false, true].map(|is_left_handed| Outfit { hidden: hidden.clone(), is_left_handed })
    };
    Outfits(WEAPONS.into_iter().flat_map(both).collect())
}

pub fn plugin(app: &mut App) {
    app.add_plugins((
        ParameterPlugin::<Speed>::default(),
        ParameterPlugin::<Attack>::default(),
        ParameterPlugin::<Dead>::default(),
    ))
    .add_systems(PostStartup, look_down_the_front)
    .add_systems(
        Update,
        (muster.run_if(resource_added::<Wardrobe>), give_orders, carry, strike).chain(),
    );
}

#[derive(Component)]
struct Dead;

impl Parameter for Dead {
    const NAME: &str = "dead";
    type Value = bool;

    fn value(&self) -> bool {
        true
    }
}

/// A knight's place in [`Files`]. Files 2n and 2n + 1 face each other.
#[derive(Component)]
struct InFile(usize);

/// The living of each file, from the front.
#[derive(Resource)]
struct Files(Vec<VecDeque<Entity>>);

fn look_down_the_front(mut camera: Single<&mut Transform, With<Camera>>) {
    **camera = Transform::from_xyz(1.0, 7.0, 13.5).looking_at(Vec3::new(0.0, 0.0, 2.5), Vec3::Y);
}

fn muster(
    mut commands: Commands,
    (options, actor, wardrobe): (Res<Options>, Res<Actor>, Res<Wardrobe>),
    mut archives: ResMut<Assets<AnimationArchive>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<CrowdMaterial>>,
) -> Result {
    let detail = Detail::default().with_budget(Budget::Counts { near: 2000, middle: 0 });
    let crowd =
        commands.spawn((Crowd::new(archives.add(actor.archive.clone()), "knight"), detail)).id();
    let [first, second] = TINTS.map(|tint| wardrobe.sew(crowd, tint, &mut meshes, &mut materials));
    let (outfits, mut rng) = ([first?, second?], Rng::with_seed(1));

    let mut files = vec![VecDeque::new(); options.count.div_ceil(2 * DEPTH) * 2];
    for number in 0..options.count {
        let (file, rank) = (number % files.len(), number / files.len());
        let (weapon, is_left_handed) = (rng.usize(..WEAPONS.len()), rng.u8(..5) == 0);
        let mut variety = Variety::default().with_offset(rng.f32(), 0.9 + 0.2 * rng.f32());
        (variety.clip_set, variety.mirrored) =
            (WEAPONS[weapon].0.map(String::from), is_left_handed);
        for (name, range) in actor.archive.proportions() {
            variety = variety.with_proportion(name, range.start().lerp(*range.end(), rng.f32()));
        }

        let side = [-1.0, 1.0][file % 2];
        let along = 8.0 - SPACING * (file / 2) as f32 + 0.5 * rng.f32();
        let body = Transform::from_xyz(side * (FRONT + CHARGE + SPACING * rank as f32), 0.0, along)
            .with_rotation(Quat::from_rotation_y(-side * FRAC_PI_2))
            .with_scale(Vec3::splat(actor.scale));
        let mut knight =
            commands.spawn((Character(crowd), variety, InFile(file), InPlace, Speed(0.0), body));
        wear(&mut knight, &outfits[file % 2][2 * weapon + usize::from(is_left_handed)]);
        files[file].push_back(knight.id());
    }
    commands.insert_resource(Files(files));
    Ok(())
}

/// Has everyone close up, and those in front attack.
fn give_orders(
    mut commands: Commands,
    actor: Res<Actor>,
    files: If<Res<Files>>,
    mut knights: Query<(&Transform, &mut Speed)>,
) -> Result {
    for (number, file) in files.0.0.iter().enumerate() {
        for (rank, &knight) in file.iter().enumerate() {
            let (body, mut speed) = knights.get_mut(knight)?;
            let gap = body.translation.x.abs() - (FRONT + SPACING * rank as f32);
            let wanted = if gap > 0.0 { (2.5 * gap).clamp(actor.walk, actor.run) } else { 0.0 };
            if speed.0 != wanted {
                speed.0 = wanted;
            }
            if rank == 0 && gap <= 0.0 && !files.0.0[number ^ 1].is_empty() {
                commands.entity(knight).insert(Attack);
            }
        }
    }
    Ok(())
}

/// Has a hitbox that opens kill the knight opposite, now and then. The dead open none.
fn strike(
    mut commands: Commands,
    mut events: MessageReader<CharacterEvent>,
    mut files: If<ResMut<Files>>,
    places: Query<&InFile>,
    mut rng: Local<Option<Rng>>,
) -> Result {
    let rng = rng.get_or_insert_with(|| Rng::with_seed(2));
    for blow in
        events.read().filter(|it| it.event.kind == EventKind::SpanBegin && it.name() == "hitbox")
    {
        let opposite = &mut files.0.0[places.get(blow.character)?.0 ^ 1];
        if let Some(victim) = opposite.pop_front_if(|_| rng.f32() < DEADLINESS) {
            commands.entity(victim).insert((Dead, Speed(0.0)));
        }
    }
    Ok(())
}
