//! Which instances play the sub-animations of which others.

use std::collections::BTreeMap;

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::save::{Reader, Scope, Writer};

/// The most generations from a parent down to its furthest descendant.
const MAX_DEPTH: usize = 16;

/// A parent's slot, and the name of one of its sub-animation tracks' targets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attachment {
    pub(crate) parent: usize,
    pub(crate) target: u32,
}

/// Who is attached to whom, by slot.
#[derive(Default)]
pub(crate) struct Links {
    children: BTreeMap<Attachment, usize>,
    parents: BTreeMap<usize, Attachment>,
    /// The entries of `parents` that were last read.
    saved: Vec<(usize, Attachment)>,
}

impl Links {
    pub(crate) fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.parents.len()
    }

    /// Every attachment that has a child, and that child.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Attachment, usize)> {
        self.children.iter().map(|(&attachment, &child)| (attachment, child))
    }

    pub(crate) fn child(&self, parent: usize, target: u32) -> Option<usize> {
        self.children.get(&Attachment { parent, target }).copied()
    }

    pub(crate) fn children_of(&self, parent: usize) -> impl Iterator<Item = usize> {
        let attachments =
            Attachment { parent, target: 0 }..=Attachment { parent, target: u32::MAX };
        self.children.range(attachments).map(|(_, &child)| child)
    }

    /// A slot, then its parent, and so on.
    pub(crate) fn lineage(&self, slot: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(slot), |slot| Some(self.parents.get(slot)?.parent))
    }

    /// Fails if an attachment would make a cycle, or too long a chain.
    pub(crate) fn check(&self, parent: usize, child: usize) -> Result<()> {
        if self.lineage(parent).any(|ancestor| ancestor == child) {
            return Err(Error::BadValue("an instance cannot be attached beneath itself".into()));
        }
        if self.lineage(parent).count() + self.generations_below(child) > MAX_DEPTH {
            return Err(Error::BadValue(format!(
                "instances are attached at most {MAX_DEPTH} deep"
            )));
        }
        Ok(())
    }

    /// The child and the attachment must both be free.
    pub(crate) fn attach(&mut self, child: usize, attachment: Attachment) {
        self.children.insert(attachment, child);
        self.parents.insert(child, attachment);
    }

    /// Returns the parent that the child had.
    pub(crate) fn detach(&mut self, child: usize) -> Option<usize> {
        let attachment = self.parents.remove(&child)?;
        self.children.remove(&attachment);
        Some(attachment.parent)
    }

    fn generations_below(&self, slot: usize) -> usize {
        self.children_of(slot).map(|child| 1 + self.generations_below(child)).max().unwrap_or(0)
    }

    pub(super) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.list(&self.parents, |out, (&child, &Attachment { parent, target })| {
            out.put([child as u32, parent as u32]).name(archive, archive.name_at(target));
        });
    }

    pub(super) fn read(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        self.saved.clear();
        for _ in 0..input.count()? {
            let (child, parent) = (input.slot(scope)?, input.slot(scope)?);
            self.saved.extend(
                input.name(archive)?.map(|name| (child, Attachment { parent, target: name.index })),
            );
        }
        // Building the maps allocates, and in most rollbacks they are right already.
        if self.parents.iter().eq(self.saved.iter().map(|(child, attachment)| (child, attachment)))
        {
            return Ok(());
        }
        self.children.clear();
        self.parents.clear();
        for index in 0..self.saved.len() {
            let (child, attachment) = self.saved[index];
            let are_free =
                !(self.parents.contains_key(&child) || self.children.contains_key(&attachment));
            input.require(
                are_free && self.check(attachment.parent, child).is_ok(),
                "an attachment",
            )?;
            self.attach(child, attachment);
        }
        Ok(())
    }
}
