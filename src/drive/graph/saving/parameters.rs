//! Writing, reading and migrating the columns of parameters.

use crate::column::Column;
use crate::drive::graph::Graph;
use crate::drive::graph::parameters::{ParameterColumns, numbered};
use crate::error::Result;
use crate::save::{Losses, Reader, Scope, Writer};

impl ParameterColumns {
    pub(super) fn write(&self, out: &mut Writer<'_>, graph: &Graph, scope: Scope<'_>) {
        for (number, _) in numbered(graph) {
            self.values[number as usize].write(out, &graph.archive, scope);
        }
    }

    pub(super) fn read(
        &mut self,
        input: &mut Reader<'_>,
        graph: &Graph,
        scope: Scope<'_>,
    ) -> Result<()> {
        numbered(graph).try_for_each(|(number, _)| {
            self.values[number as usize].read(input, &graph.archive, scope)
        })
    }

    /// Takes the values of those that a graph had `before` with the same name and kind.
    pub(super) fn migrate(
        &mut self,
        graph: &Graph,
        old: &Self,
        before: &Graph,
        losses: &mut Losses,
    ) {
        for (old_number, was) in numbered(before) {
            let found =
                numbered(graph).find(|(_, is)| (&is.name, is.kind) == (&was.name, was.kind));
            let Some((number, is)) = found else {
                losses.add("parameter", &was.name);
                continue;
            };
            let column = &mut self.values[number as usize];
            column.clone_from(&old.values[old_number as usize]);
            let Column::Int(requests) = column else { continue };
            for request in requests {
                // Choices count from one.
                let Some(choice) = was.choices.get((*request as usize).wrapping_sub(1)) else {
                    continue;
                };
                let place = is.choices.iter().position(|other| other == choice);
                if place.is_none() {
                    losses.add("choice", &format!("{}: {choice}", was.name));
                }
                *request = place.map_or(0, |place| place as i32 + 1);
            }
        }
    }
}
