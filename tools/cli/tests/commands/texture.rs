//! `throng texture`, read back as any KTX2 file.

use std::f64::consts::FRAC_1_SQRT_2;

use ktx2::{Format, Reader};
use serde_json::{Value, json};

use crate::fixture::{BAKE, baked};
use crate::harness::assert_close;

#[test]
fn the_file_holds_the_frames_and_the_table_of_clips() {
    let scratch = baked();
    let table = scratch.throng("texture rig.throng -o bones.ktx2 --rate 4 --json").json();
    let clips = json!([
        {"name": "Walk", "first_frame": 1, "last_frame": 5, "rate": 4.0},
        {"name": "Wave", "first_frame": 6, "last_frame": 8, "rate": 4.0},
    ]);
    assert_eq!(
        table,
        json!({"width": 6, "height": 9, "matrices": 2, "stand_ins": [0, 1], "clips": clips})
    );

    let file = Reader::new(scratch.read("bones.ktx2")).unwrap();
    let header = file.header();
    assert_eq!(header.format, Some(Format::R32G32B32A32_SFLOAT));
    assert_eq!([header.pixel_width, header.pixel_height], [6, 9]);
    let (_, text) = file.key_value_data().find(|entry| entry.0 == "throng").unwrap();
    assert_eq!(serde_json::from_slice::<Value>(text.strip_suffix(b"\0").unwrap()).unwrap(), table);

    let texels = file.levels().next().unwrap().data.as_chunks().0.iter();
    let floats = Vec::from_iter(texels.map(|&bytes| f64::from(f32::from_le_bytes(bytes))));
    let (arm_half_way, part) = (&floats[7 * 24 + 12..][..12], FRAC_1_SQRT_2);
    assert_close(arm_half_way, &[part, -part, 0., 0., part, part, 0., 1., 0., 0., 1., 0.], 5e-3);
}

#[test]
fn flags_choose_the_joints_the_clips_and_the_format() {
    let scratch = baked();
    scratch.throng(&format!("{BAKE} --subset far=root")).succeeds();
    let line =
        "texture rig.throng -o bones.ktx2 --subset far --clip Wave --half --max-size 9 --json";
    let table = scratch.throng(line).json();
    assert_eq!([&table["width"], &table["height"]], [6, 9]);
    assert_eq!(table["stand_ins"], json!([0, 0]));
    assert_eq!(table["clips"][0]["last_frame"], 0);
    let file = Reader::new(scratch.read("bones.ktx2")).unwrap();
    assert_eq!(file.header().format, Some(Format::R16G16B16A16_SFLOAT));
    assert_eq!(file.levels().next().unwrap().data.len(), 6 * 9 * 8);
}

#[test]
fn a_refusal_leaves_the_old_file() {
    let scratch = baked();
    scratch.throng("texture rig.throng -o bones.ktx2 --half").text();
    let old = scratch.read("bones.ktx2");
    for (flags, complaint) in [
        ("--clip Wav", "\"Wave\""),
        ("--skin 1", "no skin 1"),
        ("--subset far", "subset"),
        ("--max-size 8", "do not fit"),
    ] {
        let line = format!("texture rig.throng -o bones.ktx2 {flags}");
        scratch.throng(&line).fails(&["rig.throng", complaint]);
    }
    scratch.throng("texture rig.throng -o rig.throng").fails(&["also an input"]);
    scratch.throng("texture rig.throng -o absent/a.ktx2").fails(&["cannot be written"]);
    assert_eq!(scratch.read("bones.ktx2"), old);
}

#[test]
fn the_level_is_padded_to_one_texel_and_no_further() {
    let scratch = baked();
    // Rates that give tables of different lengths.
    for rate in ["4", "40", "400", "1000.5"] {
        for (flag, texel) in [("", 16), ("--half", 8)] {
            scratch.throng(&format!("texture rig.throng -o a.ktx2 --rate {rate} {flag}")).text();
            let bytes = scratch.read("a.ktx2");
            let file = Reader::new(&bytes).unwrap();
            let (index, level) = (file.header().index, file.levels().next().unwrap().data);
            let metadata_end = (index.kvd_byte_offset + index.kvd_byte_length) as usize;
            assert_eq!(bytes.len() - level.len(), metadata_end.next_multiple_of(texel), "{rate}");
        }
    }
}
