//! Blend spaces.

use super::Converter;
use crate::Diagnostic;
use crate::graph::{BlendMode, BlendSpace1d, BlendSpace2d, Playback, Point, SpaceSync};
use crate::import::godot::text::{Object, Value};

impl Converter<'_, '_> {
    pub(super) fn space_1d(
        &mut self,
        object: &Object,
        path: &str,
    ) -> Result<BlendSpace1d, Diagnostic> {
        Ok(BlendSpace1d {
            position: None,
            default: self.saved_number(path, "blend_position")?,
            points: self.points(object, path, |at| at.number())?,
            playback: playback(object)?,
        })
    }

    pub(super) fn space_2d(
        &mut self,
        object: &Object,
        path: &str,
    ) -> Result<BlendSpace2d, Diagnostic> {
        let points = self.points(object, path, |at| at.numbers())?;
        let indices = Vec::from_iter(0..points.len().max(1));
        let mut triangles = Vec::new();
        for [a, b, c] in object.get("triangles").map_or(Ok(Vec::new()), Value::rows)? {
            triangles.push([a.choice(&indices)?, b.choice(&indices)?, c.choice(&indices)?]);
        }
        Ok(BlendSpace2d {
            position: None,
            default: self.saved(path, "blend_position").map(Value::numbers).transpose()?,
            points,
            triangles,
            playback: playback(object)?,
        })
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
            points.push(Point {
                at: space.get(&format!("{prefix}pos")).map_or(Ok(At::default()), position)?,
                node: self.held_node(node, &format!("{path}{name}/"))?,
                name: Some(name),
            });
        }
        Ok(points)
    }
}

fn playback(space: &Object) -> Result<Playback, Diagnostic> {
    use BlendMode::{Discrete, DiscreteCarry, Interpolated};
    use SpaceSync::{CyclicConstant, CyclicMutable, Independent, None};

    // `sync_mode` took the place of this flag.
    let flagged = if space.flag_or("sync", false)? { Independent } else { None };
    let sync = space.choice_or(
        "sync_mode",
        &[None, Independent, CyclicMutable, CyclicConstant],
        flagged,
    )?;
    Ok(Playback {
        mode: space.choice_or(
            "blend_mode",
            &[Interpolated, Discrete, DiscreteCarry],
            Interpolated,
        )?,
        sync,
        cycle_length: (sync == CyclicConstant).then_some(space.number_or("cyclic_length", 0.0)?),
    })
}
