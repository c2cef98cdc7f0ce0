//! Binding a crowd to the game's targets, and reading the values of its properties.

use throng_formats::setup::Blending;

use super::Crowd;
use crate::binding::Targets;
use crate::column::Value;
use crate::error::{BindProblem, Result};
use crate::values::{Property, PropertyInfo};

impl Crowd {
    /// Checks every path and sound of the archive against what the game has, once, and sets each
    /// instance's values to those declared. Until a crowd is bound, it takes the archive at its
    /// word. [`Property`] ids from before should be looked up again, and the actions on them stop.
    ///
    /// Returns the problems whose tracks are skipped, if the targets are
    /// [lenient](Targets::lenient).
    ///
    /// # Errors
    /// [`Error::Bind`](crate::Error::Bind) with every problem, or
    /// [`Error::BadValue`](crate::Error::BadValue) if a declared path, value or length is
    /// malformed, or a sprite frame's name is not in the archive.
    pub fn bind(&mut self, targets: &Targets) -> Result<Vec<BindProblem>> {
        let problems = self.sim.bind(targets)?;
        self.trial = None;
        Ok(problems)
    }

    /// The properties that can be looked up.
    pub fn properties(&self) -> impl Iterator<Item = PropertyInfo<'_>> {
        self.sim.values.properties()
    }

    /// Finds a property by its path, `node:property`. If tracks only drive single components of
    /// it, its type is the declared one, or without binding `Vec4`.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), with the closest path or the right type.
    pub fn property<T: Value>(&self, path: &str) -> Result<Property<T>> {
        self.sim.values.find(path)
    }

    /// A property's value in every slot, as the last step left it.
    ///
    /// # Errors
    /// [`Error::Mismatch`](crate::Error::Mismatch) if it is not one of this crowd's.
    pub fn values<T: Value>(&self, property: Property<T>) -> Result<&[T]> {
        self.sim.values.column(property)
    }

    /// A property's value in every slot, to write. What the game writes stays until a step does.
    ///
    /// # Errors
    /// As [`values`](Self::values).
    pub fn values_mut<T: Value>(&mut self, property: Property<T>) -> Result<&mut [T]> {
        self.sim.values.column_mut(property)
    }

    /// For every slot, whether its last step wrote the property.
    ///
    /// # Errors
    /// As [`values`](Self::values).
    pub fn written<T: Value>(&self, property: Property<T>) -> Result<&[bool]> {
        self.sim.values.written(property)
    }

    /// A property's rest value: its key in the clip `RESET`, else its declared value, else zero
    /// (one for a `scale`, and no turn for a rotation). This is the value to save.
    ///
    /// # Errors
    /// As [`values`](Self::values).
    pub fn rest_value<T: Value>(&self, property: Property<T>) -> Result<T> {
        self.sim.values.rest(property)
    }

    /// How values are blended.
    pub fn blending(&self) -> &Blending {
        &self.sim.values.blending
    }

    /// How values are blended, to change from the next step.
    pub fn blending_mut(&mut self) -> &mut Blending {
        &mut self.sim.values.blending
    }
}
