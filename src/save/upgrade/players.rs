//! Version 1's crowds of layers and of players.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use super::Converter;
use crate::error::Result;

impl Converter<'_> {
    /// Version 1 keeps the layers' samples, which are now listed from the layers.
    pub(super) fn layers(&mut self) -> Result<()> {
        self.no_sub_animations();
        for _ in self.live_slots() {
            self.list(Self::layer)?;
            let end = self.out.out.len();
            self.samples()?;
            self.out.out.truncate(end);
        }
        self.empty_lists(1); // montages
        Ok(())
    }

    fn layer(&mut self) -> Result<()> {
        self.playback()?;
        self.copy::<f32>()?; // weight
        self.out.put([false; 2]); // additive, filtered
        Ok(())
    }

    fn samples(&mut self) -> Result<()> {
        self.list(|this| {
            this.clip()?;
            this.copy::<Time>()?;
            this.copy_only::<f32>() // weight
        })
    }

    pub(super) fn players(&mut self) -> Result<()> {
        if self.is_crowd {
            let default_fade: Time = self.input.get()?;
            self.list(Self::attachment)?;
            self.empty_lists(1); // followers
            self.out.put(default_fade);
        }
        for _ in self.live_slots() {
            self.player()?;
            self.samples()?;
        }
        self.list(Self::request)?;
        self.empty_lists(1); // montages
        Ok(())
    }

    fn attachment(&mut self) -> Result<()> {
        self.slot()?; // child
        self.slot()?; // parent
        self.text() // target
    }

    fn player(&mut self) -> Result<()> {
        const EMPTY: u8 = 0;

        let status = self.copy::<u8>()?;
        self.copy::<bool>()?; // paused
        if status == EMPTY {
            return Ok(());
        }
        self.copy::<bool>()?; // has a successor
        self.playback()?;
        self.optional(Self::crossfade)?;
        self.list(|this| this.clip().map(drop)) // queue
    }

    fn crossfade(&mut self) -> Result<()> {
        self.copy::<[Time; 2]>()?; // elapsed, duration
        self.list(|this| {
            this.playback()?;
            this.copy_only::<f32>() // share
        })
    }

    /// A request that an event handler made, and that waits for the next step.
    fn request(&mut self) -> Result<()> {
        self.owner()?;
        match self.copy::<u8>()? {
            // Play.
            0 => {
                self.clip()?;
                self.copy::<f32>()?; // speed
                self.copy::<Option<Time>>()?; // fade
                self.copy_only::<Option<LoopMode>>()
            }
            // Queue and reset.
            1 | 6 => self.clip().map(drop),
            // Pause, resume and stop.
            2..=4 => Ok(()),
            // Seek.
            5 => {
                self.copy::<Time>()?;
                self.copy_only::<u8>() // mode
            }
            _ => Err(self.input.impossible("a request")),
        }
    }
}
