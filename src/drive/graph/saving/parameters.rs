//! Writing and reading the columns of parameters. In a save, each goes by its name and its kind.

use throng_formats::graphs::{Parameter, ParameterKind};

use crate::column::Column;
use crate::drive::graph::Graph;
use crate::drive::graph::parameters::{ParameterColumns, numbered, value_kind};
use crate::error::Result;
use crate::save::{Reader, Scope, Writer};

impl ParameterColumns {
    pub(super) fn write(&self, out: &mut Writer<'_>, graph: &Graph, scope: Scope<'_>) {
        out.list(numbered(graph), |out, (number, Parameter { name, kind, choices, .. })| {
            if out.form.is_by_name() {
                out.text(name).put(*kind).list(choices, |out, choice| _ = out.text(choice));
            }
            self.values[number as usize].write(out, &graph.archive, scope);
        });
    }

    pub(super) fn read(
        &mut self,
        input: &mut Reader<'_>,
        graph: &Graph,
        scope: Scope<'_>,
    ) -> Result<()> {
        let count = input.count()?;
        if input.form.is_by_name() {
            return (0..count).try_for_each(|place| self.read_named(input, graph, place, scope));
        }
        input.require(count == graph.stored().parameters.len(), "a count of parameters")?;
        numbered(graph).try_for_each(|(number, _)| {
            self.values[number as usize].read(input, &graph.archive, scope)
        })
    }

    /// Reads a parameter that was at this `place` in its graph's list.
    fn read_named(
        &mut self,
        input: &mut Reader<'_>,
        graph: &Graph,
        place: usize,
        scope: Scope<'_>,
    ) -> Result<()> {
        let (name, kind): (_, ParameterKind) = (input.text()?, input.get()?);
        let (count, mut choices) = (input.count()?, input.fork());
        (0..count).try_for_each(|_| input.text().map(drop))?;

        let mut likely_first = numbered(graph).nth(place).into_iter().chain(numbered(graph));
        let Some((number, parameter)) =
            likely_first.find(|(_, it)| it.name == name && it.kind == kind)
        else {
            input.losses.add("parameter", name);
            return input.skip_column(scope, Column::new(value_kind(kind)).bytes_per_slot());
        };
        let column = &mut self.values[number as usize];
        column.read(input, &graph.archive, scope)?;

        let mut saved = choices.fork();
        let is_same = count == parameter.choices.len()
            && parameter.choices.iter().all(|it| saved.text().is_ok_and(|saved| saved == it));
        if let (Column::Int(values), false) = (column, is_same) {
            let saved = (0..count).map(|_| choices.text()).collect::<Result<Vec<_>>>()?;
            for slot in scope.occupied() {
                // Choices count from one.
                let Some(choice) = saved.get((values[slot] as usize).wrapping_sub(1)) else {
                    continue;
                };
                let place = parameter.choices.iter().position(|other| other == choice);
                let place = place.or_else(|| input.lose("choice", &format!("{name}: {choice}")));
                values[slot] = place.map_or(0, |place| place as i32 + 1);
            }
        }
        Ok(())
    }
}
