//! Writing and reading a player.

use super::{MAX_QUEUED, Player, Status};
use crate::archive::Archive;
use crate::drive::playback::Playback;
use crate::error::Result;
use crate::save::{Reader, Writer, tags};

tags! {
    Status: Self::Empty, Self::Playing, Self::Finished, Self::Stopped;
}

impl Player {
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.put(self.status).put(self.paused);
        if self.status != Status::Empty {
            self.clips.write(out.put(self.linked), |out, playback| playback.write(out, archive));
            out.list(&self.queue[..self.queued()], |out, &clip| _ = out.clip(archive, clip));
        }
    }

    /// If its clip is gone it has never played, and has nothing queued.
    pub(crate) fn read(&mut self, input: &mut Reader<'_>, archive: &Archive) -> Result<()> {
        self.clear();
        (self.status, self.paused) = (input.get()?, input.get()?);
        if self.status == Status::Empty {
            return Ok(());
        }
        self.linked = input.get()?;
        let is_there = self.clips.read(input, |input| Playback::read(input, archive))?;
        for _ in 0..input.count_up_to(MAX_QUEUED)? {
            if let Some(clip) = input.clip(archive)?.index {
                self.queue[usize::from(self.queued)] = clip;
                self.queued += 1;
            }
        }
        if !is_there {
            self.clear();
        }
        Ok(())
    }
}
