//! Files, good and bad, and reloading them.

use std::fs;

use bevy::prelude::*;
use bevy_throng::throng::EventKind::{SpanBegin, SpanEnd};
use bevy_throng::{Crowd, CrowdError, CrowdLoaded, Member};

use crate::game::{Game, assert_near};
use crate::robot::{self, GRAPH, Speed, Swing};

const FILE: &str = "robot.throng";

fn has_loaded(game: &mut Game) -> bool {
    !game.take::<CrowdLoaded>().is_empty()
}

fn has_failed(game: &mut Game) -> bool {
    !game.world().resource::<Messages<CrowdError>>().is_empty()
}

fn stride(game: &mut Game, character: Entity) -> Vec3 {
    let before = game.get::<Transform>(character).translation;
    game.run(1);
    game.get::<Transform>(character).translation - before
}

#[test]
fn a_file_loads_and_reloads_and_a_damaged_one_changes_nothing() {
    use bevy_throng::throng::glam::Vec3;

    let folder = tempfile::tempdir().unwrap();
    let (path, bytes) = (folder.path().join(FILE), robot::bake(robot::clips(), GRAPH));
    fs::write(&path, &bytes).unwrap();
    let mut game = Game::loading(folder.path(), FILE);
    let (character, crowd) = (game.spawn(Speed(2.0)), game.crowd);
    game.run_until(has_loaded);
    assert_near(stride(&mut game, character), [0.0, 0.0, 0.2]);

    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    game.world().resource::<AssetServer>().reload(FILE);
    game.run_until(has_failed);
    game.expect_error(crowd, &[FILE]);
    assert_near(stride(&mut game, character), [0.0, 0.0, 0.2]);

    let mut clips = robot::clips();
    clips.clip("Crab").translation("root", [(0.0, Vec3::ZERO), (1.0, Vec3::X)]);
    throng_bake::write_files(
        throng_bake::FileKind::ARCHIVE,
        &[(&path, &robot::bake(clips, &GRAPH.replace("Walk", "Crab")))],
    )
    .unwrap();
    game.world().resource::<AssetServer>().reload(FILE);
    game.run_until(has_loaded);
    assert_near(stride(&mut game, character), [0.1, 0.0, 0.0]);
}

#[test]
fn a_bad_file_is_an_error_that_names_it() {
    let mut flipped = robot::bake(robot::clips(), GRAPH);
    *flipped.last_mut().unwrap() ^= 1;
    let cases = [
        (None, "not found"),
        (Some(vec![]), "archive"),
        (Some(vec![7; 4096]), "archive"),
        (Some(flipped), "checksum"),
    ];
    for (bytes, cause) in cases {
        let folder = tempfile::tempdir().unwrap();
        bytes.into_iter().for_each(|bytes| fs::write(folder.path().join(FILE), bytes).unwrap());
        let mut game = Game::loading(folder.path(), FILE);
        let (character, crowd) = (game.spawn(Speed(2.0)), game.crowd);
        game.run_until(has_failed);
        game.run(3);
        game.expect_error(crowd, &[FILE, cause]);
        assert!(game.world().get::<Member>(character).is_none());

        let latecomer = Crowd::new(game.archive.clone(), "robot");
        let latecomer = game.world_mut().spawn(latecomer).id();
        game.run(3);
        game.expect_error(latecomer, &[FILE, cause]);

        let replacement = Crowd::with_player(game.archive.clone());
        game.insert(crowd, replacement);
        game.run(3);
        game.expect_error(crowd, &[FILE, cause]);
    }
}

#[test]
fn a_reload_keeps_states_and_spans_and_fires_no_trigger_again() {
    let mut game = Game::new();
    let character = game.spawn(Swing);
    game.run(4);
    let (instance, (_, phase)) = (game.instance(character), game.state(character));

    // It sorts first, so every id changes.
    let mut clips = robot::clips();
    clips.clip("Aardvark").length(1.0).call(0.5, "aardvark");
    game.replace_archive(&robot::bake(clips, GRAPH));
    game.run(1);
    assert!(game.runtime().archive().clip("Aardvark").is_ok());
    assert_eq!(game.instance(character), instance);
    assert_eq!(game.state(character), ("swing".into(), phase + 10));

    game.run(40);
    let hitbox = |kind| (character, kind, "hitbox".into());
    assert_eq!(game.events(), [hitbox(SpanBegin), hitbox(SpanEnd)]);
}

#[test]
fn a_reload_tells_what_was_lost_and_ends_its_spans_by_their_old_names() {
    let mut game = Game::new();
    let character = game.spawn(Swing);
    game.run(4);
    game.events();
    game.take::<CrowdLoaded>();

    let mut clips = robot::clips();
    clips.rename("Swing", "Wave").clip("Aardvark").length(1.0).call(0.5, "aardvark");
    let graph = GRAPH.replace(r#""swing", "clip": "Swing""#, r#""wave", "clip": "Wave""#);
    let graph = graph
        .replace(r#""to": "swing""#, r#""to": "wave""#)
        .replace(r#""from": "swing""#, r#""from": "wave""#);
    game.replace_archive(&robot::bake(clips, &graph));
    game.run(1);
    assert_eq!(game.events(), [(character, SpanEnd, "hitbox".into())]);
    let loads = game.take::<CrowdLoaded>();
    assert!(loads[0].lost.iter().any(|loss| loss.to_string().contains("\"swing\"")), "{loads:?}");
    assert_eq!(game.state(character).0, "move");
}

#[test]
fn a_reload_without_the_graph_is_refused() {
    let mut game = Game::new();
    let (character, crowd) = (game.spawn(Speed(2.0)), game.crowd);
    game.run(1);
    game.replace_archive(&robot::bake(robot::clips(), &GRAPH.replace("robot", "droid")));
    game.run(3);
    game.expect_error(crowd, &["\"robot\""]);
    assert_near(stride(&mut game, character), [0.0, 0.0, 0.2]);
}

#[test]
fn an_unknown_graph_is_reported_with_the_closest_and_waited_for() {
    let mut game = Game::new();
    let (crowd, misspelt) = (game.crowd, Crowd::new(game.archive.clone(), "robbot"));
    game.insert(crowd, misspelt);
    let character = game.spawn(Speed(2.0));
    game.run(3);
    game.expect_error(crowd, &["\"robbot\"", "\"robot\""]);

    game.replace_archive(&robot::bake(robot::clips(), &GRAPH.replace("robot", "robbot")));
    assert_near(stride(&mut game, character), [0.0, 0.0, 0.2]);
}
