//! Writing and reading all that decides what a crowd, or one of its instances, does next.

use glam::Quat;
use throng_formats::setup::Blending;

use super::Simulation;
use super::pairs::Follower;
use super::time_scale::TimeScale;
use crate::archive::Archive;
use crate::batch::BATCH;
use crate::drive::BaseKind;
use crate::error::{BindProblem, Error, Result};
use crate::ids::{Instance, StateId};
use crate::plan::StateChange;
use crate::root_motion::RootMotion;
use crate::save::{Form, Losses, Reader, Scope, Writer};
use crate::warp::ActiveWarp;

impl Simulation {
    pub(crate) fn write(&self, out: &mut Writer<'_>, only: Option<Instance>) {
        let (archive, scope, kind) =
            (&self.archive, self.slots.scope(only), self.drivers.base.kind());
        out.put(kind.tag);
        if scope.is_whole() {
            self.slots.write(out.put(kind.layers));
            let Blending { mode, discrete, .. } = self.values.blending;
            out.put(self.first_time_scale.rate).put(self.root_space).put(mode).put(discrete);
            out.put(self.scratch.dropped);
        }
        TimeScale::write_all(out, scope, &self.time_scales);
        let updated = only.filter(|_| out.form == Form::Update);
        if updated.is_none() {
            out.column_of(scope, &self.root_motion, motion_to_bytes);
        }
        self.variety.write(out, scope);
        ActiveWarp::write_all(&self.warps, out, archive, scope);
        Follower::write_all(&self.followers, out, scope);
        self.values.write(out, scope);
        out.end_part(None);
        self.drivers.write(out, scope);
        match updated {
            Some(instance) => self.events.write_spans(out, instance),
            None => self.events.write(out, scope),
        }
        self.actions.write(out, &self.values, scope);
        if scope.is_whole() {
            // The index of a transition means nothing in another archive.
            let transitions = if out.form == Form::Reload { &[][..] } else { &self.transitions };
            out.list(transitions, |out, &StateChange { instance, from, to, transition, cause }| {
                out.owner(scope, instance).state(archive, from).state(archive, to);
                out.put(transition.map(|index| index as u16)).put(cause);
            });
        }
    }

    /// A failure leaves the simulation unfit for use, so doubtful bytes are first tried on another.
    pub(crate) fn read(&mut self, input: &mut Reader<'_>, only: Option<Instance>) -> Result<()> {
        self.read_kind(input, only.is_none())?;
        if only.is_none() {
            self.slots.read(input)?;
            (self.first_time_scale.rate, self.root_space) = (input.get()?, input.get()?);
            self.values.blending = Blending::new(input.get()?, input.get()?);
            self.scratch.dropped = input.get()?;
            self.resize_columns();
        }
        let scope = self.slots.scope(only);
        TimeScale::read_all(input, scope, &mut self.time_scales)?;
        let updated = only.filter(|_| input.form == Form::Update);
        if updated.is_none() {
            input.column_of(scope, &mut self.root_motion, |motion, bytes| {
                *motion = motion_from_bytes(bytes)
            })?;
        }
        self.variety.read(input, scope)?;
        ActiveWarp::read_all(&mut self.warps, input, &self.archive, scope)?;
        Follower::read_all(&mut self.followers, input, scope)?;
        match only {
            Some(instance) => self.moved[instance.slot() / BATCH] = u64::MAX,
            None => self
                .slots
                .occupancy()
                .batches()
                .for_each(|first| self.moved[first / BATCH] = u64::MAX),
        }
        self.values.read(input, scope)?;
        self.drivers.read(input, scope)?;
        match updated {
            Some(instance) => self.events.read_spans(input, instance)?,
            None => self.events.read(input, scope)?,
        }
        self.actions.read(input, &self.values, &mut self.events, scope)?;
        if scope.is_whole() {
            self.transitions.clear();
            for _ in 0..input.count()? {
                self.transitions.extend(read_transition(input, &self.archive, scope)?);
            }
            for slots in self.slots.vacated() {
                self.root_motion[slots.clone()].fill(RootMotion::NONE);
                self.values.clear_written(slots);
            }
            self.mark_all_parents();
        }
        Ok(())
    }

    /// Goes to the moment that the bytes hold, and queues the corrections that this calls for.
    pub(crate) fn restore(&mut self, input: &mut Reader<'_>) -> Result<()> {
        self.events.before_restore();
        self.read(input, None)?;
        self.events.after_restore();
        Ok(())
    }

    /// An empty simulation of an archive that is driven and bound like this one, and the problems
    /// of binding it.
    pub(crate) fn empty_like(
        &self,
        archive: &Archive,
        losses: &mut Losses,
    ) -> Result<(Self, Vec<BindProblem>)> {
        let mut empty = Self::new(archive, self.drivers.base.empty_like(archive)?);
        let Some(targets) = &self.targets else { return Ok((empty, Vec::new())) };
        // Graphs that were added since it was bound were never checked, and need not be now.
        let is_ours = archive.fingerprint() == self.archive.fingerprint();
        let targets = targets.clone().renamed(&self.archive, archive, losses);
        let problems = empty.bind(&if is_ours { targets.lenient() } else { targets })?;
        Ok((empty, problems))
    }

    /// The same simulation in another bake of its archive, and the problems of binding that. Its
    /// events have yet to [take over](crate::events::EventStage::take_over_from) from these.
    pub(crate) fn migrated(
        &self,
        archive: &Archive,
        losses: &mut Losses,
    ) -> Result<(Self, Vec<BindProblem>)> {
        let (mut new, problems) = self.empty_like(archive, losses)?;
        (new.slots.id, new.slots.ancestry) = (self.slots.id, self.slots.ancestry.clone());
        new.is_delivering = self.is_delivering;

        let mut bytes = Vec::new();
        self.write(&mut Writer::new(&mut bytes, Form::Reload), None);
        let mut input = Reader::new(&bytes, Form::Reload);
        input.losses = std::mem::take(losses);
        input.read_to_end(|input| new.read(input, None))?;
        *losses = input.losses;
        new.drivers.reserve_like(&self.drivers);

        for graph in
            self.drivers.base.all_graphs().iter().filter(|it| archive.graph(it.id()).is_err())
        {
            losses.add("graph", graph.id());
        }
        Ok((new, problems))
    }

    /// Fails unless the bytes are of a crowd that is driven as this one is.
    fn read_kind(&self, input: &mut Reader<'_>, is_whole: bool) -> Result<()> {
        let BaseKind { tag, layers } = self.drivers.base.kind();
        let saved = input.within(0..BaseKind::NAMES.len() as u8, "a kind of crowd")?;
        if saved != tag {
            let [saved, ours] = [saved, tag].map(|tag| BaseKind::NAMES[usize::from(tag)]);
            return Err(Error::BadSave(format!("it is of {saved}, and the crowd is of {ours}")));
        }
        match if is_whole { input.get()? } else { layers } {
            saved if saved == layers => Ok(()),
            saved => Err(Error::BadSave(format!("it has {saved} layers, and the crowd {layers}"))),
        }
    }
}

fn read_transition(
    input: &mut Reader<'_>,
    archive: &Archive,
    scope: Scope<'_>,
) -> Result<Option<StateChange>> {
    let (instance, from, to) = (input.owner(scope)?, input.state(archive)?, input.state(archive)?);
    let (transition, cause) = (input.get::<Option<u16>>()?.map(usize::from), input.get()?);
    // In a graph that has changed, the index may be another transition's.
    let is_kept = |&(_, to): &(StateId, StateId)| {
        let all = &archive.contents().graphs[to.graph()].transitions;
        transition
            .is_none_or(|index| all.get(index).is_some_and(|it| usize::from(it.to) == to.index()))
    };
    Ok(from.zip(to).filter(is_kept).map(|(from, to)| StateChange {
        instance,
        from,
        to,
        transition,
        cause,
    }))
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
