//! Writing and reading an instance's montages.

use throng_formats::Time;
use throng_formats::limits::MAX_FADE;

use super::Montage;
use super::stack::{ActiveMontage, MAX_MONTAGES, MontageStack};
use crate::archive::Archive;
use crate::drive::playback::Playback;
use crate::error::Result;
use crate::save::{Reader, Writer};
use crate::time::Stop;

impl MontageStack {
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.list(self.iter(), |out, active| active.write(out, archive));
    }

    pub(crate) fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Self> {
        let mut stack = Self::default();
        for index in 0..input.count_up_to(MAX_MONTAGES)? {
            stack.0[index] = ActiveMontage::read(input, archive)?;
        }
        stack.retain(|_| true);
        Ok(stack)
    }
}

impl ActiveMontage {
    fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        let Self { montage, playback, elapsed, stop, weight, is_over, is_silent } = *self;
        let Montage { clip: _, blend_in, blend_out, speed, looping, additive, filter } = montage;
        playback.write(out, archive);
        out.put([blend_in, blend_out]).put(speed).put([looping, additive, filter.is_some()]);
        if let Some(filter) = filter {
            out.filter(archive, filter.index);
        }
        out.put(elapsed).put(stop.is_some());
        if let Some(stop) = stop {
            out.put(stop.from).put([elapsed - Time::from_units(stop.elapsed), stop.duration]);
        }
        out.put(weight).put([is_over, is_silent]);
    }

    /// `None` if its clip or its filter is gone.
    fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<Self>> {
        let blend = |input: &mut Reader<'_>| input.within(Time::ZERO..=MAX_FADE, "a blend time");
        let share = |input: &mut Reader<'_>| input.within(0.0..=1.0, "a montage's weight");
        let playback = Playback::read(input, archive)?;
        let (blend_in, blend_out) = (blend(input)?, blend(input)?);
        let speed = input.within(f32::MIN..=f32::MAX, "a speed")?;
        let [looping, additive, is_filtered]: [bool; 3] = input.get()?;
        let filter = if is_filtered { input.filter(archive)? } else { None };
        let (elapsed, mut stop) = (input.within(Time::ZERO.., "a montage's age")?, None);
        if input.get()? {
            let (from, since) = (share(input)?, input.within(Time::ZERO..=elapsed, "a fade")?);
            stop = Some(Stop { from, elapsed: (elapsed - since).units(), duration: blend(input)? });
        }
        let (weight, [is_over, is_silent]) = (share(input)?, input.get()?);

        Ok(playback.filter(|_| is_filtered == filter.is_some()).map(|playback| {
            let clip = archive.clip_id(playback.clip);
            let filter = filter.map(|index| archive.filter_id(index));
            let montage = Montage { clip, blend_in, blend_out, speed, looping, additive, filter };
            Self { montage, playback, elapsed, stop, weight, is_over, is_silent }
        }))
    }
}
