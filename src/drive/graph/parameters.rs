//! A graph's inputs, kept as one column for each.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec2;
use throng_formats::graphs::{self, ParameterKind};
use throng_formats::values::ValueKind;

use super::Graph;
use crate::batch::{BATCH, PerLane, bits, each, filter, map};
use crate::column::{Column, Value};
use crate::error::{Error, Result, find};
use crate::ids::typed_id;
use crate::jobs::{self, Jobs, Threads};
use crate::occupancy::Occupancy;
use crate::reserve::Reserved;
use crate::simd::vectorised;

/// A parameter. Graphs of one archive that have a parameter of the same name and type share it.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<T> {
    number: u32,
    archive: u32,
    value: PhantomData<T>,
}

typed_id!(Parameter: number, archive);

/// The type of a parameter's values: `f32` for a float or a seek, `Vec2`, `bool` for a bool or a
/// trigger, and `i32` for a request or a choice.
pub trait ParameterType: Value {}

impl ParameterType for f32 {}
impl ParameterType for Vec2 {}
impl ParameterType for bool {}
impl ParameterType for i32 {}

/// Facts about a parameter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParameterInfo<'a> {
    /// Unique in the graph.
    pub name: &'a str,
    /// Its type.
    pub kind: ParameterKind,
    /// A new instance's value. Only a `Vec2` uses the second number, and for a bool or a trigger
    /// anything but zero is true.
    pub default: [f32; 2],
    /// For each number, the values that the graph tells apart. Nothing is clamped to them.
    pub range: [RangeInclusive<f32>; 2],
    /// For a request or a choice, what 1, 2, 3 and so on ask for.
    pub choices: &'a [String],
}

impl Graph {
    /// Its parameters.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = ParameterInfo<'_>> + Clone {
        self.stored().parameters.iter().map(describe)
    }

    /// Facts about a parameter, which is found as by [`parameter`](Self::parameter).
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn parameter_info(&self, name: &str) -> Result<ParameterInfo<'_>> {
        Ok(describe(&self.stored().parameters[self.find_parameter(name)?]))
    }

    /// Finds a parameter. The `parameters/` or `parameters/conditions/` that a path starts with
    /// may be left out.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name or the right type.
    pub fn parameter<T: ParameterType>(&self, name: &str) -> Result<Parameter<T>> {
        let index = self.find_parameter(name)?;
        let kind = self.stored().parameters[index].kind;
        if T::KIND != value_kind(kind) {
            let asked = std::any::type_name::<T>();
            return Err(Error::NotFound(format!(
                "the parameter {name:?} is a {kind:?}, not {asked}"
            )));
        }
        let (number, archive) = (self.compiled().columns[index], self.archive.fingerprint());
        Ok(Parameter { number, archive, value: PhantomData })
    }

    /// The value of a parameter that asks for one of its choices: `fire`, `abort` or `fade_out` of
    /// a one-shot, the name of a transition node's input, or for `clip_set` the name of a set.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn choice(&self, request: &str, choice: &str) -> Result<i32> {
        let choices = self.parameter_info(request)?.choices;
        Ok(1 + find("choice", choice, choices.iter().map(String::as_str))? as i32)
    }

    fn find_parameter(&self, name: &str) -> Result<usize> {
        fn bare(name: &str) -> &str {
            let name = name.strip_prefix("parameters/").unwrap_or(name);
            name.strip_prefix("conditions/").unwrap_or(name)
        }
        let mut names = self.parameters().map(|parameter| parameter.name);
        find("parameter", name, names.clone())
            .or_else(|error| names.position(|other| bare(other) == bare(name)).ok_or(error))
    }
}

fn describe(parameter: &graphs::Parameter) -> ParameterInfo<'_> {
    ParameterInfo {
        name: &parameter.name,
        kind: parameter.kind,
        default: parameter.default,
        range: parameter.range.map(|[low, high]| low..=high),
        choices: &parameter.choices,
    }
}

pub(super) fn value_kind(kind: ParameterKind) -> ValueKind {
    match kind {
        ParameterKind::Vec2 => ValueKind::Vec2,
        ParameterKind::Bool | ParameterKind::Trigger => ValueKind::Bool,
        ParameterKind::Request | ParameterKind::Choice => ValueKind::Int,
        _ => ValueKind::Float,
    }
}

pub(super) fn initial(parameter: &graphs::Parameter) -> [f32; 4] {
    let [x, y] = parameter.default;
    let is_bool = value_kind(parameter.kind) == ValueKind::Bool;
    [if is_bool { (x != 0.0).into() } else { x }, y, 0.0, 0.0]
}

/// The value of each parameter of a crowd's graphs, in each slot.
pub(crate) struct ParameterColumns {
    archive: u32,
    /// By the parameters' numbers. Those that no graph of the crowd has stay empty.
    pub(super) values: Vec<Column>,
    /// Those that some graph has, each as the first of them declares it.
    pub(super) declared: Vec<(u32, graphs::Parameter)>,
}

const FOREIGN: Error = Error::Mismatch("the parameter is another graph's, or from before a reload");

impl ParameterColumns {
    pub(super) fn new(graph: &Graph) -> Self {
        Self { archive: graph.archive.fingerprint(), values: Vec::new(), declared: Vec::new() }
    }

    /// Gives so many slots a graph's default for each parameter that no `earlier` graph has. A
    /// column that is left from before a restore is reused.
    pub(super) fn add(&mut self, graph: &Graph, earlier: &[Graph], slots: usize) {
        let is_shared = |number| earlier.iter().any(|it| it.compiled().columns.contains(&number));
        for (number, parameter) in numbered(graph).filter(|&(number, _)| !is_shared(number)) {
            match self.position_of(number) {
                Ok(place) if self.declared[place].1 == *parameter => {}
                Ok(place) => self.declared[place].1 = parameter.clone(),
                Err(place) => {
                    self.declared.insert(place, (number, parameter.clone()));
                    let len = self.values.len().max(number as usize + 1);
                    self.values.resize(len, Column::new(ValueKind::Float));
                    self.values[number as usize] = Column::new(value_kind(parameter.kind));
                }
            }
            let column = &mut self.values[number as usize];
            column.resize(slots, initial(parameter));
            column.fill(0..slots, initial(parameter));
        }
    }

    pub(super) fn bytes_per_slot(&self) -> usize {
        self.declared.iter().map(|&(number, _)| self.values[number as usize].bytes_per_slot()).sum()
    }

    pub(super) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        let mut numbers = self.declared.iter().map(|&(number, _)| number as usize);
        numbers.try_for_each(|number| self.values[number].reserve_slots(slots))
    }

    pub(super) fn resize(&mut self, slots: usize) {
        for (number, parameter) in &self.declared {
            self.values[*number as usize].resize(slots, initial(parameter));
        }
    }

    /// Gives some slots every default.
    pub(super) fn reset(&mut self, slots: Range<usize>) {
        for (number, parameter) in &self.declared {
            self.values[*number as usize].fill(slots.clone(), initial(parameter));
        }
    }

    /// Gives a slot a graph's defaults, except for the parameters that it had under its `old` one.
    pub(super) fn hand_over(&mut self, slot: usize, old: Option<&Graph>, new: &Graph) {
        let kept = |number| old.is_some_and(|old| old.compiled().columns.contains(&number));
        for (number, parameter) in numbered(new).filter(|&(number, _)| !kept(number)) {
            self.values[number as usize].put(slot, initial(parameter));
        }
    }

    pub(crate) fn get<T: ParameterType>(&self, parameter: Parameter<T>) -> Result<&[T]> {
        self.declaration(parameter)?;
        T::of(&self.values[parameter.number as usize]).ok_or(FOREIGN)
    }

    pub(crate) fn get_mut<T: ParameterType>(
        &mut self,
        parameter: Parameter<T>,
    ) -> Result<&mut [T]> {
        self.declaration(parameter)?;
        T::of_mut(&mut self.values[parameter.number as usize]).ok_or(FOREIGN)
    }

    pub(crate) fn set<T: ParameterType>(
        &mut self,
        parameter: Parameter<T>,
        slot: usize,
        value: T,
    ) -> Result<()> {
        let (declared, [x, y, ..]) = (self.declaration(parameter)?, value.to_row());
        let is_choice = (0.0..=declared.choices.len() as f32).contains(&x);
        let unfit = [x, y].into_iter().find(|number| !number.is_finite());
        if let Some(number) = unfit.or((T::KIND == ValueKind::Int && !is_choice).then_some(x)) {
            return Err(Error::BadValue(format!(
                "the parameter {:?} cannot be {number}",
                declared.name
            )));
        }
        self.get_mut(parameter)?[slot] = value;
        Ok(())
    }

    /// Fails if a live slot has a number that is not finite.
    pub(crate) fn check(&self, occupancy: &Occupancy, threads: &Threads) -> Result<()> {
        let is_suspect = AtomicBool::new(false);
        let jobs = Jobs::light(threads, occupancy.batches(), occupancy.end());
        jobs::run(threads, jobs.ranges(), &|slots| {
            for (number, _) in &self.declared {
                let batches =
                    occupancy.batches_in(slots.clone()).map(|first| occupancy.batch(first));
                if !self.floats(*number, slots.clone()).is_empty()
                    && !vectorised(
                        #[inline(always)]
                        || self.are_finite(*number, batches),
                    )
                {
                    is_suspect.store(true, Ordering::Relaxed);
                }
            }
        });
        // What a job found may be in a vacant slot.
        for (number, parameter) in
            self.declared.iter().filter(|_| is_suspect.load(Ordering::Relaxed))
        {
            for slot in occupancy.slots() {
                if let Some(value) =
                    self.floats(*number, slot..slot + 1).iter().find(|it| !it.is_finite())
                {
                    let name = &parameter.name;
                    return Err(Error::BadValue(format!(
                        "the parameter {name:?} is {value} in slot {slot}"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Whether a column has only finite numbers in some batches.
    #[inline(always)]
    fn are_finite(&self, number: u32, batches: impl Iterator<Item = Range<usize>>) -> bool {
        // Bits are ordered as magnitudes are, and a maximum of them vectorises.
        let mut largest = 0;
        for slots in batches {
            for value in self.floats(number, slots) {
                largest = largest.max(value.abs().to_bits());
            }
        }
        f32::from_bits(largest).is_finite()
    }

    /// The numbers that some slots have in a column, or none if its type has no floats.
    #[inline(always)]
    fn floats(&self, number: u32, slots: Range<usize>) -> &[f32] {
        match &self.values[number as usize] {
            Column::Float(values) => &values[slots],
            Column::Vec2(values) => bytemuck::cast_slice(&values[slots]),
            _ => &[],
        }
    }

    /// Clears a trigger, a request or a seek.
    pub(crate) fn consume(&mut self, number: u32, slot: usize) {
        match &mut self.values[number as usize] {
            Column::Bool(triggers) => triggers[slot] = false,
            Column::Int(requests) => requests[slot] = 0,
            Column::Float(seeks) => seeks[slot] = -1.0,
            _ => {}
        }
    }

    pub(super) fn values(&self) -> ParameterValues<'_> {
        ParameterValues(&self.values)
    }

    fn position_of(&self, number: u32) -> Result<usize, usize> {
        self.declared.binary_search_by_key(&number, |declared| declared.0)
    }

    fn declaration<T>(&self, parameter: Parameter<T>) -> Result<&graphs::Parameter> {
        let place =
            self.position_of(parameter.number).ok().filter(|_| parameter.archive == self.archive);
        place.map(|place| &self.declared[place].1).ok_or(FOREIGN)
    }
}

pub(super) fn numbered(graph: &Graph) -> impl Iterator<Item = (u32, &graphs::Parameter)> {
    graph.compiled().columns.iter().copied().zip(&graph.stored().parameters)
}

/// The columns, as a step reads them.
#[derive(Clone, Copy)]
pub(crate) struct ParameterValues<'a>(&'a [Column]);

impl ParameterValues<'_> {
    /// A number that is not finite reads as zero. A step refuses it, but a pose can come first.
    #[inline(always)]
    pub(super) fn number(self, column: u32, component: u8, slot: usize) -> f32 {
        let number = match &self.0[column as usize] {
            Column::Float(values) => values[slot],
            Column::Bool(values) => values[slot].into(),
            Column::Int(values) => values[slot] as f32,
            Column::Vec2(values) => values[slot].to_array()[usize::from(component % 2)],
            _ => 0.0,
        };
        if number.is_finite() { number } else { 0.0 }
    }

    /// The numbers of some `lanes` of the batch that starts at `first`, which a step has checked.
    #[inline(always)]
    pub(super) fn numbers(
        self,
        column: u32,
        component: u8,
        first: usize,
        lanes: u64,
    ) -> PerLane<f32> {
        vectorised(
            #[inline(always)]
            || match &self.0[column as usize] {
                Column::Float(values) => in_batch(&values[first..], lanes, |value| value),
                Column::Bool(values) => in_batch(&values[first..], lanes, f32::from),
                Column::Int(values) => in_batch(&values[first..], lanes, |value| value as f32),
                Column::Vec2(values) if component == 0 => {
                    in_batch(&values[first..], lanes, |it| it.x)
                }
                Column::Vec2(values) => in_batch(&values[first..], lanes, |it| it.y),
                _ => [0.0; BATCH],
            },
        )
    }

    /// Those of some `lanes` of the batch that starts at `first` whose number passes a `test`.
    #[inline(always)]
    pub(super) fn filter(
        self,
        column: u32,
        first: usize,
        lanes: u64,
        test: impl Fn(f32) -> bool,
    ) -> u64 {
        if let Column::Bool(values) = &self.0[column as usize] {
            let set = bits(&values[first..], |&value| value);
            return lanes & ((if test(1.0) { set } else { 0 }) | if test(0.0) { !set } else { 0 });
        }
        let numbers = self.numbers(column, 0, first, lanes);
        filter(lanes, |lane| test(numbers[lane]))
    }
}

/// The numbers of some `lanes`, from a column that may end before the batch does.
#[inline(always)]
fn in_batch<T: Copy>(values: &[T], lanes: u64, number: impl Fn(T) -> f32) -> PerLane<f32> {
    match values.first_chunk::<BATCH>() {
        Some(whole) => map(lanes, move |lane| number(whole[lane])),
        None => {
            let mut numbers = [0.0; BATCH];
            each(lanes).for_each(|lane| numbers[lane] = number(values[lane]));
            numbers
        }
    }
}
