//! One instance's nodes, each as a record of its variables.
//!
//! A node takes the record of the same path and kind, wherever in the tree that was. One that finds none
//! stays as it is in a new instance.

use std::ops::Range;

use crate::drive::graph::instance_view::{InstanceMut, InstanceRef};
use crate::drive::graph::memory::Address;
use crate::error::Result;
use crate::save::{NodeKind, Reader, SavedName, Writer};

impl InstanceRef<'_> {
    pub(super) fn write_records(&self, out: &mut Writer<'_>) {
        out.end_part(None);
        self.write_from(self.address(0), 0, out);
    }

    /// Writes a node that is in this `visit` of a machine, and all beneath it.
    fn write_from(&self, at: Address, visit: u8, out: &mut Writer<'_>) {
        out.sized(|out| {
            out.put(NodeKind::of(&self.graph.nodes[usize::from(at.node)].op)).put(visit);
            self.write_variables(at, out.own_node(self.graph, at.node));
        });
        out.end_part(Some(at.node));
        self.live_inputs(at)
            .for_each(|(input, own)| self.write_from(input, own.unwrap_or(visit), out));
    }

    /// Writes which of a node's inputs it has chosen, if any.
    pub(crate) fn write_input(&self, node: Option<u16>, out: &mut Writer<'_>) {
        out.put(node.is_some());
        if let Some(node) = node {
            out.own_node(self.graph, node);
        }
    }
}

impl InstanceMut<'_> {
    /// Reads one of the inputs of the node `at`. `None` if it had none, or that is gone.
    pub(crate) fn read_input(&self, at: Address, input: &mut Reader<'_>) -> Result<Option<u16>> {
        let saved = if input.get()? { input.own_node()? } else { return Ok(None) };
        let is_saved = |&node: &u16| saved.is(node, &self.graph.nodes[usize::from(node)].path);
        Ok(self.graph.inputs(at.node.into()).find(is_saved))
    }
}

/// An instance whose memory starts as zeros, and the records that are to fill it.
pub(crate) struct Loader<'a> {
    pub(crate) instance: InstanceMut<'a>,
    /// Where the records are in the reader's bytes.
    records: Range<usize>,
    /// Where the one after the last that was taken is. Unless the graph has changed, it is wanted next.
    next: usize,
}

/// The start of a record.
pub(crate) struct Record<'a> {
    kind: NodeKind,
    visit: u8,
    node: SavedName<'a>,
    /// Where its variables are.
    variables: Range<usize>,
}

impl<'a> Record<'a> {
    #[inline]
    fn at(position: usize, input: &mut Reader<'a>) -> Result<Self> {
        input.go_to(position);
        let end = input.sized()?.end;
        let (kind, visit, node) = (input.get()?, input.get()?, input.own_node()?);
        Ok(Self { kind, visit, node, variables: input.position()..end })
    }
}

impl<'a> Loader<'a> {
    pub(super) fn new(instance: InstanceMut<'a>, records: Range<usize>) -> Self {
        Self { instance, next: records.start, records }
    }

    /// Loads the whole tree. Without an outline, the records are all that tells of lost nodes.
    pub(super) fn load_all(mut self, input: &mut Reader<'_>, has_outline: bool) -> Result<()> {
        self.load(self.instance.address(0), input, 0)?;
        let mut position = self.records.start;
        while !has_outline && input.form.is_by_name() && position < self.records.end {
            let Record { kind, node, variables, .. } = Record::at(position, input)?;
            input.check_node(self.instance.graph, kind, node);
            position = variables.end;
        }
        input.go_to(self.records.end);
        Ok(())
    }

    /// Loads a node and all beneath it, if it can from this saved `visit`.
    pub(crate) fn load(&mut self, at: Address, input: &mut Reader<'_>, visit: u8) -> Result<()> {
        let record = self.find(at, input, visit)?;
        self.load_from(record, at, input, visit)
    }

    /// As [`load`](Self::load), with what [`find`](Self::find) gave.
    pub(crate) fn load_from(
        &mut self,
        record: Option<Record<'_>>,
        at: Address,
        input: &mut Reader<'_>,
        visit: u8,
    ) -> Result<()> {
        let Some(Record { variables, .. }) = record else {
            return self.load_inputs(at, input, visit);
        };
        self.next = variables.end;
        input.go_to(variables.start);
        self.read_node(at, input, visit)
    }

    pub(crate) fn load_inputs(
        &mut self,
        at: Address,
        input: &mut Reader<'_>,
        visit: u8,
    ) -> Result<()> {
        self.instance.live_inputs(at).try_for_each(|(node, _)| self.load(node, input, visit))
    }

    /// A node's record in this `visit`, or else in another.
    pub(crate) fn find<'b>(
        &self,
        at: Address,
        input: &mut Reader<'b>,
        visit: u8,
    ) -> Result<Option<Record<'b>>> {
        let (stored, mut other) = (&self.instance.graph.nodes[usize::from(at.node)], None);
        for Range { mut start, end } in [self.next..self.records.end, self.records.start..self.next]
        {
            while start < end {
                let record = Record::at(start, input)?;
                start = record.variables.end;
                if record.kind == NodeKind::of(&stored.op) && record.node.is(at.node, &stored.path)
                {
                    if record.visit == visit {
                        return Ok(Some(record));
                    }
                    other = other.or(Some(record));
                }
            }
        }
        Ok(other)
    }
}
