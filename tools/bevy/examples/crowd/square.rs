//! The ground, the sun and the camera.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, NotShadowCaster};
use bevy::prelude::*;

const HAZE: Color = Color::srgb(0.8, 0.86, 0.93);
/// How fast the camera circles, in radians a second.
const ORBIT: f32 = 0.03;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(HAZE))
        .insert_resource(GlobalAmbientLight { color: HAZE, brightness: 800.0, ..default() })
        .insert_resource(DirectionalLightShadowMap { size: 4096 })
        .add_systems(Startup, build)
        .add_systems(Update, orbit);
}

fn build(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let sand =
        StandardMaterial { perceptual_roughness: 1.0, ..Color::srgb(0.72, 0.66, 0.56).into() };
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(1000.0)).mesh().subdivisions(20))),
        MeshMaterial3d(materials.add(sand)),
        NotShadowCaster,
    ));
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.94, 0.84),
            illuminance: 4000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 20.0,
            maximum_distance: 80.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(Vec3::new(1.0, -0.9, -0.55), Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        // Bevy's default needs its tables, which are a feature of their own.
        Tonemapping::None,
        DistanceFog {
            color: HAZE,
            falloff: FogFalloff::ExponentialSquared { density: 0.009 },
            ..default()
        },
        Transform::from_xyz(0.0, 5.0, 22.0).looking_at(Vec3::new(0.0, 0.0, 7.0), Vec3::Y),
    ));
}

fn orbit(time: Res<Time>, mut camera: Single<&mut Transform, With<Camera>>) {
    camera.rotate_around(Vec3::ZERO, Quat::from_rotation_y(ORBIT * time.delta_secs()));
}
