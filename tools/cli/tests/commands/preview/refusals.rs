//! What cannot be drawn is refused, and leaves the last picture as it was.

use crate::fixture;

#[test]
fn wrong_usage_names_the_flag() {
    let scratch = fixture::sources();
    for (flags, named) in [
        ("--instances 0", "1..=10000"),
        ("--instances 10001", "--instances"),
        ("--width 60000", "400..=4096"),
        ("--height 0", "--height"),
        ("--fps 0", "--fps"),
        ("--poses 0", "--poses"),
        ("--seconds nan", "from 0 to 3600"),
        ("--pitch 91", "from 0 to 90"),
        ("--to Run", "--clip"),
        ("--clip Walk --graph demo", "--graph"),
        ("--clip Walk --to Run --instances 3", "--instances"),
        ("--set 1:speed=2", "--ticks"),
        ("rig.throng --timeline it.json", "--timeline"),
    ] {
        scratch.throng(&format!("preview -o out.png {flags}")).shows_misuse(&[named]);
    }
    assert!(!scratch.path("out.png").exists());
}

#[test]
fn bad_input_names_the_cause() {
    let scratch = fixture::baked();
    scratch.write("out.png", b"\x89PNG: the last picture");
    scratch.write(
        "values.json",
        r#"{"clips": [{"name": "spin", "tracks": [{"path": ".:a", "keys": [[0, 0], [1, 1]]}]}]}"#,
    );
    scratch.throng("bake values.json -o values.throng").succeeds();
    for (flags, parts) in [
        ("absent.throng", &["absent.throng"][..]),
        ("rig.throng --clip Walks", &["rig.throng", "\"Walks\"", "\"Walk\""]),
        ("rig.throng --clip Walk --to Waves", &["\"Waves\"", "\"Wave\""]),
        ("rig.throng --graph runner", &["\"runner\""]),
        ("rig.throng --ticks 5 --set 1:greets=true", &["--set 1:greets"]),
        ("rig.throng --clip Walk --to Wave --at 2 --seconds 1", &["--seconds"]),
        ("rig.throng --clip Walk --animate --seconds 100", &["2500 frames", "--fps"]),
        ("rig.throng --clip Walk --poses 64 --height 2048", &["pixels tall"]),
        ("rig.throng --clip Wave --loop", &["root motion"]),
        ("rig.throng --font graph.json", &["graph.json", "font"]),
        ("--instances 10000 --animate", &["too many poses"]),
        ("values.throng --instances 5", &["values.throng", "no joints"]),
        ("values.throng --ticks 5", &["no graph"]),
        ("--timeline values.json", &["values.json", "no timeline"]),
        ("--clip spin --timeline values.json", &["not a timeline"]),
    ] {
        scratch.throng(&format!("preview -o out.png {flags}")).fails(parts);
    }
    assert_eq!(scratch.read("out.png"), b"\x89PNG: the last picture");

    scratch.throng("preview rig.throng --clip Walk -o absent/out.png").fails(&["absent/out.png"]);
    scratch.throng("preview rig.throng -o rig.throng").fails(&["also an input"]);
}
