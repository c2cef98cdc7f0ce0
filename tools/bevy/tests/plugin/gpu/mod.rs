//! What Bevy's renderer really draws, against skinning on the CPU. It needs a GPU, or Mesa's
//! software Vulkan.

mod probe;
mod reference;

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_throng::throng::{Archive, Budget, Instance, Selection, Tier, Time};
use bevy_throng::{
    AnimationArchive, Character, Crowd, CrowdError, CrowdMaterial, CrowdMaterialPlugin, Detail,
    InPlace, Member, ParameterPlugin, Poses, Skinning, StartPhase, ThrongPlugins, crowd_mesh,
};
use fastrand::Rng;
use throng_bake::model::{Curve, MorphSet, Track};
use throng_bake::{Baker, GraphSource, RootAxes, Subset};
use throng_cli::demo;

use self::probe::Probe;
use self::reference::{MORPHS, SUBSET, Vertex};
use crate::robot::Speed;

const MOST_CHARACTERS: usize = 60;
/// How far a position may be out in metres, or a unit vector. It allows for rounding 20 m from the
/// origin.
const FROM_PALETTES: f32 = 2e-5;
/// Records also cut the corners between a texture's frames, which at this rate are slight.
const FROM_RECORDS: f32 = 5e-4;
const FRAME_RATE: f32 = 960.0;

struct Stage {
    app: App,
    archive: Handle<AnimationArchive>,
    crowd: Entity,
    cloud: Vec<Vertex>,
    body: (Mesh3d, MeshMaterial3d<CrowdMaterial<Probe>>),
    probe: Probe,
    rng: Rng,
    /// For each tier, with records and without.
    worst: BTreeMap<(Tier, bool), f32>,
    /// Where each character's points were drawn in the last frame, and how many have been found there again.
    drawn: BTreeMap<Instance, Vec<Vec3>>,
    moved: usize,
    newcomers: Vec<Entity>,
}

fn bake(left_out: &str) -> Archive {
    let mut model = demo::model();
    model.clips.retain(|clip| ["Idle", "Walk", "Run"].contains(&clip.name.as_str()));
    model.morph_sets =
        vec![MorphSet::new("cape", vec![0.0; 3]), MorphSet::new("face", vec![0.25; MORPHS])];
    for clip in &mut model.clips {
        let curve =
            Curve::linear([(Time::ZERO, 0.0), (Time::from_millis(300), 1.0), (clip.length, 0.0)]);
        clip.tracks.push(Track::MorphWeight { set: 1, target: 1, curve });
    }
    let graph = r#"{ "id": "gait", "initial": "move", "states": [{ "id": "move", "blend_param": "speed", "blend": [
        { "clip": "Idle", "at": 0 }, { "clip": "Walk", "at": 1 }, { "clip": "Run", "at": 2 }] }] }"#;
    let baker = Baker::new(&model).graph(GraphSource::parse(graph).unwrap());
    let baker = baker.root_motion(demo::ROOT_JOINT, RootAxes::ALL);
    Archive::from_bytes(&baker.subset(SUBSET, Subset::without([left_out])).bake().unwrap().bytes)
        .unwrap()
}

fn app() -> App {
    let exit_condition = ExitCondition::DontExit;
    let plugins = DefaultPlugins
        .set(crate::game::threads())
        .set(WindowPlugin { primary_window: None, exit_condition, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, ThrongPlugins, CrowdMaterialPlugin::<Probe>::default()))
        .add_plugins(ParameterPlugin::<Speed>::default())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(73_100)));
    app.finish();
    app.cleanup();

    let film = Image::new_target_texture(256, 256, TextureFormat::Rgba8UnormSrgb, None);
    let film = RenderTarget::from(app.world_mut().add_asset::<Image>(film));
    let eye = Transform::from_xyz(0.0, 1.0, 20.0);
    let passes = (DepthPrepass, MotionVectorPrepass, NormalPrepass, Msaa::Off, Tonemapping::None);
    app.world_mut().spawn((Camera3d::default(), film, eye, passes));
    app
}

impl Stage {
    fn new() -> Self {
        let mut app = app();
        let world = app.world_mut();
        let cloud = reference::cloud(demo::model().joints.len() as u16);
        let archive = world.resource::<Assets<AnimationArchive>>().reserve_handle();
        let detail = Detail::default()
            .with_budget(Budget::Counts { near: 3, middle: 3 })
            .with_subset(SUBSET)
            .with_frame_rate(FRAME_RATE);
        let crowd = world.spawn((Crowd::new(archive.clone(), "gait"), detail)).id();
        let probe = Probe::new(world, MOST_CHARACTERS, cloud.len());
        let material = CrowdMaterial { base: probe.clone(), extension: Skinning::new(crowd) };
        let mesh = crowd_mesh(&reference::mesh(&cloud)).unwrap();
        let body = (Mesh3d(world.add_asset(mesh)), MeshMaterial3d(world.add_asset(material)));
        Self {
            app,
            archive,
            crowd,
            cloud,
            body,
            probe,
            rng: Rng::with_seed(0),
            worst: default(),
            drawn: default(),
            moved: 0,
            newcomers: Vec::new(),
        }
    }

    fn load(&mut self, archive: Archive) {
        let mut archives = self.app.world_mut().resource_mut::<Assets<AnimationArchive>>();
        archives.insert(&self.archive, archive.into()).unwrap();
    }

    /// Each is turned, and scaled unevenly. Every other one has its mesh on a child.
    fn spawn(&mut self, count: usize) -> Vec<Entity> {
        let spawn = |index| {
            let [x, z, turn, girth, speed, phase] = [(); 6].map(|()| self.rng.f32());
            let place = Transform::from_xyz(6.0 * x - 3.0, 0.0, -10.0 * z)
                .with_rotation(Quat::from_rotation_y(6.0 * turn))
                .with_scale(Vec3::new(0.8 + 0.4 * girth, 1.0, 1.0));
            let gait = (Speed(2.0 * speed), StartPhase(phase.into()), InPlace);
            let mut character = self.app.world_mut().spawn((Character(self.crowd), place, gait));
            if index % 2 == 0 {
                character.insert(self.body.clone()).id()
            } else {
                character.with_child(self.body.clone()).id()
            }
        };
        self.newcomers = (0..count).map(spawn).collect();
        self.newcomers.clone()
    }

    /// Draws one frame, and checks every point of every character in both passes. Returns how many
    /// are near, in the middle, far and culled.
    #[track_caller]
    fn check_frame(&mut self) -> [usize; 4] {
        self.probe.take(self.app.world());
        self.app.update();
        assert_eq!(self.app.should_exit(), None, "the renderer failed");
        let world = self.app.world_mut();
        assert!(world.resource::<Messages<CrowdError>>().is_empty());
        let (drawn, mut counts) = (self.probe.take(world), [0; 4]);
        let (before, uses_records) = (
            std::mem::take(&mut self.drawn),
            world.get::<Poses>(self.crowd).unwrap().uses_records(),
        );

        let mut characters = world.query::<(Entity, &Member, &GlobalTransform)>();
        for (entity, member, body) in
            Vec::from_iter(characters.iter(world).map(|it| (it.0, *it.1, *it.2)))
        {
            let tier = world.get::<Poses>(self.crowd).unwrap().tier(member);
            counts[Tier::Near as usize - tier as usize] += 1;
            let drawn = &drawn[member.instance().slot() * self.cloud.len()..][..self.cloud.len()];
            if tier == Tier::Culled {
                assert!(drawn.iter().all(|passes| *passes == [[[0.0; 4]; 4]; 2]));
                continue;
            }
            let mut crowd = world.get_mut::<Crowd>(self.crowd).unwrap();
            let (runtime, instance, is_recorded) = (
                crowd.runtime_mut().unwrap(),
                member.instance(),
                uses_records && tier == Tier::Far,
            );
            let (matrices, mut morphs) =
                (reference::matrices(runtime, instance, tier, is_recorded), [0.0; 3 + MORPHS]);
            runtime.morph_weights(Selection::Compacted(&[instance]), &mut morphs).unwrap();
            let tolerance = if is_recorded { FROM_RECORDS } else { FROM_PALETTES };
            let skinned =
                |vertex: &Vertex, morphs| vertex.skinned(body.to_matrix(), &matrices, morphs);
            let morphs = [morphs[3], morphs[4]];
            for (vertex, passes) in self.cloud.iter().zip(drawn) {
                // Bevy does not morph a mesh in its first frame.
                let expected = skinned(
                    vertex,
                    if self.newcomers.contains(&entity) { [0.0; MORPHS] } else { morphs },
                );
                for (found, expected) in passes.iter().flat_map(|pass| pass.iter().zip(expected)) {
                    let error = Vec3::from_slice(found).distance(expected);
                    assert!(error < tolerance, "{tier:?}: {passes:?} lacks {expected}");
                    let worst = self.worst.entry((tier, is_recorded)).or_default();
                    *worst = worst.max(error);
                }
            }

            // A point comes from where it was drawn. If the frame before is gone, no limb moves.
            let [now, previous] = [0, 3]
                .map(|part| Vec::from_iter(drawn.iter().map(|it| Vec3::from_slice(&it[1][part]))));
            let are_at = |points: &Vec<Vec3>| {
                points.iter().zip(&previous).all(|(a, b)| a.distance(*b) < tolerance)
            };
            let has_moved = before.get(&instance).is_some_and(are_at);
            assert!(has_moved != are_at(&now) || before.is_empty(), "{tier:?}");
            self.moved += usize::from(has_moved);
            self.drawn
                .insert(instance, self.cloud.iter().map(|it| skinned(it, morphs)[0]).collect());
        }
        self.newcomers.clear();
        counts
    }
}

/// One test, since a renderer takes seconds to start.
#[test]
fn the_gpu_skins_as_the_cpu_does_in_every_tier_and_through_every_change() {
    let mut stage = Stage::new();
    let first = stage.spawn(10);
    (0..4).for_each(|_| stage.app.update());
    assert_eq!(stage.check_frame(), [0; 4]);

    // The archive comes after the characters and their material, as a file would.
    stage.load(bake("thumb_*"));
    (0..2).for_each(|_| stage.app.update());
    for _ in 0..5 {
        assert_eq!(stage.check_frame(), [3, 3, 4, 0]);
    }
    assert_eq!(stage.moved, 40);

    // Everyone changes tier, and goes on from where they were.
    for (near, middle) in [(0, 0), (10, 0), (0, 10), (3, 3)] {
        stage.app.world_mut().get_mut::<Detail>(stage.crowd).unwrap().budget =
            Budget::Counts { near, middle };
        assert_eq!(stage.check_frame(), [near, middle, 10 - near - middle, 0]);
    }
    assert_eq!(stage.moved, 80);

    // One leaves the view and one the crowd, and a newcomer takes the slot.
    stage.app.world_mut().entity_mut(first[0]).insert(Transform::from_xyz(0.0, 0.0, 50.0));
    stage.app.world_mut().despawn(first[1]);
    stage.spawn(1);
    assert_eq!(stage.check_frame(), [3, 3, 3, 1]);

    // The buffer is outgrown.
    stage.spawn(MOST_CHARACTERS - 10);
    stage.app.world_mut().get_mut::<Detail>(stage.crowd).unwrap().budget =
        Budget::Counts { near: 20, middle: 20 };
    assert_eq!(stage.check_frame(), [20, 20, 19, 1]);

    // A new bake has other stand-ins.
    stage.load(bake("forearm.*"));
    for _ in 0..2 {
        assert_eq!(stage.check_frame(), [20, 20, 19, 1]);
    }
    stage.app.world_mut().get_mut::<Detail>(stage.crowd).unwrap().records = true;
    for _ in 0..3 {
        assert_eq!(stage.check_frame(), [20, 20, 19, 1]);
    }
    assert_eq!(stage.worst.len(), 4);
    println!("the worst errors: {:?}", stage.worst);

    // One changes crowd, and keeps the material of the last.
    let other = stage.app.world_mut().spawn(Crowd::new(stage.archive.clone(), "gait")).id();
    stage.app.world_mut().entity_mut(first[2]).insert(Character(other));
    for expected in [&first[2..3], &[]] {
        stage.app.update();
        let mut errors = stage.app.world_mut().resource_mut::<Messages<CrowdError>>();
        assert_eq!(Vec::from_iter(errors.drain().map(|error| error.entity)), expected);
    }
}
