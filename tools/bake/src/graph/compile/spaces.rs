//! Blend spaces. One whose points share a phase becomes a single node, a cycle.

use std::collections::HashMap;
use std::fmt::Display;

use throng_formats::graphs::{Choice, ClipNode, Cycle, Layout, Op, Operand, Space};
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_POINTS};
use throng_formats::source::graph::{
    BlendSpace1d, BlendSpace2d, Playback, Point, SpaceMode, SpaceSync,
};

use super::{Compiler, Ending, Site, plane};
use crate::json::Place;
use crate::{LoopMode, Time};

/// Inputs along a line, in the order given.
pub(super) fn line(position: Operand, places: impl IntoIterator<Item = f32>) -> Layout {
    let mut points: Vec<(f32, u16)> = places.into_iter().zip(0..=u16::MAX).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Layout::Line { position, points }
}

impl<'a> Compiler<'a> {
    pub(super) fn line_space(&mut self, space: &'a BlendSpace1d, site: &Site) -> Option<Op> {
        let own = self.own_float("blend_position", space.default, 0.0, site);
        let position = self.operand_or(&space.position, own, "position", site);
        let places = self.places(&space.points, site, |this, place, &at| {
            let at = this.report.number(place, at);
            (at, at.to_string())
        })?;
        self.space(&space.points, position.map(|it| line(it, places)), space.playback, site)
    }

    pub(super) fn plane_space(&mut self, space: &'a BlendSpace2d, site: &Site) -> Option<Op> {
        let position = self.position(space, site);
        let points = self.places(&space.points, site, |this, place, &at| {
            let at @ [x, y] = this.report.point(place, at).map(|number| number as f32);
            (at, format!("[{x}, {y}]"))
        })?;
        let triangles = match space.triangles.is_empty() {
            true => plane::delaunay(&points),
            false => self.given_triangles(&space.triangles, &points, &site.field("triangles")),
        };
        let is_corner = |&point: &usize| triangles.as_flattened().contains(&(point as u16));
        for point in (0..points.len()).filter(|point| !triangles.is_empty() && !is_corner(point)) {
            self.report.warning(&site.place.item("points", point), "it is in no triangle");
        }
        let outline = plane::outline(&triangles, &points);
        let layout =
            position.map(|position| Layout::Plane { position, points, triangles, outline });
        self.space(&space.points, layout, space.playback, site)
    }

    pub(super) fn refuse_shared_place(&mut self, place: &Place, at: impl Display) {
        self.report.problem(place, format!("another point is at {at} too"));
    }

    /// Where the points are. `convert` gives a place as it is stored, and as it is shown.
    fn places<At, Stored: PartialEq>(
        &mut self,
        points: &[Point<At>],
        site: &Site,
        convert: impl Fn(&mut Self, &Place, &At) -> (Stored, String),
    ) -> Option<Vec<Stored>> {
        let list = site.field("points");
        if points.is_empty() {
            self.report.problem(&list, "a blend space needs at least one");
        }
        self.report.at_most(&list, points.len(), MAX_POINTS).then_some(())?;
        let mut places = Vec::new();
        for (index, point) in points.iter().enumerate() {
            let place = list.index(index).field("at");
            let (at, shown) = convert(self, &place, &point.at);
            if places.contains(&at) {
                self.refuse_shared_place(&place, shown);
            }
            places.push(at);
        }
        Some(places)
    }

    fn given_triangles(
        &mut self,
        given: &[[usize; 3]],
        points: &[plane::Point],
        list: &Place,
    ) -> Vec<[u16; 3]> {
        // Triangles that all turn one way go along a shared edge in opposite directions.
        let mut owners = HashMap::new();
        let mut check = |index: usize, corners: [usize; 3]| {
            if let Some(corner) = corners.iter().find(|&&corner| corner >= points.len()) {
                return Err(format!(
                    "there is no point {corner}: there are {}, from 0",
                    points.len()
                ));
            }
            let triangle = plane::anticlockwise(corners.map(|corner| corner as u16), points)
                .ok_or("its corners lie on a line")?;
            let earlier = plane::edges(triangle).map(|edge| owners.insert(edge, index));
            match earlier.into_iter().flatten().next() {
                Some(other) => Err(format!("it overlaps triangle {other}")),
                None => Ok(triangle),
            }
        };
        let given = given.iter().enumerate();
        given
            .filter_map(|(index, &it)| self.report.ok(&list.index(index), check(index, it)))
            .collect()
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn space<At>(
        &mut self,
        points: &'a [Point<At>],
        layout: Option<Layout>,
        playback: Playback,
        site: &Site,
    ) -> Option<Op> {
        let period = self.period(playback, site);
        if !matches!(playback.sync, SpaceSync::None | SpaceSync::Independent) {
            return self.cycle(points, layout, playback, period, site);
        }
        let inputs: Vec<_> =
            (0..points.len()).map(|index| self.point(points, index, site)).collect();
        Some(Op::Space(Space {
            inputs: inputs.into_iter().collect::<Option<_>>()?,
            layout: layout?,
            choice: match playback.mode {
                SpaceMode::Interpolated => Choice::Interpolated,
                SpaceMode::Discrete => Choice::Discrete,
                SpaceMode::DiscreteCarry => Choice::DiscreteCarry,
                _ => throng_formats::unlisted_variant(),
            },
            sync: playback.sync == SpaceSync::Independent,
        }))
    }

    fn point<At>(&mut self, points: &'a [Point<At>], index: usize, space: &Site) -> Option<u16> {
        let name = points[index].name.clone().unwrap_or_else(|| index.to_string());
        let Site { place, path } = self.named_site(space, space.place.item("points", index), &name);
        let site = Site { place: place.field("node"), path };
        self.with_ending(Ending::Freezes, |this| this.node(&points[index].node, &site))
    }

    fn period(&mut self, playback: Playback, site: &Site) -> Option<Time> {
        let place = site.field("cycle_length");
        if playback.sync != SpaceSync::CyclicConstant {
            playback.cycle_length?;
            self.report.warning(&place, "it has no effect unless \"sync\" is \"cyclic_constant\"");
            return None;
        }
        let period =
            self.report.time(&place, playback.cycle_length.unwrap_or(0.0), MAX_CLIP_LENGTH);
        if period == Time::ZERO {
            self.report.problem(&place, "\"cyclic_constant\" needs a \"cycle_length\" above 0");
        }
        Some(period)
    }

    fn cycle<At>(
        &mut self,
        points: &'a [Point<At>],
        layout: Option<Layout>,
        playback: Playback,
        period: Option<Time>,
        site: &Site,
    ) -> Option<Op> {
        if playback.mode == SpaceMode::DiscreteCarry {
            let cause = "points that share a cycle have no time to carry: use \"discrete\"";
            self.report.problem(&site.field("mode"), cause);
        }
        let clips: Vec<_> =
            (0..points.len()).map(|index| self.plain_clip(points, index, site)).collect();
        let clips: Vec<_> = clips.into_iter().collect::<Option<_>>()?;
        let by_markers = playback.sync == SpaceSync::Markers;
        Some(Op::Cycle(Cycle {
            strides: by_markers.then(|| self.shared_strides(&clips, &site.field("sync"))).flatten(),
            clips,
            layout: layout?,
            discrete: playback.mode == SpaceMode::Discrete,
            period,
            speed: 1.0,
            speed_factor: Operand::Constant(1.0),
        }))
    }

    /// Compiles a point, however it is written, and takes back the clip that it must come to.
    fn plain_clip<At>(
        &mut self,
        points: &'a [Point<At>],
        index: usize,
        space: &Site,
    ) -> Option<(u32, LoopMode)> {
        let (place, first) = (space.place.item("points", index).field("node"), self.nodes.len());
        self.point(points, index, space);
        let (_, op) = self.nodes.drain(first..).next()?;
        let Op::Clip(ClipNode { clip, loop_mode, backward: false, .. }) = op? else {
            self.report.problem(&place, "only a plain clip that plays forwards can share a cycle");
            return None;
        };
        self.require_length(&place, clip);
        Some((clip, loop_mode))
    }
}
