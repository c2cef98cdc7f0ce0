//! Flattening the timelines of one scene, each once, the innermost first.

use std::collections::HashMap;
use std::rc::Rc;

use throng_formats::clips::RESET;
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_DEPTH};
use throng_formats::path;

use super::flat::Flat;
use super::laps::Run;
use super::{Action, Block, Frame, Timeline, actions, lanes};
use crate::builder::time;
use crate::model::{Clip, Model, Track, ValueCurve, with_curve};
use crate::pattern::unknown_clip;
use crate::{Builder, Diagnostic, LoopMode, Time};

const DEFAULT_FADE: Time = Time::from_millis(150);
/// The most frames in one timeline, and so the most lanes.
const MAX_FRAMES: usize = 4096;
/// The most stretches of curve and events in a scene. Without a limit, nesting could double them at
/// each level.
const MAX_PIECES: u64 = 500_000;
/// The most keys that a scene's stretches may pass.
const MAX_KEYS: u64 = 32_000_000;

/// Makes a clip of each timeline, and returns every problem. A frame with a problem is left out.
pub(crate) fn flatten(timelines: &[Timeline], model: &Model) -> (Vec<Clip>, Vec<Diagnostic>) {
    let names = timelines.iter().map(|timeline| timeline.name.as_str());
    let mut scene = Scene {
        timelines,
        model,
        rig: actions::rig_of(model).into(),
        indices: names.zip(0..).collect(),
        flattened: vec![None; timelines.len()],
        heights: vec![0; timelines.len()],
        played: HashMap::new(),
        open: Vec::new(),
        spent: [0; 2],
        problems: Vec::new(),
    };
    let clips = Vec::from_iter((0..timelines.len()).map(|index| scene.timeline(index)));
    let problems = std::mem::take(&mut scene.problems);
    drop(scene);
    (clips.into_iter().map(Rc::unwrap_or_clone).collect(), problems)
}

struct Scene<'a> {
    timelines: &'a [Timeline],
    model: &'a Model,
    /// The builder on which each action is made and checked in turn.
    rig: Builder,
    indices: HashMap<&'a str, usize>,
    flattened: Vec<Option<Rc<Clip>>>,
    /// How many levels are known to nest inside each timeline, so that their order does not move
    /// the limit.
    heights: Vec<usize>,
    /// The model's clips that have been readied.
    played: HashMap<&'a str, Rc<Clip>>,
    /// The timelines being flattened, each waiting for the next.
    open: Vec<usize>,
    /// The pieces and the keys used so far.
    spent: [u64; 2],
    problems: Vec<Diagnostic>,
}

/// A mistake, and the field that it is in.
type Problem = (&'static str, String);

impl<'a> Scene<'a> {
    fn timeline(&mut self, index: usize) -> Rc<Clip> {
        if let Some(clip) = &self.flattened[index] {
            return clip.clone();
        }
        self.open.push(index);
        let clip = self.flatten(index).unwrap_or_else(|(field, cause)| {
            self.problems.push(Diagnostic::new(format!("timelines[{index}].{field}"), cause));
            // A stand-in keeps every mention of it from being a mistake too.
            Clip::new(&self.timelines[index].name, Time::ZERO)
        });
        self.open.pop();
        self.flattened[index].insert(Rc::new(clip)).clone()
    }

    fn flatten(&mut self, index: usize) -> Result<Clip, Problem> {
        let timeline = &self.timelines[index];
        if timeline.name == RESET {
            return Err(("name", format!("{RESET:?} holds rest values, and is no timeline")));
        }
        if timeline.frames.len() > MAX_FRAMES {
            return Err(("frames", format!("there are over {MAX_FRAMES}: nest some of them")));
        }
        let target = node("target", timeline.target.as_deref().unwrap_or(path::ROOT))?;
        let length = timeline.length.map(|it| within_a_clip("length", it)).transpose()?;
        let fade = timeline.fade.map_or(Ok(DEFAULT_FADE), |it| within_a_clip("fade", it))?;

        let place = |frame, field| format!("timelines[{index}].frames[{frame}].{field}");
        let mut resolved = Vec::new();
        for (number, frame) in timeline.frames.iter().enumerate() {
            match self.resolve(frame, &target) {
                Ok((block, action)) => resolved.push((number, block, action)),
                Err((field, why)) => self.problems.push(Diagnostic::new(place(number, field), why)),
            }
        }
        let ends = resolved.iter().map(|(_, block, _)| block.end());
        let length = length.or(ends.max()).unwrap_or_default();

        let mut flat = Flat::default();
        let mut in_time = Vec::from_iter(&mut resolved);
        in_time.sort_by_key(|(_, block, _)| block.start);
        for (number, block, action) in in_time {
            let run = Run::new(block, length);
            let laid = self.reserve(action, run).and_then(|affordable| match affordable {
                true => flat.lay(action, run, &block.target),
                false => Ok(&[]),
            });
            match laid {
                Ok(events) => {
                    block.events.extend(events.iter().map(|it| (it.time, it.name.clone())))
                }
                Err(cause) => self.problems.push(Diagnostic::new(place(*number, "action"), cause)),
            }
            block.events.sort_by_key(|event| event.0);
        }

        let mut clip = flat.into_clip(&timeline.name, length);
        clip.loop_mode = timeline.loop_mode.map_or(LoopMode::None, Into::into);
        (clip.links.fade, clip.links.next) = (Some(fade), timeline.next.clone());
        let blocks = resolved.into_iter().map(|(_, block, _)| block);
        lanes::settle(clip.timeline.insert(blocks.collect()));
        Ok(clip)
    }

    /// A frame's block, as yet without its events, and its action, ready to be laid.
    fn resolve(&mut self, frame: &'a Frame, target: &str) -> Result<(Block, Rc<Clip>), Problem> {
        let start = within_a_clip("start", frame.start)?;
        let is_auto = frame.duration <= 0.0;
        let explicit = (!is_auto).then(|| within_a_clip("duration", frame.duration)).transpose()?;
        if frame.lane as usize >= MAX_FRAMES {
            return Err(("lane", format!("lanes go from 0 to {}", MAX_FRAMES - 1)));
        }
        let target = node("target", frame.target.as_deref().unwrap_or(target))?;

        let mode = frame.loop_mode;
        let (action, kind, keys) = match &frame.action {
            Action::Play(name) => {
                let played = self.played(name).map_err(|cause| ("action", cause))?;
                let kind = if played.timeline.is_some() { "timeline" } else { "clip" };
                (played, kind, Vec::new())
            }
            other => {
                let made = actions::make(other, mode.unwrap_or(LoopMode::None), &mut self.rig);
                let made = made.map_err(|cause| ("action", cause))?;
                let keys = match other {
                    Action::Track(track) => actions::key_times(track),
                    _ => made.values.iter().flat_map(|it| it.curve.keys()).map(|it| it.0).collect(),
                };
                (Rc::new(actions::ready(made)), other.kind(), keys)
            }
        };
        let block = Block {
            start,
            duration: explicit.unwrap_or(action.length),
            is_auto,
            action_length: action.length,
            loop_mode: mode.unwrap_or(action.loop_mode),
            lane: frame.lane,
            kind,
            name: action.name.clone(),
            target,
            keys: keys.into_iter().map(|time| start + time).collect(),
            events: Vec::new(),
        };
        if block.end() > MAX_CLIP_LENGTH {
            return Err(("start", format!("the frame ends after {MAX_CLIP_LENGTH:?}, the limit")));
        }
        Ok((block, action))
    }

    fn played(&mut self, name: &'a str) -> Result<Rc<Clip>, String> {
        if let Some(&index) = self.indices.get(name) {
            return self.nested(index);
        }
        if let Some(clip) = self.played.get(name) {
            return Ok(clip.clone());
        }
        let clips = &self.model.clips;
        let Some(clip) = clips.iter().find(|clip| clip.name == name) else {
            if self.model.joints.iter().any(|joint| joint.name == name) {
                return Err(format!("{name:?} is a joint, not an action: key it with a `track`"));
            }
            let actions = clips.iter().filter(|clip| clip.timeline.is_none() && clip.name != RESET);
            let known =
                actions.map(|it| &*it.name).chain(self.timelines.iter().map(|it| &*it.name));
            return Err(unknown_clip("clip or timeline", name, known, clips));
        };
        if name == RESET {
            return Err(format!("{RESET:?} holds rest values, and is not an action"));
        }
        if clip.timeline.is_some() {
            return Err(format!(
                "{name:?} is a timeline of another scene: only those of one document can be nested"
            ));
        }
        let ready = Rc::new(actions::ready(actions::checked(clip, &mut self.rig)?));
        Ok(self.played.entry(name).or_insert(ready).clone())
    }

    fn nested(&mut self, index: usize) -> Result<Rc<Clip>, String> {
        if let Some(first) = self.open.iter().position(|&open| open == index) {
            let round = self.open[first..].iter().chain([&index]);
            let names = Vec::from_iter(round.map(|&it| format!("{:?}", self.timelines[it].name)));
            return Err(format!("a timeline cannot contain itself: {}", names.join(" plays ")));
        }
        if self.open.len() + self.heights[index] >= MAX_DEPTH {
            return Err(format!("timelines are nested over {MAX_DEPTH} deep"));
        }
        let (clip, outer) = (self.timeline(index), self.open[self.open.len() - 1]);
        self.heights[outer] = self.heights[outer].max(self.heights[index] + 1);
        Ok(clip)
    }

    /// Whether there is room to lay an action. Only the first that finds none is a problem.
    fn reserve(&mut self, action: &Clip, run: Run) -> Result<bool, String> {
        let fits = |[pieces, keys]: [u64; 2]| pieces <= MAX_PIECES && keys <= MAX_KEYS;
        if !fits(self.spent) {
            return Ok(false);
        }
        for (spent, cost) in self.spent.iter_mut().zip(cost_of_a_lap(action)) {
            *spent = spent.saturating_add((cost as u64).saturating_mul(run.count()));
        }
        fits(self.spent).then_some(true).ok_or_else(|| {
            format!(
                "with their loops and nesting written out, the timelines have over {MAX_PIECES} \
                 pieces or {MAX_KEYS} keys: loop a whole timeline instead, or play several in turn"
            )
        })
    }
}

/// The pieces and the keys that one lap of an action takes.
fn cost_of_a_lap(action: &Clip) -> [usize; 2] {
    let on_rig = action.tracks.iter().map(|track| match track {
        Track::Translation(_, it) | Track::Scale(_, it) => [it.keys.len(), it.spliced_keys()],
        Track::Rotation(_, it) => [it.keys.len(), it.spliced_keys()],
        Track::MorphWeight { curve, .. } => [curve.keys.len(), curve.spliced_keys()],
    });
    let on_values = (action.values.iter())
        .map(|track| with_curve!(&track.curve, it => [it.keys.len(), it.spliced_keys()]));
    let events = 1 + action.events.len() + action.links.sub_animations.len();
    on_rig.chain(on_values).fold([events, 0], |sum, cost| [sum[0] + cost[0], sum[1] + cost[1]])
}

fn within_a_clip(field: &'static str, seconds: f64) -> Result<Time, Problem> {
    let time = time(seconds).ok().filter(|time| (Time::ZERO..=MAX_CLIP_LENGTH).contains(time));
    time.ok_or_else(|| (field, format!("{seconds:?} seconds is not from 0 to {MAX_CLIP_LENGTH:?}")))
}

fn node(field: &'static str, target: &str) -> Result<String, Problem> {
    if target.contains(':') {
        return Err((field, format!("{target:?} is a property, and not a node")));
    }
    Ok(path::node(target))
}
