//! A timeline's frames, as its author laid them out. An archive keeps only what they add up to.

use std::collections::BTreeMap;

use throng_bake::{LoopMode, Time, timeline};

use crate::commands::preview::lanes::{Block, Content, Lane};
use crate::commands::preview::paint::colour;

/// The most laps that are marked in a block. More would run together.
const MAX_LAPS: i64 = 200;

/// A lane for each row of frames, coloured by kind. What falls after `length` is cut off.
pub fn lanes(frames: &[timeline::Block], length: f32) -> Vec<Lane> {
    let (mut rows, mut kinds) = (BTreeMap::<u32, Vec<Block>>::new(), Vec::new());
    for frame in frames.iter().filter(|frame| frame.start.as_secs_f32() <= length) {
        if !kinds.contains(&frame.kind) {
            kinds.push(frame.kind);
        }
        let kind = kinds.iter().take_while(|&&kind| kind != frame.kind).count();
        let span = frame.start.as_secs_f32()..frame.end().as_secs_f32().min(length);
        let keys = frame.keys.iter().map(|key| key.as_secs_f32());
        rows.entry(frame.lane).or_default().push(Block {
            keys: keys.filter(|&key| key <= span.end).collect(),
            seams: laps(frame).filter(|&lap| lap < span.end).collect(),
            ..Block::new(span, label(frame), colour::series(kind))
        });
    }
    let lane = |(row, mut blocks): (u32, Vec<Block>)| {
        blocks.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        Lane { label: format!("lane {row}"), content: Content::Blocks(blocks) }
    };
    rows.into_iter().map(lane).collect()
}

fn label(frame: &timeline::Block) -> String {
    let name = frame.name.trim_start_matches(".:");
    let on = if frame.target == "." { String::new() } else { format!("{}: ", frame.target) };
    match frame.kind {
        "alpha" | "sprites" => format!("{on}{}", frame.kind),
        kind if name.contains(kind) => format!("{on}{name}"),
        kind => format!("{on}{kind} {name}"),
    }
}

/// Where the action ends within its frame, and then starts again or is held.
fn laps(frame: &timeline::Block) -> impl Iterator<Item = f32> {
    let most = match frame.loop_mode {
        _ if frame.action_length == Time::ZERO => 0,
        LoopMode::None => 1,
        _ => MAX_LAPS,
    };
    let ends = (1..=most).map(|lap| frame.start + frame.action_length * lap);
    ends.take_while(|&end| end < frame.end()).map(Time::as_secs_f32)
}
