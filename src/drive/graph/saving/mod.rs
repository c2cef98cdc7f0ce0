//! Writing and reading a crowd of graphs.
//!
//! A snapshot copies the nodes' memory as it is. A save has a record for each node, which owes
//! nothing to how memory is laid out. A reload has the old crowd at hand, for a [`migration`].

mod migration;
mod parameters;

pub(crate) use self::migration::Migration;
use super::Graph;
use super::instances::{GraphChoice, GraphInstances, NO_GRAPH};
use crate::archive::Archive;
use crate::batch::BATCH;
use crate::drive::playback::Playback;
use crate::error::{Error, Result};
use crate::save::{Form, Reader, Scope, Writer};

impl GraphInstances {
    pub(super) fn write_all(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        if out.form != Form::Reload {
            self.write_graphs(out, scope);
        }
        self.write_choices(out, archive, scope);
        match out.form {
            Form::Snapshot => {
                out.put(self.memory.per_slot);
                for slots in scope.runs() {
                    out.numbers(
                        &self.memory.words
                            [self.memory.len_for(slots.start)..self.memory.len_for(slots.end)],
                    );
                }
            }
            Form::Save => {
                for instance in scope.occupied().filter_map(|slot| self.instance(slot)) {
                    instance.write_node(instance.address(0), out.put(instance.seed()));
                }
            }
            Form::Reload => {}
        }
    }

    /// In a reload, [`migrate_from`](Self::migrate_from) does the rest.
    pub(super) fn read_all(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        for slots in scope.runs() {
            self.parameters.reset(slots.clone());
            self.choices.get_mut(slots).unwrap_or_default().fill(0);
        }
        self.clips.clear_scope(scope);
        if input.form != Form::Reload {
            self.read_graphs(input, archive, scope)?;
        }
        self.read_choices(input, archive, scope)?;
        match input.form {
            Form::Snapshot => self.read_words(input, scope),
            Form::Save => self.read_records(input, scope),
            Form::Reload => Ok(()),
        }
    }

    fn write_graphs(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        let own = scope.only.map(|only| self.graph_of(only.slot()));
        let graphs = self.graphs[..self.added].iter();
        let graphs = graphs.filter(|&graph| own.is_none_or(|own| own == Some(graph)));
        out.list(graphs, |out, graph| {
            if out.graph(&graph.archive, graph.index.into()).form == Form::Save {
                out.put(graph.schema_hash());
            }
            self.parameters.write(out, graph, scope);
        });
    }

    fn read_graphs(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        if scope.is_whole() {
            self.added = 1;
        }
        for place in 0..input.count()? {
            let Some(graph) = input.graph(archive)?.map(|index| Graph::new(archive.clone(), index))
            else {
                continue;
            };
            let (id, first) = (graph.id(), self.graphs[0].id());
            let fits = if scope.is_whole() {
                place > 0 || id == first
            } else {
                self.graphs.contains(&graph)
            };
            if !fits {
                return Err(Error::BadSave(format!("it is of the graph {id:?}, not {first:?}")));
            }
            if input.form == Form::Save {
                input.expect_schema_hash(id, graph.schema_hash())?;
            }
            self.add(&graph);
            self.parameters.read(input, &graph, scope)?;
        }
        Ok(())
    }

    /// Writes what drives the slots that are not in the first graph. One instance may be read into
    /// a crowd that has another graph first, so its graph is always written.
    fn write_choices(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        let slots = scope.occupied().take(if scope.is_whole() { self.choices.len() } else { 1 });
        out.list(slots.filter(|&slot| !scope.is_whole() || self.choice(slot) != 0), |out, slot| {
            out.slot(scope, slot).put(self.choice(slot) != NO_GRAPH);
            if let Some(graph) = self.graph_of(slot) {
                out.graph(archive, graph.index());
            } else if let Some(playback) = self.clips.get(slot) {
                playback.write(out, archive);
            }
        });
    }

    fn read_choices(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        for _ in 0..input.count()? {
            let (slot, has_graph) = (input.slot(scope)?, input.get::<bool>()?);
            if !has_graph {
                if let Some(playback) = Playback::read(input, archive)? {
                    self.set_clip(slot, playback);
                }
            } else if let Some(graph) = input.graph(archive)? {
                let position = self.graphs[..self.added].iter().position(|it| it.index() == graph);
                let position = position.ok_or_else(|| input.impossible("an instance's graph"))?;
                self.choose(slot, position as GraphChoice);
            }
        }
        Ok(())
    }

    /// Either crowd may have room for graphs that the other has never had.
    fn read_words(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        let per_slot: usize = input.get()?;
        self.memory.widen(per_slot);
        for first_slot in scope.runs().flat_map(|slots| slots.step_by(BATCH)) {
            let (used, spare) = self.memory.batch_mut(first_slot).split_at_mut(per_slot);
            input.numbers(used)?;
            spare.fill([0; BATCH]);
        }
        Ok(())
    }

    fn read_records(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        for slot in scope.occupied() {
            self.memory.clear(slot);
            if let Some(mut instance) = self.instance_mut(slot) {
                instance.set_seed(input.get::<Option<u64>>()?.unwrap_or(0));
                instance.read_node(instance.address(0), input)?;
            }
        }
        Ok(())
    }
}
