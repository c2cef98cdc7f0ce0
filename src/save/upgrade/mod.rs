//! Converts a version 1 save of a crowd or an instance to the current layout.
//!
//! This module is the frozen description of version 1, and the only code that knows of it. Each
//! method reads one part as the first release wrote it, and writes that part as it is laid out now.
//! It shares only the reader, the writer, the outline and the batch size with the runtime, whose own types are
//! therefore free to change.
//!
//! The conversion checks only what it needs to find its way. Loading the result checks the rest.

mod events;
mod fields;
mod graphs;
mod players;

use std::borrow::Cow;

use throng_formats::Contents;
use throng_formats::save::{self, Subject};

use self::fields::{Cell, Rate};
use super::{Form, Reader, Writer};
use crate::archive::Archive;
use crate::batch::{BATCH, bits};
use crate::error::Result;

/// Returns a save in the current layout. Any version but 1 is returned as it is, unchecked.
pub(crate) fn upgrade<'a>(
    bytes: &'a [u8],
    subject: Subject,
    archive: &Archive,
) -> Result<Cow<'a, [u8]>> {
    if save::version(bytes) != Some(1) {
        return Ok(Cow::Borrowed(bytes));
    }
    let (mut body, mut upgraded) = (Vec::with_capacity(bytes.len()), Vec::new());
    let mut converter = Converter {
        input: Reader::open(bytes, subject)?,
        out: Writer::new(&mut body, Form::Save),
        contents: archive.contents(),
        is_crowd: subject == Subject::CROWD,
        live: vec![true],
    };
    converter.body()?;
    converter.input.end()?;
    save::write(&mut upgraded, subject, |out| out.append(&mut body));
    Ok(Cow::Owned(upgraded))
}

struct Converter<'a> {
    input: Reader<'a>,
    out: Writer<'a>,
    contents: &'a Contents,
    /// False for the save of one instance, which leaves out the parts that a crowd shares.
    is_crowd: bool,
    /// Whether each slot holds an instance. The save of one instance has one live slot.
    live: Vec<bool>,
}

impl Converter<'_> {
    fn body(&mut self) -> Result<()> {
        let driver = self.copy::<u8>()?;
        let convert_driver = match driver {
            0 => Self::graphs,
            1 => Self::layers,
            2 => Self::players,
            _ => return Err(self.input.impossible("a kind of crowd")),
        };
        if self.is_crowd {
            self.copy::<u8>()?; // number of layers
            self.slots()?;
            self.settings()?;
        }
        self.time_scales()?;
        self.column(Cell::of::<[f32; 10]>())?; // root motion
        self.empty_lists(3); // variations, warps, followers
        self.list(Self::values)?;
        convert_driver(self)?;
        self.events()?;
        self.actions()?;
        if self.is_crowd {
            self.list(Self::state_change)?;
        }
        Ok(())
    }

    /// Version 1 has a flag and a generation for each slot, and lists even the free slots of batches
    /// that have no instance.
    fn slots(&mut self) -> Result<()> {
        let count = self.count()?;
        self.live = self.input.bytes(count)?.iter().map(|&flag| flag != 0).collect();
        let generations = self.input.arrays::<4>(count)?;
        for (live, generations) in self.live.chunks(BATCH).zip(generations.chunks(BATCH)) {
            self.out.put(bits(live, |&live| live)).bytes(generations.as_flattened());
            self.out.numbers(&[0_u32; BATCH][live.len()..]);
        }
        self.filtered_list(|this| {
            let slot = this.copy::<u32>()? as usize;
            let batch = this.live.chunks(BATCH).nth(slot / BATCH);
            Ok(batch.is_none_or(|live| live.contains(&true)))
        })
    }

    fn settings(&mut self) -> Result<()> {
        self.copy::<Rate>()?; // time scale of new instances
        self.copy::<[u8; 3]>()?; // root space, blend mode, discrete policy
        self.copy_only::<u64>() // dropped events
    }

    fn time_scales(&mut self) -> Result<()> {
        self.column(Cell::of::<Rate>())?; // time scales
        self.column(Cell::of::<u32>())?; // remainders
        self.column(Cell::of::<u16>())?; // time groups
        self.column(Cell::of::<bool>()) // active
    }

    /// One property's values.
    fn values(&mut self) -> Result<()> {
        let cell = self.property()?;
        self.column(cell)?;
        self.column(Cell::of::<bool>()) // written
    }

    fn state_change(&mut self) -> Result<()> {
        self.owner()?;
        self.state()?; // from
        self.state()?; // to
        self.copy::<Option<u16>>()?; // transition
        self.copy_only::<u8>() // cause
    }
}
