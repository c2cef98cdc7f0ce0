//! Saving one instance, and loading it into any other.

use fastrand::Rng;
use throng::{Action, Crowd, Error, Instance, Time};

use crate::crowds::{Kind, kind, kinds, random_kinds};
use crate::script::Script;
use crate::witness::{describe, saved, state_of};

/// What becomes of an instance, in words that owe nothing to its handle.
fn follow(crowd: &mut Crowd, instance: Instance, script: &Script) -> Vec<String> {
    let mut rng = Rng::with_seed(script.seed);
    let frame = |_| {
        let mut seen = state_of(crowd, instance);
        for event in crowd.take_events().to_vec() {
            if event.instance == instance && !event.correction {
                let words = describe(crowd.archive(), &event);
                let kind = format!("{:?}", event.kind);
                seen += kind.split(' ').next().unwrap();
                seen += words.split_once(&kind).unwrap().1;
            }
        }
        _ = script.steer(crowd, instance, &mut rng);
        crowd.advance([Time::TICK * 2, Time::TICK]).unwrap();
        seen
    };
    (0..25).map(frame).collect()
}

fn assert_transplants(kind: &Kind, seed: u64) {
    let (mut crowd, mut other, mut bytes) = (kind.empty(), kind.empty(), Vec::new());
    let instances = crowd.spawn_many(4);
    let script = Script { meddles: false, ..Script::new(&crowd, seed, false) };
    script.run(&mut crowd, 0..30);
    // Layers are steered by their slot's last two bits.
    let strangers = other.spawn_many(70);
    script.reseeded().run(&mut other, 0..3);

    for instance in instances {
        let stranger = strangers[64 + instance.slot()];
        crowd.save_instance(instance, &mut bytes).unwrap();
        let expected = follow(&mut crowd, instance, &script);
        let neighbour = state_of(&other, strangers[63]);
        other.load_instance(stranger, &bytes).unwrap();
        assert_eq!(state_of(&other, strangers[63]), neighbour);
        assert_eq!(follow(&mut other, stranger, &script), expected, "{} {seed}", kind.name);
        crowd.load_instance(instance, &bytes).unwrap();
        assert_eq!(follow(&mut crowd, instance, &script), expected, "{} {seed}", kind.name);
    }
}

#[test]
fn an_instance_goes_on_the_same_in_its_own_slot_or_in_another_crowd() {
    for kind in kinds() {
        (0..4).for_each(|seed| assert_transplants(kind, seed));
    }
    random_kinds().iter().step_by(3).for_each(|kind| assert_transplants(kind, 1));
}

#[test]
fn a_crowd_must_have_the_instances_graph() {
    let (first, second) = (&random_kinds()[0], &random_kinds()[1]);
    let (mut crowd, mut other, mut bytes) = (first.empty(), second.empty(), Vec::new());
    let (instance, stranger) = (crowd.spawn(), other.spawn());
    crowd.save_instance(instance, &mut bytes).unwrap();
    let before = saved(&other);
    let refusal = other.load_instance(stranger, &bytes).unwrap_err().to_string();
    assert!(refusal.ends_with(r#"it is of the graph "graph0", not "graph1""#), "{refusal}");
    assert!(saved(&other) == before);

    let graph = crowd.graph(instance).unwrap().unwrap();
    other.add_graph(graph).unwrap();
    other.load_instance(stranger, &bytes).unwrap();
    assert_eq!(other.graph(stranger).unwrap(), Some(graph));
    other.despawn(stranger).unwrap();
    assert!(matches!(other.load_instance(stranger, &bytes), Err(Error::StaleInstance(_))));
    assert!(matches!(other.save_instance(stranger, &mut bytes), Err(Error::StaleInstance(_))));
}

#[test]
fn the_ids_of_an_instances_actions_outlast_its_rollback() {
    let (mut crowd, mut bytes) = (kind("players").empty(), Vec::new());
    let [one, other] = [(); 2].map(|()| crowd.spawn());
    let timer = Action::timer(Time::from_secs(1));
    let first = crowd.start_action(one, &timer).unwrap();
    crowd.advance(Time::TICK).unwrap();
    crowd.save_instance(one, &mut bytes).unwrap();
    crowd.advance(Time::from_secs(2)).unwrap();
    let [abandoned, others] = [one, other].map(|it| crowd.start_action(it, &timer).unwrap());

    crowd.load_instance(one, &bytes).unwrap();
    let times = [first, abandoned, others].map(|id| crowd.action(id).map(|state| state.time));
    assert_eq!(times, [Some(Time::TICK), None, Some(Time::ZERO)]);
    assert_eq!(throng::ActionId::from_bits(others.to_bits()), others);
    assert_eq!(Instance::from_bits(other.to_bits()), other);
}
