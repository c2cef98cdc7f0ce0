//! Rest values, and what an interrupted attack leaves behind.

use glam::{Quat, Vec2};
use throng::{Archive, BlendMode, Crowd, Targets, Time};
use throng_bake::Builder;

use crate::support::*;

const HITBOX: &str = "Hitbox:open";
const SWORD: &str = "Sword:angle";
const SCALE: &str = ".:scale";

fn fighter(reset: Option<&str>) -> Archive {
    bake(|clips| {
        let squash = [(0.0, Vec2::ONE), (0.2, Vec2::new(1.2, 0.8)), (0.4, Vec2::ONE)];
        let attack = clips.clip("attack").length(0.4).call(0.1, "open").call(0.2, "close");
        attack.track(SWORD, [(0.0, 0.0), (0.2, 90.0), (0.4, 0.0)]).track(SCALE, squash);
        clips.clip("hurt").length(0.3).set(".:red", 1.0);
        if let Some(name) = reset {
            clips.clip(name).length(0.001).set(HITBOX, false).set(SWORD, 0.0).set(SCALE, Vec2::ONE);
        }
    })
}

/// Ticks, with calls that open and close the hitbox.
fn fight(actor: &mut Actor, ticks: usize) {
    for _ in 0..ticks {
        match actor.step(Time::TICK).as_str() {
            "open" => actor.put(HITBOX, true),
            "close" => actor.put(HITBOX, false),
            _ => {}
        }
    }
}

fn nine_ticks_into_an_attack(reset: Option<&str>, mode: BlendMode) -> Actor {
    let mut actor = Actor::playing(&fighter(reset), "attack");
    let targets = Targets::new().value(HITBOX, false).value(SWORD, 0.0).value(SCALE, Vec2::ONE);
    actor.crowd.bind(&targets.value(".:red", 0.0)).unwrap();
    actor.crowd.blending_mut().mode = mode;
    fight(&mut actor, 9);
    actor
}

/// Reads the hitbox, the sword and the scale 9 and 24 ticks after `hurt` begins.
#[track_caller]
fn assert_after_hurt(mut actor: Actor, open: [bool; 2], sword: f32, scale: [f32; 2]) {
    actor.play("hurt");
    for (ticks, open) in [9, 15].into_iter().zip(open) {
        fight(&mut actor, ticks);
        assert_eq!(actor.get::<bool>(HITBOX), open);
        assert_near(actor.get(SWORD), sword);
        assert_all_near(actor.get::<Vec2>(SCALE), scale);
    }
}

#[test]
fn hold_leaves_everything_where_the_attack_was_cut_off() {
    let actor = nine_ticks_into_an_attack(Some("RESET"), BlendMode::Hold);
    assert_after_hurt(actor, [true, true], 67.5, [1.15, 0.85]);
}

#[test]
fn a_reset_first_puts_everything_back() {
    let mut actor = nine_ticks_into_an_attack(Some("RESET"), BlendMode::Hold);
    actor.ask(Crowd::reset);
    assert_after_hurt(actor, [false, false], 0.0, [1.0, 1.0]);
}

#[test]
fn deterministic_blending_restores_what_only_reset_keys_when_the_player_finishes() {
    for reset in ["RESET", "combat/RESET"] {
        let actor = nine_ticks_into_an_attack(Some(reset), BlendMode::Deterministic);
        assert_after_hurt(actor, [true, false], 0.0, [1.0, 1.0]);
    }
}

#[test]
fn deterministic_blending_without_reset_restores_only_what_clips_key() {
    let actor = nine_ticks_into_an_attack(None, BlendMode::Deterministic);
    assert_after_hurt(actor, [true, true], 0.0, [1.0, 1.0]);
}

#[test]
fn reset_is_playing_reset_without_a_fade_and_a_zero_step() {
    for mode in [BlendMode::Hold, BlendMode::Deterministic] {
        let [mut reset, mut played] =
            [(); 2].map(|()| nine_ticks_into_an_attack(Some("RESET"), mode));
        reset.crowd.set_default_fade(secs(1.0)).unwrap();
        reset.ask(Crowd::reset);
        played.play("RESET");
        played.step(0.0);
        assert_eq!(reset.state(), played.state());
        for actor in [reset, played] {
            assert_eq!((actor.get::<bool>(HITBOX), actor.get::<f32>(SWORD)), (false, 0.0));
        }
    }
}

#[test]
fn rest_is_the_reset_key_or_the_declared_value_or_the_identity() {
    let archive = bake(|clips| {
        clips.reset_clip().set(X, 2.0);
        let clip = clips.clip("clip").set(X, 9.0).set(SWORD, 9.0);
        clip.set(SCALE, Vec2::splat(9.0)).set(".:turn", yaw(9.0));
    });
    let mut actor = Actor::playing(&archive, "clip");
    actor.step(0.1);
    assert_eq!([actor.rest::<f32>(X), actor.rest(SWORD), actor.get(X)], [2.0, 0.0, 9.0]);
    assert_eq!(actor.rest::<Vec2>(SCALE), Vec2::ONE);
    assert_eq!(actor.rest::<Quat>(".:turn"), Quat::IDENTITY);

    actor.crowd.bind(&Targets::new().value(X, 5.0).value(SWORD, 5.0).lenient()).unwrap();
    assert_eq!([actor.rest::<f32>(X), actor.rest(SWORD)], [2.0, 5.0]);
}

#[test]
fn a_reset_in_a_library_draws_a_warning_and_supplies_no_rest_values() {
    let mut clips = Builder::new();
    clips.clip("combat/RESET").set(X, 2.0);
    let baked = clips.bake().unwrap();
    assert!(baked.warnings[0].to_string().contains("supplies no rest values"));
    assert_eq!(Actor::idle(&Archive::from_bytes(&baked.bytes).unwrap()).rest::<f32>(X), 0.0);
}
