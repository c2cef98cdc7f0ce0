//! Keeping an instance of another crowd the same as one of this, over a network.

use std::fmt;

use throng_formats::delta::Frame;

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::save::{Form, Reader, Writer};

/// One end of a stream of [updates](Crowd::write_update) for one instance: what it has sent, or received,
/// so far. A new one begins with the whole instance.
///
/// ```
/// use throng::{Baseline, Crowd, Time};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// let graph = archive.graph("ordered")?;
/// let (mut server, mut client) = (Crowd::new(&graph), Crowd::new(&graph));
/// let (original, copy) = (server.spawn(), client.spawn());
/// let (mut sent, mut received, mut bytes) = (Baseline::new(), Baseline::new(), Vec::new());
///
/// for _ in 0..10 {
///     server.advance(Time::from_millis(100))?;
///     server.write_update(original, &mut sent, &mut bytes)?;
///     client.apply_update(copy, &mut received, &bytes)?;
///     assert_eq!(client.phase(copy)?, server.phase(original)?);
/// }
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Baseline {
    /// The instance as the last update left it.
    frame: Frame,
    /// The fingerprint of its archive. `None` before the first update.
    archive: Option<u32>,
}

impl Baseline {
    /// The start of a stream.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces `bytes` with the whole instance as it was last sent, for a late joiner. A new baseline
    /// that applies them can then apply this stream's next update. They are empty before the first.
    pub fn write_whole(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        if let Some(archive) = self.archive {
            self.frame.write_whole(archive, bytes);
        }
    }
}

impl fmt::Debug for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baseline").field("size", &self.frame.bytes.len()).finish_non_exhaustive()
    }
}

/// An update carries all that decides what an instance shows and does next. It leaves out the last step's
/// root motion, the events that are waiting, voices, audibility and attachments. Both crowds must be
/// made in the same way, from the same bake, by the same release.
impl Crowd {
    /// Replaces `bytes` with what has changed in an instance since the baseline's last update. The first
    /// update, and the first after a reload, has the whole instance.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn write_update(
        &mut self,
        instance: Instance,
        baseline: &mut Baseline,
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        let (instance, archive) = (self.sim.slots.own(instance)?, self.sim.archive.fingerprint());
        Writer::update(&mut self.updated, |out| self.sim.write(out, Some(instance)));
        if baseline.archive == Some(archive) {
            self.updated.write(&baseline.frame, bytes);
        } else {
            self.updated.begin(archive);
            self.updated.write_whole(archive, bytes);
        }
        self.move_on(baseline);
        Ok(())
    }

    /// Makes an instance what the sender's was. Given the same calls, the two then step alike bit for bit.
    /// Spans that both have open stay open, and the others end or begin.
    ///
    /// # Errors
    /// [`Error::StaleInstance`]. [`Error::BadSave`] if the bytes are damaged, are not the next of the
    /// baseline's stream, or are of another bake or kind of crowd. Nothing has then changed.
    pub fn apply_update(
        &mut self,
        instance: Instance,
        baseline: &mut Baseline,
        bytes: &[u8],
    ) -> Result<()> {
        let (instance, archive) = (self.sim.slots.own(instance)?, self.sim.archive.fingerprint());
        let mut frame = std::mem::take(&mut self.updated);
        let read = match baseline.archive == Some(archive) {
            true => frame.read(&baseline.frame, bytes),
            false => frame.read_whole(bytes, archive),
        };
        let refusal =
            || Error::BadSave("the update is damaged, out of order, or of another bake".into());
        let outcome = read.ok_or_else(refusal).and_then(|()| {
            let mut input = Reader::new(&frame.bytes, Form::Update);
            self.try_instance(input.fork())?;
            self.sim.read(&mut input, Some(instance))
        });
        self.updated = frame;
        outcome.map(|()| self.move_on(baseline))
    }

    fn move_on(&mut self, baseline: &mut Baseline) {
        std::mem::swap(&mut baseline.frame, &mut self.updated);
        baseline.archive = Some(self.sim.archive.fingerprint());
    }
}
