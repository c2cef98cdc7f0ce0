//! Throng's plugins beside `bevy_animation`, on the same rig and blend, on one thread.
//!
//! It runs the built-in character, unless `THRONG_MODEL` names a model's file.

mod theirs;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bevy::app::TaskPoolThreadAssignmentPolicy;
use bevy::camera::CameraProjection;
use bevy::ecs::schedule::{Schedules, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_throng::throng::{Archive, Backend, Budget, LoopMode};
use bevy_throng::{
    AnimationArchive, Character, CharacterMesh, Crowd, CrowdPlugin, Detail, Member, Parameter,
    ParameterPlugin, PosePlugin, Poses, StartPhase,
};
use throng_bake::Baker;
use throng_bake::graph::{Graph, Mix2};
use throng_bake::model::Model;
use throng_cli::demo;
use throng_cli::timing::Timings;

const CHARACTERS: usize = 2000;
const ROUNDS: usize = 15;
const FRAMES_A_ROUND: usize = 4;
const STEP: Duration = Duration::from_micros(16_667);
/// Bevy blends rotations by slerp and Throng does not, so they differ a little.
const AGREEMENT: f32 = 0.005;

/// The second clip's share of a character's pose.
#[derive(Component)]
struct Blend(f32);

impl Parameter for Blend {
    const NAME: &str = "blend";
    type Value = f32;

    fn value(&self) -> f32 {
        self.0
    }
}

/// Each character's place, phase and blend.
fn characters() -> impl Iterator<Item = (Transform, f64, Blend)> {
    let mut rng = fastrand::Rng::with_seed(0);
    (0..CHARACTERS).map(move |index| {
        let place =
            Transform::from_xyz((index % 50) as f32 - 25.0, 0.0, -5.0 - (index / 50) as f32);
        (place, rng.f64(), Blend(0.1 + 0.8 * rng.f32()))
    })
}

fn main() -> Result<()> {
    let model = model()?;
    let (mut theirs, mut ours) = (theirs::app(&model)?, our_app(&model)?);
    let mut times = [(); 3].map(|()| Timings::default());
    let mut leads = Vec::new();
    for round in 0..=ROUNDS {
        let [joints, skins, throng] = time_round(&mut theirs, &mut ours);
        // The first round spawns, allocates and looks up names.
        if round > 0 {
            leads.push((joints + skins).div_duration_f64(throng));
            times.iter_mut().zip([joints, skins, throng]).for_each(|(all, time)| all.push(time));
        }
    }
    let difference = difference(&mut theirs, &mut ours)?;
    ensure!(difference < AGREEMENT, "the two sides' matrices differ by {difference}");

    leads.sort_by(f64::total_cmp);
    let [joints, skins, throng] = times.map(|all| all.median() / CHARACTERS as f64);
    let [first, second] = [0, 1].map(|clip| &model.clips[clip]);
    println!(
        "{CHARACTERS} characters of {} joints blend {} ({} curves) and {} ({}), on {}",
        model.joints.len(),
        first.name,
        first.tracks.len(),
        second.name,
        second.tracks.len(),
        Backend::fastest(),
    );
    println!("bevy_animation and transforms {joints:8.0} ns a character");
    println!("its skinning matrices         {skins:8.0}");
    println!("Throng, all told              {throng:8.0}");
    println!("lead: {:.1} ({:.1} to {:.1})", leads[ROUNDS / 2], leads[0], leads[ROUNDS - 1]);
    println!("the matrices' numbers differ by {difference:.5} on average");
    Ok(())
}

/// The model with only its walk and its run, both looping.
fn model() -> Result<Model> {
    let mut model = match std::env::var_os("THRONG_MODEL") {
        Some(path) => throng_bake::import(&[path])?.model,
        None => demo::model(),
    };
    let plainest = |word: &&str| {
        let clips = model.clips.iter().filter(|clip| clip.name.starts_with(word));
        clips.min_by_key(|clip| clip.name.len())
    };
    let looped = |words: &[&str]| {
        let clip = words
            .iter()
            .find_map(plainest)
            .with_context(|| format!("no clip starts with any of {words:?}"))?;
        anyhow::Ok(clip.clone().with_loop_mode(LoopMode::Linear).with_events(Vec::new()))
    };
    model.clips = vec![looped(&["Walk"])?, looped(&["Jog", "Run"])?];
    ensure!(!model.skins.is_empty(), "the model has no skin");
    Ok(model)
}

/// What both sides have. The game moves everyone and changes every blend in each frame.
fn bare_app() -> App {
    let one_thread = TaskPoolThreadAssignmentPolicy {
        min_threads: 1,
        max_threads: 1,
        percent: 1.0,
        on_thread_spawn: None,
        on_thread_destroy: None,
    };
    let task_pool_options = TaskPoolOptions { compute: one_thread, ..default() };
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin { task_pool_options },
        TimePlugin,
        AssetPlugin::default(),
        TransformPlugin,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(STEP))
    .add_systems(Update, |mut characters: Query<(&mut Transform, &mut Blend)>| {
        for (mut transform, mut blend) in &mut characters {
            transform.translation.x += 0.01;
            blend.0 = 0.1 + (blend.0 - 0.099) % 0.8;
        }
    });
    app
}

fn on_one_thread(mut app: App) -> App {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

fn our_app(model: &Model) -> Result<App> {
    let mix = Mix2::new(model.clips[0].name.as_str(), model.clips[1].name.as_str());
    let graph = Graph::new("blend", mix.amount(Blend::NAME).blended()).float(Blend::NAME, 0.0);
    let archive = Archive::from_bytes(&Baker::new(model).graph(graph).bake()?.bytes)?;

    let mut app = bare_app();
    app.add_plugins((CrowdPlugin::default(), PosePlugin::default()));
    app.add_plugins(ParameterPlugin::<Blend>::default());
    let world = app.world_mut();
    let archive = world.resource_mut::<Assets<AnimationArchive>>().add(archive);
    let everyone = Detail::default().with_budget(Budget::Counts { near: CHARACTERS, middle: 0 });
    let crowd = world.spawn((Crowd::new(archive, "blend"), everyone)).id();
    let frustum = PerspectiveProjection::default().compute_frustum(&GlobalTransform::IDENTITY);
    world.spawn((Camera::default(), Projection::default(), frustum));
    for (place, phase, blend) in characters() {
        // Neither side runs Bevy's culling, so all are visible.
        let seen = (CharacterMesh::default(), ViewVisibility::VISIBLE);
        world.spawn((Character(crowd), StartPhase(phase), place, blend, seen));
    }
    Ok(on_one_thread(app))
}

/// The median frame of Bevy's systems, of its skinning matrices, and of ours.
fn time_round(theirs: &mut App, ours: &mut App) -> [Duration; 3] {
    let [mut joints, mut skins, mut throng] = [(); 3].map(|()| Timings::default());
    for _ in 0..FRAMES_A_ROUND {
        joints.time(|| theirs.update());
        skins.time(|| theirs::skin(theirs));
    }
    for _ in 0..FRAMES_A_ROUND {
        throng.time(|| ours.update());
    }
    [joints, skins, throng].map(|times| Duration::from_nanos(times.median() as u64))
}

/// The mean difference between the numbers of the two sides' matrices.
fn difference(theirs: &mut App, ours: &mut App) -> Result<f32> {
    let world = ours.world_mut();
    let (mut poses, mut characters) =
        (world.query::<&Poses>(), world.query::<(&Member, &GlobalTransform)>());
    let poses = poses.single(world)?;
    let mut characters: Vec<_> = characters.iter(world).collect();
    characters.sort_by_key(|(member, _)| member.instance());

    let mut matrices = Vec::new();
    for (&member, body) in characters {
        for rows in poses.matrices(member).context("a character was not posed")? {
            let row = |index: usize| Vec4::from_slice(&rows[4 * index..]);
            matrices.push(
                body.to_matrix() * Mat4::from_cols(row(0), row(1), row(2), Vec4::W).transpose(),
            );
        }
    }
    let expected = theirs::matrices(theirs);
    ensure!(matrices.len() == expected.len(), "the two sides have different numbers of matrices");
    let numbers =
        matrices.iter().zip(expected).flat_map(|(ours, theirs)| (*ours - *theirs).to_cols_array());
    Ok((numbers.map(|number| f64::from(number.abs())).sum::<f64>() / (12 * matrices.len()) as f64)
        as f32)
}
