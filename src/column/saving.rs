//! Writing and reading a column.

use std::ops::Range;

use super::{Column, SpriteFrame};
use crate::archive::Archive;
use crate::error::Result;
use crate::save::Reader;
use crate::save::Writer;

impl Column {
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive, slots: Range<usize>) {
        match self {
            Self::Float(values) => out.numbers(&values[slots]),
            Self::Vec2(values) => out.numbers(&values[slots]),
            Self::Vec3(values) => out.numbers(&values[slots]),
            Self::Vec4(values) => out.numbers(&values[slots]),
            Self::Rotation(values) => out.numbers(&values[slots]),
            Self::Bool(values) => out.numbers(&values[slots]),
            Self::Int(values) => out.numbers(&values[slots]),
            Self::SpriteFrame(frames) => frames[slots].iter().for_each(|&frame| {
                match frame {
                    SpriteFrame::Index(index) => out.put(false).put(index),
                    // The game may have written a name of another archive.
                    SpriteFrame::Named(name) => match archive.own_name(name) {
                        Some(name) => out.put(true).name(archive, name),
                        None => out.put(false).put(0_u32),
                    },
                };
            }),
        }
    }

    /// A frame whose name is gone is left as it is.
    pub(crate) fn read(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        slots: Range<usize>,
    ) -> Result<()> {
        match self {
            Self::Float(values) => input.numbers(&mut values[slots]),
            Self::Vec2(values) => input.numbers(&mut values[slots]),
            Self::Vec3(values) => input.numbers(&mut values[slots]),
            Self::Vec4(values) => input.numbers(&mut values[slots]),
            Self::Rotation(values) => input.numbers(&mut values[slots]),
            Self::Bool(values) => input.flags(&mut values[slots]),
            Self::Int(values) => input.numbers(&mut values[slots]),
            Self::SpriteFrame(frames) => frames[slots].iter_mut().try_for_each(|frame| {
                *frame = match input.get()? {
                    false => SpriteFrame::Index(input.get()?),
                    true => input.name(archive)?.map_or(*frame, SpriteFrame::Named),
                };
                Ok(())
            }),
        }
    }
}
