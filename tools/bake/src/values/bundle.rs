//! Gathers tracks into bundles, which trade space for one search instead of many.

use throng_formats::values::{self, Cubic, Segment};

use super::fit::Piece;
use crate::Time;

/// A bundle may take half as much again as its tracks would alone, and this many bytes more.
const SPARE_BYTES: usize = 16 * 1024;
/// However small its tracks, a bundle never takes more than this many times their space.
const MAX_GROWTH: usize = 4;
/// A track tries to join only this many of the latest bundles, which keeps the time linear.
const OPEN_BUNDLES: usize = 8;

pub(super) struct FittedTrack {
    pub(super) track: values::ValueTrack,
    pub(super) pieces: Vec<Piece>,
}

pub(crate) struct Bundle {
    tracks: Vec<FittedTrack>,
    /// The start of every piece of every track, in order and once each.
    starts: Vec<i64>,
    /// The unit after the clip's last.
    end: i64,
    /// What the tracks would take, each in a bundle of its own.
    bytes_apart: usize,
}

pub(super) fn gather(tracks: Vec<FittedTrack>, length: Time) -> Vec<Bundle> {
    let mut bundles: Vec<Bundle> = Vec::new();
    for track in tracks {
        let starts: Vec<_> = track.pieces.iter().map(|piece| piece.span.start).collect();
        let alone = bytes(starts.len(), 1);
        let open = bundles.iter_mut().rev().take(OPEN_BUNDLES);
        let willing = open.filter_map(|bundle| Some((bundle.shared_with(&starts)?, bundle)));
        match willing.min_by_key(|(shared, _)| shared.len()) {
            Some((shared, bundle)) => {
                bundle.tracks.push(track);
                bundle.starts = shared;
                bundle.bytes_apart += alone;
            }
            None => {
                let end = length.units() + 1;
                bundles.push(Bundle { tracks: vec![track], starts, end, bytes_apart: alone });
            }
        }
    }
    bundles
}

fn bytes(segments: usize, tracks: usize) -> usize {
    segments * (size_of::<Segment>() + tracks * size_of::<Cubic>())
}

impl Bundle {
    /// The bundle's starts if a track with `starts` joined it. `None` if that would take too much
    /// space.
    fn shared_with(&self, starts: &[i64]) -> Option<Vec<i64>> {
        let mut shared = [&self.starts, starts].concat();
        shared.sort();
        shared.dedup();
        let apart = self.bytes_apart + bytes(starts.len(), 1);
        let allowed = (apart + apart / 2 + SPARE_BYTES).min(apart * MAX_GROWTH);
        (bytes(shared.len(), self.tracks.len() + 1) <= allowed).then_some(shared)
    }

    /// Appends the bundle's segments and polynomials to the key section.
    pub(crate) fn store(&self, keys: &mut Vec<u8>) -> values::Bundle {
        let offset = keys.len() as u64;
        let ends = self.starts[1..].iter().chain([&self.end]);
        let spans = self.starts.iter().zip(ends).map(|(&start, &end)| start..end);
        for span in spans.clone() {
            let per_unit = ((span.end - span.start) as f64).recip();
            keys.extend(bytemuck::bytes_of(&Segment { start: span.start, per_unit }));
        }
        for span in spans {
            for FittedTrack { pieces, .. } in &self.tracks {
                let piece = &pieces[pieces.partition_point(|piece| piece.span.end <= span.start)];
                let cubic: Cubic = piece.over(&span).map(|row| row.as_vec4().into());
                keys.extend(bytemuck::bytes_of(&cubic));
            }
        }
        values::Bundle {
            tracks: self.tracks.iter().map(|fitted| fitted.track.clone()).collect(),
            segments: self.starts.len() as u32,
            offset,
        }
    }
}
