//! Sync markers and reference poses, from clips to the archive.

use serde_json::{Value, json};
use throng_bake::{GraphSource, LoopMode, Time, import};
use throng_formats::graphs::{Graph, Op, SyncTrack};

use crate::support::*;

fn by_markers(clips: &[&str]) -> Value {
    let points =
        Value::from_iter(clips.iter().zip(0..).map(|(clip, at)| json!({"at": at, "node": clip})));
    json!({"type": "blend_space_1d", "sync": "markers", "points": points})
}

fn sync_track<'a>(graph: &'a Graph, path: &str) -> Option<&'a SyncTrack> {
    match op(graph, path) {
        Op::Cycle(cycle) => cycle.sync_track.as_ref(),
        Op::Clip(clip) => clip.sync_track.as_ref(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn clips_line_up_on_the_same_foot_whichever_they_start_on() {
    let millis = |times: &[i64]| Vec::from_iter(times.iter().copied().map(Time::from_millis));
    let times = vec![
        millis(&[0, 1000, 2000]),
        millis(&[0, 500, 1000]),
        millis(&[300, 500, 700, 900, 1100]),
    ];
    let graph = compile(by_markers(&["Idle", "Walk", "Run"]));
    assert_eq!(
        sync_track(&graph, ""),
        Some(&SyncTrack { pattern: 0, marker_count: 2, total: 4, times })
    );
}

#[test]
fn a_lone_clip_has_its_markers_only_while_it_plays_forwards() {
    for (mode, backward, has) in
        [("linear", false, true), ("none", false, true), ("linear", true, false)]
    {
        let graph =
            compile(json!({"type": "clip", "clip": "Walk", "loop": mode, "backward": backward}));
        assert_eq!(sync_track(&graph, "").is_some(), has);
    }
}

#[test]
fn an_ordered_state_has_its_markers_only_if_a_transition_reads_them() {
    let states = [("a", "Walk"), ("b", "Run"), ("c", "Run")]
        .map(|(id, clip)| json!({"id": id, "clip": clip}));
    let transitions =
        json!([{"from": "a", "to": "b", "sync": "markers"}, {"from": "b", "to": "c"}]);
    let graph = compile(json!({"type": "ordered", "states": states, "transitions": transitions}));
    let patterns = ["a", "b", "c"].map(|path| sync_track(&graph, path).map(|it| it.pattern));
    assert_eq!(patterns, [Some(0), Some(0), None]);
}

#[test]
fn clips_that_cannot_keep_step_are_refused() {
    let mut clips = character();
    clips.clip("Hop").loop_mode(LoopMode::Linear).marker(0.0, "both");
    let graph = GraphSource::parse(&rooted(by_markers(&["Walk", "Jump", "Hop"])).to_string());
    let expected = [
        r#"root.sync: "Jump" must loop to sync by markers"#,
        r#"root.sync: the markers of "Hop" repeat ["both"], but those of "Walk" repeat ["left", "right"]"#,
    ];
    assert_eq!(lines(bake(clips, graph.unwrap()).unwrap_err().problems()), expected);
    assert_eq!(problems(by_markers(&["Idle"])), ["root.sync: none of its clips has sync markers"]);
}

#[test]
fn a_reference_pose_follows_a_rename() {
    let mut clips = character();
    clips.edit("Wave").additive_reference("Jump", 0.25);
    clips.rename("Jump", "A");
    let (contents, _) =
        bake(clips, GraphSource::parse(r#"{"id": "g", "root": "A"}"#).unwrap()).unwrap();
    let wave = contents.clips.iter().find(|clip| clip.name == "Wave").unwrap();
    assert_eq!(wave.reference(), Some((0, Time::from_millis(250))));
}

#[test]
fn a_clip_documents_markers_and_references_are_checked() {
    let markers = [0.5, 0.5, 1.0, 2.0].map(|time| json!({"time": time, "name": "left"}));
    let document = json!({"clips": [
        {"name": "a", "markers": markers, "additive_reference": {"clip": "aa"}},
        {"name": "b", "additive_reference": {"clip": "a", "time": 3}},
    ]});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, document.to_string()).unwrap();
    let error = import(&[&file]).unwrap_err();
    let found =
        Vec::from_iter(error.problems().iter().map(|it| format!("{}: {}", it.place, it.cause)));
    let expected = [
        r#"clips[0].markers[1]: clip "a": marker "left" is at the same time as another"#,
        r#"clips[0].markers[2]: clip "a": marker "left" is at the clip's end"#,
        r#"clips[0].markers[3]: clip "a": marker "left" is at 2s, outside"#,
        r#"clips[0].additive_reference: clip "a": its reference pose: there is no clip named "aa""#,
        r#"clips[1].additive_reference: clip "b": its reference pose in "a" is at 3s, outside"#,
    ];
    assert_lines(&found, &expected);
}
