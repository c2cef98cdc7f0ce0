//! Direct layers with masks and additives, and the nodes that samples come from.

use serde_json::json;
use throng::{Crowd, Error, Layer, Montage};

use crate::shorthand::{FIRE, clips, playing};
use crate::support::{Actor, assert_near, baker, calling, open, rig, source};

/// Has three layers. The filter `arms` has all of the gauge `wave`, and half of `walk`.
fn layered() -> Actor {
    let model = rig(clips("walk run wave", 1.0));
    let filters = json!({"arms": {"joints": {"wave": 1.0, "walk": 0.5}}});
    let graph = json!({"id": "g", "root": "walk", "filters": filters});
    Actor::new(Crowd::with_layers(&open(baker(&model).graph(source(&graph))), 3))
}

fn layers(actor: &Actor) -> [Layer; 3] {
    let [walk, run, wave] = ["walk", "run", "wave"].map(|name| Layer::new(actor.clip(name)));
    let wave = wave.with_filter(actor.crowd.archive().filter("arms").unwrap());
    [walk.with_weight(0.6), run.with_weight(0.4), wave]
}

#[test]
fn a_filtered_layer_takes_its_weight_from_those_before_it_on_its_own_joints() {
    let mut actor = layered();
    let [walk, run, wave] = layers(&actor);
    for weight in [0.0, 0.5, 1.0] {
        actor.play(&[walk, run, wave.with_weight(weight as f32)]);
        let expected = [("walk", 0.6 * (1.0 - 0.5 * weight)), ("run", 0.4), ("wave", weight)];
        actor.assert_weights(&expected);
        actor.advance(0.1);
        actor.assert_weights(&expected);
    }
    actor.play(&[wave, walk, run]);
    actor.assert_weights(&[("walk", 0.6), ("run", 0.4), ("wave", 1.0)]);
}

#[test]
fn the_layers_beneath_a_filtered_one_are_still_one_blend_with_one_dominant_clip() {
    let model = rig(["walk", "run", "wave"].map(|name| calling(name, 1.0, &[(0.5, name)])));
    let graph = json!({"id": "g", "root": "walk", "filters": {"arms": {"joints": ["wave"], "events": false}}});
    let archive = open(baker(&model).graph(source(&graph)));
    for weight in [0.0, 1.0] {
        let mut actor = Actor::new(Crowd::with_layers(&archive, 3));
        let [walk, run, wave] = layers(&actor);
        actor.crowd.event_settings_mut().dominant = true;
        actor.play(&[walk, run, wave.with_weight(weight)]);
        assert_eq!(actor.step(0.6), "walk");
    }
}

#[test]
fn an_additive_layer_takes_nothing_and_is_confined_by_its_filter() {
    let mut actor = layered();
    let [walk, run, wave] = layers(&actor);
    let masked_walk = Layer::new(walk.clip).with_filter(wave.filter.unwrap());
    actor.play(&[walk, run.with_weight(0.25).additive(), masked_walk.additive()]);
    actor.advance(0.5);
    actor.assert_weights(&[("walk", 0.6 + 0.5), ("run", 0.25), ("wave", 0.0)]);
}

#[test]
fn filters_and_additives_are_read_back_saved_and_bounded() {
    let mut actor = layered();
    let ([walk, run, wave], plain) = (layers(&actor), actor.crowd.bounds());
    actor.play(&[walk, run.additive(), wave]);
    assert!(actor.crowd.bounds().radius > plain.radius);

    let (mut save, mut loaded) = (Vec::new(), Crowd::with_layers(actor.crowd.archive(), 3));
    actor.crowd.save(&mut save);
    loaded.load(&save).unwrap();
    let read = loaded.layers(actor.instance).unwrap().map(|it| (it.filter, it.additive));
    assert_eq!(Vec::from_iter(read), [(None, false), (None, true), (wave.filter, false)]);
    assert_eq!(
        loaded.shown_clips(actor.instance).unwrap(),
        actor.crowd.shown_clips(actor.instance).unwrap()
    );

    let mut other = playing(clips("walk", 1.0), json!("walk"));
    other = Actor::new(Crowd::with_layers(other.crowd.archive(), 1));
    let foreign = Layer::new(other.clip("walk")).with_filter(wave.filter.unwrap());
    assert!(matches!(other.crowd.set_layers(other.instance, &[foreign]), Err(Error::Mismatch(_))));
}

#[test]
fn a_masked_montage_covers_masked_layers() {
    let mut actor = layered();
    let [walk, _, wave] = layers(&actor);
    actor.play(&[walk, wave]);
    let montage = Montage::new(walk.clip).with_filter(wave.filter.unwrap());
    actor.crowd.play_montage(actor.instance, montage).unwrap();
    actor.advance(0.1);
    // The montage is half in, and on the gauge `walk` has half of that.
    assert_near(actor.weight("wave"), 0.5);
    assert_near(actor.weight("walk"), 0.6 * 0.5 * 0.75 + 0.25);
}

#[test]
fn each_sample_names_the_node_that_made_it() {
    let clip = |name: &str, clip: &str| json!({"type": "clip", "name": name, "clip": clip});
    let root = json!({"type": "one_shot", "base": clip("Legs", "walk"), "shot": clip("Greet", "wave"), "fade_in": 0.5});
    let mut actor = playing(clips("walk run wave", 1.0), root);
    actor.set("request", FIRE);
    actor.crowd.play_montage(actor.instance, actor.clip("run")).unwrap();
    actor.advance(0.1);

    // Threads share the crowd, since a query changes nothing.
    let (crowd, graph) = (&actor.crowd, actor.graph());
    let shown =
        std::thread::scope(|it| it.spawn(|| crowd.shown_clips(actor.instance)).join().unwrap());
    let paths =
        shown.unwrap().into_iter().map(|it| it.node.map(|node| graph.node_path(node).unwrap()));
    assert_eq!(Vec::from_iter(paths), [Some("Legs"), Some("Greet"), None]);
}
