//! Opening archives, and finding what they hold.

use std::ffi::CString;

use throng_capi::ThrongKind::*;
use throng_capi::*;

use crate::hero;
use crate::support::*;

fn list(opened: Opened, kind: ThrongKind, within: ThrongId) -> Vec<ThrongId> {
    listed(|out, len, count| unsafe {
        throng_archive_list(opened.0, known(kind), within, out, len, count)
    })
}

fn names(opened: Opened, kind: ThrongKind, within: ThrongId) -> Vec<String> {
    list(opened, kind, within).into_iter().map(|id| opened.name(id)).collect()
}

#[test]
fn a_file_opens_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("héros.throng");
    let c_path = CString::new(path.to_str().unwrap()).unwrap();
    let open = |out| unsafe { throng_archive_open(c_path.as_ptr(), out) };
    assert_refused(open(&mut ThrongArchive::default()), ThrongStatus::Io, "héros.throng");

    std::fs::write(&path, "not an archive").unwrap();
    assert_refused(open(&mut ThrongArchive::default()), ThrongStatus::BadArchive, "héros.throng");

    std::fs::write(&path, &*hero::BYTES).unwrap();
    let opened = Opened(made(open));
    assert_eq!(names(opened, Graph, THRONG_NONE), ["eventful", "hero", "stateless"]);
    ok(throng_archive_destroy(opened.0));
}

#[test]
fn verifying_finds_damage_that_opening_does_not() {
    ok(throng_archive_verify(Opened::new().0));
    let opens_though_damaged = |at: usize| {
        let mut bytes = hero::BYTES.clone();
        bytes[at] ^= 1;
        let verdict = throng::Archive::from_bytes(&bytes).map(|archive| archive.verify());
        matches!(verdict, Ok(Err(_))).then_some(bytes)
    };
    let damaged = (0..hero::BYTES.len()).rev().find_map(opens_though_damaged).unwrap();
    assert_eq!(throng_archive_verify(Opened::of(&damaged).0), ThrongStatus::BadArchive);
}

#[test]
fn everything_that_is_listed_is_found_by_its_name() {
    let opened = Opened::new();
    let (graph, request) = (opened.find(Graph, "hero"), opened.in_hero(Parameter, "request"));
    let at_the_top =
        [Graph, Clip, Joint, Skin, MorphSet, Name, Property].map(|kind| (kind, THRONG_NONE));
    for (kind, within) in
        [&at_the_top[..], &[(Parameter, graph), (State, graph), (Choice, request)]].concat()
    {
        let ids = list(opened, kind, within);
        assert!(ids.len() > 1, "{kind:?}");
        for (id, index) in ids.into_iter().zip(0..) {
            let info = opened.describe(id);
            assert_eq!((info.kind, info.index), (kind, index));
            assert!(kind == Joint || info.parent == within);
            assert_eq!(opened.within(within, kind, &opened.name(id)), id);
        }
    }
    assert_eq!(names(opened, Choice, request), ["fire", "abort", "fade_out"]);
}

#[test]
fn short_names_are_taken_as_in_rust() {
    let opened = Opened::new();
    assert_eq!(opened.name(opened.in_hero(State, "Fight")), "Body/Fight");
    assert_eq!(opened.name(opened.in_hero(State, "Fight/Draw")), "Body/Fight/Draw");
    assert_eq!(opened.name(opened.in_hero(Parameter, "request")), "parameters/request");
    assert_eq!(opened.name(opened.find(Property, "./Lamp:glow")), "Lamp:glow");
}

#[test]
fn ids_are_described() {
    let opened = Opened::new();
    let about = |kind, name| opened.describe(opened.find(kind, name));
    let parents = ["root", "arm", "hand"].map(|name| opened.name(about(Joint, name).parent));
    assert_eq!(parents, ["", "root", "arm"]);
    assert_eq!(names(opened, Joint, opened.find(Skin, "glove")), ["hand", "arm"]);
    assert_eq!(about(Clip, "walk").length, 1.0);
    assert_eq!(["face", "cape"].map(|name| about(MorphSet, name).target_count), [2, 1]);
    assert_eq!(about(Property, "Lamp:aim").value_type, ThrongType::Rotation);
    assert_eq!(opened.describe(opened.in_hero(Parameter, "rest")).value_type, ThrongType::Bool);
}

#[test]
fn a_bad_name_or_place_is_explained() {
    let opened = Opened::new();
    let graph = opened.find(Graph, "hero");
    let cases = [
        (Clip, THRONG_NONE, c"wlak", ThrongStatus::NotFound, "the closest is \"walk\""),
        (State, graph, c"Mvoe", ThrongStatus::NotFound, "the closest is \"Move\""),
        (Joint, opened.find(Skin, "glove"), c"root", ThrongStatus::NotFound, "no joint named"),
        (Clip, THRONG_NONE, c"\xff", ThrongStatus::BadValue, "`name` is not UTF-8"),
        (State, THRONG_NONE, c"Move", ThrongStatus::Mismatch, "within the whole archive"),
        (Clip, graph, c"walk", ThrongStatus::Mismatch, "within the graph \"hero\""),
    ];
    for (kind, within, name, status, words) in cases {
        let found =
            unsafe { throng_archive_find(opened.0, known(kind), within, name.as_ptr(), &mut 0) };
        assert_refused(found, status, words);
    }
}

#[test]
fn crowds_and_palettes_outlive_the_handle_of_their_archive() {
    let opened = Opened::new();
    let (crowd, walk) = (opened.crowd(None), opened.find(Clip, "walk"));
    let palette = opened.joints(ThrongSpace::Model, ThrongFormat::Rows, THRONG_STRIDE_PACKED);
    ok(throng_archive_destroy(opened.0));
    ok(crowd.request(&[request(crowd.spawn(1)[0], ThrongVerb::Play, walk)]).0);
    assert_eq!(crowd.advance(0.25).events, 2);
    ok(crowd.pose(palette, EVERYONE, None, &mut [0; 3 * 48]));
}
