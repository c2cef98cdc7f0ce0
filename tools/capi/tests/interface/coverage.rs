//! Each public method of `Crowd` has a form in C, or a reason to have none.

use std::fs;

const HEADER: &str = include_str!("../../include/throng.h");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../src/crowd");

/// What the header has for the methods whose names do not show it.
const FORMS: [(&str, &[&str]); 23] = [
    ("throng_crowd_create_with_graph", &["new"]),
    ("throng_crowd_create_with_layers", &["with_layers"]),
    ("throng_crowd_create_with_player", &["with_player"]),
    ("throng_crowd_spawn", &["spawn_many", "try_spawn", "try_spawn_many"]),
    ("throng_crowd_get_instances", &["contains", "len", "is_empty"]),
    ("throng_crowd_set_parameter", &["set", "column_mut"]),
    ("throng_crowd_get_values", &["get", "column", "variation"]),
    ("throng_crowd_set_values", &["values_mut"]),
    ("throng_crowd_set_variation", &["variation_mut"]),
    ("THRONG_KIND_PROPERTY", &["property", "properties"]),
    ("throng_crowd_set_blending", &["blending_mut"]),
    ("throng_crowd_get_time_scales", &["time_group", "is_active"]),
    ("throng_crowd_get_states", &["phase"]),
    ("throng_crowd_get_states_in", &["state_in"]),
    ("throng_crowd_get_running", &["is_running"]),
    ("throng_crowd_take_events", &["take_events_up_to", "flush_events", "advance_with"]),
    ("throng_crowd_set_event_settings", &["event_settings_mut"]),
    ("throng_crowd_set_audibility", &["audibility_mut"]),
    ("throng_crowd_set_ik_targets", &["ik_columns"]),
    ("throng_crowd_play_pair", &["play_pair_with"]),
    ("throng_crowd_pair_cycles", &["pair_cycles_with"]),
    ("throng_crowd_pose", &["pose_write_only"]),
    ("throng_crowd_get_losses", &["load_losses"]),
];

const REASONS: [(&str, &[&str]); 6] = [
    (
        "It gives back what the game set",
        &["archive", "backend", "blending", "key_cache_limit", "leader", "root_space"],
    ),
    (
        "An engine has its own tweens and timers, and throng_crowd_set_values takes their results",
        &["start_action", "action", "pause_action", "resume_action", "stop_action"],
    ),
    ("It is for tools, and `throng trace` shows it", &["exits", "shown_clips"]),
    ("It is for editors", &["rest_value", "load_without_trial"]),
    (
        "It is for `throng run`, and a game profiles with Tracy",
        &["set_counting", "take_counters", "bytes_per_instance"],
    ),
    ("A spawn in C reserves its room, and fails if it cannot", &["try_reserve"]),
];

fn methods() -> Vec<String> {
    let mut methods = Vec::new();
    for file in fs::read_dir(SOURCES).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for block in text.split("\nimpl Crowd {").skip(1) {
            let block = block.split("\n}").next().unwrap();
            let signatures =
                block.lines().filter_map(|line| line.strip_prefix("    pub ")?.split_once("fn "));
            methods
                .extend(signatures.map(|(_, it)| it.split(['(', '<']).next().unwrap().to_owned()));
        }
    }
    methods
}

fn is_declared(symbol: &str) -> bool {
    let code = HEADER.lines().filter(|line| !line.trim().starts_with("//"));
    code.flat_map(|line| line.split([' ', '('])).any(|word| word == symbol)
}

fn has_namesake(method: &str) -> bool {
    let verb = format!("THRONG_VERB_{}", method.to_uppercase());
    let getter = format!("throng_crowd_get_{method}");
    [format!("throng_crowd_{method}"), format!("{getter}s"), getter, verb]
        .iter()
        .any(|it| is_declared(it))
}

#[test]
fn every_method_has_a_form_or_a_reason() {
    let (methods, tables) = (methods(), [&FORMS[..], &REASONS].concat());
    let listed = Vec::from_iter(tables.iter().flat_map(|(_, methods)| methods.iter().copied()));
    assert!(methods.len() > 100);
    let lacking = methods.iter().filter(|it| !has_namesake(it) && !listed.contains(&it.as_str()));
    assert_eq!(Vec::from_iter(lacking), [""; 0]);
    let gone = listed.iter().filter(|&it| !methods.iter().any(|method| method == it));
    assert_eq!(Vec::from_iter(gone), [&""; 0]);
    assert_eq!(FORMS.iter().find(|(symbol, _)| !is_declared(symbol)), None);
}
