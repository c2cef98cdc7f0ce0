//! PNG files, still and animated.

use std::collections::hash_map::Entry;

use anyhow::Result;
use fnv::FnvHashMap;
use glam::UVec2;
use png::{BlendOp, ColorType, Compression, Encoder, Filter};
use quantizr::{Histogram, Image, Options, QuantizeResult};
use rayon::prelude::*;

use super::Canvas;

/// How many frames an animation's palette is chosen from.
const PALETTE_FRAMES: usize = 12;
/// How many frames are drawn at once, and so held in memory.
const FRAMES_AT_ONCE: usize = 8;

/// The index that lets the last frame show through. The colours come after it.
const CLEAR: u8 = 0;

/// How an animation is stored. It repeats for ever.
#[derive(Clone, Copy)]
pub struct Playback {
    pub fps: u16,
    pub colours: u16,
}

pub fn still(canvas: &Canvas) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, canvas.size().x, canvas.size().y);
    encoder.set_color(ColorType::Rgb);
    let pixels = canvas.bytes().as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels.collect::<Vec<_>>())?;
    writer.finish()?;
    Ok(file)
}

/// Encodes one or more `frames` of one size. They share a palette, and each is laid over the last.
pub fn animation(
    frames: usize,
    playback: Playback,
    draw: impl Fn(usize) -> Canvas + Sync,
) -> Result<Vec<u8>> {
    let size = draw(0).size();
    let samples = (0..frames).step_by(frames.div_ceil(PALETTE_FRAMES)).map(&draw);
    let colours = choose_colours(samples, playback.colours)?;
    let palette = colours.get_palette();
    let entries = palette.entries[..palette.count as usize].iter();

    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, size.x, size.y);
    encoder.set_color(ColorType::Indexed);
    encoder.set_palette(Vec::from_iter(
        [0; 3].into_iter().chain(entries.flat_map(|it| [it.r, it.g, it.b])),
    ));
    encoder.set_trns(&[0][..]);
    encoder.set_compression(Compression::High);
    // Filters take differences, which mean nothing between indices.
    encoder.set_filter(Filter::NoFilter);
    encoder.set_animated(frames as u32, 0)?;
    encoder.set_frame_delay(1, playback.fps)?;
    encoder.set_blend_op(BlendOp::Over)?;
    let mut writer = encoder.write_header()?;

    let mut last: Option<Vec<u8>> = None;
    for first in (0..frames).step_by(FRAMES_AT_ONCE) {
        let batch = (first..frames.min(first + FRAMES_AT_ONCE)).into_par_iter();
        for indices in batch.map(|frame| index(&draw(frame), &colours)).collect::<Vec<_>>() {
            let indices = indices?;
            let (stored, (min, end)) = match &last {
                Some(last) => (overlay(last, &indices), difference(last, &indices, size.x)),
                None => (indices.clone(), (UVec2::ZERO, size)),
            };
            writer.reset_frame_position()?;
            writer.set_frame_dimension(end.x - min.x, end.y - min.y)?;
            writer.set_frame_position(min.x, min.y)?;
            let rows = stored.chunks(size.x as usize).take(end.y as usize).skip(min.y as usize);
            let rows: Vec<_> = rows.map(|row| &row[min.x as usize..end.x as usize]).collect();
            writer.write_image_data(&rows.concat())?;
            last = Some(indices);
        }
    }
    writer.finish()?;
    Ok(file)
}

fn choose_colours(samples: impl Iterator<Item = Canvas>, most: u16) -> Result<QuantizeResult> {
    let (mut histogram, mut options) = (Histogram::new(), Options::default());
    for canvas in samples {
        histogram.add_image(&Image::new(
            canvas.bytes(),
            canvas.size().x as usize,
            canvas.size().y as usize,
        )?);
    }
    options.set_max_colors(most.into())?;
    let mut colours = QuantizeResult::quantize_histogram(&histogram, &options);
    // Dither would crawl from frame to frame, and does not compress.
    colours.set_dithering_level(0.0)?;
    Ok(colours)
}

fn index(canvas: &Canvas, colours: &QuantizeResult) -> Result<Vec<u8>> {
    // The search is slow, and a picture has far fewer colours than pixels.
    let mut known = FnvHashMap::default();
    let mut indices = Vec::new();
    for run in canvas.bytes().as_chunks::<4>().0.chunk_by(|a, b| a == b) {
        let index = match known.entry(u32::from_ne_bytes(run[0])) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let mut index = [0];
                colours.remap_image(&Image::new(&run[0], 1, 1)?, &mut index)?;
                *entry.insert(CLEAR + 1 + index[0])
            }
        };
        indices.resize(indices.len() + run.len(), index);
    }
    Ok(indices)
}

/// Clears what has not changed, except for stretches of one colour, which cost less as they are.
fn overlay(last: &[u8], next: &[u8]) -> Vec<u8> {
    let pairs: Vec<_> = last.iter().zip(next).map(|(last, &next)| (*last == next, next)).collect();
    let stored = pairs.chunk_by(|a, b| a.0 == b.0).flat_map(|run| {
        let clears = run[0].0 && run.iter().any(|pixel| pixel.1 != run[0].1);
        run.iter().map(move |pixel| if clears { CLEAR } else { pixel.1 })
    });
    stored.collect()
}

/// The corners of the pixels that differ; or of one pixel, since a frame cannot be empty.
fn difference(a: &[u8], b: &[u8], width: u32) -> (UVec2, UVec2) {
    let changed = (0..).zip(a.iter().zip(b)).filter(|(_, (a, b))| a != b);
    let pixels = changed.map(|(index, _)| UVec2::new(index % width, index / width));
    let corners = pixels.map(|at| (at, at + 1)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    corners.unwrap_or((UVec2::ZERO, UVec2::ONE))
}
