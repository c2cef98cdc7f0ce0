//! An app with no window or GPU, whose frames are a tenth of a second.

use std::path::Path;
use std::time::Duration;

use bevy::camera::CameraPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_throng::throng::{self, Archive, EventKind, Instance};
use bevy_throng::{
    AnimationArchive, Character, CharacterEvent, Crowd, CrowdError, CrowdPlugin, Member,
    ParameterPlugin, PosePlugin,
};

use crate::robot::{self, Speed, Swing};

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    pub archive: Handle<AnimationArchive>,
    pub crowd: Entity,
}

impl Game {
    /// With an empty crowd of robots.
    pub fn new() -> Self {
        let mut app = app(AssetPlugin::default());
        let archive = app.world_mut().add_asset(robot::archive());
        Self::of(app, archive)
    }

    /// With an empty crowd that waits for a file.
    pub fn loading(folder: &Path, file: &'static str) -> Self {
        let app = app(AssetPlugin { file_path: folder.to_str().unwrap().into(), ..default() });
        let archive = app.world().load_asset(file);
        Self::of(app, archive)
    }

    fn of(mut app: App, archive: Handle<AnimationArchive>) -> Self {
        let crowd = app.world_mut().spawn(Crowd::new(archive.clone(), "robot")).id();
        Self { app, archive, crowd }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn((Character(self.crowd), bundle)).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.update());
    }

    /// Files load on another thread.
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..30_000 {
            self.update();
            if is_done(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("it never happened");
    }

    pub fn replace_archive(&mut self, bytes: &[u8]) {
        let mut archives = self.app.world_mut().resource_mut::<Assets<AnimationArchive>>();
        archives.insert(&self.archive, Archive::from_bytes(bytes).unwrap().into()).unwrap();
    }

    pub fn runtime(&mut self) -> &mut throng::Crowd {
        let crowd = self.app.world_mut().get_mut::<Crowd>(self.crowd).unwrap();
        crowd.into_inner().runtime_mut().unwrap()
    }

    pub fn instance(&self, character: Entity) -> Instance {
        self.get::<Member>(character).instance()
    }

    /// Its state's name, and its phase in hundredths.
    pub fn state(&mut self, character: Entity) -> (String, i32) {
        let instance = self.instance(character);
        let runtime = self.runtime();
        let graph = runtime.graph(instance).unwrap().unwrap();
        let name = graph.state_info(runtime.state(instance).unwrap()).unwrap().name.into();
        (name, (runtime.phase(instance).unwrap() * 100.0).round() as i32)
    }

    /// Makes it a crowd of players, with one character who has just started a clip.
    pub fn play(&mut self, clip: &str) -> Entity {
        self.insert(self.crowd, Crowd::with_player(self.archive.clone()));
        let character = self.spawn(());
        self.run(1);
        let (instance, runtime) = (self.instance(character), self.runtime());
        runtime.play(instance, runtime.archive().clip(clip).unwrap()).unwrap();
        character
    }

    /// All since the last call.
    pub fn take<M: Message>(&mut self) -> Vec<M> {
        self.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }

    pub fn events(&mut self) -> Vec<(Entity, EventKind, String)> {
        let events = self.take::<CharacterEvent>();
        events.iter().map(|it| (it.character, it.event.kind, it.name().into())).collect()
    }

    /// Asserts that there has been just one, about this entity and with these words.
    #[track_caller]
    pub fn expect_error(&mut self, entity: Entity, words: &[&str]) {
        let errors = self.take::<CrowdError>();
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!(error.entity, entity, "{error:?}");
        assert!(words.iter().all(|word| error.text.contains(word)), "{error:?}");
    }
}

/// No test may leave an error that it did not expect.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take::<CrowdError>(), []);
        }
    }
}

/// Several, however few cores there are. The first app to start decides for all.
pub fn threads() -> TaskPoolPlugin {
    let mut plugin = TaskPoolPlugin::default();
    plugin.task_pool_options.compute.min_threads = 3;
    plugin
}

fn app(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((threads(), TimePlugin, assets, TransformPlugin))
        .add_plugins((MeshPlugin, CameraPlugin, CrowdPlugin::default(), PosePlugin::default()))
        .add_plugins((ParameterPlugin::<Speed>::default(), ParameterPlugin::<Swing>::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
        // Messages are dropped only after fixed steps, so now they wait to be taken.
        .insert_resource(Time::<Fixed>::from_seconds(1e9));
    // The first frame has no length.
    app.update();
    app
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found} is not {expected:?}");
}
