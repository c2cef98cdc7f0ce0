//! The forms that a file comes in, sound and broken.

use crate::common::{KEEP_SPACE, METRES, assert_at, error, model, survives_damage};
use crate::deformers::character;
use crate::fixture::{Fbx, LINEAR, ROOT, number, vector};

#[test]
fn every_way_of_saving_a_scene_gives_the_same_model() {
    let text = character().ascii();
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (form, bytes) in [
        ("binary", character().binary()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("blank lines", format!("\n{}", text.replace('\n', "\t\n\n")).into()),
        ("no comment", text.split_once('\n').unwrap().1.into()),
        ("NUL in a comment", text.replacen('\n', "\0\n", 1).into()),
        ("UTF-16", wide),
    ] {
        assert_eq!(model(bytes, METRES), model(&text, METRES), "{form}");
    }
}

#[test]
fn a_fault_in_ascii_is_given_by_line() {
    let text = character().ascii().replacen("KeyTime: *2 {", "KeyTime: *2 ?{", 1);
    let line = text.lines().position(|line| line.contains('?')).unwrap() + 1;
    assert_eq!(error(text), format!("near line {line}: this is not valid FBX"));
}

#[test]
fn decimal_commas_are_refused_rather_than_read_as_more_numbers() {
    let mut file = Fbx::default();
    let hip = file.bone("hip", ROOT, &[vector("Lcl Translation", [0., 1.25, 0.])]);
    file.take("slide", [0, 30]);
    file.curve(hip, "Lcl Translation/X", LINEAR, &[(0, 0.), (30, 2.75)]);
    let text = file.ascii();
    assert_at(&model(&text, KEEP_SPACE), "hip", 1., [2.75, 0., 0.]);
    let line = text.lines().position(|line| line.contains("1.25")).unwrap() + 1;
    let in_transform = error(text.replace("1.25", "1,25"));
    assert!(in_transform.starts_with(&format!("line {line}: it has over three numbers")));
    assert!(error(text.replace("2.75", "2,75")).ends_with("this is not valid FBX"));
}

#[test]
fn a_file_cut_short_is_refused() {
    let (text, binary) = (character().ascii(), character().binary());
    for (end, _) in text.trim_end().match_indices('\n') {
        let error = error(&text[..end]);
        assert!(error.contains("the file is cut short"), "at {end}: {error}");
    }
    for end in (30..binary.len() - 13).step_by(7) {
        let error = error(&binary[..end]);
        assert!(error.contains("the file is cut short"), "at {end}: {error}");
    }
}

#[test]
fn a_unit_of_no_length_is_refused() {
    let mut file = character();
    file.settings.push(number("UnitScaleFactor", 0.));
    assert_eq!(error(file.ascii()), "UnitScaleFactor: makes a unit 0 m long; give a scale");
}

#[test]
fn random_damage_never_panics() {
    survives_damage(character().ascii().as_bytes(), 300);
    survives_damage(&character().binary(), 300);
}
