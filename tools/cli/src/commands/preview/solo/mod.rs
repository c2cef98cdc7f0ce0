//! One instance, playing a clip, a cross-fade or a trace.

mod page;
mod recording;
mod scene;
mod timeline;
mod tracks;

use anyhow::{Context, Result, ensure};
use throng::{Archive, ClipInfo, Crowd, LoopMode, Play, Time};

use throng_bake::model::Model;
use throng_cli::body::Body;

use self::page::Page;
use self::recording::{Recorder, Recording};
use super::Args;
use super::lanes::{Axis, Unit};
use super::paint::number;
use crate::commands::run::choose_graph;

/// Steps in a clip or a cross-fade, besides those that are shown: about one for two pixels.
const STEPS: i64 = 480;
/// The ticks of a graph that has no figure to make a crowd of.
const DEFAULT_TICKS: u32 = 240;

/// A recording, with its title and the facts for its heading.
struct TitledRecording {
    title: String,
    facts: Vec<String>,
    recording: Recording,
}

pub fn picture(args: &Args, archive: &Archive, body: Body) -> Result<Page> {
    let find = |name: &str| archive.clip_info(archive.clip(name)?);
    let has_graph = args.graph.is_some() || args.ticks.is_some() || archive.graphs().len() > 0;
    let titled = match (&args.clip, &args.to) {
        (Some(from), Some(to)) => cross_fade(args, archive, &body, [find(from)?, find(to)?])?,
        (Some(name), None) => clip(args, archive, &body, Some(find(name)?))?,
        _ if has_graph => trace(args, archive, &body)?,
        _ => clip(args, archive, &body, archive.clips().max_by_key(|clip| clip.length))?,
    };
    Page::new(args, archive, body, titled, Vec::new())
}

/// A clip that was baked from a timeline of `model`, with that timeline's frames.
pub fn timeline(args: &Args, archive: &Archive, body: Body, model: &Model) -> Result<Page> {
    let timelines = model.clips.iter().filter_map(|it| Some((it, it.timeline.as_deref()?)));
    let (source, frames) = match &args.clip {
        Some(name) => {
            archive.clip(name)?;
            let found = timelines.into_iter().find(|(clip, _)| clip.name == *name);
            found.with_context(|| format!("{name:?} is a clip, and not a timeline"))?
        }
        None => timelines.max_by_key(|(clip, _)| clip.length).context("it has no timeline")?,
    };
    let baked = archive.clip_info(archive.clip(&source.name)?)?;
    let titled = clip(args, archive, &body, Some(baked))?;
    let lanes = timeline::lanes(frames, titled.recording.axis.length);
    Page::new(args, archive, body, titled, lanes)
}

/// Records a clip or, with none, the rest pose.
fn clip(
    args: &Args,
    archive: &Archive,
    body: &Body,
    clip: Option<ClipInfo>,
) -> Result<TitledRecording> {
    let own_length = clip.map_or(Time::ZERO, |clip| clip.length);
    let length = args.seconds.unwrap_or(own_length);
    let mut recorder = Recorder::new(Crowd::with_player(archive), None, body, seconds(length))?;
    let mut facts = Vec::new();
    if let Some(clip) = clip {
        // The clip plays once if it fits, so that a loop ends on its last frame and not its first.
        let mode = if length <= own_length { LoopMode::None } else { clip.loop_mode };
        recorder.crowd.play(recorder.instance, Play::new(clip.id).with_loop_mode(mode))?;
        facts.push(seconds(own_length).name(own_length.as_secs_f32()));
        facts.extend((clip.loop_mode != LoopMode::None).then(|| "loops".into()));
    }
    let shown = shown_times(args, length)?;
    for time in steps(length, &shown, None) {
        recorder.step(time, time.as_secs_f32(), count(&shown, time))?;
    }
    let title = clip.map_or("The rest pose", |clip| clip.name).into();
    Ok(TitledRecording { title, facts, recording: recorder.finish() })
}

fn cross_fade(
    args: &Args,
    archive: &Archive,
    body: &Body,
    [from, to]: [ClipInfo; 2],
) -> Result<TitledRecording> {
    // A sheet spends most of its poses on the fade. An animation needs time to settle the eye.
    let margin = if args.is_animated() {
        Time::from_secs(1)
    } else {
        Time::from_units(args.fade.units() / 5).max(Time::from_millis(50))
    };
    let length = args.seconds.unwrap_or(args.at.unwrap_or(margin) + args.fade + margin);
    let start = args.at.unwrap_or(Time::from_units((length - args.fade).units().max(0) / 2));
    ensure!(start < length, "the fade must start before the picture ends: raise --seconds");

    let mut recorder = Recorder::new(Crowd::with_player(archive), None, body, seconds(length))?;
    recorder.crowd.play(recorder.instance, from.id)?;
    let shown = shown_times(args, length)?;
    for time in steps(length, &shown, Some(start)) {
        recorder.step(time, time.as_secs_f32(), count(&shown, time))?;
        if time == start {
            recorder.crowd.play(recorder.instance, Play::new(to.id).with_fade(args.fade))?;
        }
    }
    let [fade, start] = [args.fade, start].map(|time| number(time.as_secs_f32()));
    Ok(TitledRecording {
        title: format!("{} to {}", from.name, to.name),
        facts: vec![format!("a fade of {fade} s, from {start} s")],
        recording: recorder.finish(),
    })
}

/// Records a graph through the same steps as `throng trace` takes.
fn trace(args: &Args, archive: &Archive, body: &Body) -> Result<TitledRecording> {
    let graph = choose_graph(archive, args.graph.as_deref())?;
    let ticks = args.ticks.unwrap_or(DEFAULT_TICKS);
    let commands = args.script.commands(&graph, ticks)?;
    let tick_end = |tick| crate::commands::trace::tick_end(tick, args.hz);
    let tick_at =
        |time: Time| ((time.as_secs_f64() * f64::from(args.hz)).round() as u32).clamp(1, ticks);
    let mut shown: Vec<_> = shown_times(args, tick_end(ticks))?.into_iter().map(tick_at).collect();
    if !args.is_animated() {
        shown.dedup();
    }

    let axis = Axis { length: ticks as f32, unit: Unit::Ticks };
    let mut recorder = Recorder::new(Crowd::new(&graph), Some(&graph), body, axis)?;
    for tick in 1..=ticks {
        for command in commands.iter().filter(|command| command.tick == tick) {
            command.apply(&mut recorder.crowd, recorder.instance)?;
        }
        recorder.step(tick_end(tick), tick as f32, count(&shown, tick))?;
    }
    let facts = vec![format!("to tick {ticks}, at {} Hz", args.hz)];
    Ok(TitledRecording { title: graph.id().into(), facts, recording: recorder.finish() })
}

fn seconds(length: Time) -> Axis {
    Axis { length: length.as_secs_f32(), unit: Unit::Seconds }
}

/// An animation's frames; or a sheet's poses, evenly from the start to the end.
fn shown_times(args: &Args, length: Time) -> Result<Vec<Time>> {
    if args.is_animated() {
        return args.frame_times(length);
    }
    let mut times: Vec<_> = divide(length, i64::from(args.poses) - 1).collect();
    times.dedup();
    Ok(times)
}

fn steps(length: Time, shown: &[Time], fade_start: Option<Time>) -> Vec<Time> {
    let mut times: Vec<_> =
        divide(length, STEPS).chain(shown.iter().copied()).chain(fade_start).collect();
    times.sort_unstable();
    times.dedup();
    times
}

/// The times that divide `length` into equal parts, both ends included.
fn divide(length: Time, parts: i64) -> impl Iterator<Item = Time> {
    let units =
        move |part| i128::from(length.units()) * i128::from(part) / i128::from(parts.max(1));
    (0..=parts).map(move |part| Time::from_units(units(part) as i64))
}

fn count<T: PartialEq>(all: &[T], wanted: T) -> usize {
    all.iter().filter(|it| **it == wanted).count()
}
