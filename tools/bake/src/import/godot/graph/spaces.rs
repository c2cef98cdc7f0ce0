//! Blend spaces.

use super::Converter;
use crate::Diagnostic;
use crate::graph::{BlendSpace1d, BlendSpace2d, Playback, Point, SpaceMode, SpaceSync};
use crate::import::godot::text::{Object, Value};

impl Converter<'_, '_> {
    pub(super) fn space_1d(
        &mut self,
        object: &Object,
        path: &str,
    ) -> Result<BlendSpace1d, Diagnostic> {
        let mut space = BlendSpace1d::default();
        space.default = self.saved_number(path, "blend_position")?;
        space.points = self.points(object, path, |at| at.number())?;
        space.playback = playback(object)?;
        Ok(space)
    }

    pub(super) fn space_2d(
        &mut self,
        object: &Object,
        path: &str,
    ) -> Result<BlendSpace2d, Diagnostic> {
        let mut space = BlendSpace2d::default();
        space.points = self.points(object, path, |at| at.numbers())?;
        let indices = Vec::from_iter(0..space.points.len().max(1));
        for [a, b, c] in object.get("triangles").map_or(Ok(Vec::new()), Value::rows)? {
            space.triangles.push([a.choice(&indices)?, b.choice(&indices)?, c.choice(&indices)?]);
        }
        space.default = self.saved(path, "blend_position").map(Value::numbers).transpose()?;
        space.playback = playback(object)?;
        Ok(space)
    }

    fn points<At: Default>(
        &mut self,
        space: &Object,
        path: &str,
        position: fn(Value<'_>) -> Result<At, Diagnostic>,
    ) -> Result<Vec<Point<At>>, Diagnostic> {
        let mut points = Vec::new();
        for (index, prefix) in space.numbered("blend_point_", "node")?.iter().enumerate() {
            let name = match space.text_or(&format!("{prefix}name"), "")? {
                "" => index.to_string(),
                name => name.into(),
            };
            let node = space.require(&format!("{prefix}node"))?;
            let at = space.get(&format!("{prefix}pos")).map_or(Ok(At::default()), position)?;
            let mut point = Point::new(at, self.held_node(node, &format!("{path}{name}/"))?);
            point.name = Some(name);
            points.push(point);
        }
        Ok(points)
    }
}

fn playback(space: &Object) -> Result<Playback, Diagnostic> {
    use SpaceMode::{Discrete, DiscreteCarry, Interpolated};
    use SpaceSync::{CyclicConstant, CyclicMutable, Independent, None};

    // `sync_mode` took the place of this flag.
    let flagged = if space.flag_or("sync", false)? { Independent } else { None };
    let (syncs, modes) = (
        [None, Independent, CyclicMutable, CyclicConstant],
        [Interpolated, Discrete, DiscreteCarry],
    );
    let mut playback = Playback::default();
    playback.sync = space.choice_or("sync_mode", &syncs, flagged)?;
    playback.mode = space.choice_or("blend_mode", &modes, Interpolated)?;
    playback.cycle_length =
        (playback.sync == CyclicConstant).then_some(space.number_or("cyclic_length", 0.0)?);
    Ok(playback)
}
