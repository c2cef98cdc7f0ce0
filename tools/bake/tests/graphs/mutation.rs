//! Whatever is done to a graph, it is refused with a line or it bakes to an archive that opens.

use serde_json::{Value, json};
use throng_bake::GraphSource;

use crate::support::*;

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| pointers(it, format!("{at}/{name}"), found))
        }
        Value::Array(items) => items
            .iter()
            .zip(0..)
            .for_each(|(it, index)| pointers(it, format!("{at}/{index}"), found)),
        _ => {}
    }
    found.push(at);
}

#[test]
fn a_mutated_graph_is_refused_with_a_line_or_is_sound() {
    let original: Value = serde_json::from_str(SOLDIER).unwrap();
    let mut places = Vec::new();
    pointers(&original, String::new(), &mut places);
    let odd = json!([
        null,
        0,
        -1,
        1e-40,
        1e300,
        "",
        "Start",
        "End",
        "Pose",
        "nested",
        "disabled",
        [],
        {},
        [0, 0]
    ]);
    let parts = places.iter().filter_map(|place| original.pointer(place));
    let values = Vec::from_iter(parts.chain(odd.as_array().unwrap()));

    let (mut random, mut sound) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let mut graph = original.clone();
        let part = graph.pointer_mut(random.choice(&places).unwrap()).unwrap();
        // Mostly of the same sort, so that it gets past the parser.
        let is_alike = |it: &Value| std::mem::discriminant(it) == std::mem::discriminant(part);
        let tries = [(); 12].map(|()| *random.choice(&values).unwrap());
        *part = tries.into_iter().find(|it| is_alike(it)).unwrap_or(tries[0]).clone();

        let drawn = GraphSource::parse(&graph.to_string()).inspect(|source| drop(source.to_dot()));
        match drawn.and_then(|source| bake(character(), source)) {
            Ok(_) => sound += 1,
            Err(error) => {
                assert!(error.problems().iter().all(|it| it.position.is_some()), "{error}")
            }
        }
    }
    assert!((200..1800).contains(&sound), "{sound} were sound");
}
