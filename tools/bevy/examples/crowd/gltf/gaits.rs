//! Baking a graph from whatever clips a file has for standing, walking and running.

use std::path::Path;

use anyhow::{Context, ensure};
use bevy_throng::throng::glam::DAffine3;
use bevy_throng::throng::{Archive, LoopMode, Time};
use throng_bake::Baker;
use throng_bake::graph::{BlendSpace1d, Graph};
use throng_bake::model::{Clip, Model};

use crate::Actor;

/// In metres.
const HEIGHT: f32 = 1.75;
const SAMPLES: i64 = 32;

pub fn actor(path: &Path) -> anyhow::Result<Actor> {
    let mut model = throng_bake::import(&[path])?.model;
    ensure!(!model.skins.is_empty(), "{}: it has no skin", path.display());
    let named = |words: &[&str]| words.iter().find_map(|word| plainest(&model, word));
    let walk = named(&["walk", "run", ""])
        .with_context(|| format!("{}: it has no clips", path.display()))?;

    let walking = pace(&model, walk).max(f64::from(f32::EPSILON));
    let run = named(&["jog", "run"]).map(|run| (pace(&model, run), run));
    let run = run.filter(|&(running, _)| running > walking);
    let idle = named(&["idle", "survey"]).map(|idle| (0.0, idle));

    let mut gait = BlendSpace1d::default().position("speed");
    let mut clips = Vec::new();
    for (speed, clip) in [idle, Some((walking, walk)), run].into_iter().flatten() {
        let name = format!("gait {}", clips.len());
        gait = gait.point(speed as _, name.as_str());
        clips.push(clip.clone().with_name(name).with_loop_mode(LoopMode::Linear));
    }
    let running = run.map_or(walking, |(running, _)| running);
    model.clips = clips;

    let baked = Baker::new(&model).graph(Graph::new(Actor::GRAPH, gait)).bake()?;
    let archive = Archive::from_bytes(&baked.bytes)?;
    let at_rest = archive.bounds([])?;
    let scale = HEIGHT / (at_rest.max - at_rest.min).max_element().max(f32::EPSILON);
    Ok(Actor { archive, scale, walk: walking as f32, run: running as f32, sword_hand: None })
}

/// The clip with the shortest name that has a word in it.
fn plainest<'a>(model: &'a Model, word: &str) -> Option<&'a Clip> {
    let clips = model.clips.iter().filter(|clip| clip.name.to_lowercase().contains(word));
    clips.min_by_key(|clip| clip.name.len())
}

/// How fast a clip that walks on the spot would go: as fast as its lowest joint slides back.
fn pace(model: &Model, clip: &Clip) -> f64 {
    let time = |sample| Time::from_units(clip.length.units() * sample / SAMPLES);
    let pose = |sample| model.model_space(&model.sample(clip, time(sample)).joints);
    let poses: Vec<_> = (0..=SAMPLES).map(pose).collect();
    let slide = |pair: &[Vec<DAffine3>]| {
        let moves = pair[0].iter().zip(&pair[1]).map(|(a, b)| (a.translation, b.translation));
        let backward = moves.filter(|(from, to)| to.z < from.z - 1e-6);
        let (from, to) = backward.min_by(|a, b| a.0.y.total_cmp(&b.0.y))?;
        Some((from.z - to.z) / time(1).as_secs_f64())
    };
    let mut speeds: Vec<_> = poses.windows(2).filter_map(slide).collect();
    speeds.sort_by(f64::total_cmp);
    speeds.get(speeds.len() / 2).copied().unwrap_or(0.0)
}
