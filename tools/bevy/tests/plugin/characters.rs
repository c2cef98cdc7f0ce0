//! Joining and leaving, parameters, events and root motion.

use std::f32::consts::FRAC_PI_2;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_throng::throng::EventKind::{Method, SpanBegin, SpanEnd};
use bevy_throng::throng::{self, Argument};
use bevy_throng::{
    Character, CharacterEvent, Crowd, InPlace, Member, Parameter, ParameterPlugin, StartPhase,
};

use crate::game::{Game, assert_near};
use crate::robot::{self, Speed, Swing};

#[test]
fn a_character_is_one_entity() {
    let mut game = Game::new();
    game.run(1);
    let before = game.world().entities().count_spawned();
    (0..100).for_each(|_| _ = game.spawn(()));
    game.run(2);
    assert_eq!(game.runtime().len(), 100);
    assert_eq!(game.world().entities().count_spawned(), before + 100);
}

#[test]
fn another_crowds_member_is_refused() {
    let mut game = Game::new();
    let twin = Crowd::new(game.archive.clone(), "robot");
    let twin = game.world_mut().spawn(twin).id();
    let (own, stranger) = (game.spawn(()), game.world_mut().spawn(Character(twin)).id());
    game.run(2);
    let [own, stranger] = [own, stranger].map(|it| game.get::<Member>(it).instance());
    assert_eq!(own.to_bits(), stranger.to_bits());
    assert!(game.runtime().contains(own) && !game.runtime().contains(stranger));
}

#[test]
fn root_motion_follows_the_characters_facing_and_size() {
    let mut game = Game::new();
    let turned = Transform::from_xyz(5.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let plain = game.spawn(Speed(2.0));
    let giant = game.spawn((Speed(2.0), turned.with_scale(Vec3::splat(3.0))));
    let held = game.spawn((Speed(2.0), InPlace));
    game.run(15);
    assert_near(game.get::<GlobalTransform>(plain).translation(), [0.0, 0.0, 3.0]);
    assert_near(game.get::<GlobalTransform>(giant).translation(), [14.0, 0.0, 0.0]);
    assert_eq!(*game.get::<Transform>(held), Transform::IDENTITY);
}

#[test]
fn a_crowd_that_is_shared_among_threads_moves_everyone() {
    let mut game = Game::new();
    let all = Vec::from_iter((0..1000).map(|index| game.spawn(Speed((index % 2 * 2) as f32))));
    game.run(5);
    for (index, &character) in all.iter().enumerate() {
        assert_near(game.get::<Transform>(character).translation, [0.0, 0.0, (index % 2) as f32]);
    }
    assert_eq!(game.events().len(), 500);
}

#[test]
fn root_motion_turns_a_player() {
    let mut game = Game::new();
    let character = game.play("Turn");
    game.run(12);
    assert_near(game.get::<Transform>(character).rotation * Vec3::Z, [1.0, 0.0, 0.0]);
}

#[test]
fn a_changed_parameter_tells_in_the_same_frame_and_standing_touches_no_transform() {
    let mut game = Game::new();
    let character = game.spawn(Speed(2.0));
    game.run(3);
    game.world_mut().get_mut::<Speed>(character).unwrap().0 = 0.0;
    let changed =
        |game: &Game| game.world().entity(character).get_ref::<Transform>().unwrap().last_changed();
    let before = changed(&game);
    game.run(3);
    assert_near(game.get::<Transform>(character).translation, [0.0, 0.0, 0.6]);
    assert_eq!(changed(&game), before);
}

#[test]
fn a_trigger_fires_once_each_time_that_it_is_inserted() {
    let mut game = Game::new();
    let character = game.spawn(());
    for _ in 0..2 {
        game.insert(character, Swing);
        game.run(40);
        let hitbox = |kind| (character, kind, "hitbox".into());
        assert_eq!(game.events(), [hitbox(SpanBegin), hitbox(SpanEnd)]);
    }
}

#[test]
fn an_event_has_its_character_and_arguments_and_comes_by_phase() {
    let mut game = Game::new();
    let (late, early) = (game.spawn(Speed(2.0)), game.spawn((Speed(2.0), StartPhase(0.2))));
    game.run(1);
    let events = game.take::<CharacterEvent>();
    let [event] = &events[..] else { panic!("{events:?}") };
    assert_eq!((event.character, event.name(), event.target()), (early, "footstep", "."));
    assert_eq!(event.arguments(), [Argument::from("left")]);
    game.run(2);
    assert_eq!(game.events(), [(late, Method, "footstep".into())]);
}

#[test]
fn however_a_character_leaves_its_span_ends_and_its_slot_is_freed() {
    let ways: [fn(EntityWorldMut); 4] = [
        |character| character.despawn(),
        |mut character| _ = character.remove::<Character>(),
        |mut character| _ = character.clear(),
        |mut character| {
            character.insert(Disabled);
            character.despawn();
        },
    ];
    for leave in ways {
        let mut game = Game::new();
        let leaver = game.spawn(Swing);
        game.run(4);
        assert_eq!(game.events(), [(leaver, SpanBegin, "hitbox".into())]);

        leave(game.world_mut().entity_mut(leaver));
        let heir = game.spawn(());
        game.run(1);
        assert_eq!(game.events(), [(leaver, SpanEnd, "hitbox".into())]);
        assert_eq!((game.runtime().len(), game.instance(heir).slot()), (1, 0));
        assert_eq!(game.state(heir), ("move".into(), 10));
    }
}

#[test]
fn a_disabled_character_stands_still_and_can_be_steered() {
    let mut game = Game::new();
    let character = game.spawn(Speed(2.0));
    game.run(1);
    game.insert(character, Disabled);
    game.run(5);
    assert_eq!((game.state(character).1, game.events()), (10, vec![]));

    game.insert(character, Speed(1.0));
    game.run(1);
    game.world_mut().entity_mut(character).remove::<Disabled>();
    game.run(2);
    assert_near(game.get::<Transform>(character).translation, [0.0, 0.0, 0.4]);
}

#[test]
fn a_disabled_crowd_loses_those_who_leave_and_ends_its_spans_when_it_goes() {
    let mut game = Game::new();
    let (leaver, stayer, crowd) = (game.spawn(()), game.spawn(Swing), game.crowd);
    game.run(4);
    game.events();
    game.insert(crowd, Disabled);
    game.world_mut().despawn(leaver);
    assert_eq!(game.runtime().len(), 1);
    game.world_mut().despawn(crowd);
    assert_eq!(game.events(), [(stayer, SpanEnd, "hitbox".into())]);
}

#[test]
fn a_character_moves_to_another_crowd_with_its_parameters() {
    let mut game = Game::new();
    let (character, other) = (game.spawn(Speed(2.0)), Crowd::new(game.archive.clone(), "robot"));
    let other = game.world_mut().spawn(other).id();
    game.run(2);
    game.insert(character, Character(other));
    game.run(3);
    assert_eq!(game.get::<Member>(character).crowd(), other);
    assert!(game.runtime().is_empty());
    assert_near(game.get::<Transform>(character).translation, [0.0, 0.0, 1.0]);
}

#[test]
fn a_clone_is_a_character_of_its_own() {
    let mut game = Game::new();
    let original = game.spawn(());
    game.run(1);
    let clone = game.world_mut().entity_mut(original).clone_and_spawn();
    game.run(1);
    assert_ne!(game.instance(clone), game.instance(original));
}

#[test]
fn despawning_a_crowd_despawns_its_characters_and_ends_their_spans() {
    let mut game = Game::new();
    let (character, crowd) = (game.spawn(Swing), game.crowd);
    game.run(4);
    game.events();
    game.world_mut().despawn(crowd);
    game.run(1);
    assert!(game.world().get_entity(character).is_err());
    assert_eq!(game.events(), [(character, SpanEnd, "hitbox".into())]);
}

#[test]
fn characters_join_a_crowd_that_replaces_theirs() {
    let ways: [fn(EntityWorldMut, Crowd); 2] = [
        |mut entity, crowd| _ = entity.insert(crowd),
        |mut entity, crowd| *entity.get_mut::<Crowd>().unwrap() = crowd,
    ];
    for replace in ways {
        let mut game = Game::new();
        let (character, crowd) = (game.spawn(Speed(2.0)), game.crowd);
        game.run(5);
        let replacement = Crowd::new(game.archive.clone(), "robot");
        replace(game.world_mut().entity_mut(crowd), replacement);
        let newcomer = game.spawn(());
        game.run(2);
        assert_ne!(game.instance(newcomer), game.instance(character));
        assert_eq!(game.state(character), ("move".into(), 20));
        assert_near(game.get::<Transform>(character).translation, [0.0, 0.0, 1.4]);
    }
}

#[derive(Component)]
struct Aim(Vec2);

impl Parameter for Aim {
    const NAME: &str = "aim";
    type Value = Vec2;

    fn value(&self) -> Vec2 {
        self.0
    }
}

#[test]
fn a_parameter_that_is_missing_is_reported_once_and_set_when_a_reload_brings_it() {
    let mut game = Game::new();
    game.add_plugins(ParameterPlugin::<Aim>::default());
    let crowd = game.crowd;
    let declare = |entry| {
        let graph =
            robot::GRAPH.replace(r#""parameters": ["#, &format!(r#""parameters": [{entry},"#));
        robot::bake(robot::clips(), &graph)
    };
    (0..3).for_each(|_| _ = game.spawn(Aim(Vec2::new(1.0, 2.0))));
    game.run(3);
    game.expect_error(crowd, &["parameter", "\"aim\""]);

    game.replace_archive(&declare(r#"{ "name": "aim", "kind": "Float" }"#));
    game.run(3);
    game.expect_error(crowd, &["\"aim\" is a Float"]);

    game.replace_archive(&declare(r#"{ "name": "aim", "kind": "Vec2" }"#));
    game.run(1);
    let runtime = game.runtime();
    let aim = runtime.archive().graph("robot").unwrap().parameter::<throng::glam::Vec2>("aim");
    assert_eq!(runtime.column(aim.unwrap()).unwrap(), [[1.0, 2.0].into(); 3]);
}

#[test]
fn a_bad_number_is_one_characters_error() {
    let mut game = Game::new();
    let (bad, good) = (game.spawn(Speed(f32::NAN)), game.spawn(Speed(2.0)));
    game.run(5);
    game.expect_error(bad, &["\"speed\" cannot be NaN"]);
    assert_near(game.get::<Transform>(good).translation, [0.0, 0.0, 1.0]);

    let bad = game.spawn(StartPhase(7.0));
    game.run(2);
    game.expect_error(bad, &["phase", "7"]);
}

#[test]
fn a_character_of_what_is_no_crowd_is_reported() {
    let mut game = Game::new();
    let bystander = game.world_mut().spawn_empty().id();
    let character = game.world_mut().spawn(Character(bystander)).id();
    game.run(3);
    game.expect_error(character, &["has no Crowd"]);
}
