//! Blend spaces.

use throng_formats::limits::MAX_POINTS;

use super::{Converter, triangles};
use crate::Diagnostic;
use crate::graph::{
    BlendSpace1d, BlendSpace2d, Node, Playback, Point, SpaceMode, SpaceSync, TimeScale,
};
use crate::import::godot::text::{Object, Value};

/// What both kinds of space have.
struct Space<At> {
    points: Vec<Point<At>>,
    /// For each of Godot's points, the index of ours at its place.
    indices: Vec<usize>,
    playback: Playback,
}

impl Converter<'_, '_> {
    pub(super) fn space_1d(
        &mut self,
        object: &Object,
        path: &str,
    ) -> Result<BlendSpace1d, Diagnostic> {
        let mut space = BlendSpace1d::default();
        space.default = self.saved_number(path, "blend_position")?;
        Space { points: space.points, playback: space.playback, .. } =
            self.space(object, path, |at| at.number())?;
        if space.points.is_empty() {
            (space.points, space.playback) = self.nothing(object, "points");
        }
        Ok(space)
    }

    pub(super) fn space_2d(
        &mut self,
        object: &Object,
        path: &str,
    ) -> Result<BlendSpace2d, Diagnostic> {
        let mut space = BlendSpace2d::default();
        space.default = self.saved(path, "blend_position").map(Value::numbers).transpose()?;
        let Space { points, indices, playback } = self.space(object, path, |at| at.numbers())?;
        (space.points, space.playback) = (points, playback);
        if space.points.is_empty() {
            (space.points, space.playback) = self.nothing(object, "points");
            return Ok(space);
        }
        for [a, b, c] in object.get("triangles").map_or(Ok(Vec::new()), Value::rows)? {
            let corners @ [a, b, c] =
                [a.choice(&indices)?, b.choice(&indices)?, c.choice(&indices)?];
            space.triangles.extend((a != b && b != c && c != a).then_some(corners));
        }
        if space.triangles.is_empty() && space.points.len() <= MAX_POINTS {
            if object.flag_or("auto_triangles", true)? {
                let places = Vec::from_iter(space.points.iter().map(|point| point.at));
                space.triangles = triangles::automatic(&places);
            } else if playback.mode == SpaceMode::Interpolated {
                (space.points, space.playback) = self.nothing(object, "triangles");
            }
        }
        Ok(space)
    }

    /// Reads the points and the settings. Of two points at one place, Godot plays the first.
    fn space<At: Default + PartialEq>(
        &mut self,
        object: &Object,
        path: &str,
        position: fn(Value<'_>) -> Result<At, Diagnostic>,
    ) -> Result<Space<At>, Diagnostic> {
        let mut space =
            Space { points: Vec::new(), indices: Vec::new(), playback: playback(object)? };
        let is_frozen = space.playback.cycle_length == Some(0.0);
        if is_frozen {
            (space.playback.sync, space.playback.cycle_length) = (SpaceSync::None, None);
            self.import
                .warn(object.origin.fault("its `cyclic_length` is 0, so its clips stand still"));
        }
        for (index, prefix) in object.numbered("blend_point_", "node")?.iter().enumerate() {
            let held = object.require(&format!("{prefix}node"))?;
            let at = object.get(&format!("{prefix}pos")).map_or(Ok(At::default()), position)?;
            let earlier =
                space.points.iter().take(MAX_POINTS).position(|it: &Point<At>| it.at == at);
            space.indices.push(earlier.unwrap_or(space.points.len()));
            if earlier.is_some() {
                self.import.warn(held.fault("an earlier point is at its place, so it never plays"));
                continue;
            }
            let name = match object.text_or(&format!("{prefix}name"), "")? {
                "" => index.to_string(),
                name => name.into(),
            };
            let mut node = self.held_node(held, &format!("{path}{name}/"))?;
            if is_frozen {
                node = TimeScale::new(node).scale(0.0).into();
            }
            let mut point = Point::new(at, node);
            point.name = Some(name);
            space.points.push(point);
        }
        Ok(space)
    }

    /// The points and the settings of a space that plays nothing, because it has no `parts`.
    fn nothing<At: Default>(&mut self, space: &Object, parts: &str) -> (Vec<Point<At>>, Playback) {
        let node =
            self.silent_clip(space.origin.fault(format!("it has no {parts}, so it plays nothing")));
        (vec![Point::new(At::default(), Node::from(node))], Playback::default())
    }
}

fn playback(space: &Object) -> Result<Playback, Diagnostic> {
    use SpaceMode::{Discrete, DiscreteCarry, Interpolated};
    use SpaceSync::{CyclicConstant, CyclicMutable, Independent, Neighbours};

    // `sync_mode` took the place of this flag.
    let flagged = if space.flag_or("sync", false)? { Independent } else { Neighbours };
    let (syncs, modes) = (
        [Neighbours, Independent, CyclicMutable, CyclicConstant],
        [Interpolated, Discrete, DiscreteCarry],
    );
    let mut playback = Playback::default();
    playback.sync = space.choice_or("sync_mode", &syncs, flagged)?;
    playback.mode = space.choice_or("blend_mode", &modes, Interpolated)?;
    playback.cycle_length =
        (playback.sync == CyclicConstant).then_some(space.number_or("cyclic_length", 0.0)?);
    Ok(playback)
}
