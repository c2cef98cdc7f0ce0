//! Broken names, properties, filters and setups.

use throng_formats::container::{Container, SectionKind};
use throng_formats::limits::MAX_CLASSES;
use throng_formats::setup::Preset;
use throng_formats::values::{Property, ValueKind};
use throng_formats::{Contents, Time};

use crate::{assert_refused, grow, open, repeat_last, rewritten};

fn sprite_frame(contents: &mut Contents) -> &mut Property {
    contents.properties.iter_mut().find(|it| it.kind == Some(ValueKind::SpriteFrame)).unwrap()
}

#[test]
fn names_and_properties() {
    assert_refused(&[
        (|it| it.names.swap(1, 2), "section NAME: its names are repeated or out of order"),
        (|it| repeat_last(&mut it.names), "section NAME: its names are repeated or out of order"),
        (|it| it.names.retain(|name| name != "finished"), r#"section NAME: it lacks "finished""#),
        (|it| it.names.retain(|name| name != "."), r#"section NAME: it lacks ".""#),
        (
            |it| it.properties.swap(0, 1),
            "section PROP: its properties are repeated or out of order",
        ),
        (
            |it| repeat_last(&mut it.properties),
            "section PROP: its properties are repeated or out of order",
        ),
        (
            |it| sprite_frame(it).reset[0] = Some(-1.0 - it.names.len() as f32),
            r#"property "Body:frame": name 18 does not exist"#,
        ),
    ]);
}

#[test]
fn filters() {
    assert_refused(&[
        (|it| it.filters.filters.clear(), "section FILT: it has classes, but no filters"),
        (
            |it| grow(&mut it.filters.filters[0].overlay, MAX_CLASSES + 1),
            "section FILT: it has 1025 classes, and the limit is 1024",
        ),
        (
            |it| it.filters.filters[1].base.clear(),
            "section FILT, filter 1: it needs a weight for each class",
        ),
        (
            |it| it.filters.filters[0].overlay[0] = 1.5,
            "section FILT, filter 0: a weight is outside 0 to 1",
        ),
        (
            |it| it.filters.filters[0].base[0] = f32::NAN,
            "section FILT, filter 0: a weight is outside 0 to 1",
        ),
        (|it| repeat_last(&mut it.filters.joints), "section FILT, joints: each needs one class"),
        (|it| it.filters.morphs.clear(), "section FILT, morph targets: each needs one class"),
        (
            |it| it.filters.targets[0] = it.filters.classes() as u16,
            "section FILT, event targets: class 7 does not exist",
        ),
        (
            |it| it.filters.properties[0][3] = u16::MAX,
            "section FILT, properties: class 65535 does not exist",
        ),
        (
            |it| {
                (it.properties[0].kind, it.filters.properties[0]) =
                    (Some(ValueKind::Rotation), [0, 0, 0, 1])
            },
            "section FILT: the components of a rotation are in different classes",
        ),
    ]);
}

#[test]
fn filter_names() {
    assert_refused(&[
        (
            |it| it.filter_names = vec![("upper".into(), 0), ("lower".into(), 1)],
            "section FNAM: its names are repeated or out of order",
        ),
        (
            |it| it.filter_names = vec![("upper".into(), 0), ("upper".into(), 1)],
            "section FNAM: its names are repeated or out of order",
        ),
        (
            |it| it.filter_names = vec![("upper".into(), 900)],
            r#"section FNAM, filter "upper": filter 900 does not exist"#,
        ),
    ]);
}

#[test]
fn filter_names_are_stored_only_if_there_are_some_and_checked_on_opening() {
    let locate = |bytes: &[u8]| Container::read(bytes).unwrap().locate(SectionKind::FILTER_NAMES);
    assert_eq!(locate(&rewritten(|_| {})).unwrap_err().cause, "missing");

    let names = vec![("lower".to_owned(), 1), ("upper".to_owned(), 0)];
    let mut bytes = rewritten(|it| it.filter_names = names.clone());
    assert_eq!(open(&bytes).unwrap().filter_names, names);
    let first = locate(&bytes).unwrap().start;
    bytes[first] ^= 1;
    assert_eq!(open(&bytes).unwrap_err().to_string(), "section FNAM: damaged: wrong checksum");
}

#[test]
fn setup() {
    assert_refused(&[
        (
            |it| it.setup.player = Some(Preset { fade: -Time::TICK, ..Preset::PLAYER }),
            "section SETP, player: its fade is negative",
        ),
        (
            |it| {
                it.setup.graphs =
                    [("tree".into(), Preset { time_scale: f32::NAN, ..Preset::GRAPH })].into()
            },
            r#"section SETP, graph "tree": its time scale is not finite"#,
        ),
        (
            |it| it.setup.values = [("Sword:glow".into(), [f32::INFINITY; 4])].into(),
            r#"section SETP, value "Sword:glow": it is not finite"#,
        ),
    ]);
}
