//! Writing and reading a crowd of players.

use throng_formats::Time;

use super::{Playing, Request};
use crate::archive::Archive;
use crate::crowd::saving::{read_samples, write_samples};
use crate::drive::{Play, Player};
use crate::error::Result;
use crate::save::{Reader, Scope, Writer};

impl Playing {
    pub(in crate::crowd) fn write(
        &self,
        out: &mut Writer<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) {
        if scope.is_whole() {
            self.children.write(out.put(self.default_fade), archive);
        }
        for slot in scope.occupied() {
            self.players[slot].write(out, archive);
            write_samples(out, archive, &self.samples, slot);
        }
        let deferred = self.deferred.iter().filter(|(instance, _)| scope.covers(*instance));
        out.list(deferred, |out, &(instance, request)| {
            request.write(out.owner(scope, instance), archive);
        });
    }

    pub(in crate::crowd) fn read(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        self.resize(scope.live.len());
        if let Some(only) = scope.only {
            while self.deferred.pop(only.slot()).is_some() {}
        } else {
            while self.deferred.pop_oldest().is_some() {}
            self.default_fade = input.within(Time::ZERO.., "a fade")?;
            self.children.read(input, archive, scope)?;
        }
        for slot in scope.occupied() {
            self.players[slot].read(input, archive)?;
            read_samples(input, archive, &mut self.samples, slot)?;
        }
        for _ in 0..input.count()? {
            let instance = input.owner(scope)?;
            if let Some(request) = Request::read(input, archive)? {
                self.deferred.push(instance.slot(), (instance, request));
            }
        }
        Ok(())
    }

    /// Spare players are kept, since a new one allocates.
    pub(in crate::crowd) fn resize(&mut self, slots: usize) {
        self.players.resize_with(self.players.len().max(slots), Player::new);
        self.samples.resize(slots);
    }
}

impl Request {
    fn write(self, out: &mut Writer<'_>, archive: &Archive) {
        match self {
            Self::Play(Play { clip, speed, fade, loop_mode }) => {
                out.put(0_u8).clip(archive, clip.index() as u32).put(speed).put(fade).put(loop_mode)
            }
            Self::Queue(clip) => out.put(1_u8).clip(archive, clip.index() as u32),
            Self::Pause => out.put(2_u8),
            Self::Resume => out.put(3_u8),
            Self::Stop => out.put(4_u8),
            Self::Seek(time, mode) => out.put(5_u8).put(time).put(mode),
            Self::Reset(clip) => out.put(6_u8).clip(archive, clip.index() as u32),
        };
    }

    /// `None` if its clip is gone.
    fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<Self>> {
        let clip = |input: &mut Reader<'_>| {
            input.clip(archive).map(|clip| clip.index.map(|index| archive.clip_id(index)))
        };
        Ok(match input.get::<u8>()? {
            0 => {
                let (clip, speed) = (clip(input)?, input.within(f32::MIN..=f32::MAX, "a speed")?);
                let (fade, loop_mode): (Option<Time>, _) = (input.get()?, input.get()?);
                input.possible(fade.is_none_or(|fade| fade >= Time::ZERO), "a fade")?;
                clip.map(|clip| Self::Play(Play { clip, speed, fade, loop_mode }))
            }
            1 => clip(input)?.map(Self::Queue),
            2 => Some(Self::Pause),
            3 => Some(Self::Resume),
            4 => Some(Self::Stop),
            5 => Some(Self::Seek(input.get()?, input.get()?)),
            6 => clip(input)?.map(Self::Reset),
            _ => return Err(input.impossible("a request")),
        })
    }
}
