//! The calls that copy, cut, mirror and remove whole clips.

use std::ops::{Bound, RangeBounds};

use super::{Builder, ClipBuilder, time};
use crate::model::{Clip, Part};
use crate::{Diagnostic, Time, edit, pattern};

impl Builder {
    /// Adds a copy of a clip. To split a take, make several and [`trim`](ClipBuilder::trim) each.
    pub fn copy(&mut self, original: &str, name: impl Into<String>) -> ClipBuilder<'_> {
        let name = name.into();
        let Some(original) = self.find_clip(original) else {
            // An empty stand-in keeps every later mention of it from being a mistake too.
            self.clip(name);
            return ClipBuilder::edit(self, None);
        };
        let index = self.model.clips.len();
        self.model.clips.push(Clip { name, ..self.model.clips[original].clone() });
        self.note(index, Part::Name);
        ClipBuilder::edit(self, Some(index))
    }

    /// Takes out the clips with this name, in which `*` is any text and `?` any one character.
    pub fn remove(&mut self, name: &str) -> &mut Self {
        let names = self.model.clips.iter().map(|clip| clip.name.as_str());
        let found = pattern::select("clip", name, names);
        let removed =
            found.map_err(|cause| self.report(Diagnostic::new("", cause))).unwrap_or_default();
        for &index in removed.iter().rev() {
            self.model.clips.remove(index);
        }
        let origins = self.origins.drain().filter_map(|((clip, part), origin)| {
            let removed_before = removed.binary_search(&clip).err()?;
            Some(((clip - removed_before, part), origin))
        });
        self.origins = origins.collect();
        self
    }
}

impl ClipBuilder<'_> {
    /// Keeps only this part of it, which then starts at zero. Events move with it. One that is on
    /// the cut at its end is left to the part that follows.
    pub fn trim(self, seconds: impl RangeBounds<f64>) -> Self {
        self.replace("its trim", |_, clip| {
            let or = |bound: Bound<&f64>, open: Time| match bound {
                Bound::Included(&seconds) | Bound::Excluded(&seconds) => time(seconds),
                Bound::Unbounded => Ok(open),
            };
            edit::trim(
                clip,
                or(seconds.start_bound(), Time::ZERO)?..or(seconds.end_bound(), clip.length)?,
            )
        })
    }

    /// Swaps left and right: in its joints, its morph targets and the names of its events.
    pub fn mirror(self) -> Self {
        self.replace("it cannot be mirrored", edit::mirror)
    }
}
