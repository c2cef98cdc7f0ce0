//! Writing and reading all that decides what a crowd, or one of its instances, does next.

use glam::Quat;
use throng_formats::setup::Blending;

use super::pace::Pace;
use super::{Control, Crowd};
use crate::archive::Archive;
use crate::drive::LayerState;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::plan::{MAX_WEIGHT, Samples, StateChange};
use crate::root_motion::RootMotion;
use crate::save::{Form, Reader, Scope, Writer};

const DRIVERS: [&str; 3] = ["graphs", "layers", "players"];

impl Crowd {
    pub(super) fn write(&self, out: &mut Writer<'_>, only: Option<Instance>) {
        let (archive, scope) = (&self.archive, self.slots.scope(only));
        let (driver, layers) = self.control.kind();
        out.put(driver);
        if scope.is_whole() {
            self.slots.write(out.put(layers));
            let Blending { mode, discrete, .. } = self.values.blending;
            out.put(self.first_pace.scale).put(self.root_space).put(mode).put(discrete);
            out.put(self.memory.dropped);
        }
        Pace::write_all(out, &self.paces[scope.slots()]);
        out.column(&self.root_motion[scope.slots()], motion_to_bytes);
        self.values.write(out, scope);
        match &self.control {
            Control::Graphs(cast) => cast.write(out, archive, scope),
            Control::Layers { capacity, layers, samples } => {
                for slot in scope.occupied() {
                    LayerState::write_all(out, archive, &layers[slot * capacity..][..*capacity]);
                    write_samples(out, archive, samples, slot);
                }
            }
            Control::Player(playing) => playing.write(out, archive, scope),
        }
        self.events.write(out, scope);
        self.actions.write(out, &self.values, scope);
        if scope.is_whole() {
            // The index of a transition means nothing in another archive.
            let fired = if out.form == Form::Reload { &[][..] } else { &self.fired };
            out.list(fired, |out, &StateChange { instance, from, to, transition, cause }| {
                out.owner(scope, instance).state(archive, from).state(archive, to);
                out.put(transition.map(|index| index as u16)).put(cause);
            });
        }
    }

    /// A failure leaves the crowd unfit for use, so doubtful bytes are first tried on another.
    pub(super) fn read(&mut self, input: &mut Reader<'_>, only: Option<Instance>) -> Result<()> {
        self.read_kind(input, only.is_none())?;
        if only.is_none() {
            self.slots.read(input)?;
            (self.first_pace.scale, self.root_space) = (input.get()?, input.get()?);
            self.values.blending = Blending::new(input.get()?, input.get()?);
            self.memory.dropped = input.get()?;
            self.paces.resize(self.slot_count(), self.first_pace);
            self.root_motion.resize(self.slot_count(), RootMotion::NONE);
        }
        let (archive, scope) = (&self.archive, self.slots.scope(only));
        Pace::read_all(input, &mut self.paces[scope.slots()])?;
        let motions = input.column(scope.slots().len())?;
        std::iter::zip(&mut self.root_motion[scope.slots()], motions)
            .for_each(|(motion, &bytes)| *motion = motion_from_bytes(bytes));
        self.values.read(input, scope)?;
        match &mut self.control {
            Control::Graphs(cast) => cast.read(input, archive, scope)?,
            Control::Layers { capacity, layers, samples } => {
                layers.resize(scope.live.len() * *capacity, None);
                samples.resize(scope.live.len());
                for slot in scope.occupied() {
                    LayerState::read_all(
                        input,
                        archive,
                        &mut layers[slot * *capacity..][..*capacity],
                    )?;
                    read_samples(input, archive, samples, slot)?;
                }
            }
            Control::Player(playing) => playing.read(input, archive, scope)?,
        }
        self.events.read(input, scope)?;
        self.actions.read(input, (&self.values, &mut self.events), scope)?;
        if scope.is_whole() {
            self.fired.clear();
            for _ in 0..input.count()? {
                self.fired.extend(read_fired(input, archive, scope)?);
            }
        }
        Ok(())
    }

    fn read_kind(&self, input: &mut Reader<'_>, is_whole: bool) -> Result<()> {
        let (driver, layers) = self.control.kind();
        let saved = input.within(0..DRIVERS.len() as u8, "a kind of crowd")?;
        if saved != driver {
            let [saved, ours] = [saved, driver].map(|driver| DRIVERS[usize::from(driver)]);
            return Err(Error::BadSave(format!("it is of {saved}, and the crowd is of {ours}")));
        }
        match if is_whole { input.get()? } else { layers } {
            saved if saved == layers => Ok(()),
            saved => Err(Error::BadSave(format!("it has {saved} layers, and the crowd {layers}"))),
        }
    }
}

impl Control {
    /// Its place among the [`DRIVERS`], and how many layers it has.
    pub(super) fn kind(&self) -> (u8, u8) {
        match self {
            Self::Graphs(_) => (0, 0),
            Self::Layers { capacity, .. } => (1, *capacity as u8),
            Self::Player(_) => (2, 0),
        }
    }
}

pub(super) fn write_samples(
    out: &mut Writer<'_>,
    archive: &Archive,
    samples: &Samples,
    slot: usize,
) {
    out.list(samples.view(slot).of(0), |out, sample| {
        out.clip(archive, sample.clip).put(sample.time).put(sample.weight);
    });
}

pub(super) fn read_samples(
    input: &mut Reader<'_>,
    archive: &Archive,
    samples: &mut Samples,
    slot: usize,
) -> Result<()> {
    let count = input.count_up_to(samples.capacity())?;
    let mut list = samples.rewrite(slot);
    for _ in 0..count {
        let clip = input.clip(archive)?;
        let (time, weight) = (input.time_in(clip)?, input.within(0.0..=MAX_WEIGHT, "a weight")?);
        clip.index.inspect(|&clip| list.push(clip, time, weight));
    }
    Ok(())
}

fn read_fired(
    input: &mut Reader<'_>,
    archive: &Archive,
    scope: Scope<'_>,
) -> Result<Option<StateChange>> {
    let (instance, from, to) = (input.owner(scope)?, input.state(archive)?, input.state(archive)?);
    let (transition, cause) = (input.get::<Option<u16>>()?.map(usize::from), input.get()?);
    Ok(from.zip(to).map(|(from, to)| StateChange { instance, from, to, transition, cause }))
}

fn motion_to_bytes(&RootMotion { rotation, translation, scale }: &RootMotion) -> [u8; 40] {
    let ([a, b, c, d], [e, f, g], [h, i, j]) = (rotation.into(), translation.into(), scale.into());
    bytemuck::cast::<[f32; 10], _>([a, b, c, d, e, f, g, h, i, j])
}

fn motion_from_bytes(bytes: [u8; 40]) -> RootMotion {
    let [a, b, c, d, e, f, g, h, i, j]: [f32; 10] = bytemuck::cast(bytes);
    let rotation = Quat::from_xyzw(a, b, c, d);
    RootMotion { rotation, translation: [e, f, g].into(), scale: [h, i, j].into() }
}
