//! Many figures: their colours, and how they move.

use glam::{DVec3, Vec3};
use serde_json::Value;

use super::picture::{Picture, point};
use crate::harness::{Scratch, items, numbers};

fn positions(frame: &Value) -> Vec<DVec3> {
    items(frame).iter().map(|it| DVec3::from_slice(&numbers(&it["position"])).with_y(0.0)).collect()
}

fn nearest(to: DVec3, others: &[DVec3]) -> f64 {
    others.iter().map(|other| other.distance(to)).fold(f64::MAX, f64::min)
}

/// What is left of a colour without its grey, which shading hardly changes.
fn hue(colour: Vec3) -> Vec3 {
    (colour - colour.element_sum() / 3.0).normalize()
}

#[test]
fn each_figure_has_the_colour_of_its_state() {
    let picture = Picture::new(&Scratch::new(), "--graph demo --instances 16 --spacing 3");
    let legend = items(&picture.details["legend"]);
    assert_eq!(Vec::from_iter(legend.iter().map(|it| &it["state"])), ["move", "jump", "attack"]);
    let figures = items(&picture.details["figures"][0]);
    assert_eq!(figures.len(), 16);
    for figure in figures {
        let drawn = hue(picture.frames[0].at(point(&figure["pixel"])).map(f32::from).into());
        let likeness =
            |entry: &&Value| drawn.dot(hue(DVec3::from_slice(&numbers(&entry["color"])).as_vec3()));
        let closest = legend.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap();
        assert!(closest["state"] == figure["state"] && likeness(&closest) > 0.9, "{figure}");
    }
}

#[test]
fn walkers_go_as_far_as_their_root_motion() {
    let flags = "--clip Walk --instances 6 --spacing 5 --animate --seconds 1 --fps 2 --width 400";
    let picture = Picture::new(&Scratch::new(), flags);
    assert_eq!(picture.delays, [(1, 2); 2]);
    let [before, after] = [0, 1].map(|frame| positions(&picture.details["figures"][frame]));
    assert_eq!((before.len(), after.len()), (6, 6));
    for position in before {
        // 1.3 m/s, give or take the hips' sway.
        assert!((nearest(position, &after) - 0.65).abs() < 0.01, "{position} to {after:?}");
    }
}

#[test]
fn a_loop_has_no_seam() {
    let flags = "--clip Run --instances 2 --loop --seconds 1 --fps 5 --width 400";
    let picture = Picture::new(&Scratch::new(), flags);
    assert_eq!((picture.delays.as_slice(), picture.plays), (&[(1, 5); 5][..], Some(0)));
    let frames = items(&picture.details["figures"]);
    for (frame, next) in frames.iter().zip(frames.iter().cycle().skip(1)) {
        let in_view = |figure: &&Value| (0.0..400.0).contains(&point(&figure["pixel"]).x);
        let seen = positions(&items(frame).iter().filter(in_view).cloned().collect());
        assert!(seen.len() >= 4);
        for position in seen {
            assert!((nearest(position, &positions(next)) - 0.8).abs() < 0.01, "{position}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_file_every_time() {
    let scratch = Scratch::new();
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let flags = "--instances 4 --width 400 --animate --fps 1 --colors 16 -o out.png";
        scratch.throng(&format!("preview {flags} --seed {seed}")).succeeds();
        scratch.read("out.png")
    });
    assert!(first == again && first != other);
}
