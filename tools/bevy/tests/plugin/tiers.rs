//! Culling and tiers, from real cameras.

use std::f32::consts::PI;
use std::time::Duration;

use bevy::camera::Viewport;
use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::prelude::*;
use bevy_throng::throng::Budget;
use bevy_throng::throng::Tier::{self, Culled, Far, Middle, Near};
use bevy_throng::{Character, CharacterMesh, Crowd, Detail, Member, Poses, crowd_mesh};

use crate::game::{Game, assert_near};
use crate::robot::Speed;

fn body() -> impl Bundle {
    (Mesh3d::default(), CharacterMesh::default())
}

/// One near and one in the middle, and a camera at the origin that looks along −Z.
fn stage() -> (Game, Entity) {
    let mut game = Game::new();
    let budget = Budget::Counts { near: 1, middle: 1 };
    game.insert(game.crowd, Detail::default().with_budget(budget).with_subset("arm"));
    let camera = game.world_mut().spawn(Camera3d::default()).id();
    (game, camera)
}

fn spawn_at<const N: usize>(game: &mut Game, depths: [f32; N]) -> [Entity; N] {
    depths.map(|z| game.spawn((body(), Transform::from_xyz(0.0, 0.0, z))))
}

fn tiers<const N: usize>(game: &mut Game, characters: [Entity; N]) -> [Tier; N] {
    game.run(1);
    characters.map(|character| game.get::<Poses>(game.crowd).tier(*game.get(character)))
}

#[test]
fn tiers_go_by_size_on_screen_in_the_same_frame() {
    let (mut game, camera) = stage();
    let all = spawn_at(&mut game, [-40.0, -10.0, -20.0, 30.0]);
    assert_eq!(tiers(&mut game, all), [Far, Near, Middle, Culled]);
    let matrices =
        |it| Some(game.get::<Poses>(game.crowd).matrices(*game.get::<Member>(it))?.len());
    assert_eq!(all.map(matrices), [None, Some(3), Some(2), None]);

    game.insert(all[0], Transform::from_xyz(0.0, 0.0, -40.0).with_scale(Vec3::splat(8.0)));
    assert_eq!(tiers(&mut game, all), [Near, Middle, Far, Culled]);

    game.insert(camera, Transform::from_rotation(Quat::from_rotation_y(PI)));
    assert_eq!(tiers(&mut game, all), [Culled, Culled, Culled, Near]);
}

#[test]
fn every_active_camera_counts() {
    let (mut game, _) = stage();
    let all = spawn_at(&mut game, [-10.0, 30.0]);
    let behind = Transform::from_xyz(0.0, 0.0, 25.0).looking_to(Vec3::Z, Vec3::Y);
    let second = game.world_mut().spawn((Camera3d::default(), behind)).id();
    assert_eq!(tiers(&mut game, all), [Middle, Near]);
    game.insert(second, Camera { is_active: false, ..default() });
    assert_eq!(tiers(&mut game, all), [Near, Culled]);
}

#[test]
fn a_camera_counts_by_its_pixels_and_only_for_its_layers() {
    let of_height = |pixels| {
        let viewport = Viewport { physical_size: UVec2::splat(pixels), ..default() };
        Camera { viewport: Some(viewport), ..default() }
    };
    let (mut game, first) = stage();
    game.insert(first, of_height(1000));
    let all = spawn_at(&mut game, [-20.0, -40.0]);
    let close = Transform::from_xyz(0.0, 0.0, -35.0);
    let second = game.world_mut().spawn((Camera3d::default(), close, of_height(100))).id();
    assert_eq!(tiers(&mut game, all), [Near, Middle]);
    game.insert(second, of_height(1000));
    assert_eq!(tiers(&mut game, all), [Middle, Near]);
    game.insert(second, RenderLayers::layer(1));
    assert_eq!(tiers(&mut game, all), [Near, Middle]);
    game.insert(all[1], RenderLayers::layer(1));
    assert_eq!(tiers(&mut game, all), [Middle, Near]);
}

#[test]
fn a_rider_whose_crowd_has_not_loaded_is_no_mesh_of_its_mount() {
    let (mut game, _) = stage();
    let mount = game.spawn(Transform::from_xyz(0.0, 0.0, -10.0));
    let riders = game.world_mut().spawn(Crowd::with_player(Handle::default())).id();
    let rider = game.world_mut().spawn((Character(riders), body(), ChildOf(mount))).id();
    assert_eq!(tiers(&mut game, [mount]), [Culled]);
    let crowd = game.crowd;
    game.insert(rider, Character(crowd));
    assert_eq!(tiers(&mut game, [mount, rider]), [Culled, Near]);
}

#[test]
fn one_who_is_drawn_though_out_of_view_is_posed_but_ranks_last() {
    let (mut game, _) = stage();
    let all = spawn_at(&mut game, [10.0, -30.0, -60.0]);
    // As when a light sees it.
    game.insert(all[0], NoFrustumCulling);
    assert_eq!(tiers(&mut game, all), [Far, Near, Middle]);
}

#[test]
fn an_arm_that_reaches_into_view_is_not_culled() {
    let (mut game, _) = stage();
    // The view is 4.14 m to either side there.
    let all = [-4.9, -9.0].map(|x| game.spawn((body(), Transform::from_xyz(x, 0.0, -10.0))));
    assert_eq!(tiers(&mut game, all), [Near, Culled]);
}

#[test]
fn a_childs_mesh_counts_and_a_hidden_one_does_not() {
    let (mut game, _) = stage();
    let character = game.spawn((Transform::from_xyz(0.0, 0.0, -10.0), children![body()]));
    assert_eq!(tiers(&mut game, [character]), [Near]);
    game.insert(character, Visibility::Hidden);
    assert_eq!(tiers(&mut game, [character]), [Culled]);
}

#[test]
fn a_budget_can_change_and_be_a_time() {
    let (mut game, _) = stage();
    let (all, crowd) = (spawn_at(&mut game, [-10.0, -20.0, -30.0]), game.crowd);
    game.run(1);
    let budget = Budget::Time { time: Duration::from_nanos(1), middle_per_near: 0 };
    game.world_mut().get_mut::<Detail>(crowd).unwrap().budget = budget;
    assert_eq!(tiers(&mut game, all), [Near; 3]);
    game.run(20);
    assert_eq!(tiers(&mut game, all), [Near, Far, Far]);
}

#[test]
fn only_a_crowd_with_meshes_is_posed() {
    let mut game = Game::new();
    game.world_mut().spawn(Camera3d::default());
    game.spawn(());
    game.run(2);
    assert!(game.world().get::<Poses>(game.crowd).is_none());
    let all = spawn_at(&mut game, [-10.0]);
    game.run(1);
    assert_eq!(tiers(&mut game, all), [Near]);
}

#[test]
fn neighbours_of_different_crowds_are_each_steered_moved_and_posed_by_their_own() {
    let (mut game, _) = stage();
    let other = Crowd::new(game.archive.clone(), "robot");
    let crowds = [game.crowd, game.world_mut().spawn(other).id()];
    let all = [(0, 0.0), (1, 2.0), (0, 1.0), (1, 0.0)].map(|(crowd, speed)| {
        let place = Transform::from_xyz(0.0, 0.0, -20.0);
        game.world_mut().spawn((Character(crowds[crowd]), Speed(speed), body(), place)).id()
    });
    game.run(5);
    for (character, z) in all.into_iter().zip([-20.0, -19.0, -19.5, -20.0]) {
        assert_near(game.get::<Transform>(character).translation, [0.0, 0.0, z]);
        let member = *game.get::<Member>(character);
        assert_ne!(game.get::<Poses>(member.crowd()).tier(member), Culled);
    }
    assert_eq!(crowds.map(|crowd| game.get::<Poses>(crowd).count(Near)), [1, 2]);
}

#[test]
fn bad_detail_is_reported_once_and_can_be_mended() {
    let cases = [
        (Detail::default().with_skin(3), "no skin 3"),
        (Detail::default().with_subset("arms"), "\"arm\""),
        (Detail::default().with_frame_rate(f32::NAN), "NaN"),
        (Detail::default().with_margin(-1.0), "margin"),
    ];
    let (mut game, _) = stage();
    let (all, crowd) = (spawn_at(&mut game, [-10.0]), game.crowd);
    for (detail, cause) in cases {
        game.insert(crowd, detail);
        game.run(2);
        assert_eq!(tiers(&mut game, all), [Culled]);
        game.expect_error(crowd, &[cause]);
        game.insert(crowd, Detail::default());
        assert_eq!(tiers(&mut game, all), [Near]);
    }
}

#[test]
fn a_mesh_with_no_skin_is_refused() {
    let error = crowd_mesh(&Cuboid::default().into()).unwrap_err();
    assert!(error.to_string().contains("it has no joints"), "{error}");
}

#[test]
fn a_far_tier_that_outgrows_the_device_falls_back_to_records() {
    let (mut game, _) = stage();
    let all = spawn_at(&mut game, [-40.0, -10.0, -20.0]);
    assert_eq!(tiers(&mut game, all), [Far, Near, Middle]);
    assert!(!game.get::<Poses>(game.crowd).uses_records());

    // With no renderer, a binding has 128 MiB, and each of these takes 136 bytes.
    let crowd = game.crowd;
    game.world_mut().get_mut::<Crowd>(crowd).unwrap().runtime_mut().unwrap().spawn_many(1_000_000);
    assert_eq!(tiers(&mut game, all), [Far, Near, Middle]);
    assert!(game.get::<Poses>(game.crowd).uses_records());
}
