//! Filters, and the classes that they sort tracks into.

use serde_json::{Value, json};
use throng_formats::Contents;

use crate::support::*;

fn with_filters(filters: Value) -> Value {
    json!({"id": "graph", "root": "Idle", "filters": filters})
}

/// The overlay's weights on these classes.
fn weights(contents: &Contents, filter: usize, classes: &[u16]) -> Vec<f32> {
    let filter = &contents.filters.filters[usize::from(contents.graphs[0].filters[filter].1)];
    classes.iter().map(|&class| filter.overlay[usize::from(class)]).collect()
}

#[test]
fn the_deepest_subtree_wins_and_a_joint_over_that() {
    let (contents, _) = try_document(&with_filters(json!({
        "a": {"subtrees": {"spine": 0.5, "hips": 0.25}, "joints": {"spine": 1}},
        "b": {"joints": ["head"]},
        "same as b": {"subtrees": ["head"]},
    })))
    .unwrap();
    let joints = &contents.filters.joints;
    assert_eq!(weights(&contents, 0, joints), [0.25, 1.0, 0.5, 0.5, 0.25]);
    assert_eq!(weights(&contents, 1, joints), [0.0, 0.0, 1.0, 0.0, 0.0]);
    // The hips and the leg go together, and so does all values. Events are apart.
    assert_eq!((contents.filters.filters.len(), contents.filters.classes()), (2, 6));
}

#[test]
fn tracks_are_components_meshes_and_the_targets_of_events() {
    let tracks = json!({"./Box:position:y": 1, "Box:position": 0.5, "Cape": 1, "Sword/": 1});
    let (contents, _) =
        try_document(&with_filters(json!({"a": {"tracks": tracks, "events": false}}))).unwrap();
    let filters = &contents.filters;
    assert_eq!(weights(&contents, 0, &filters.properties[0][..3]), [0.5, 1.0, 0.5]);
    assert_eq!(weights(&contents, 0, &filters.properties[1][..1]), [0.0]);
    assert_eq!(weights(&contents, 0, &filters.morphs), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(contents.names[..2], [".", "Sword"]);
    assert_eq!(weights(&contents, 0, &filters.targets[..2]), [0.0, 1.0]);
}

#[test]
fn shared_events_take_nothing_from_the_base() {
    let (contents, _) = try_document(&with_filters(json!({"a": {}}))).unwrap();
    let (filter, class) = (&contents.filters.filters[0], usize::from(contents.filters.targets[0]));
    assert_eq!((filter.overlay[class], filter.base[class]), (1.0, 0.0));
}

#[test]
fn every_wrong_entry_is_reported() {
    let tracks = ["Box:positon", "Sword:angle:x", "arm", "Swrd"];
    let mut document = with_filters(json!({"upper": {"subtrees": {"spin": 2}, "tracks": tracks}}));
    document["montages"] = json!([{"id": "m", "clip": "Wave", "filter": "uper"}]);
    let expected = [
        "filters.upper.subtrees.spin: 2.0 is outside 0.0 to 1.0",
        r#"filters.upper.subtrees.spin: there is no joint named "spin"; the closest is "spine""#,
        r#"filters.upper.tracks[0]: there is no animated property named "Box:positon"; the closest is "Box:position""#,
        r#"filters.upper.tracks[2]: "arm" is a joint: list it under "joints" or "subtrees""#,
        r#"filters.upper.tracks[3]: there is no mesh or target of events named "Swrd"; the closest is "Sword""#,
        r#"filters.upper.tracks[1]: "Sword:angle" is a Float, which has no such component"#,
        r#"montages[0].filter: there is no filter named "uper"; the closest is "upper""#,
    ];
    assert_eq!(lines(try_document(&document).unwrap_err().problems()), expected);
}
