//! Writing and reading a crowd's values.

use super::Values;
use crate::column::Column;
use crate::error::Result;
use crate::save::{Form, Reader, Scope, Writer, lacks};

impl Values {
    /// A hash of the paths and types of the properties, which a snapshot must share with its crowd.
    pub(crate) fn signature(&self) -> u64 {
        let each = self.columns.iter().zip(&self.channels);
        let each = each.map(|(column, channel)| u64::from(column.tag) << 8 | channel.kind as u64);
        each.fold(0, |sum, part| sum.rotate_left(5).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ part)
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        let listed = (0..self.columns.len()).filter(|&index| self.columns[index].path.is_some());
        out.list(listed, |out, index| {
            self.write_property(out, index);
            self.columns[index].values.write(out, &self.archive, scope);
            out.column(scope, &self.columns[index].written);
        });
    }

    pub(crate) fn read(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        self.resize(scope.slot_count());
        // A save may be from before the crowd had some property.
        if input.form != Form::Snapshot {
            scope.runs().for_each(|slots| self.reset(slots));
        }
        for _ in 0..input.count()? {
            match self.read_property(input)? {
                Ok(index) => {
                    self.columns[index].values.read(input, &self.archive, scope)?;
                    input.flags(scope, &mut self.columns[index].written)?;
                }
                Err(mut gone) => {
                    gone.resize(scope.slot_count(), [0.0; 4]);
                    gone.read(input, &self.archive, scope)?;
                    input.skip_column(scope, size_of::<bool>())?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn write_property(&self, out: &mut Writer<'_>, index: usize) {
        match out.form {
            Form::Snapshot => out.put(index as u32),
            _ => out
                .text(self.columns[index].path.as_deref().unwrap_or_default())
                .put(self.channels[index].kind),
        };
    }

    /// Reads a property. Returns its index, or if it is gone an empty column of the type that it had.
    pub(crate) fn read_property(&self, input: &mut Reader<'_>) -> Result<Result<usize, Column>> {
        if input.form == Form::Snapshot {
            return Ok(Ok(input.get::<u32>()? as usize));
        }
        let (path, kind) = (input.text()?, input.get()?);
        let index = self.columns.iter().position(|column| column.path.as_deref() == Some(path));
        match index.filter(|&index| self.channels[index].kind == kind) {
            Some(index) => Ok(Ok(index)),
            // A save is refused, since the game has most likely yet to bind its properties.
            None if input.form != Form::Reload => Err(lacks("property", path)),
            None => Ok(input.lose("property", path).ok_or_else(|| Column::new(kind))),
        }
    }
}
