//! Reloading random graphs, after edits that should change nothing and after ones that change all.

use serde_json::{Value, json};
use throng_bake::model::{Joint, Transform};

use crate::crowds::{bake_random, kinds, random_kinds, random_seeds};
use crate::script::Script;
use crate::witness::{Ear, assert_same, saved};
use crate::{generator, repertoire};

/// Turns every list of parameters and states round, and puts something unused first.
fn rearrange(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(rearrange),
        Value::Object(fields) => fields.values_mut().for_each(rearrange),
        _ => return,
    }
    if let Some(Value::Array(parameters)) = value.get_mut("parameters") {
        parameters.push(json!({"name": "added", "kind": "Float"}));
        parameters.reverse();
    }
    let Some(first) = value.get("states").map(|states| states[0].clone()) else { return };
    if value.get("initial").is_none() {
        value["initial"] = first["id"].clone();
    }
    let states = value["states"].as_array_mut().unwrap();
    if first.get("id").is_some() {
        states.push(json!({"id": "added", "clip": "c1"}));
        states.reverse();
    } else {
        // The order of these decides between routes that cost the same.
        states.insert(0, json!({"name": "added", "node": "c1"}));
    }
}

#[test]
fn reloading_the_same_archive_changes_not_a_bit() {
    for (kind, seed) in kinds().iter().chain(random_kinds()).zip(0..) {
        let (mut crowd, script) = kind.busy(8, seed);
        for frames in [25..35, 35..45] {
            let mut reloaded = kind.empty();
            reloaded.load(&saved(&crowd)).unwrap();
            assert!(reloaded.reload(crowd.archive()).unwrap().lost.is_empty());
            let found = script.run(&mut reloaded, frames.clone());
            assert_same(&found, &script.run(&mut crowd, frames), &kind.name);
            assert!(saved(&reloaded) == saved(&crowd), "{}", kind.name);
        }
    }
}

#[test]
fn a_graph_that_is_only_reordered_and_extended_goes_on_bit_for_bit() {
    for (seeds, kinds) in random_seeds().zip(random_kinds().chunks(4)) {
        // Another clip and another joint move every index, and change how poses are compressed.
        let (mut model, has_more) = (repertoire::model(), seeds.start % 8 == 0);
        if has_more {
            let mut clip = model.clips[0].clone().with_name("a");
            clip.events.iter_mut().for_each(|event| event.name.insert(0, 'a'));
            model.clips.push(clip);
            model.joints.push(Joint::new("tail", Some(0), Transform::IDENTITY));
        }
        let documents = seeds.map(generator::document).map(|mut document| {
            rearrange(&mut document);
            document
        });
        let archive = bake_random(&model, documents);
        for (kind, seed) in kinds.iter().zip(0..) {
            let [(mut crowd, script), (mut reloaded, _)] = [(); 2].map(|()| kind.busy(8, seed));
            let script = Script { poses: script.poses && !has_more, ..script };
            let report = reloaded.reload(&archive).unwrap();
            assert!(report.lost.is_empty() && report.events.is_empty(), "{report:?}");
            let found = script.run(&mut reloaded, 25..50);
            assert_same(&found, &script.run(&mut crowd, 25..50), &kind.name);
        }
    }
}

#[test]
fn any_graph_can_take_the_place_of_any_other() {
    let mut losses = std::collections::BTreeSet::new();
    for (seeds, kinds) in random_seeds().zip(random_kinds().chunks(4)) {
        // Seeds that are 48 apart give the same kind of root, so that many paths are shared.
        let documents = seeds.skip(1).map(|seed| {
            let mut document = generator::document(seed + 48);
            document["id"] = format!("graph{seed}").into();
            document
        });
        let mut model = repertoire::model();
        model.clips.iter_mut().for_each(|clip| clip.length += clip.length);
        let archive = bake_random(&model, documents);
        for (kind, seed) in kinds.iter().skip(1).zip(0..) {
            let (mut crowd, mut ear) = (kind.empty(), Ear::default());
            crowd.spawn_many(20);
            let (script, original) = (Script::new(&crowd, seed, false), crowd.archive().clone());
            for (next, first) in [&archive, &original, &archive].into_iter().zip([0, 20, 40]) {
                let old = crowd.archive().clone();
                (first..first + 20).for_each(|it| ear.hear(&old, &script.frame(&mut crowd, it).1));
                let report = crowd.reload(next).unwrap();
                ear.hear(&old, &report.events);
                losses.extend(report.lost.iter().map(|loss| loss.kind));
                // Loading checks all that it has been left with.
                crowd.load(&saved(&crowd)).unwrap();
            }
            ear.assert_all_ends(&mut crowd);
        }
    }
    for kind in ["graph", "node", "state", "transition to", "route to", "parameter"] {
        assert!(losses.contains(kind), "no {kind} among {losses:?}");
    }
}
