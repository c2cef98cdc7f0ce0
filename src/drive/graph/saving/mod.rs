//! Writing and reading a cast.
//!
//! A snapshot copies the graphs' memory as it is. A save has [`records`] of it, node by node, which
//! owe nothing to how it is laid out. A reload has the old cast at hand to [`carry`] it from. Both of
//! those go by the same [`walk`].

mod carry;
mod montages;
mod parameters;
mod records;
mod walk;

use super::Graph;
use super::cast::{Cast, Role};
use super::montages::Stack;
use crate::archive::Archive;
use crate::drive::playback::Playback;
use crate::error::{Error, Result};
use crate::jobs::BATCH;
use crate::save::{Form, Reader, Scope, Writer};

impl Cast {
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        if out.form != Form::Reload {
            self.write_graphs(out, scope);
        }
        self.write_roles(out, archive, scope);
        match out.form {
            Form::Snapshot => {
                out.put(self.memory.per_slot).numbers(&self.memory.words);
            }
            Form::Save => {
                scope.occupied().filter_map(|slot| self.actor(slot)).for_each(|it| it.write(out));
            }
            Form::Reload => {}
        }
        let slots = scope.occupied().take(self.montages.len());
        out.list(slots.filter(|&slot| !self.montages[slot].is_empty()), |out, slot| {
            self.montages[slot].write(out.slot(scope, slot), archive);
        });
    }

    /// In a reload, [`carry_from`](Self::carry_from) does the rest.
    pub(crate) fn read(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        self.clear(scope);
        if input.form != Form::Reload {
            self.read_graphs(input, archive, scope)?;
        }
        self.read_roles(input, archive, scope)?;
        self.read_memory(input, scope)?;
        for _ in 0..input.count()? {
            let slot = input.slot(scope)?;
            *self.montages_mut(slot) = Stack::read(input, archive)?;
        }
        Ok(())
    }

    /// Fits the columns to the crowd, and puts the slots in the first graph with nothing set.
    fn clear(&mut self, scope: Scope<'_>) {
        self.slots = scope.live.len();
        self.parameters.clear(scope);
        if !self.roles.is_empty() {
            self.roles.resize(self.slots, Role::Graph(0));
            self.roles[scope.slots()].fill(Role::Graph(0));
        }
        if !self.montages.is_empty() {
            self.montages.resize(self.slots, Stack::default());
            self.montages[scope.slots()].fill(Stack::default());
        }
    }

    fn write_graphs(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        let own = scope.only.map(|only| self.graph_of(only.slot()));
        let graphs = self.graphs[..self.added].iter();
        let graphs = graphs.filter(|&graph| own.is_none_or(|own| own == Some(graph)));
        out.list(graphs, |out, graph| {
            if out.graph(&graph.archive, graph.index.into()).form == Form::Save {
                out.put(graph.outline());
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
                input.expect_outline(id, graph.outline())?;
            }
            self.add(&graph);
            self.parameters.read(input, &graph, scope)?;
        }
        Ok(())
    }

    fn write_roles(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        // One instance may be read into a crowd that has another graph first.
        let slots = scope.occupied().take(if scope.is_whole() { self.roles.len() } else { 1 });
        let unusual = slots.filter(|&slot| !scope.is_whole() || self.role(slot).graph() != Some(0));
        out.list(unusual, |out, slot| match self.role(slot) {
            Role::Graph(place) => {
                out.slot(scope, slot).put(true).graph(archive, self.graphs[place].index.into());
            }
            Role::Clip(playback) => playback.write(out.slot(scope, slot).put(false), archive),
        });
    }

    fn read_roles(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        for _ in 0..input.count()? {
            let slot = input.slot(scope)?;
            let role = match input.get()? {
                true => input
                    .graph(archive)?
                    .map(|index| Graph::new(archive.clone(), index))
                    .map(|graph| self.role_in(&graph, input))
                    .transpose()?,
                false => Playback::read(input, archive)?.map(Role::Clip),
            };
            if let Some(role) = role.filter(|role| role.graph() != Some(0)) {
                self.roles.resize(self.slots, Role::Graph(0));
                self.roles[slot] = role;
            }
        }
        Ok(())
    }

    fn role_in(&self, graph: &Graph, input: &Reader<'_>) -> Result<Role> {
        let place = self.graphs[..self.added].iter().position(|other| other == graph);
        place.map(Role::Graph).ok_or_else(|| input.impossible("an instance's graph"))
    }

    fn read_memory(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        let memory = &mut self.memory;
        memory.words.resize(self.slots.div_ceil(BATCH) * memory.per_slot, [0; BATCH]);
        if input.form == Form::Snapshot {
            // Either crowd may have room for graphs that the other has never had.
            let per_slot: usize = input.get()?;
            memory.widen(per_slot);
            for batch in memory.words.chunks_mut(memory.per_slot) {
                let (used, spare) = batch.split_at_mut(per_slot);
                input.numbers(used)?;
                spare.fill([0; BATCH]);
            }
        } else if input.form == Form::Save {
            for slot in scope.slots() {
                self.memory.clear(slot);
                if let Some(mut actor) = self.actor_mut(slot).filter(|_| scope.live[slot]) {
                    actor.read(input)?;
                }
            }
        }
        Ok(())
    }
}
