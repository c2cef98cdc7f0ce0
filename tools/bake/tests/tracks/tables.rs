//! The properties, names, events and links of an archive.

use glam::{Vec2, Vec3, Vec4};
use throng_bake::model::{Argument, SoundSettings, ValueKind};
use throng_bake::{Baker, Builder, Call, Ease, EaseFamily, GraphSource, Keys, Sound, Time};
use throng_formats::clips::{ChildTrack, Links};
use throng_formats::events::Action;

use crate::stored::{Stored, secs};

#[test]
fn properties_are_sorted_and_take_their_rest_from_the_global_reset() {
    let stored = Stored::bake(|clips| {
        clips.reset_clip().set("Sword:position:y", 2.0).set("./Hitbox/:open", true);
        clips.reset_clip().set(".:scale", Vec2::new(3.0, 4.0));
        clips.clip("combat/RESET").set("Shield:up", 1);
        clips.clip("combat/attack").set("Sword:position:x", 1.0).set(":scale:x", 5.0);
        clips.clip("unused").track("A:b", Keys::linear([(0.0, 1.0)]).disabled());
    });
    let properties = stored.contents.properties.iter();
    assert_eq!(
        Vec::from_iter(properties.map(|it| (
            &*it.node,
            &*it.name,
            it.kind,
            it.reset,
            it.only_reset
        ))),
        [
            (".", "scale", Some(ValueKind::Vec2), [Some(3.0), Some(4.0), None, None], false),
            ("Hitbox", "open", Some(ValueKind::Bool), [Some(1.0), None, None, None], true),
            ("Shield", "up", Some(ValueKind::Int), [None; 4], true),
            ("Sword", "position", None, [None, Some(2.0), None, None], false),
        ]
    );
    let tracks = &stored.clip("combat/attack").values[0].tracks;
    assert_eq!(Vec::from_iter(tracks.iter().map(|it| it.property)), [3, 0]);
    assert_eq!(stored.sample("Sword:position:y", Time::ZERO), Vec4::Y * 2.0);
    assert_eq!(stored.contents.names, [".", "finished"]);
    assert!(matches!(&stored.warnings[..], [warning] if warning.contains("combat/RESET")));
}

#[test]
fn the_later_track_takes_only_the_components_that_it_drives() {
    let stored = Stored::bake(|clips| {
        let clip = clips.clip("clip").set(".:position:z", 7.0);
        clip.set(".:position", Vec3::new(1.0, 2.0, 3.0)).set(".:position:y", 9.0);
    });
    let tracks = &stored.clip("clip").values[0].tracks;
    assert_eq!(Vec::from_iter(tracks.iter().map(|it| it.component)), [0, 2, 1].map(Some));
    assert_eq!(stored.sample(".:position", Time::ZERO), Vec4::new(1.0, 0.0, 3.0, 0.0));
    assert_eq!(stored.warnings.len(), 2);
    assert!(stored.warnings[1].ends_with(r#"overridden by the later track ".:position:y""#));
}

#[test]
fn a_clip_that_is_given_no_length_is_long_enough_for_its_keys() {
    let mut clips = crate::rig::rig();
    let ramp = |end: f64| [(0.0, 0.0), (end, 1.0)];
    let sprites = || throng_bake::Sprites::even(0..4, 0.1);
    clips.clip("gone");
    clips.clip("short").track(".:a", ramp(0.5));
    clips.clip("long").track(".:a", ramp(3.0)).track(".:b", ramp(2.0));
    clips.clip("joint").translation("hip", [(2.5, glam::Vec3::X)]);
    clips.clip("sprites").track(".:a", ramp(0.7)).sprites(".:frame", sprites());
    clips.clip("disabled").track(".:a", Keys::linear(ramp(3.0)).disabled());
    clips.clip("edited");
    clips.clip("stated").length(1.0);
    clips.remove("gone");
    clips.edit("edited").track(".:a", ramp(4.0));
    clips.edit("stated").track(".:a", ramp(4.0));
    let model = clips.build().unwrap();
    let lengths = model.clips[model.clips.len() - 7..].iter().map(|clip| clip.length);
    assert_eq!(Vec::from_iter(lengths), [1.0, 3.0, 2.5, 0.7, 1.0, 4.0, 1.0].map(secs));
}

#[test]
fn a_key_after_a_stated_end_draws_a_warning() {
    let keys = [(0.0, 0.0), (2.0, 8.0)];
    let stored = Stored::bake(|clips| _ = clips.clip("clip").length(1.0).track(".:a", keys));
    assert_eq!(stored.sample(".:a", secs(1.0)).x, 4.0);
    assert_eq!(
        stored.warnings,
        [r#"clip "clip": track ".:a" has a key at 2s, after the end at 1s"#]
    );
}

#[test]
fn a_negative_sprite_frame_is_always_a_name() {
    let overshoot =
        Keys::frames([(0.0, 0), (1.0, 40)]).continuous().ease(Ease::In(EaseFamily::Back));
    let stored = Stored::bake(|clips| {
        let clip = clips.clip("clip").track(".:index", overshoot);
        clip.track(".:eyes", [(0.25, "shut"), (0.5, "ajar"), (0.75, "shut")]);
    });
    let name = |at| stored.name((-1.0 - stored.sample(".:eyes", secs(at)).x) as u32);
    assert_eq!([0.49, 0.5, 1.0].map(name), ["shut", "ajar", "shut"]);
    assert_eq!(stored.sample(".:index", secs(0.4)).x.round(), 0.0);
    let tracks = &stored.clip("clip").values[0].tracks;
    let starts = [0, 1].map(|index| (tracks[index].discrete, tracks[index].from));
    assert_eq!(starts, [(false, Time::ZERO), (true, secs(0.25))]);
}

#[test]
fn events_are_ordered_by_time_and_track_with_spans_paired() {
    let stored = Stored::bake(|clips| {
        clips
            .clip("clip")
            .call(0.2, Call::new("last").track(5))
            .span(0.2..0.3, "second")
            .sound(0.2, Sound::new("swish").volume(0.5).offsets(0.05, 0.1).unblended())
            .span(0.1..0.2, Call::new("first").arg(3).arg("left"))
            .call(0.0, Call::new("step").on("./Legs/"));
    });
    let (start_offset, end_offset) = (secs(0.05), secs(0.1));
    let swish = SoundSettings::new(0.5).with_blended(false).with_offsets(start_offset, end_offset);
    let events = &stored.clip("clip").events;
    let rows = events.iter().map(|key| {
        (key.at / 900_000, key.track, stored.name(key.target), stored.name(key.name), key.action)
    });
    assert_eq!(
        Vec::from_iter(rows),
        [
            (0, 2, "Legs", "step", Action::Method),
            (1, 0, ".", "first", Action::SpanStart(2)),
            (2, 0, ".", "first", Action::SpanEnd(1)),
            (2, 0, ".", "second", Action::SpanStart(6)),
            (2, 1, ".", "swish", Action::Audio(swish)),
            (2, 3, ".", "last", Action::Method),
            (3, 0, ".", "second", Action::SpanEnd(3)),
        ]
    );
    for end in &events[1..=2] {
        assert_eq!(
            stored.contents.arguments[end.arguments as usize],
            [Argument::Int(3), Argument::Text("left".into())]
        );
    }
}

#[test]
fn the_sound_of_a_state_has_a_track_of_its_own() {
    let mut clips = Builder::new();
    clips.clip("walk");
    let graph = r#"{"id": "g", "states": [{"id": "s", "clip": "walk",
        "events": [{"name": "step", "time": 0.5, "sound": "thud"}]}]}"#;
    let model = clips.build().unwrap();
    let stored =
        Stored::from(Baker::new(&model).graph(GraphSource::parse(graph).unwrap()).bake().unwrap());
    let events = stored.contents.graphs[0].states[0].events.iter();
    let rows = events.map(|key| (key.track, stored.name(key.target), stored.name(key.name)));
    assert_eq!(Vec::from_iter(rows), [(0, ".", "step"), (1, ".", "thud")]);
}

#[test]
fn links_become_indices_and_follow_a_rename() {
    let stored = Stored::bake(|clips| {
        clips.clip("old");
        let clip =
            clips.clip("b").fade(0.2).fade_from("old", 9.0).fade_from("old", 0.1).next("old");
        clip.stop_on(0.8, "Pet").play_on(0.5, "Pet/", "b").play_on(0.5, "./Pet", "old");
        clips.clip("a");
        clips.rename("old", "lib/c");
    });
    let keys = vec![(secs(0.5), Some(2)), (secs(0.8), None)];
    let links = Links {
        capture: Time::ZERO,
        fade: Some(secs(0.2)),
        fades_from: vec![(2, secs(0.1))],
        next: Some(2),
        children: vec![ChildTrack { target: 1, keys }],
        reference: None,
    };
    assert_eq!(stored.name(1), "Pet");
    assert_eq!(stored.clip("b").links.as_deref(), Some(&links));
    assert_eq!(stored.clip("a").links, None);
}
