//! Nodes, their paths and their parameters.

use throng_bake::GraphSource;

use crate::support::*;

#[test]
fn nodes_are_stored_from_the_root_down_under_their_paths() {
    let (contents, warnings) = bake(character(), GraphSource::parse(SOLDIER).unwrap()).unwrap();
    let paths = Vec::from_iter(contents.graphs[0].nodes.iter().map(|node| node.path.as_str()));
    let expected = "Attack Aim Aim/negative Pace Body Body/Move Body/Jump Body/Combat/Draw \
        Body/Combat/Slash Aim/positive Stance Stance/high Stance/low Stance/low/input";
    assert_eq!(paths.join(" "), expected);
    assert_eq!(warnings, []);
}
