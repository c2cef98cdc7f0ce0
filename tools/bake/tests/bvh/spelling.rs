//! The many ways in which one file gets saved.

use crate::common::{METRES, model};
use crate::{WAVE, wave_with};

#[test]
fn layout_and_case_change_nothing() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n\n"),
        ("  ", "\t"),
        ("HIERARCHY", "\u{feff}\nHierarchy"),
        ("\n  {", "{"),
        ("End Site", "End site"),
        ("End Site", "EndSite"),
        ("End Site", "End Site Hand_end"),
        ("rotation", "ROTATION"),
        (": ", ":"),
        (": ", " :\t"),
        ("0.", "."),
        ("0.", "0,"),
        ("45", "+4.5E+001"),
        ("45 ", "45\n"),
        ("90 0 0\n", "90 0 0"),
        ("90 0 0\n", "90 0 0\r\n\x1a\0\0"),
        ("CHANNELS 0", ""),
        ("OFFSET 0.25 0 0\n      CHANNELS 0", "CHANNELS 0 OFFSET 0.25 0 0"),
    ] {
        assert_eq!(model(wave_with(from, to), METRES), model(WAVE, METRES), "{from:?} to {to:?}");
    }
}

#[test]
fn names_keep_their_letters_in_utf_8_and_utf_16() {
    let text = wave_with("Hips", "腰");
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(model(&text, METRES).joints[0].name, "腰");
    assert_eq!(model(wide, METRES), model(text, METRES));
}
