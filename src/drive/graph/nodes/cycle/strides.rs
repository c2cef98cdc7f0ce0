//! Where each clip of a cycle is at any position, from tables that are worked out once.

use std::hint::select_unpredictable;

use glam::Vec2;
use throng_formats::Contents;
use throng_formats::graphs::{Cycle, PHASE_UNITS};

use crate::batch::has;
use crate::drive::graph::nodes::leaf::velocity_of;
use crate::time::nearest;

/// A position along a cycle: a stride, and how far into it. A cycle without markers has one stride.
#[derive(Clone, Copy)]
pub(super) struct StridePoint {
    stride: u32,
    into: f64,
}

/// The clips of a cycle.
pub(super) struct CycleClips {
    pub(super) clips: Vec<CycleClip>,
    /// Each clip's own strides in turn.
    strides: Vec<Stride>,
    pub(super) has_markers: bool,
}

pub(super) struct CycleClip {
    pub(super) clip: u32,
    pub(super) slides: bool,
    pub(super) has_root_motion_or_children: bool,
    pub(super) has_events: bool,
    pub(super) backward: bool,
    pub(super) length: i64,
    /// The ground that it covers in one stride, on average: its velocity times so many time units.
    pub(super) reach: Vec2,
    /// How long that takes.
    pub(super) mean_stride: f32,
    /// Its time is `origin + direction ×` the time that it has played for.
    origin: i64,
    direction: i64,
    first_stride: u32,
    pub(super) stride_count: u32,
}

/// The way from one of a clip's markers to the next.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// The clip's time at the first marker.
    start: i64,
    /// The time at which the clip starts over. Without markers it rests at its end instead.
    seam: i64,
    pub(super) duration: f64,
    time_per_unit: f64,
}

impl CycleClips {
    pub(super) fn new(cycle: &Cycle, contents: &Contents) -> Self {
        let (mut strides, has_markers) = (Vec::new(), cycle.sync_track.is_some());
        let clips = Vec::from_iter(cycle.clips.iter().enumerate().map(|(index, &(clip, _))| {
            let (stored, first) = (&contents.clips[clip as usize], strides.len());
            let whole = [Default::default(), stored.length];
            let times = cycle.sync_track.as_ref().map_or(&whole[..], |track| &track.times[index]);
            let lap = (times[times.len() - 1] - times[0]).units();
            strides.extend(times.array_windows().map(|&[start, end]| {
                let duration = (end - start).units() as f64;
                let (start, seam) =
                    if has_markers { (start.units() % lap, lap) } else { (0, i64::MAX) };
                Stride { start, seam, duration, time_per_unit: duration / PHASE_UNITS as f64 }
            }));
            let backward = has(cycle.backward, index);
            let (origin, direction) = if backward { (stored.length.units(), -1) } else { (0, 1) };
            let mean_stride = lap as f32 / (strides.len() - first) as f32;
            CycleClip {
                clip,
                backward,
                reach: velocity_of(contents, clip, backward) * mean_stride,
                mean_stride,
                origin,
                direction,
                slides: stored.only_slides(),
                has_root_motion_or_children: stored.has_root_motion() || stored.has_children(),
                has_events: !stored.events.is_empty(),
                length: stored.length.units(),
                first_stride: first as u32,
                stride_count: (strides.len() - first) as u32,
            }
        }));
        Self { clips, strides, has_markers }
    }

    #[inline(always)]
    pub(super) fn point(&self, position: i64) -> StridePoint {
        let stride = if self.has_markers { position as u64 / PHASE_UNITS as u64 } else { 0 };
        StridePoint { stride: stride as u32, into: (position - stride as i64 * PHASE_UNITS) as f64 }
    }

    /// The stride that the `index`th clip is in at a point.
    #[inline(always)]
    pub(super) fn stride(&self, index: usize, point: StridePoint) -> &Stride {
        let CycleClip { first_stride, stride_count, .. } = self.clips[index];
        // Most clips have as many strides as their cycle, which spares a division.
        let own =
            if point.stride < stride_count { point.stride } else { point.stride % stride_count };
        &self.strides[(first_stride + own) as usize]
    }

    /// The stride in which the `index`th clip passes a time that it has played for: its number, the stride,
    /// and the time since it began. Without markers, nothing passes the start.
    pub(super) fn stride_at_time(
        &self,
        index: usize,
        played: i64,
    ) -> Option<(usize, &Stride, i64)> {
        let CycleClip { first_stride, stride_count, length, .. } = self.clips[index];
        let strides = &self.strides[first_stride as usize..][..stride_count as usize];
        if !self.has_markers {
            return (1..=length).contains(&played).then_some((0, &strides[0], played));
        }
        // Times are counted from the first marker, and one that is on a marker ends a stride.
        let Stride { start: first, seam, .. } = strides[0];
        let start_of = |stride: &Stride| (stride.start - first).rem_euclid(seam);
        let time = (played - first - 1).rem_euclid(seam) + 1;
        let number = strides.partition_point(|stride| start_of(stride) < time) - 1;
        Some((number, &strides[number], time - start_of(&strides[number])))
    }

    /// The time of the `index`th clip at a point.
    #[inline(always)]
    pub(super) fn time(&self, index: usize, point: StridePoint) -> i64 {
        self.clips[index].origin + self.clips[index].direction * self.played(index, point)
    }

    /// How far the `index`th clip is at a point from the end that it starts at.
    #[inline(always)]
    pub(super) fn played(&self, index: usize, point: StridePoint) -> i64 {
        let stride = self.stride(index, point);
        let time = stride.start + stride.time_into(point.into);
        select_unpredictable(time < stride.seam, time, time.wrapping_sub(stride.seam))
    }
}

impl CycleClip {
    /// How long it has played for when it is at a time.
    pub(super) fn played_for(&self, time: i64) -> i64 {
        (time - self.origin) * self.direction
    }
}

impl Stride {
    /// How much of a clip's time lies between the start of this stride and a position in it.
    #[inline(always)]
    fn time_into(&self, into: f64) -> i64 {
        nearest(into * self.time_per_unit)
    }

    /// The first position in it that is this much time from its start.
    pub(super) fn first_reaching(&self, time: i64) -> i64 {
        let near = ((time as f64 - 0.5) / self.time_per_unit) as i64;
        (near - 1..near + 2).find(|&into| self.time_into(into as f64) >= time).unwrap_or(near + 2)
    }
}
