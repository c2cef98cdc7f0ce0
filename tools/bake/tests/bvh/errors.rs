//! A broken file gets its line and the cause.

use throng_bake::ImportOptions;

use crate::common::{KEEP_SPACE, METRES, error, import, model, survives_damage, warnings};
use crate::{WAVE, wave_with};

#[test]
fn faults_are_given_by_line_whatever_ends_the_lines() {
    for (from, to, message) in [
        ("ROOT", "JOINT", r#"line 2: expected `ROOT`, found "JOINT""#),
        ("0.5 0 0", "0.5 0", r#"line 9: expected a finite number, found "CHANNELS""#),
        ("Yrotation", "Wrotation", "line 9: expected a channel, such as Xposition or Zrotation"),
        ("CHANNELS 0", "CHANNELS 4000000000", "line 13: expected a number of channels up to 9"),
        ("}\nMOTION", "MOTION", r#"line 20: expected `JOINT`, `End Site` or `}` in "Hips", found"#),
        ("MOTION", "}\nMOTION", r#"line 21: expected `MOTION`, found "}""#),
        ("Frames: 3", "Frames: -3", "line 22: expected a number of frames up to 4194304"),
        ("Frames: 3", "Frames: 99999999999", "line 22: expected a number of frames up to 4194304"),
        ("Frames: 3", "Frames: 9000", "line 22: says 9000 frames, but the file ends after 3"),
        ("Time: 0.5", "Time: 0", "line 23: the frame time is 0, but must be above 0"),
        ("Time: 0.5", "Time: 9000", "line 23: 3 frames of 9000 s last over 14400s"),
        ("45", "nan", r#"line 25: expected a finite number, found "nan""#),
        ("45", "1.#QNAN", r#"line 25: expected a finite number, found "1.#QNAN""#),
        ("45 0", "45", "line 25: has 5 numbers, but there are 6 channels"),
        ("45 0", "45 0 0", "line 25: has 7 numbers, but there are 6 channels"),
        ("90 0 0\n", "9", "line 26: has 4 numbers, but there are 6 channels"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let error = error(wave_with(from, to).replace('\n', ending));
            assert!(error.starts_with(message), "{error}");
        }
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for end in "HIERARCHY".len()..WAVE.trim_end().len() {
        assert!(error(&WAVE[..end]).starts_with("line "), "cut at {end}");
    }
}

#[test]
fn frames_beyond_the_count_are_read() {
    for count in ["Frames: 0", "Frames: 1", "Frames: 2"] {
        let short = wave_with("Frames: 3", count);
        assert_eq!(model(&short, METRES), model(WAVE, METRES));
        assert_eq!(
            error(format!("{short}3 1\n")),
            "line 27: has 2 numbers, but there are 6 channels"
        );
        assert!(error(short.replace("Time: 0.5", "Time: 0")).contains("must be above 0"));
    }
    assert_eq!(error(WAVE.repeat(2)), r#"line 27: expected a finite number, found "HIERARCHY""#);
    assert_eq!(
        warnings(format!("{WAVE}\nEnd of take 2\n"), METRES),
        ["line 28: the text after the last frame is skipped"]
    );
}

#[test]
fn nesting_is_bounded_by_the_joint_limit_and_not_by_the_stack() {
    let chain = |joints: usize| {
        let opening: String =
            (1..joints).map(|at| format!("JOINT {at} {{ OFFSET 0 1 0\n")).collect();
        let closing = "}".repeat(joints);
        format!(
            "HIERARCHY ROOT 0 {{ OFFSET 0 0 0\n{opening}{closing} MOTION Frames: 0 Frame Time: 1"
        )
    };
    assert_eq!(model(chain(16_384), KEEP_SPACE).joints.len(), 16_384);
    assert_eq!(error(chain(16_385)), "line 16385: too many joints: the limit is 16384");
}

#[test]
fn a_scale_must_be_above_zero() {
    for scale in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let options = ImportOptions::new().scale(scale);
        let error = throng_bake::import_with(&["walk.bvh"], options).unwrap_err();
        assert!(error.to_string().ends_with("must be a number above zero"), "{error}");
    }
    assert!(import(WAVE, ImportOptions::new().scale(1e-3)).is_ok());
}

#[test]
fn random_damage_never_panics() {
    survives_damage(WAVE.as_bytes(), 1000);
}
