//! Which crowds a save fits.

use serde_json::json;
use throng::{Archive, Crowd, Error, LoopMode, Time};

use crate::crowds::{hero, kind, players, props, random_kinds};
use crate::script::Script;
use crate::support::{baker, clip, open, rig, source, switchboard};
use crate::witness::{assert_same, saved};

pub fn refusal(crowd: &mut Crowd, bytes: &[u8]) -> String {
    let before = saved(crowd);
    let Err(Error::BadSave(cause)) = crowd.load(bytes) else { panic!("it was not refused") };
    assert!(saved(crowd) == before, "{cause}");
    cause
}

#[test]
fn a_save_outlasts_a_bake_with_another_tolerance_or_more_clips() {
    let graphs = [1e-3, 1e-2].map(|tolerance| Crowd::new(&hero(tolerance).graph("hero").unwrap()));
    let more = props(|clips| _ = clips.clip("a first").length(1.0).call(0.5, "a name"));
    for [mut crowd, mut other] in [graphs, [props(|_| {}), more].map(|it| players(&it))] {
        crowd.spawn_many(12);
        let script = Script::new(&crowd, 2, false);
        script.run(&mut crowd, 0..30);
        other.load(&saved(&crowd)).unwrap();
        assert_same(&script.run(&mut other, 30..60), &script.run(&mut crowd, 30..60), "rebaked");
    }
}

#[test]
fn a_property_that_a_save_lacks_starts_afresh() {
    let mut before = Crowd::with_player(&props(|_| {}));
    let hero = before.spawn();
    before.play(hero, before.archive().clip("swing").unwrap()).unwrap();
    before.advance(0.25).unwrap();
    let mut one = Vec::new();
    before.save_instance(hero, &mut one).unwrap();

    let patched = props(|clips| _ = clips.clip("blink").length(1.0).set("Eyes:lid", 0.75));
    for is_whole in [true, false] {
        let mut crowd = Crowd::with_player(&patched);
        let instance = crowd.spawn();
        crowd.play(instance, patched.clip("blink").unwrap()).unwrap();
        crowd.advance(0.5).unwrap();
        if is_whole { crowd.load(&saved(&before)) } else { crowd.load_instance(instance, &one) }
            .unwrap();
        let [angle, lid] = ["Sword:angle", "Eyes:lid"].map(|path| {
            let property = crowd.property::<f32>(path).unwrap();
            (crowd.values(property).unwrap()[0], crowd.written(property).unwrap()[0])
        });
        assert_eq!([angle, lid], [(45.0, true), (0.0, false)]);
    }
}

#[test]
fn a_save_of_another_graph_or_kind_of_crowd_is_refused() {
    let (mut crowd, _) = random_kinds()[0].busy(3, 0);
    let of = |name: &str| saved(&kind(name).busy(3, 0).0);
    let sibling = saved(&random_kinds()[1].empty());
    assert_eq!(refusal(&mut crowd, &sibling), r#"it is of the graph "graph1", not "graph0""#);
    assert_eq!(
        refusal(&mut crowd, &of("hero")),
        r#"it has the graph "hero", and the crowd does not"#
    );
    assert_eq!(refusal(&mut crowd, &of("players")), "it is of players, and the crowd is of graphs");
    let mut narrow = Crowd::with_layers(crowd.archive(), 2);
    assert_eq!(refusal(&mut narrow, &of("layers")), "it has 3 layers, and the crowd 2");

    let mut bytes = Vec::new();
    crowd.save_instance(crowd.instances().next().unwrap(), &mut bytes).unwrap();
    assert_eq!(refusal(&mut crowd, &bytes), "it is of one instance, not of a crowd");
    let unbound = &mut Crowd::with_player(kind("players").empty().archive());
    assert!(refusal(unbound, &of("players")).starts_with("it has the property"));
}

#[test]
fn a_save_loads_after_its_graph_or_its_clips_have_changed() {
    let crowd = |second: &str, seconds: f64| {
        let graph =
            switchboard(json!([{"id": "a", "clip": "a"}, {"id": second, "clip": "a"}]), 0.2);
        let archive: Archive = open(baker(&rig([clip("a", seconds)])).graph(source(&graph)));
        Crowd::new(&archive.graph("graph").unwrap())
    };
    let bytes = saved(&crowd("b", 1.0));
    for (mut changed, is_whole) in [(crowd("c", 1.0), false), (crowd("b", 2.0), true)] {
        changed.load(&bytes).unwrap();
        assert_eq!(changed.load_losses().is_empty(), is_whole);
    }

    let mut playing = kind("players").empty();
    let instance = playing.spawn();
    playing.play(instance, playing.archive().clip("swing").unwrap()).unwrap();
    playing.advance(0.2).unwrap();
    let mut longer = players(&props(|clips| _ = clips.edit("swing").length(0.75)));
    longer.load(&saved(&playing)).unwrap();
    let [before, after] =
        [&playing, &longer].map(|it| it.player(it.instances().next().unwrap()).unwrap().time);
    assert_eq!(after * 2, before * 3);
}

/// The first release wrote the file. Two instances play a ping-pong, the second as a loop, and each
/// has just begun a sound of unknown length under a voice budget.
#[test]
fn version_1_has_its_loop_modes_inferred_and_its_sounds_left_to_play_out() {
    let archive = Archive::from_bytes(include_bytes!("../released/1/archive.throng")).unwrap();
    let mut crowd = Crowd::with_layers(&archive, 1);
    crowd.load(include_bytes!("version-1.save")).unwrap();
    let once = open(baker(&rig([clip("combat/attack", 0.4)])));
    assert!(crowd.reload(&once).unwrap().events.is_empty());

    let layer = |instance| crowd.layers(instance).unwrap().next().unwrap();
    let layers = Vec::from_iter(crowd.instances().map(layer).map(|it| (it.time, it.loop_mode)));
    let modes = [LoopMode::None, LoopMode::Linear];
    assert_eq!(layers, modes.map(|mode| (Time::from_millis(250), Some(mode))));
    assert!(crowd.take_events().is_empty());
}
