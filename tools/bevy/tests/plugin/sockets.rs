//! Attachments.

use bevy::prelude::*;
use bevy_throng::Socket;

use crate::game::{Game, assert_near};
use crate::robot::{self, GRAPH, Speed};

fn attach(game: &mut Game, character: Entity, socket: Socket) -> Entity {
    game.world_mut().spawn((socket, ChildOf(character))).id()
}

fn position(game: &Game, entity: Entity) -> Vec3 {
    game.get::<GlobalTransform>(entity).translation()
}

#[test]
fn sockets_show_this_frames_pose_with_no_camera() {
    let mut game = Game::new();
    let swinger = game.play("Swing");
    game.insert(swinger, Transform::from_xyz(0.0, 0.0, 7.0));
    let idler = game.spawn(());
    let offset = Transform::from_xyz(1.0, 0.0, 0.0);
    let hilt = attach(&mut game, swinger, Socket::new("hand"));
    let tip = attach(&mut game, swinger, Socket::new("hand").with_offset(offset));
    let pauldron = attach(&mut game, swinger, Socket::new("shoulder"));
    let lowered = attach(&mut game, idler, Socket::new("hand"));
    for frame in 1..=10 {
        game.run(1);
        let (sin, cos) = (9.0 * frame as f32).to_radians().sin_cos();
        assert_near(position(&game, hilt), [cos, 1.0 + sin, 7.0]);
        assert_near(position(&game, tip), [2.0 * cos, 1.0 + 2.0 * sin, 7.0]);
        assert_near(game.get::<Transform>(tip).rotation * Vec3::X, [cos, sin, 0.0]);
        assert_near(position(&game, pauldron), [0.0, 1.0, 7.0]);
        assert_near(position(&game, lowered), [1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_socket_changes_hands_and_outlasts_a_reload() {
    let mut game = Game::new();
    let (first, second) = (game.spawn(()), game.spawn(Speed(2.0)));
    let sword = attach(&mut game, first, Socket::new("shoulder"));
    game.run(1);
    game.insert(sword, (Socket::new("hand"), ChildOf(second)));
    game.world_mut().despawn(first);
    game.run(1);
    assert_near(position(&game, sword), [1.0, 1.0, 0.4]);

    let mut longer = robot::clips().build().unwrap();
    longer.joints[2].rest.translation.x = 3.0;
    game.replace_archive(&robot::bake(longer.into(), GRAPH));
    game.run(1);
    assert_near(position(&game, sword), [3.0, 1.0, 0.6]);
}

#[test]
fn a_joint_of_no_size_gives_no_nan() {
    let mut game = Game::new();
    let character = game.play("Vanish");
    let sword = attach(&mut game, character, Socket::new("hand"));
    game.run(2);
    let transform = game.get::<Transform>(sword);
    assert!(transform.rotation.is_normalized());
    assert_near(transform.scale, [0.0; 3]);
}

#[test]
fn an_unknown_joint_is_reported_once_with_the_closest() {
    let mut game = Game::new();
    let character = game.spawn(());
    let sword = attach(&mut game, character, Socket::new("hnad"));
    game.run(3);
    game.expect_error(sword, &["\"hnad\"", "\"hand\""]);

    game.world_mut().get_mut::<Socket>(sword).unwrap().joint = "hand".into();
    game.run(1);
    assert_near(position(&game, sword), [1.0, 1.0, 0.0]);
}
