//! Broken clips.

use throng_formats::clips::{ChildTrack, Clip, Links};
use throng_formats::events::{Action, EventKey, SoundSettings};
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_FRAMES};
use throng_formats::values::{Bundle, ValueKind, ValueTrack};
use throng_formats::{Contents, Time};

use crate::{assert_refused, repeat_last};

const UNIT: Time = Time::from_units(1);
pub const CALL: EventKey =
    EventKey { at: 0, track: 0, target: 0, name: 0, action: Action::Method, arguments: 0 };

/// A clip of one second.
fn walk(contents: &mut Contents) -> &mut Clip {
    contents.clips.iter_mut().find(|clip| clip.name == "walk").unwrap()
}

fn links(contents: &mut Contents) -> &mut Links {
    walk(contents).links.get_or_insert_default()
}

fn child(target: u32, keys: &[(Time, Option<u32>)]) -> ChildTrack {
    ChildTrack { target, keys: keys.into() }
}

fn bundle(contents: &mut Contents) -> &mut Bundle {
    contents.clips.iter_mut().flat_map(|clip| &mut clip.values).next().unwrap()
}

/// Makes a bundle's tracks drive these components of a `Vec2` that is added for them.
fn drive(contents: &mut Contents, components: &[Option<u8>]) {
    repeat_last(&mut contents.properties);
    repeat_last(&mut contents.filters.properties);
    let property = contents.properties.len() as u32 - 1;
    let added = contents.properties.last_mut().unwrap();
    (added.node, added.kind) = ("~".into(), Some(ValueKind::Vec2));
    let first = bundle(contents).tracks[0].clone();
    let track = |&component| ValueTrack { property, component, ..first.clone() };
    bundle(contents).tracks = components.iter().map(track).collect();
}

fn key(action: Action) -> EventKey {
    EventKey { action, ..CALL }
}

fn sound(volume: f32, end_offset: Time) -> EventKey {
    key(Action::Audio(SoundSettings::new(volume).with_offsets(Time::ZERO, end_offset)))
}

#[test]
fn entries_and_keys() {
    assert_refused(&[
        (|it| it.clips.swap(1, 2), "section CLIP: its clips are repeated or out of order"),
        (|it| repeat_last(&mut it.clips), "section CLIP: its clips are repeated or out of order"),
        (|it| it.clips[0].length = -UNIT, r#"clip "RESET": its length is outside 0 to 14400 s"#),
        (
            |it| walk(it).length = MAX_CLIP_LENGTH + UNIT,
            r#"clip "walk": its length is outside 0 to 14400 s"#,
        ),
        (|it| walk(it).shape.frames = 0, r#"clip "walk": it has no frames"#),
        (
            |it| walk(it).shape.frames = MAX_FRAMES as u32 + 1,
            r#"clip "walk": it has 4194305 frames, and the limit is 4194304"#,
        ),
        (
            |it| walk(it).shape.groups[2].fixed = 2,
            r#"clip "walk": it has 2 quads in a group, and the limit is 1"#,
        ),
        (
            |it| walk(it).shape.groups[0].full = 3,
            r#"clip "walk": it has 3 full quads in a group, and the limit is 1"#,
        ),
        (
            |it| walk(it).shape.frame_bytes = u32::MAX,
            r#"clip "walk": its keys lie outside the key section"#,
        ),
        (|it| walk(it).offset += 4, r#"clip "walk": its keys are misaligned"#),
        (
            |it| walk(it).offset = u64::MAX - 31,
            r#"clip "walk": its keys lie outside the key section"#,
        ),
        (|it| walk(it).ranges = u64::MAX, r#"clip "walk": its ranges lie outside the key section"#),
    ]);
}

#[test]
fn values() {
    assert_refused(&[
        (|it| bundle(it).segments = 0, r#"clip "RESET", bundle 0: it is empty"#),
        (|it| bundle(it).tracks.clear(), r#"clip "RESET", bundle 0: it is empty"#),
        (|it| bundle(it).offset += 1, r#"clip "RESET", bundle 0: it is misaligned"#),
        (
            |it| bundle(it).segments = u32::MAX,
            r#"clip "RESET", bundle 0: its segments lie outside the key section"#,
        ),
        (
            |it| bundle(it).tracks[0].property = it.properties.len() as u32,
            r#"clip "RESET", track "Hitbox:open": property 14 does not exist"#,
        ),
        (
            |it| bundle(it).tracks[0].from = -UNIT,
            r#"clip "RESET", track "Hitbox:open": it starts before the clip"#,
        ),
        (
            |it| it.properties.iter_mut().for_each(|property| property.kind = None),
            r#"clip "RESET", track "Hitbox:open": its property has no type"#,
        ),
        (
            |it| drive(it, &[Some(2)]),
            r#"clip "RESET", track "Hitbox:open": component 2 does not exist"#,
        ),
        (
            |it| drive(it, &[Some(1), Some(1)]),
            r#"clip "RESET", track "Hitbox:open": another track drives the same component"#,
        ),
        (
            |it| drive(it, &[None, Some(1)]),
            r#"clip "RESET", track "Hitbox:open": another track drives the same component"#,
        ),
        (
            |it| drive(it, &[Some(1), None]),
            r#"clip "RESET", track "Hitbox:open": another track drives the same component"#,
        ),
    ]);
}

#[test]
fn links_to_other_clips() {
    assert_refused(&[
        (|it| links(it).next = Some(14), r#"clip "walk": clip 14 does not exist"#),
        (|it| links(it).fade = Some(-UNIT), r#"clip "walk": a fade is negative"#),
        (|it| links(it).fades_from = vec![(14, UNIT)], r#"clip "walk": clip 14 does not exist"#),
        (|it| links(it).fades_from = vec![(1, -UNIT)], r#"clip "walk": a fade is negative"#),
        (
            |it| links(it).fades_from = vec![(1, UNIT), (1, UNIT)],
            r#"clip "walk": its fades from other clips are repeated or out of order"#,
        ),
        (
            |it| links(it).reference = Some((14, UNIT)),
            r#"clip "walk", reference pose: clip 14 does not exist"#,
        ),
        (
            |it| links(it).reference = Some((0, UNIT)),
            r#"clip "walk", reference pose: it lies outside its clip"#,
        ),
        (
            |it| links(it).children = vec![child(1, &[]), child(1, &[])],
            r#"clip "walk": its sub-animation targets are repeated or out of order"#,
        ),
        (
            |it| links(it).children = vec![child(18, &[])],
            r#"clip "walk", sub-animation 0: target 18 does not exist"#,
        ),
        (
            |it| links(it).children = vec![child(1, &[(UNIT, None), (UNIT, None)])],
            r#"clip "walk", sub-animation 0: its keys are repeated or out of order"#,
        ),
        (
            |it| links(it).children = vec![child(1, &[(Time::from_secs(2), None)])],
            r#"clip "walk", sub-animation 0: a key lies outside the clip"#,
        ),
        (
            |it| links(it).children = vec![child(1, &[(UNIT, Some(14))])],
            r#"clip "walk", sub-animation 0: clip 14 does not exist"#,
        ),
    ]);
}

#[test]
fn events() {
    assert_refused(&[
        (
            |it| walk(it).events = vec![EventKey { at: 1, ..CALL }, CALL],
            r#"clip "walk": its events are out of order"#,
        ),
        (
            |it| walk(it).events = vec![EventKey { track: 1, ..CALL }, CALL],
            r#"clip "walk": its events are out of order"#,
        ),
        (
            |it| walk(it).events = vec![EventKey { at: -1, ..CALL }],
            r#"clip "walk", event 0: it lies before the start or after the end"#,
        ),
        (
            |it| walk(it).events = vec![EventKey { at: Time::UNITS_PER_SECOND + 1, ..CALL }],
            r#"clip "walk", event 0: it lies before the start or after the end"#,
        ),
        (
            |it| walk(it).events = vec![EventKey { name: 18, ..CALL }],
            r#"clip "walk", event 0: name 18 does not exist"#,
        ),
        (
            |it| walk(it).events = vec![EventKey { target: 18, ..CALL }],
            r#"clip "walk", event 0: target 18 does not exist"#,
        ),
        (
            |it| walk(it).events = vec![EventKey { arguments: it.arguments.len() as u32, ..CALL }],
            r#"clip "walk", event 0: list of arguments 5 does not exist"#,
        ),
        (
            |it| walk(it).events = vec![key(Action::SpanStart(1)), CALL],
            r#"clip "walk", event 0: the ends of its span do not match"#,
        ),
        (
            |it| walk(it).events = vec![CALL, key(Action::SpanEnd(0))],
            r#"clip "walk", event 1: the ends of its span do not match"#,
        ),
        (
            |it| walk(it).events = vec![key(Action::SpanEnd(1)), key(Action::SpanStart(0))],
            r#"clip "walk", event 1: the ends of its span do not match"#,
        ),
        (
            |it| walk(it).events = vec![CALL, sound(1.0, UNIT)],
            r#"clip "walk", event 0: it shares a track with a sound"#,
        ),
        (
            |it| walk(it).events = vec![sound(f32::NAN, UNIT)],
            r#"clip "walk", event 0: its volume is negative or not finite"#,
        ),
        (
            |it| walk(it).events = vec![sound(1.0, -UNIT)],
            r#"clip "walk", event 0: an offset is negative"#,
        ),
    ]);
}
