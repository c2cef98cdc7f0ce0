//! Writing and reading a column.

use super::{Column, SpriteFrame};
use crate::archive::Archive;
use crate::error::Result;
use crate::save::{Reader, Scope, Writer};

impl Column {
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        match self {
            Self::Float(values) => out.column(scope, values),
            Self::Vec2(values) => out.column(scope, values),
            Self::Vec3(values) => out.column(scope, values),
            Self::Vec4(values) => out.column(scope, values),
            Self::Rotation(values) => out.column(scope, values),
            Self::Bool(values) => out.column(scope, values),
            Self::Int(values) => out.column(scope, values),
            Self::SpriteFrame(frames) => {
                scope.runs().flat_map(|slots| &frames[slots]).for_each(|&frame| {
                    match frame {
                        SpriteFrame::Index(index) => out.put(false).put(index),
                        // The game may have written a name of another archive.
                        SpriteFrame::Named(name) => match archive.own_name(name) {
                            Some(name) => out.put(true).name(archive, name),
                            None => out.put(false).put(0_u32),
                        },
                    };
                })
            }
        }
    }

    /// Reads the slots in scope. A sprite frame whose name is gone is left as it is.
    pub(crate) fn read(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        match self {
            Self::Float(values) => input.column(scope, values),
            Self::Vec2(values) => input.column(scope, values),
            Self::Vec3(values) => input.column(scope, values),
            Self::Vec4(values) => input.column(scope, values),
            Self::Rotation(values) => input.column(scope, values),
            Self::Bool(values) => input.flags(scope, values),
            Self::Int(values) => input.column(scope, values),
            Self::SpriteFrame(frames) => scope.runs().flatten().try_for_each(|slot| {
                let frame = &mut frames[slot];
                *frame = match input.get()? {
                    false => SpriteFrame::Index(input.get()?),
                    true => input.name(archive)?.map_or(*frame, SpriteFrame::Named),
                };
                Ok(())
            }),
        }
    }
}
