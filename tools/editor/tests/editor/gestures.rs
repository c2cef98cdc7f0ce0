//! Seeded runs of random gestures, which must never panic and must undo exactly.

use egui::{Key, PointerButton, Rect, vec2};
use fastrand::Rng;
use serde_json::json;

use crate::folder::Folder;
use crate::window::Window;

/// Controls that would write files, leave the project, work the history or slow the run.
const AVOIDED: [&str; 13] = [
    "Apply",
    "Save",
    "Open",
    "Quit",
    "Browse",
    "Choose a model",
    "Undo",
    "Redo",
    "Crowd",
    "instances",
    "Project tab",
    "Help",
    "File",
];
const TEXTS: [&str; 12] =
    ["0", "1", "-3", "0.4", "1e30", "Walk", "pace", "Start", "a/b", " ", "é\"\\", "x > 1 and"];
const KEYS: [Key; 14] = [
    Key::Delete,
    Key::Delete,
    Key::Escape,
    Key::Enter,
    Key::Space,
    Key::K,
    Key::S,
    Key::E,
    Key::F,
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::Num1,
    Key::Num2,
    Key::Num3,
];

/// Every file's text, so that the order of fields counts.
fn contents(window: &Window) -> Vec<String> {
    let files = window
        .session()
        .project
        .contents()
        .filter_map(|(path, content)| Some((path, content.ok()??)));
    files.map(|(path, value)| format!("{}: {value}", path.display())).collect()
}

fn gesture(window: &mut Window, rng: &mut Rng) {
    let (mut controls, whole) =
        (window.controls(), Rect::from_min_size(Default::default(), throng_editor::WINDOW_SIZE));
    let (avoided, _): (Vec<_>, Vec<_>) =
        controls.iter().cloned().partition(|(name, _)| AVOIDED.iter().any(|it| name.contains(it)));
    controls.retain(|(_, rect)| {
        whole.contains(rect.center())
            && avoided.iter().all(|(_, it)| !it.intersects(*rect) || rect.area() > 1e5)
    });
    // Half the time it is one of the last drawn, which are in any open menu or on the canvas.
    let place = |rng: &mut Rng| {
        let first = if rng.bool() { controls.len().saturating_sub(24) } else { 0 };
        let rect = controls[rng.usize(first..controls.len())].1;
        rect.lerp_inside([0.3 + 0.4 * rng.f32(), 0.3 + 0.4 * rng.f32()])
    };
    let (at, other) = (place(rng), place(rng));
    match rng.u8(..20) {
        0..=7 => window.click_at(at, PointerButton::Primary, 1),
        8 | 9 => window.click_at(at, PointerButton::Secondary, 1),
        10 => window.click_at(at, PointerButton::Primary, 2),
        11 | 12 => window.pull(at, other).release(other),
        13 | 14 => {
            let to = at + vec2(rng.f32() - 0.5, rng.f32() - 0.5) * 240.0;
            window.pull(at, to).release(to)
        }
        15 | 16 => window
            .click_at(at, PointerButton::Primary, 1)
            .type_text(TEXTS[rng.usize(..TEXTS.len())])
            .press(Key::Enter),
        17 => window.command([Key::A, Key::C, Key::V, Key::X, Key::D][rng.usize(..5)]),
        _ => window.press(KEYS[rng.usize(..KEYS.len())]),
    };
}

/// Makes random gestures, and then undoes and redoes them all, through every state that was seen.
pub fn run(window: &mut Window, seed: u64, gestures: usize) {
    let (mut rng, mut states) = (Rng::with_seed(seed), vec![contents(window)]);
    for made in 0..4 * gestures {
        // A run that has strayed to where little can be edited goes on for longer.
        if made >= gestures && states.len() > gestures / 40 {
            break;
        }
        gesture(window, &mut rng);
        window.session_mut().project.set_gesture(None);
        states.push(contents(window));
        states.dedup();
    }
    assert!(states.len() > gestures / 40, "seed {seed} made only {} edits", states.len() - 1);

    for (key, wanted) in
        [(Key::Z, Vec::from_iter(states.iter().rev())), (Key::Y, states.iter().collect())]
    {
        window.press(Key::Escape).press(Key::Escape);
        assert!(contents(window) == *wanted[0], "seed {seed}");
        for state in &wanted[1..] {
            // One gesture can be a click and some typing, which are apart in the history.
            assert!(
                (0..4).any(|_| contents(window.command(key)) == **state),
                "seed {seed}: {key:?} misses a state"
            );
        }
    }
    assert!(
        window.session().baked.problems.iter().all(|it| !it.cause.contains("has stopped")),
        "seed {seed}"
    );
}

/// `THRONG_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("THRONG_SEEDS").map_or(1, |count| count.parse().unwrap())
}

#[test]
fn random_gestures_on_graphs_undo_exactly() {
    let line = json!({"type": "blend_space_1d", "points": [{"at": 0, "node": "Idle"}, {"at": 1, "node": "Walk"}]});
    let shot = json!({"type": "one_shot", "base": "Line", "shot": {"type": "time_scale", "input": "Fall"}});
    for seed in seeds() {
        let tree = Folder::with_root(
            json!({"type": "tree", "output": "Shot", "nodes": {"Shot": shot, "Line": line}}),
        );
        run(&mut tree.open("hero.json"), seed, 300);
        run(&mut Folder::hero().open("hero.json"), seed, 300);
    }
}

#[test]
fn random_gestures_on_timelines_undo_exactly() {
    for seed in seeds() {
        let folder = Folder::empty();
        folder.write("chest.json", include_str!("../../../../examples/timeline.json"));
        run(&mut folder.open("chest.json"), seed, 300);
    }
}
