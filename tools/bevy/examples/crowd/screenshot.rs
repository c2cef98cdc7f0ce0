//! Drawing one picture, with no window.

use std::time::Duration;

use bevy::app::{PluginGroupBuilder, ScheduleRunnerPlugin};
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_throng::throng::Tier;
use bevy_throng::{Crowd, Poses};

use crate::Options;

/// The crowd gets under way unseen, since a software renderer takes seconds for a frame.
const UNSEEN_FRAMES: u32 = 40;
const SEEN_FRAMES: u32 = 2;

pub fn without_window(plugins: PluginGroupBuilder) -> PluginGroupBuilder {
    let exit_condition = ExitCondition::DontExit;
    plugins
        .disable::<WinitPlugin>()
        .add(ScheduleRunnerPlugin::default())
        .set(WindowPlugin { primary_window: None, exit_condition, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
}

pub fn plugin(app: &mut App) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
        .add_systems(PostStartup, aim)
        .add_systems(Update, shoot.run_if(any_with_component::<Crowd>));
}

fn aim(camera: Single<(&mut Camera, &mut RenderTarget)>, mut images: ResMut<Assets<Image>>) {
    let (mut camera, mut target) = camera.into_inner();
    let film = Image::new_target_texture(1280, 640, TextureFormat::Rgba8UnormSrgb, None);
    *target = images.add(film).into();
    camera.is_active = false;
}

fn shoot(
    mut commands: Commands,
    camera: Single<(&mut Camera, &RenderTarget)>,
    mut frame: Local<u32>,
) {
    let (mut camera, target) = camera.into_inner();
    *frame += 1;
    camera.is_active = (UNSEEN_FRAMES..=UNSEEN_FRAMES + SEEN_FRAMES).contains(&*frame);
    if *frame == UNSEEN_FRAMES + SEEN_FRAMES {
        commands.spawn(Screenshot(target.clone())).observe(save);
        commands.run_system_cached(count_tiers);
    }
}

fn count_tiers(poses: Single<&Poses>) {
    let [near, middle, far] = [Tier::Near, Tier::Middle, Tier::Far].map(|tier| poses.count(tier));
    info!("{near} near, {middle} in the middle and {far} far");
}

fn save(
    shot: On<ScreenshotCaptured>,
    options: Res<Options>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let path = options.screenshot.as_ref().ok_or("no file was named")?;
    exit.write(match shot.image.clone().try_into_dynamic()?.to_rgb8().save(path) {
        Ok(()) => AppExit::Success,
        Err(error) => {
            error!("{}: {error}", path.display());
            AppExit::error()
        }
    });
    Ok(())
}
