//! What scripts rely on. `interface.txt` lists every command, flag and JSON field that is promised.
//! Add a line there for each new one. A line that has been released is never changed or removed.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::fixture::sources;
use crate::harness::Scratch;

const PROMISED: &str = include_str!("interface.txt");
const MANUAL: &str = include_str!("../../../../docs/cli.md");

/// Objects whose keys are the user's names.
const BY_NAME: [&str; 6] = ["graph_contents", "joints", "morphs", "properties", "states", "values"];
/// Fields whose values are words of ours.
const KEYWORDS: [&str; 3] = ["cause", "kind", "loop"];

/// Each with `--json`. Together they give every field a value.
const REPORTS: [(&str, &str); 10] = [
    ("graph list", "."),
    ("graph clips", "all.throng"),
    ("inspect", "all.throng"),
    ("verify", "all.throng all.json"),
    ("sample", "all.throng"),
    ("texture", "all.throng -o out.ktx2"),
    ("trace", "all.throng --clip Props --ticks 2 --hz 2 --joints"),
    ("preview", "all.throng --clip Wave -o out.png"),
    ("run", "all.throng --graph all --instances 1 --frames 1"),
    ("bench", "all.throng --instances 1 --frames 1"),
];
const STEERED: &str =
    "all.throng --graph all --ticks 3 --travel 2:B --start 3:A --montage 3:greeting --why";

/// An archive with something of every kind.
fn everything() -> Scratch {
    let props = json!({
        "name": "Props",
        "tracks": [{"path": "Lamp:energy", "keys": [[0, 1]]}],
        "spans": [{"start": 0.1, "end": 0.2, "name": "hitbox"}],
        "sounds": [{"time": 0.1, "name": "swish"}],
        "calls": [{"time": 0.3, "name": "step"}],
    });
    let manifest = json!({
        "sources": [{"file": "rig.gltf"}],
        "clips": [props, {"name": "Round", "loop": "linear"}, {"name": "Swing", "loop": "ping_pong"}],
        "subsets": {"far": {"keep": ["root"]}},
        "filters": {"upper": {"subtrees": ["arm"]}},
        "root_motion": {"joint": "root"},
        "graphs": ["machine.json"],
    });
    let kinds = ["Float", "Vec2", "Bool", "Trigger"].map(|it| json!({"name": it, "kind": it}));
    let shot =
        json!({"type": "one_shot", "base": "Walk", "shot": {"type": "time_seek", "input": "Wave"}});
    let machine = json!({
        "type": "machine",
        "initial": "A",
        "states": [{"name": "A", "node": "Walk"}, {"name": "B", "node": shot}],
        "transitions": [{"from": "A", "to": "B"}],
    });
    let graph = json!({
        "id": "all",
        "name": "Everything",
        "parameters": kinds,
        "root": machine,
        "montages": [{"id": "greeting", "clip": "Wave"}],
    });
    let scratch = sources();
    scratch.write("machine.json", graph.to_string());
    scratch.write("all.json", manifest.to_string());
    scratch.throng("bake all.json -o all.throng").succeeds();
    scratch
}

/// The flags in a command's help, and those of the commands under it.
fn add_flags(scratch: &Scratch, command: &str, found: &mut BTreeSet<String>) {
    let help = scratch.throng(&format!("{command} -h")).text();
    for line in help.lines().map(str::trim).filter(|line| line.starts_with('-')) {
        let usage = line.split("  ").next().unwrap();
        let (flag, has_value) = usage.split_once(" <").map_or((usage, false), |it| (it.0, true));
        if flag != "-h, --help" {
            let line = format!("{command} {flag}{}", if has_value { " VALUE" } else { "" });
            found.insert(line.trim().into());
        }
    }
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    for name in listed.map_while(|line| line.split_whitespace().next()).filter(|&it| it != "help") {
        let command = format!("{command} {name}").trim().to_owned();
        add_flags(scratch, &command, found);
        found.insert(command);
    }
}

/// The path and the type of everything in `value`, which is the field `key` at `path`.
fn add_fields(value: &Value, path: &str, key: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        _ if key == "details" || key == "default" || key == "args" => "anything".into(),
        Value::Null => return,
        Value::Bool(_) => "bool".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) if KEYWORDS.contains(&key) => value.to_string(),
        Value::String(_) => "text".into(),
        Value::Array(items) => {
            return items.iter().for_each(|item| add_fields(item, &format!("{path}[]"), "", found));
        }
        Value::Object(fields) => {
            return fields.iter().for_each(|(name, field)| {
                let name = if BY_NAME.contains(&key) { "*" } else { name };
                add_fields(field, &format!("{path}.{name}"), name, found);
            });
        }
    };
    found.insert(format!("{path} {kind}"));
}

#[test]
fn the_commands_flags_and_fields_are_those_promised() {
    let (scratch, mut found) = (everything(), BTreeSet::new());
    add_flags(&scratch, "", &mut found);
    for (command, rest) in REPORTS.into_iter().chain([("trace", STEERED)]) {
        for report in scratch.throng(&format!("{command} {rest} --json")).json_lines() {
            add_fields(&report, &format!("{command} "), "", &mut found);
        }
    }
    let promised = BTreeSet::from_iter(PROMISED.lines().map(str::to_owned));
    let lines = |from: &BTreeSet<String>, without| {
        from.difference(without).map(|line| format!("{line}\n")).collect::<String>()
    };
    let (gone, new) = (lines(&promised, &found), lines(&found, &promised));
    assert!(found == promised, "promised, and gone:\n{gone}\nnot yet in interface.txt:\n{new}");
}

#[test]
fn the_manual_has_all_that_is_promised_under_its_command() {
    let is_in_word = |character: char| character.is_alphanumeric() || "_-".contains(character);
    let words = |text: &'static str| text.split(move |character| !is_in_word(character));
    for line in PROMISED.lines() {
        let heading = format!("{}\n", line.split(' ').next().unwrap());
        let mut sections = MANUAL.split("\n## ");
        let opening = sections.next().unwrap();
        let section = sections.find(|section| section.starts_with(&heading)).unwrap_or_default();
        let code = [opening, section].into_iter().flat_map(|it| it.split('`').skip(1).step_by(2));
        let documented = BTreeSet::from_iter(code.flat_map(words));
        for word in words(line) {
            let is_type = ["", "VALUE", "anything", "bool", "number", "text"].contains(&word);
            assert!(is_type || documented.contains(word), "docs/cli.md lacks {word} of `{line}`");
        }
    }
}
