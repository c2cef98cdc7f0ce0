//! Animations, libraries and players.

use std::f64::consts::TAU;

use throng_bake::model::{EventKind, SoundSettings, SubAnimation, ValueKind};

use crate::support::*;

fn eased(times: &str, transitions: &str, values: &str) -> String {
    let keys =
        format!(r#"{{"times": [{times}], "transitions": [{transitions}], "values": [{values}]}}"#);
    track(0, "value", "A:b", &keys)
}

#[test]
fn a_transition_is_godots_ease() {
    for (transition, expected) in [(2.5, 0.03125), (0.4, 0.512861), (-0.5, 0.353553), (0.0, 0.0)] {
        let imported = import(&animation(&eased("0, 1", &format!("{transition}, 1"), "0.0, 1.0")));
        assert_floats(clip(&imported, "a"), &[(0.25, expected), (1.0, 1.0)]);
    }
}

#[test]
fn the_last_transition_eases_the_seam_unless_the_track_does_not_wrap() {
    let looping = format!("loop_mode = 1\n{}", eased("0.25, 0.75", "1, 2", "0.0, 8.0"));
    assert_floats(clip(&import(&animation(&looping)), "a"), &[(0.0, 6.0), (0.875, 7.5)]);
    let clamped = import(&animation(&format!("{looping}tracks/0/loop_wrap = false")));
    assert_floats(clip(&clamped, "a"), &[(0.0, 0.0), (0.875, 8.0)]);
}

#[test]
fn angles_go_the_short_way_even_across_the_seam() {
    let keys = value_track(0, "A:rotation", "0, 0.25, 0.5", "0.0, 2.0, 4.0");
    let imported = import(&animation(&format!("loop_mode = 1\n{keys}tracks/0/interp = 3")));
    assert_floats(clip(&imported, "a"), &[(0.125, TAU + 1.0), (0.75, TAU + (4.0 + TAU) / 2.0)]);
    assert!(clip(&imported, "a").values[0].is_angle, "so whole turns make no difference");
}

#[test]
fn keys_past_the_end_are_ignored() {
    let imported = import(&animation(&value_track(0, "A:b", "0, 0.5, 2", "0.0, 1.0, 9.0")));
    assert_floats(clip(&imported, "a"), &[(1.0, 1.0)]);
}

#[test]
fn a_property_with_ints_and_floats_is_a_float() {
    let ints = value_track(0, "A:b", "0", "1") + &value_track(1, "A:frame", "0", "1");
    let imported =
        import(&scene(&[("x", &ints), ("y", &value_track(0, "A:b", "0", "0.5"))], "", ""));
    let kinds = Vec::from_iter(clip(&imported, "x").values.iter().map(|track| track.curve.kind()));
    assert_eq!(kinds, [ValueKind::Float, ValueKind::Int]);
}

#[test]
fn strings_and_resources_are_named_frames() {
    let keys = value_track(0, "A:texture", "0, 0.2, 0.4", r#"Resource("res://b.png"), &"a", null"#);
    let imported = import(&animation(&keys));
    let clip = clip(&imported, "a");
    let names = [0.1, 0.3, 0.5].map(|time| clip.values[0].sample(clip, seconds(time)).unwrap());
    assert_eq!(names, ["res://b.png".into(), "a".into(), "null".into()]);
}

#[test]
fn sounds_and_markers_carry_over() {
    let sound = r#"{"start_offset": 0.1, "end_offset": 0.2, "stream": Resource("res://s.wav")}"#;
    let body = track(0, "audio", "Voice", &format!(r#"{{"clips": [{sound}], "times": [0.5]}}"#))
        + "tracks/0/use_blend = false\n"
        + r#"markers = [{"name": &"left", "time": 0.25}, {"name": &"end", "time": 1.0}]"#;
    let imported = import(&animation(&body));
    let (event, markers) = (&clip(&imported, "a").events[0], &clip(&imported, "a").markers);
    let (start_offset, end_offset) = (seconds(0.1), seconds(0.2));
    let kind = EventKind::Audio(
        SoundSettings::new(1.0).with_blended(false).with_offsets(start_offset, end_offset),
    );
    assert_eq!((&*event.name, &*event.target, event.kind), ("res://s.wav", "Voice", kind));
    assert_eq!((markers.len(), &*markers[0].name, markers[0].time), (1, "left", seconds(0.25)));
    assert_warns(&imported, &["\"end\" is left out"]);
}

#[test]
fn what_is_left_out_is_named() {
    let body = value_track(0, "A:polygon", "0", "PackedVector2Array(1, 2)")
        + &value_track(1, "A:mask", "0", "4294967295")
        + &track(2, "method", ".", r#"{"times": [0], "values": [{"method": "m", "args": [{}]}]}"#);
    let imported = import(&animation(&body));
    assert_warns(&imported, &["A:polygon", "A:mask", "Dictionary"]);
    assert_eq!(clip(&imported, "a").values, []);
}

#[test]
fn a_player_links_its_clips() {
    let settings = "next/x = &\"y\"\nblend_times = [&\"x\", &\"y\", 0.3, &\"gone\", &\"y\", 1]";
    let imported = import(&scene(&[("x", ""), ("y", "")], "", settings));
    assert_eq!(clip(&imported, "x").links.next.as_deref(), Some("y"));
    assert_eq!(clip(&imported, "y").links.fades_from, [("x".into(), seconds(0.3))]);
    assert_warns(&imported, &["no clip \"gone\""]);
}

#[test]
fn a_second_player_has_its_own_names_and_root() {
    let plays = r#"{"clips": PackedStringArray("x", "[stop]"), "times": [0.25, 0.5]}"#;
    let resources = format!(
        "[sub_resource type=\"Animation\" id=\"inner\"]\n{}\
         [sub_resource type=\"AnimationLibrary\" id=\"other\"]\n\
         _data = {{\"x\": SubResource(\"inner\"), \"RESET\": SubResource(\"inner\")}}",
        value_track(0, "Barrel:heat", "0", "1.0")
    );
    let nodes = "[node name=\"Gun\" type=\"Node\" parent=\".\"]\n\
                 [node name=\"Anim\" type=\"AnimationPlayer\" parent=\"Gun\"]\n\
                 libraries/ = SubResource(\"other\")";
    let (x, reset) = (track(0, "animation", "Gun/Anim", plays), value_track(0, ".:a", "0", "0.0"));
    let imported = import(&scene(&[("x", &x), ("RESET", &reset)], &resources, nodes));

    let key = |time, clip: Option<&str>| {
        SubAnimation::new(seconds(time), "Gun/Anim", clip.map(String::from))
    };
    assert_eq!(
        clip(&imported, "x").links.sub_animations,
        [key(0.25, Some("Anim/x")), key(0.5, None)]
    );
    let paths = Vec::from_iter(clip(&imported, "RESET").values.iter().map(|track| &track.path));
    assert_eq!(paths, [".:a", "Gun/Barrel:heat"]);
    assert_warns(&imported, &["so this one is \"Anim/x\""]);
}

#[test]
fn nodes_give_their_saved_values() {
    let body = value_track(0, "%Lamp:position:x", "0", "0.0")
        + &value_track(1, "Arm/Lamp:rotation_degrees", "0", "Vector3(0, 0, 0)")
        + &value_track(2, "Arm/Lamp:material:roughness", "0", "0.0")
        + &value_track(3, "Arm/Lamp:visible", "0", "false");
    let nodes = r#"[node name="Arm" type="Node3D" parent="."]
[node name="Lamp" type="Node3D" parent="Arm"]
unique_name_in_owner = true
transform = Transform3D(0, -1, 0, 1, 0, 0, 0, 0, 1, 4, 5, 6)
material = SubResource("paint")"#;
    let paint = "[sub_resource type=\"Material\" id=\"paint\"]\nroughness = 0.5";
    let values = import(&scene(&[("x", &body)], paint, nodes)).setup.values;
    assert_eq!(values["%Lamp:position"], [4.0, 5.0, 6.0, 0.0]);
    assert_eq!(values["Arm/Lamp:rotation_degrees"], [0.0, 0.0, 90.0, 0.0]);
    assert_eq!(values["Arm/Lamp:material:roughness"][0], 0.5);
    assert_eq!(values["Arm/Lamp:visible"], [1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_deterministic_mixer_blends_about_zero_but_for_a_scale_and_a_colours_alpha() {
    let body = value_track(0, "Box:position:x", "0", "1.0")
        + &value_track(1, "Box:modulate", "0", "Color(1, 1, 1, 1)")
        + &value_track(2, "Box:scale", "0", "Vector2(2, 2)");
    let nodes = "deterministic = true\n[node name=\"Box\" type=\"Node2D\" parent=\".\"]\n\
                 position = Vector2(4, 5)\nscale = Vector2(3, 3)";
    let values = import(&scene(&[("x", &body)], "", nodes)).setup.values;
    let found = ["position", "modulate", "scale"].map(|name| values[&format!("Box:{name}")]);
    assert_eq!(found, [[0.0, 5.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], [3.0, 3.0, 0.0, 0.0]]);
}

#[test]
fn damaged_compressed_keys_are_refused() {
    let track = "tracks/0/type = \"scale_3d\"\ntracks/0/path = NodePath(\"Hat\")\ntracks/0/compressed_track = 0";
    let all = r#"{"format_version": 1, "fps": 120, "bounds": [AABB(0, 0, 0, 1, 1, 1)], "pages": [
        {"time_offset": 0, "data": PackedByteArray(12, 0, 0, 0, 255, 255, 255, 255, 12, 0, 0, 0)}]}"#;
    assert_refused(&animation(&format!("_compression = {all}\n{track}")), &["is damaged"]);
}
