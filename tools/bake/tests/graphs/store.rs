//! Edits to a folder of graph files.

use std::collections::BTreeMap;
use std::fs;

use tempfile::TempDir;
use throng_bake::graph::GraphStore;

use crate::support::{assert_lines, character, lines};

const HERO: &str = "{\"value\": {\r
\t\"name\": \"Hero\", \"id\": \"hero\", \"library_asset_id\": 18446744073709551615,\r
\t\"ik\": {\"feet\": true, \"reach\": 1.50, \"key\": 123456789012345678901234567890},\r
\t\"states\": [{\"id\": \"a\", \"clip\": \"Walk\"}, {\"id\": \"b\", \"clip\": \"Run\"}]\r
}}";
const TOWN: &str =
    r#"{"title": "hero", "crowds": [{"graph": "hero"}, {"graphs": ["door", "hero"]}]}"#;

fn folder() -> (TempDir, GraphStore) {
    let folder = TempDir::new().unwrap();
    let door = r#"{"id": "door", "root": "Wave"}"#;
    for (name, text) in
        [("hero.json", HERO), ("town.json", TOWN), ("z.JSON", door), ("notes.txt", "{")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let store = GraphStore::open(&folder).unwrap();
    (folder, store)
}

fn files(folder: &TempDir) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|it| (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()).unwrap()))
        .collect()
}

#[test]
fn graphs_are_listed_by_id_with_their_users() {
    let (folder, store) = folder();
    assert_eq!(Vec::from_iter(store.graphs().iter().map(|graph| &graph.id)), ["door", "hero"]);
    assert_eq!(store.get("hero").unwrap().users, [folder.path().join("town.json")]);
    assert!(store.get("her").unwrap_err().to_string().ends_with("the closest is \"hero\""));
}

#[test]
fn an_upsert_changes_only_the_text_that_it_is_about() {
    let (folder, mut store) = folder();
    let done = store
        .upsert(r#"{"id": "hero", "name": "A \"hero\"", "ik": {"feet": false}}"#, None)
        .unwrap();
    let expected = HERO.replace("\"Hero\"", r#""A \"hero\"""#).replace("true", "false");
    assert_eq!((done.created, &files(&folder)["hero.json"]), (false, &expected));
    assert_eq!(done.warnings[0].cause, "the field \"ik\" has no effect");
}

#[test]
fn lists_are_replaced_and_null_takes_a_field_out() {
    let (_folder, mut store) = folder();
    let patch = r#"{"value": {"id": "hero", "ik": null, "states": [{"id": "c", "clip": "Idle"}], "initial": "c"}}"#;
    store.upsert(patch, None).unwrap();
    let merged: serde_json::Value = serde_json::from_str(&store.get("hero").unwrap().text).unwrap();
    let expected = r#"{"name":"Hero","id":"hero","library_asset_id":18446744073709551615,"states":[{"id":"c","clip":"Idle"}],"initial":"c"}"#;
    assert_eq!(merged["value"].to_string(), expected);
}

#[test]
fn a_rename_reaches_the_users_and_frees_the_id() {
    let (folder, mut store) = folder();
    store.upsert(r#"{"id": "knight", "rename_from": "hero"}"#, None).unwrap();
    let (after, town) =
        (files(&folder), TOWN.replace("hero", "knight").replacen("knight", "hero", 1));
    assert_eq!(
        [&after["hero.json"], &after["town.json"]],
        [&HERO.replace("hero", "knight"), &town]
    );

    let done = store.upsert(r#"{"id": "hero", "root": "Idle"}"#, None).unwrap();
    assert_eq!((done.created, done.files), (true, vec![folder.path().join("hero-2.json")]));
}

#[test]
fn a_refused_edit_changes_nothing() {
    let (folder, mut store) = folder();
    let (before, model) = (files(&folder), character().build().unwrap());
    for (patch, cause) in [
        (r#"{"id": "hero", "initial": "z"}"#, "hero.json: value.initial: there is no state named"),
        (r#"{"id": "hero", "states": null}"#, "missing field `states`"),
        (r#"{"id": "door", "root": "Wvae"}"#, "there is no clip named"),
        (r#"{"id": "a b", "rename_from": "hero"}"#, "is not 1 to 64 letters"),
        (r#"{"id": "door", "rename_from": "hero"}"#, "another graph is called"),
        (r#"{"id": "new", "rename_from": "old"}"#, "there is no graph named"),
        (r#"{"id": "in/side", "root": "Idle"}"#, "is not 1 to 64 letters"),
        (r#"{"name": "Nobody"}"#, "expected the id"),
        ("[]", "expected a graph object"),
        ("{", "line 1"),
    ] {
        let error = store.upsert(patch, Some(&model)).unwrap_err().to_string();
        assert!(error.contains(cause), "{patch}: {error}");
        assert_eq!(files(&folder), before);
    }
}

#[test]
fn a_graph_stays_while_its_id_or_its_file_is_named() {
    let (folder, mut store) = folder();
    assert!(store.remove("door").unwrap_err().to_string().contains("town.json: it uses the graph"));
    fs::write(folder.path().join("town.json"), r#"{"graphs": ["./hero.json"]}"#).unwrap();
    let mut store = GraphStore::open(&folder).unwrap();
    assert!(store.remove("hero").is_err());
    store.remove("door").unwrap();
    assert_eq!(Vec::from_iter(files(&folder).into_keys()), ["hero.json", "notes.txt", "town.json"]);
}

#[test]
fn one_file_is_a_store_of_one_graph() {
    let folder = TempDir::new().unwrap();
    let mut store = GraphStore::open(folder.path().join("only.json")).unwrap();
    store.upsert(r#"{"id": "a", "root": "Idle"}"#, None).unwrap();
    assert_eq!(files(&folder)["only.json"], "{\n  \"id\": \"a\",\n  \"root\": \"Idle\"\n}\n");
    let error = store.upsert(r#"{"id": "b", "root": "Idle"}"#, None).unwrap_err();
    assert!(error.to_string().contains("rename_from"), "{error}");
}

#[test]
fn a_store_holds_128_graphs() {
    let (folder, _) = folder();
    let graph = |at| format!(r#"{{"id": "g{at}", "root": "Idle"}}"#);
    (3..128)
        .for_each(|at| fs::write(folder.path().join(format!("g{at}.json")), graph(at)).unwrap());
    let mut store = GraphStore::open(&folder).unwrap();
    store.upsert(&graph(128), None).unwrap();
    assert!(
        store.upsert(&graph(129), None).unwrap_err().to_string().ends_with("at most 128 graphs")
    );
    store.upsert(&graph(5), None).unwrap();
}

#[test]
fn a_file_that_cannot_be_understood_stops_the_store() {
    let (folder, _) = folder();
    let broken: [(_, &[u8]); 3] =
        [("a.json", b"{\"id\": "), ("b.json", b"\"\xe9\""), ("twin.json", HERO.as_bytes())];
    broken.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let found = lines(GraphStore::open(&folder).unwrap_err().problems());
    let expected = broken.map(|(name, _)| folder.path().join(name).display().to_string());
    assert_lines(&found, &expected.each_ref().map(String::as_str));
}
