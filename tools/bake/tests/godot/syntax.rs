//! The text format, whole and broken.

use fastrand::Rng;
use throng_bake::model::Argument;

use crate::support::*;

fn arguments(written: &str) -> Vec<Argument> {
    let keys = format!(r#"{{"times": [0], "values": [{{"method": &"m", "args": [{written}]}}]}}"#);
    import(&animation(&track(0, "method", ".", &keys))).model.clips[0].events[0].arguments.clone()
}

#[test]
fn literals_keep_their_values() {
    let written = r#"true, -9007199254740993, 1.5e-3, ; a comment, with "a quote
        "a\"\\\n\u00e9\ud83d\ude00\U01F600;
b", &"name", NodePath("A/B"), ^"C", Vector2i(1, -2), #ff000033,"#;
    let expected: [Argument; 9] = [
        true.into(),
        (-9_007_199_254_740_993_i64).into(),
        0.0015.into(),
        "a\"\\\né😀😀;\nb".into(),
        "name".into(),
        "A/B".into(),
        "C".into(),
        Argument::Vec2([1.0, -2.0]),
        Argument::Vec4([1.0, 0.0, 0.0, 0.2]),
    ];
    assert_eq!(arguments(written), expected);
}

#[test]
fn properties_that_do_not_matter_may_hold_anything() {
    let text = r#"; before the header
[gd_resource type="Animation" load_steps=2 format=4 uid="uid://b"]
[ext_resource type="Script" path="res://a.gd" id=1]
[resource]
metadata/a = Array[ExtResource(1)]([Object(InputEventKey,"keycode":4,"script":null)
])
"metadata/b c" = Dictionary[StringName, Vector2]({ &"k": Vector2(inf, inf_neg), 3: [nan, -inf] })
metadata/d = [PackedByteArray("AAEC/w=="), PackedVector4Array(), RID(), Callable(), Signal()]
length = 2
"#;
    assert_eq!(clip(&import(text), "main").length, seconds(2.0));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = animation(&value_track(0, "A:text", "0", "\"two\nlines\""));
    for saved in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean.replace('\n', "\r")] {
        assert_eq!(import(&saved).model, import(&clean).model);
    }
}

#[test]
fn mistakes_get_their_line_and_cause() {
    let deep = format!("a = {}", "[".repeat(100_000));
    for (body, parts) in [
        ("a = [1,\n2 3]", ["main.tscn:5:3", "expected `,` or `]`, found `3`"]),
        ("a = \"open", ["main.tscn:4:5", "never closed"]),
        ("a = Vector2(1,", ["main.tscn:4:", "the file ends"]),
        ("a = SubResource(\"x\")", ["main.tscn:4:5", "has the id \"x\""]),
        ("<<<<<<< HEAD", ["main.tscn:4:", "expected `=`"]),
        ("\nlength = \"long\"", ["main.tscn:5:1: length", "expected a number, found String"]),
        ("loop_mode = 7", ["main.tscn:4:", "7 is not 0 to 2"]),
        ("tracks/4000000000/type = \"value\"", ["main.tscn:4:", "`tracks/0/type` is missing"]),
        (&value_track(0, "A:b", "0, 1", "1.0"), ["main.tscn:6:", "2 times for 1 keys"]),
        (&track(0, "scale_3d", "A", "[0, 1, 2]"), ["main.tscn:6:", "not a multiple of 5"]),
        (&deep, ["main.tscn:4:", "nested more than 128 deep"]),
    ] {
        assert_refused(&animation(body), &parts);
    }
}

#[test]
fn a_long_chain_of_resources_is_refused() {
    let mut text = "[gd_scene format=3]\n[sub_resource type=\"A\" id=0]\n".to_owned();
    for id in 1..1000 {
        text += &format!("[sub_resource type=\"A\" id={id}]\nnext = SubResource({})\n", id - 1);
    }
    assert_refused(&text, &["nested more than 128 deep"]);
}

#[test]
fn other_formats_of_godot_are_named() {
    assert_refused("[gd_scene load_steps=2 format=2]\n", &["main.tscn:1:", "Godot 3"]);
    assert_refused("[gd_scene format=9]\n", &["format 9 is too new"]);
    assert_refused("RSRC\0\0\0\0", &["binary", ".tscn or .tres"]);
    assert_refused("[gd_resource type=\"Theme\" format=3]\n[resource]", &["this is a Theme"]);
}

#[test]
fn random_damage_never_panics() {
    const ODDITIES: [&str; 14] =
        ["", "0", "-1", "2", "3", "0.5", "1e9", "1e30", "1e-30", "nan", "null", "\"\"", "[]", "é"];
    const ROUNDS: u64 = 1500;
    let originals = [crate::graphs::every_node(), crate::rig::character()];
    let is_boundary = |byte: &u8| b" \n,()[]{}".contains(byte);
    let mut baked = 0;
    for seed in 0..ROUNDS {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = originals[rng.usize(..2)].clone().into_bytes();
        for _ in 0..rng.usize(1..=2) {
            let at = rng.usize(..bytes.len());
            let start = bytes[..at].iter().rposition(is_boundary).map_or(0, |it| it + 1);
            let end = at + bytes[at..].iter().position(is_boundary).unwrap_or(0);
            match rng.u8(..12) {
                0 => bytes.truncate(at + 1),
                1..4 => bytes[at] ^= 1 << rng.u8(..8),
                _ => _ = bytes.splice(start..end, rng.choice(ODDITIES).unwrap().bytes()),
            }
            bytes.push(b'\n');
        }
        let imported = import_files(&[("main.tscn", &String::from_utf8_lossy(&bytes))], 1);
        baked += u64::from(imported.is_ok_and(|it| it.baker().bake().is_ok()));
    }
    assert!((ROUNDS / 20..ROUNDS).contains(&baked), "{baked} were baked");
}
