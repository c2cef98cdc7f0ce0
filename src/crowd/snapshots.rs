//! Taking a crowd, or one instance, to another moment: snapshots, saves and resimulation.

use std::fmt;

use throng_formats::save::Subject;

use super::Crowd;
use crate::drive::{BaseKind, Graph};
use crate::error::{Error, Result};
use crate::ids::{CrowdId, Instance};
use crate::save::{Form, Reader, ReloadLoss, Writer, upgrade};
use crate::sim::Simulation;
use crate::slots::Ancestry;

/// A moment of a crowd, kept in memory to [roll back](Crowd::restore) to. To store one or send it
/// elsewhere, [`save`](Crowd::save) the crowd instead.
///
/// ```
/// use throng::{Crowd, Snapshot};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// # let graph = archive.graph("ordered")?;
/// let (mut crowd, mut snapshot) = (Crowd::new(&graph), Snapshot::new());
/// let hero = crowd.spawn();
///
/// crowd.snapshot(&mut snapshot);
/// crowd.despawn(hero)?;
/// crowd.restore(&snapshot)?;
/// assert!(crowd.contains(hero));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Snapshot {
    bytes: Vec<u8>,
    /// `None` until it is taken.
    of: Option<Signature>,
    /// The crowd that it was taken of, whose handles go with it.
    crowd: CrowdId,
    ancestry: Ancestry,
}

/// What two crowds must share for one's snapshot to fit the other.
#[derive(Clone, Copy, PartialEq)]
struct Signature {
    archive: u32,
    driver: BaseKind,
    first_graph: Option<usize>,
    properties: u64,
}

impl Snapshot {
    /// An empty one, to be [filled](Crowd::snapshot) any number of times.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many bytes it holds.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("size", &self.size()).finish_non_exhaustive()
    }
}

/// Given the same calls afterwards, a crowd that has been restored or loaded repeats its states,
/// events, values, root motion, poses and handles bit for bit. Only what is merely visual, such as
/// an inertialized transition's offset, starts afresh.
///
/// The next delivery begins with [corrections](crate::Event::correction), so that every span and
/// voice that the game knows of still ends exactly once.
impl Crowd {
    /// Replaces a snapshot with this moment. It allocates only if it has never held so much.
    pub fn snapshot(&self, snapshot: &mut Snapshot) {
        (snapshot.of, snapshot.crowd) = (Some(self.signature()), self.sim.slots.id);
        snapshot.ancestry.descend_from(&self.sim.slots.ancestry, None);
        self.sim.write(&mut Writer::new(&mut snapshot.bytes, Form::Snapshot), None);
    }

    /// Goes to the moment of a snapshot. If that is another crowd's, this one then accepts its
    /// handles too. It allocates only to grow, or to change who is [attached](Self::attach) to whom.
    ///
    /// # Errors
    /// [`Error::Mismatch`] unless it was taken of a crowd that was made in the same way, from the
    /// same archive, and is bound to the same properties.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let ours = self.signature();
        Err(Error::Mismatch(match snapshot.of {
            None => "the snapshot is empty",
            Some(of) if of.archive != ours.archive => "the snapshot is another archive's",
            Some(of) if (of.driver, of.first_graph) != (ours.driver, ours.first_graph) => {
                "the snapshot is of another graph, or another kind of crowd"
            }
            Some(of) if of != ours => "the snapshot is of a crowd with other properties bound",
            Some(_) => {
                let parent = Some(snapshot.crowd).filter(|&crowd| crowd != self.sim.slots.id);
                self.sim.slots.ancestry.descend_from(&snapshot.ancestry, parent);
                return self.replace_all(&mut Reader::new(&snapshot.bytes, Form::Snapshot));
            }
        }))
    }

    /// Replaces `bytes` with this moment, in a form that any machine and any later release can
    /// [`load`](Self::load). Crowds that have been given the same calls write the same bytes.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        self.sim.slots.id.note_save();
        Writer::save(bytes, Subject::CROWD, |out| self.sim.write(out, None));
    }

    /// Goes to a saved moment. The archive may have been baked again: all is then kept by name, as in
    /// a [`reload`](Self::reload), and [`load_losses`](Self::load_losses) tells what could not be. A
    /// property that the save lacks starts afresh.
    ///
    /// A crowd that begins with a load takes the place of the one that was saved, and accepts
    /// its handles. Other crowds that load do not accept this one's.
    ///
    /// ```
    /// use throng::Crowd;
    ///
    /// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
    /// let (mut old, mut bytes) = (Crowd::with_player(&archive), Vec::new());
    /// let hero = old.spawn();
    /// old.save(&mut bytes);
    ///
    /// let [mut new, mut other] = [(); 2].map(|()| Crowd::with_player(&archive));
    /// new.load(&bytes)?;
    /// other.load(&bytes)?;
    /// assert!(new.contains(hero));
    /// assert!(new.instances().all(|instance| !other.contains(instance)));
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadSave`] if the bytes are damaged, are from a newer release, or are of a crowd that
    /// was not made in the same way or had other properties.
    pub fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let bytes = upgrade(bytes, Subject::CROWD, &self.sim.archive)?;
        let mut input = Reader::open(&bytes, Subject::CROWD)?;
        let (mut trial, _) = self.sim.empty_like(&self.sim.archive, &mut input.losses)?;
        input.fork().read_to_end(|input| trial.read(input, None))?;
        drop(trial);
        self.load_from(input)
    }

    /// As [`load`](Self::load) in half the time, for a tool that has just written the save itself, with
    /// this archive. After an error the crowd is only fit to be dropped.
    #[doc(hidden)]
    pub fn load_without_trial(&mut self, bytes: &[u8]) -> Result<()> {
        self.load_from(Reader::open(bytes, Subject::CROWD)?)
    }

    fn load_from(&mut self, mut input: Reader<'_>) -> Result<()> {
        let is_successor = self.slot_count() == 0 || self.sim.slots.ancestry.began_with_load();
        self.replace_all(&mut input)?;
        self.load_losses = input.losses.into_list();
        if is_successor {
            self.sim.slots.adopt_loaded();
        }
        Ok(())
    }

    /// Replaces `bytes` with one instance at this moment, in a form that any machine and any later
    /// release can [load](Self::load_instance). Its attachments are left out.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn save_instance(&self, instance: Instance, bytes: &mut Vec<u8>) -> Result<()> {
        self.sim.slots.find(instance)?;
        Writer::save(bytes, Subject::INSTANCE, |out| self.sim.write(out, Some(instance)));
        Ok(())
    }

    /// Makes an instance what a saved one was, of this crowd or another. It keeps its handle and its
    /// attachments. Its spans and voices end, and the saved ones begin. Only the first call
    /// allocates, unless the save is from an earlier release.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or as [`load`](Self::load). The crowd must
    /// [have](Self::add_graph) the saved instance's graph.
    pub fn load_instance(&mut self, instance: Instance, bytes: &[u8]) -> Result<()> {
        let (instance, slot) = (self.sim.slots.own(instance)?, instance.slot());
        let bytes = upgrade(bytes, Subject::INSTANCE, &self.sim.archive)?;
        let mut input = Reader::open(&bytes, Subject::INSTANCE)?;
        self.try_instance(input.fork())?;
        self.sim.events.cancel_instance(instance);
        self.sim.read(&mut input, Some(instance))?;
        self.view.forget(slot);
        self.load_losses = input.losses.into_list();
        Ok(())
    }

    /// What the last [`load`](Self::load) or [`load_instance`](Self::load_instance) found gone from the
    /// archive, by kind and then by name. Whatever was using one of them has started afresh.
    pub fn load_losses(&self) -> &[ReloadLoss] {
        &self.load_losses
    }

    /// Says whether the coming restores and steps go over time that has been heard already.
    ///
    /// They decide just as they would otherwise, and calls and spans are delivered, but no audio
    /// commands are. When it is turned off, voices that the new past also has play on, those that
    /// it lacks are stopped, and those that it adds start part-way.
    pub fn set_resimulating(&mut self, on: bool) {
        self.sim.events.set_resimulating(on);
    }

    fn replace_all(&mut self, input: &mut Reader<'_>) -> Result<()> {
        self.view.adjustments.before_restore(&self.sim.slots);
        self.sim.restore(input)?;
        self.view.adjustments.after_restore(&self.sim.slots);
        self.view.forget_all(&self.sim);
        Ok(())
    }

    /// Fails if reading an instance would.
    pub(super) fn try_instance(&mut self, mut input: Reader<'_>) -> Result<()> {
        let graphs = |sim: &Simulation| sim.drivers.base.all_graphs().len();
        let mut trial = match self.trial.take().filter(|trial| graphs(trial) == graphs(&self.sim)) {
            Some(trial) => trial,
            None => self.sim.empty_like(&self.sim.archive, &mut input.losses)?.0.into(),
        };
        let instance = trial.slots.instances().next();
        let instance = instance.unwrap_or_else(|| trial.spawn());
        input.read_to_end(|input| trial.read(input, Some(instance)))?;
        trial.events.cancel_instance(instance);
        while trial.next_event(u64::MAX).is_some() {}
        self.trial = Some(trial);
        Ok(())
    }

    fn signature(&self) -> Signature {
        Signature {
            archive: self.sim.archive.fingerprint(),
            driver: self.sim.drivers.base.kind(),
            first_graph: self.sim.drivers.base.all_graphs().first().map(Graph::index),
            properties: self.sim.values.signature(),
        }
    }
}
