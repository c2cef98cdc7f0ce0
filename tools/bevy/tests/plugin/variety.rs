//! The `Variety` component.

use bevy::prelude::*;
use bevy_throng::Variety;
use bevy_throng::throng::Variation;

use crate::game::{Game, assert_near};
use crate::robot::{self, Speed};

#[test]
fn a_pace_and_a_clip_set_apply_until_the_component_is_removed() {
    let mut game = Game::new();
    let graph = robot::GRAPH.replacen('{', r#"{"clip_sets": {"lame": {"Walk": "Idle"}},"#, 1);
    game.replace_archive(&robot::bake(robot::clips(), &graph));
    let quick = game.spawn((Speed(2.0), Variety::default().with_offset(0.0, 1.5)));
    let lame = game.spawn((Speed(2.0), Variety::default().with_clip_set("lame")));
    game.run(10);
    assert_near(game.get::<Transform>(quick).translation, [0.0, 0.0, 3.0]);
    assert_near(game.get::<Transform>(lame).translation, [0.0; 3]);

    for character in [quick, lame] {
        game.world_mut().entity_mut(character).remove::<Variety>();
    }
    game.run(10);
    assert_near(game.get::<Transform>(quick).translation, [0.0, 0.0, 5.0]);
    assert_near(game.get::<Transform>(lame).translation, [0.0, 0.0, 2.0]);
}

#[test]
fn a_proportion_goes_by_its_name() {
    let mut game = Game::new();
    let long = game.spawn(Variety::default().with_proportion("reach", 3.0));
    let wrong = game.spawn(Variety::default().with_proportion("raech", 3.0));
    game.run(2);
    game.expect_error(wrong, &["raech", "reach"]);

    let (instance, runtime) = (game.instance(long), game.runtime());
    let reach: Variation<f32> = runtime.archive().proportion("reach").unwrap();
    assert_eq!(runtime.variation(instance, reach).unwrap(), 3.0);
}
