//! Checking paths against what the game declares.

use glam::{Quat, Vec2, Vec3};
use throng::{Archive, BindProblem, Crowd, Error, Targets};

use crate::support::*;

const RISE: [(f64, f64); 2] = [(0.0, 0.0), (1.0, 10.0)];

fn knight() -> Targets {
    Targets::new().value(".:position", Vec3::ONE).value("Sword:position", Vec3::ONE).value(X, 1.0)
}

fn misspelt() -> Archive {
    bake(|clips| {
        clips.clip("a").track("Sward:position:x", RISE).track("Sword:position:x", RISE);
        clips.clip("b").track(".:positon:x", RISE).set(X, Vec2::ZERO);
    })
}

fn problems(archive: &Archive, targets: &Targets) -> Vec<BindProblem> {
    match Crowd::with_player(archive).bind(targets) {
        Err(Error::Bind(problems)) => problems,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_component_track_moves_that_component_of_its_node_alone() {
    let archive = bake(|clips| {
        clips.clip("clip").track(".:position:x", RISE).track("Sword:position:x", RISE);
    });
    let mut actor = Actor::playing(&archive, "clip");
    assert_eq!(actor.crowd.bind(&knight()).unwrap(), []);
    actor.step(0.5);
    for path in [".:position", "Sword:position", "./Sword:position"] {
        assert_all_near(actor.get::<Vec3>(path), [5.0, 1.0, 1.0]);
    }
    assert!(matches!(actor.crowd.property::<Vec3>("sword:position"), Err(Error::NotFound(_))));
    assert!(matches!(actor.crowd.property::<Vec2>("Sword:position"), Err(Error::NotFound(_))));
}

#[test]
fn every_problem_is_reported_at_once_with_the_closest_name() {
    let problems = problems(&misspelt(), &knight());
    assert_eq!(problems.len(), 3);
    for (clip, path, hint) in [
        ("a", "Sward:position:x", r#"closest is "Sword""#),
        ("b", ".:positon:x", r#"closest is "position""#),
        ("b", X, "keyed as a Vec2, and the property is a Float"),
    ] {
        let problem = problems.iter().find(|problem| problem.path == path).unwrap();
        assert!(problem.clip == clip && problem.cause.contains(hint), "{problem}");
    }
}

#[test]
fn a_failed_bind_changes_nothing() {
    let mut actor = Actor::playing(&misspelt(), "a");
    actor.step(0.5);
    assert!(actor.crowd.bind(&knight()).is_err());
    assert_near(actor.get::<glam::Vec4>("Sward:position").x, 5.0);
}

#[test]
fn lenient_binding_warns_and_skips_the_bad_tracks_alone() {
    let archive = misspelt();
    let mut actor = Actor::playing(&archive, "a");
    assert_eq!(actor.crowd.bind(&knight().lenient()).unwrap(), problems(&archive, &knight()));
    actor.step(0.5);
    actor.play("b");
    assert_eq!(actor.trace(0.5), [1.0]);
    assert_all_near(actor.get::<Vec3>("Sword:position"), [5.0, 1.0, 1.0]);
    assert_eq!(actor.get::<Vec3>(".:position"), Vec3::ONE);
    assert_eq!(actor.crowd.properties().count(), 3);
}

#[test]
fn a_skipped_reset_track_supplies_no_rest_value() {
    let archive = bake(|clips| _ = clips.reset_clip().set(".:turn:x", 5.0));
    let mut actor = Actor::idle(&archive);
    let problems = actor.crowd.bind(&Targets::new().value(".:turn", yaw(30.0)).lenient()).unwrap();
    assert_eq!(problems.len(), 1);
    assert_eq!(actor.rest::<Quat>(".:turn"), yaw(30.0));
}

#[test]
fn a_path_above_the_root_must_be_declared() {
    let archive = bake(|clips| _ = clips.clip("clip").track("..:position:x", RISE));
    assert!(problems(&archive, &knight())[0].cause.contains("outside the instance"));
    let mut actor = Actor::playing(&archive, "clip");
    actor.crowd.bind(&knight().value("..:position", Vec2::ZERO)).unwrap();
    actor.step(0.5);
    assert_all_near(actor.get::<Vec2>("..:position"), [5.0, 0.0]);
}

#[test]
fn malformed_declarations_are_refused() {
    let mut crowd = Crowd::with_player(&bake(|clips| _ = clips.clip("clip")));
    for targets in [
        Targets::new().value("Sword", 0.0),
        Targets::new().value(".:position:x", 0.0),
        Targets::new().value(X, f32::NAN),
        Targets::new().value(X, Quat::from_array([0.0; 4])),
        Targets::new().value(X, 16_777_217),
        Targets::new().sound("step", secs(-1.0)),
    ] {
        assert!(matches!(crowd.bind(&targets), Err(Error::BadValue(_))), "{targets:?}");
    }
}

#[test]
fn declared_properties_follow_the_keyed_ones_in_order_and_the_last_value_counts() {
    let mut actor = Actor::idle(&bake(|clips| _ = clips.clip("clip").set(X, 0.0)));
    let targets = Targets::new().value(".:b", 1).value(".:a", 2).value(X, 0.0).value(".:a", 3);
    actor.crowd.bind(&targets).unwrap();
    assert_eq!(Vec::from_iter(actor.crowd.properties().map(|it| it.path)), [X, ".:b", ".:a"]);
    assert_eq!(actor.get::<i32>(".:a"), 3);
}

#[test]
fn an_id_from_before_a_bind_never_reads_another_property() {
    let mut crowd = Crowd::with_player(&bake(|clips| _ = clips.clip("clip").set(X, 0.0)));
    crowd.bind(&Targets::new().value(X, 0.0).value(".:health", 1.0)).unwrap();
    let ids = [X, ".:health"].map(|path| crowd.property::<f32>(path).unwrap());
    crowd.bind(&Targets::new().value(".:mana", 2.0).lenient()).unwrap();
    for id in ids {
        assert!(matches!(crowd.values(id), Err(Error::Mismatch(_))));
    }
}

#[test]
fn libraries_are_listed_in_order_and_an_unknown_clip_is_an_error() {
    let archive = bake(|clips| {
        clips.clip("combat/hurt");
        clips.clip("combat/attack");
        clips.reset_clip();
    });
    let names = Vec::from_iter(archive.clips().map(|clip| clip.name));
    assert_eq!(names, ["RESET", "combat/attack", "combat/hurt"]);
    assert!(archive.clip("combat/atack").unwrap_err().to_string().contains("combat/attack"));

    let mut stranger = Actor::idle(&misspelt());
    let played = stranger.crowd.play(stranger.instance, archive.clip("RESET").unwrap());
    assert!(matches!(played, Err(Error::Mismatch(_))));
}
