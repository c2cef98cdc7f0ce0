//! Version 1's events and actions.

use throng_formats::Time;

use super::Converter;
use super::fields::Cell;
use crate::error::Result;

impl Converter<'_> {
    pub(super) fn events(&mut self) -> Result<()> {
        self.column(Cell::of::<f32>())?; // audibility
        if self.is_crowd {
            self.event_settings()?;
            self.copy::<[u64; 3]>()?; // counts of events, dropped events and refused voices
            self.copy::<u64>()?; // number of the first waiting event
        }
        self.list(|this| this.optional(Self::event))?;
        self.filtered_list(Self::open)
    }

    fn event_settings(&mut self) -> Result<()> {
        self.copy::<f32>()?; // threshold
        self.copy::<[bool; 2]>()?; // dominant, muted
        self.out.put(false); // reports ends
        self.copy::<[u64; 2]>()?; // queue limit, polyphony
        self.copy_only::<Option<u64>>() // voice budget
    }

    fn event(&mut self) -> Result<()> {
        self.owner()?;
        self.copy::<f32>()?; // weight
        self.copy::<bool>()?; // is a correction
        self.copy::<Option<u64>>()?; // number of its beginning
        match self.copy::<u8>()? {
            // A call, a span's beginning, a span's end and a sound's stop.
            0..=2 | 5 => self.key(),
            // A sound's start.
            3 => {
                self.key()?;
                self.copy::<f32>()?; // gain
                self.copy::<Time>()?; // offset
                self.copy_only::<Option<Time>>() // duration
            }
            // A sound's change of gain.
            4 => {
                self.key()?;
                self.copy_only::<f32>()
            }
            // A clip's finish.
            6 => {
                self.clip()?;
                self.copy_only::<Time>()
            }
            // An action's report.
            7 => {
                self.copy::<u64>()?; // number
                self.copy_only::<u8>() // change
            }
            _ => Err(self.input.impossible("a kind of event")),
        }
    }

    fn key(&mut self) -> Result<()> {
        let is_of_state = self.copy()?;
        if is_of_state {
            self.state()?;
        } else {
            self.clip()?;
        }
        self.text()?; // name
        self.text()?; // target
        self.copy::<u8>()?; // kind
        self.copy_only::<u32>() // count of earlier keys that are alike
    }

    /// Converts an open span or voice, and returns whether to keep it.
    ///
    /// A voice of unknown length has no time left in version 1, which never stopped such a voice.
    /// The voice is dropped, and so plays out.
    fn open(&mut self) -> Result<bool> {
        self.owner()?;
        self.key()?;
        self.copy::<u64>()?; // number of its beginning
        self.copy::<f32>()?; // weight
        let is_voice: bool = self.copy()?;
        if !is_voice {
            return Ok(true);
        }
        self.copy::<f32>()?; // gain
        let time_left = self.copy::<Option<Time>>()?;
        Ok(time_left.is_some())
    }

    pub(super) fn actions(&mut self) -> Result<()> {
        self.copy::<u64>()?; // number of the next action
        self.list(Self::action)?; // from before the last step
        self.list(Self::action) // since
    }

    fn action(&mut self) -> Result<()> {
        self.owner()?;
        self.copy::<u64>()?; // number
        self.copy::<[u8; 2]>()?; // phase, loop mode
        self.copy::<[Time; 2]>()?; // duration, time
        self.copy::<u32>()?; // remainder
        self.copy::<[bool; 2]>()?; // paused, held
        self.ease()?;
        self.optional(Self::tween)
    }

    fn ease(&mut self) -> Result<()> {
        match self.copy::<u8>()? {
            // Linear and step.
            0 | 1 => Ok(()),
            // In, out and in-out, each with its family.
            2..=4 => self.copy_only::<u8>(),
            // Bézier.
            5 => self.copy_only::<[f64; 4]>(),
            // Custom.
            6 => self.list(Self::copy_only::<[f64; 2]>),
            // Power.
            7 => self.copy_only::<f64>(),
            _ => Err(self.input.impossible("an ease")),
        }
    }

    fn tween(&mut self) -> Result<()> {
        self.property()?;
        self.copy::<[[f32; 4]; 2]>()?; // from, to
        self.copy::<u8>()?; // components
        self.copy_only::<bool>() // starts from the current value
    }
}
