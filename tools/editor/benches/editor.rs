//! How quickly the editor answers: `cargo bench -- MANIFEST`, for a manifest that lists a graph.
//!
//! No file is written. Frames are drawn with no GPU, so their times are the editor's own: panels,
//! posing and tessellation, and the accessibility tree that the harness asks for.

use std::alloc::System;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use egui::{Event, PointerButton, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use throng::{Palette, Posing, Selection, Time};
use throng_cli::timing::Timings;
use throng_editor::{App, Project, Stage, WINDOW_SIZE};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const STATES: usize = 200;
const INSTANCES: usize = 10_000;
const TICKS: u32 = 3600;

type Window = Harness<'static, App>;

fn main() -> Result<()> {
    let manifest = std::env::args().skip(1).find(|it| !it.starts_with("--"));
    let manifest = PathBuf::from(manifest.context("give a manifest: cargo bench -- MANIFEST")?);
    println!("{:<52}{:>10}{:>10}", "ms", "median", "worst");
    edits(&manifest)?;
    large_graph(&manifest)?;
    recording(&manifest)
}

fn report(what: &str, times: &Timings) {
    println!("{what:<52}{:>10.2}{:>10.2}", times.median() / 1e6, times.quantile(1.0) / 1e6);
}

fn open(manifest: &Path, count: usize) -> Result<Window> {
    let project = Project::open(manifest).map_err(anyhow::Error::msg)?;
    let builder =
        Harness::builder().with_size(WINDOW_SIZE).with_step_dt(1.0 / 60.0).with_max_steps(1);
    let mut window =
        builder.build_eframe(|context| App::new(context, project, None).with_crowd(count));
    window.state_mut().session_mut().wait_for_bake();
    ensure!(window.state().session().stage.is_some(), "the manifest has no graph that bakes");
    window.run_steps(3);
    Ok(window)
}

fn frame(window: &mut Window) {
    window.step();
    std::hint::black_box(window.ctx.tessellate(window.output().shapes.clone(), 1.0));
}

/// Makes an edit, and draws the first frame that plays it.
fn edit(window: &mut Window, file: &Path, change: impl FnOnce(&mut Value)) -> Result<()> {
    let session = window.state_mut().session_mut();
    let before = session.baked.archive.clone().context("nothing is baked")?;
    let edited = session.project.edit_file(file, "Edit", |document| {
        change(document);
        Ok(())
    });
    edited.map_err(anyhow::Error::msg)?;
    session.wait_for_bake();
    let playing = session.stage.as_ref().context("the stage is gone")?.shown().graph.archive();
    ensure!(
        playing.bytes() != before.bytes(),
        "the edit is not playing: {:?}",
        session.baked.problems
    );
    frame(window);
    Ok(())
}

fn edits(manifest: &Path) -> Result<()> {
    let mut window = open(manifest, 1)?;
    let session = window.state().session();
    let (manifest, graph) =
        (session.project.manifest_path().to_owned(), session.project.graph_files().remove(0));
    let longest =
        session.baked.archive.iter().flat_map(|it| it.clips()).max_by_key(|clip| clip.length);
    let (clip, length) = longest
        .map(|it| (it.name.to_owned(), it.length.as_secs_f64()))
        .context("there is no clip")?;
    let entries = session.project.value(&manifest)["edit"].as_array().cloned().unwrap_or_default();
    let with = |entry: Value| Value::from_iter(entries.iter().cloned().chain([entry]));

    let mut times = [(); 3].map(|()| Timings::default());
    for share in (1..=20).map(|round| f64::from(round) / 200.0) {
        let montages = json!([{"id": "edited", "clip": clip, "blend_in": share}]);
        times[0].time(|| edit(&mut window, &graph, |it| it["montages"] = montages))?;
        let event = json!({"name": clip, "calls": [{"time": share * length, "name": "edited"}]});
        times[1].time(|| edit(&mut window, &manifest, |it| it["edit"] = with(event)))?;
    }
    for share in (1..=20).map(|round| f64::from(round) / 200.0) {
        let trim = json!({"name": clip, "trim": {"start": share * length}});
        times[2].time(|| edit(&mut window, &manifest, |it| it["edit"] = with(trim)))?;
    }
    for (what, times) in
        ["a graph's field", "a clip's event", "the longest clip's trim"].iter().zip(&times)
    {
        report(&format!("From an edit to its frame: {what}"), times);
    }
    Ok(())
}

fn large_graph(manifest: &Path) -> Result<()> {
    let mut window = open(manifest, 1)?;
    let session = window.state().session();
    let clips = Vec::from_iter(
        session.baked.archive.iter().flat_map(|it| it.clips()).map(|clip| clip.name),
    );
    let states = (0..STATES)
        .map(|state| json!({"name": format!("S{state}"), "node": clips[state % clips.len()]}));
    let transitions = (0..STATES).flat_map(|from| [1_usize, 7, 31].map(|hop| {
        let (to, test) = (format!("S{}", (from + hop) % STATES), format!("speed > {}", hop as i64 - 2));
        json!({"from": format!("S{from}"), "to": to, "advance": "auto", "xfade": 0.2, "expression": test})
    }));
    let machine = json!({"type": "machine", "initial": "S0", "states": Vec::from_iter(states), "transitions": Vec::from_iter(transitions)});
    let file = session.project.graph_files().remove(0);
    edit(&mut window, &file, |graph| *graph = json!({"id": graph["id"], "root": machine}))?;
    window.key_press(egui::Key::F);
    window.run_steps(3);

    let mut measure = |what: &str, act: &mut dyn FnMut(&mut Window, f32)| {
        let mut times = Timings::default();
        for step in 0..200 {
            act(&mut window, step as f32);
            times.time(|| frame(&mut window));
        }
        report(&format!("A frame of {STATES} states, {} transitions: {what}", 3 * STATES), &times);
    };
    let mut start = egui::Pos2::ZERO;
    measure("all in view", &mut |window, _| {
        start = window.get_by_label("State S100").rect().center()
    });
    let press = |pressed| Event::PointerButton {
        pos: start,
        button: PointerButton::Primary,
        pressed,
        modifiers: Default::default(),
    };
    measure("dragging one", &mut |window, step| {
        let event = match step as u32 {
            1 | 199 => press(step == 1.0),
            _ => Event::PointerMoved(start + vec2(step, 0.0) * 3.0 * (step / 20.0).sin() / 4.0),
        };
        window.input_mut().events.push(event);
    });
    let mut slide = |window: &mut Window, step: f32| {
        let edited = window.state_mut().session_mut().project.edit_file(&file, "Edit", |graph| {
            graph["root"]["transitions"][0]["xfade"] = json!(step / 100.0);
            Ok(())
        });
        edited.expect("nothing refuses it");
    };
    measure("an edit on each", &mut slide);
    ensure!(
        !window.state().session().project.value(&file)["root"]["x-throng-layout"].is_null(),
        "no state was moved"
    );
    Ok(())
}

fn recording(manifest: &Path) -> Result<()> {
    let mut window = open(manifest, INSTANCES)?;
    let (heap, mut rng) = (heap_bytes(), fastrand::Rng::with_seed(1));
    // The tick before a keyframe is the furthest from the last.
    let ticks = Vec::from_iter((0..40).map(|round| {
        if round % 2 == 0 { rng.u32(10..TICKS) } else { 21 * rng.u32(1..TICKS / 21) - 1 }
    }));
    let (mut expected, mut steps) = (Vec::new(), Timings::default());
    let stage = window.state_mut().session_mut().stage.as_mut().context("the stage is gone")?;
    while stage.shown().tick < TICKS {
        steps.time(|| stage.step())?;
        if ticks.contains(&stage.shown().tick) {
            expected.push((stage.shown().tick, checksum(stage)?));
        }
    }
    ensure!(stage.recorded() == (0..=TICKS), "only {:?} is kept", stage.recorded());
    report(&format!("A step of {INSTANCES}, recorded"), &steps);

    let mut seeks = Timings::default();
    rng.shuffle(&mut expected);
    window.key_press(egui::Key::Space);
    window.key_press(egui::Key::Num3);
    window.run_steps(1);
    for (tick, wanted) in expected {
        seeks.time(|| -> Result<()> {
            let stage =
                window.state_mut().session_mut().stage.as_mut().context("the stage is gone")?;
            stage.watch(rng.usize(..INSTANCES));
            stage.seek(tick)?;
            frame(&mut window);
            Ok(())
        })?;
        let stage = window.state_mut().session_mut().stage.as_mut().context("the stage is gone")?;
        ensure!(stage.shown().tick == tick && checksum(stage)? == wanted, "tick {tick} differs");
    }
    report("From a seek to its frame, bit for bit", &seeks);
    let seconds = f64::from(TICKS) * Time::TICK.as_secs_f64();
    println!(
        "{seconds:.0} s of {INSTANCES} instances take {:.0} MB more heap",
        (heap_bytes() - heap) as f64 / 1e6
    );
    Ok(())
}

fn heap_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// A hash of the whole crowd's state, and of some of its poses.
fn checksum(stage: &mut Stage) -> Result<u64> {
    let (moment, mut bytes) = (stage.shown_mut(), Vec::new());
    let (palette, some) = (Palette::model_space(moment.crowd.archive()), &moment.instances[..200]);
    let mut poses = vec![0_u8; palette.stride() * some.len()];
    moment.crowd.pose(Posing::new(&palette).of(Selection::Compacted(some)), &mut poses)?;
    moment.crowd.save(&mut bytes);
    let places =
        Vec::from_iter(moment.placements.iter().map(|it| it.position.to_array().map(f32::to_bits)));
    Ok(egui::util::hash((bytes, poses, places)))
}
