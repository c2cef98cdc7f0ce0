//! Taking a crowd, or one instance, to another moment: snapshots, saves and resimulation.

use std::fmt;

use throng_formats::save::Subject;

use super::{Control, Crowd};
use crate::archive::Archive;
use crate::error::{BindProblem, Error, Result};
use crate::ids::{CrowdId, Instance};
use crate::save::{Form, Losses, Reader, Writer, upgrade};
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
    of: Option<Likeness>,
    /// The crowd that it was taken of, whose handles go with it.
    crowd: CrowdId,
    ancestry: Ancestry,
}

/// What two crowds must share for one's snapshot to fit the other.
#[derive(Clone, Copy, PartialEq)]
struct Likeness {
    archive: u32,
    driver: ((u8, u8), Option<usize>),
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
        (snapshot.of, snapshot.crowd) = (Some(self.likeness()), self.slots.id);
        snapshot.ancestry.descend_from(&self.slots.ancestry, None);
        self.write(&mut Writer::new(&mut snapshot.bytes, Form::Snapshot), None);
    }

    /// Goes to the moment of a snapshot. If that is another crowd's, this one then accepts its
    /// handles too. It allocates only to grow, or to change who is [attached](Self::attach) to whom.
    ///
    /// # Errors
    /// [`Error::Mismatch`] unless it was taken of a crowd that was made in the same way, from the
    /// same archive, and is bound to the same properties.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let ours = self.likeness();
        Err(Error::Mismatch(match snapshot.of {
            None => "the snapshot is empty",
            Some(of) if of.archive != ours.archive => "the snapshot is another archive's",
            Some(of) if of.driver != ours.driver => {
                "the snapshot is of another graph, or another kind of crowd"
            }
            Some(of) if of != ours => "the snapshot is of a crowd with other properties bound",
            Some(_) => {
                let parent = Some(snapshot.crowd).filter(|&crowd| crowd != self.slots.id);
                self.slots.ancestry.descend_from(&snapshot.ancestry, parent);
                return self.replace_all(&mut Reader::new(&snapshot.bytes, Form::Snapshot));
            }
        }))
    }

    /// Replaces `bytes` with this moment, in a form that any machine and any later release can
    /// [`load`](Self::load). Crowds that have been given the same calls write the same bytes.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        self.slots.id.note_save();
        Writer::save(bytes, Subject::CROWD, |out| self.write(out, None));
    }

    /// Goes to a saved moment. The archive may have been baked again, so long as the graphs, clips
    /// and properties that were in use are as they were. A property that the save lacks starts
    /// afresh.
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
        let bytes = upgrade(bytes, Subject::CROWD, &self.archive)?;
        let mut input = Reader::open(&bytes, Subject::CROWD)?;
        let (mut trial, _) = self.empty_like(&self.archive, &mut input.losses)?;
        input.fork().whole(|input| trial.read(input, None))?;
        drop(trial);
        let is_successor = self.slot_count() == 0 || self.slots.ancestry.began_with_load();
        self.replace_all(&mut input)?;
        if is_successor {
            self.slots.adopt_loaded();
        }
        Ok(())
    }

    /// As [`save`](Self::save), for one instance. Its attachments are left out. It looks through
    /// all the crowd's actions and waiting events, so for most of a crowd `save` is far quicker.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn save_instance(&self, instance: Instance, bytes: &mut Vec<u8>) -> Result<()> {
        self.slots.find(instance)?;
        Writer::save(bytes, Subject::INSTANCE, |out| self.write(out, Some(instance)));
        Ok(())
    }

    /// Makes an instance what a saved one was, of this crowd or another. It keeps its handle and its
    /// attachments. Its spans and voices end, and the saved ones begin. Only the first call allocates,
    /// unless the save is from an earlier release.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or as [`load`](Self::load). The crowd must
    /// [have](Self::add_graph) the saved instance's graph.
    pub fn load_instance(&mut self, instance: Instance, bytes: &[u8]) -> Result<()> {
        let (instance, slot) = (self.slots.own(instance)?, instance.slot());
        let bytes = upgrade(bytes, Subject::INSTANCE, &self.archive)?;
        let mut input = Reader::open(&bytes, Subject::INSTANCE)?;
        self.try_instance(input.fork())?;
        self.events.cancel_instance(instance);
        self.read(&mut input, Some(instance))?;
        self.start_poses_afresh(slot..slot + 1);
        Ok(())
    }

    /// Says whether the coming restores and steps go over time that has been heard already.
    ///
    /// They decide just as they would otherwise, and calls and spans are delivered, but no audio
    /// commands are. When it is turned off, voices that the new past also has play on, those that
    /// it lacks are stopped, and those that it adds start part-way.
    pub fn set_resimulating(&mut self, on: bool) {
        self.events.set_resimulating(on);
    }

    fn replace_all(&mut self, input: &mut Reader<'_>) -> Result<()> {
        self.events.before_restore();
        self.adjustments.before_restore(self.slots.generations());
        self.read(input, None)?;
        self.events.after_restore();
        self.adjustments.after_restore(self.slots.generations());
        self.provide_for_slots();
        Ok(())
    }

    /// Readies what is no part of a save for the graphs and the slots that there now are.
    pub(super) fn provide_for_slots(&mut self) {
        for place in 0..self.graphs().len() {
            self.provide_for(&self.graphs()[place].clone());
        }
        self.start_poses_afresh(0..self.slot_count());
    }

    /// Fails if reading an instance would.
    fn try_instance(&mut self, mut input: Reader<'_>) -> Result<()> {
        let kept = self.understudy.take().filter(|it| it.graphs().len() == self.graphs().len());
        let mut understudy = match kept {
            Some(understudy) => understudy,
            None => self.empty_like(&self.archive, &mut input.losses)?.0.into(),
        };
        let instance = understudy.instances().next();
        let instance = instance.unwrap_or_else(|| understudy.spawn());
        input.whole(|input| understudy.read(input, Some(instance)))?;
        understudy.events.cancel_instance(instance);
        understudy.flush_events(|_, _| {});
        self.understudy = Some(understudy);
        Ok(())
    }

    /// A crowd of an archive that is driven and bound like this one, and the problems of binding it.
    pub(super) fn empty_like(
        &self,
        archive: &Archive,
        losses: &mut Losses,
    ) -> Result<(Self, Vec<BindProblem>)> {
        let mut crowd = match &self.control {
            Control::Graphs(cast) => Self::new(&archive.graph(cast.graphs()[0].id())?),
            Control::Layers { capacity, .. } => Self::with_layers(archive, *capacity as u8),
            Control::Player(_) => Self::with_player(archive),
        };
        for graph in self.graphs().iter().flat_map(|graph| archive.graph(graph.id())) {
            crowd.add_graph(&graph)?;
        }
        let mut problems = Vec::new();
        if let Some(targets) = &self.targets {
            // Graphs that were added since it was bound were never checked, and need not be now.
            let is_ours = archive.fingerprint() == self.archive.fingerprint();
            let targets = targets.clone().renamed([&self.archive, archive], losses);
            problems = crowd.bind(&if is_ours { targets.lenient() } else { targets })?;
        }
        Ok((crowd, problems))
    }

    fn likeness(&self) -> Likeness {
        Likeness {
            archive: self.archive.fingerprint(),
            driver: (self.control.kind(), self.graphs().first().map(|graph| graph.index())),
            properties: self.values.signature(),
        }
    }
}
