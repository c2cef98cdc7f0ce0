//! Parameters and properties, as arrays of plain numbers.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use throng::glam::{Quat, Vec2, Vec3, Vec4};
use throng::{
    Crowd, Graph, Parameter, ParameterInfo, ParameterKind, ParameterType, Property, PropertyInfo,
    SpriteFrame, ValueKind,
};

use crate::crowd::CrowdState;
use crate::id_table::{Entry, Item};
use crate::memory::{Input, Output, Plain, variant};
use crate::selection::CheckedSelection;
use crate::status::Result;
use crate::{ThrongCrowd, ThrongId, ThrongSelection, ThrongStatus};

/// The type of a value, and how it lies in an array. Pass over values of a type that you do not know.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern)]
pub enum ThrongType {
    /// No value.
    None = 0,
    /// A float. A seek parameter is one too.
    Float = 1,
    /// Two floats.
    Vec2 = 2,
    /// Three floats.
    Vec3 = 3,
    /// Four floats.
    Vec4 = 4,
    /// A unit quaternion, as the floats x, y, z and w.
    Rotation = 5,
    /// A uint8_t, which is true unless it is zero. A trigger is one too, and true fires it.
    Bool = 6,
    /// An int32_t. A request parameter is one too: zero, or the value of a choice.
    Int = 7,
    /// An int32_t: the frame's number, or -1 - n for the name whose index is n.
    SpriteFrame = 8,
    /// Text, which only the arguments of events can be.
    Text = 9,
}

/// Sets a parameter of some instances, for the next step. `count` values of its type are given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_parameter(
    crowd: ThrongCrowd,
    parameter: ThrongId,
    selection: ThrongSelection,
    value_type: MaybeUninit<ThrongType>,
    values: *const c_void,
    count: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, id_table, selected, .. }| {
        let entry = id_table.entry(parameter)?;
        let Item::Parameter(parameter) = entry.item else {
            return Err(entry.is_not("a parameter"));
        };
        // SAFETY: the contract, for values whose type is first found to be the parameter's.
        unsafe {
            check_type(entry, parameter.value_type(), variant("value_type", value_type)?)?;
            let selected = selected.choose(crowd, selection)?;
            let setting = Setting { crowd, selected, name: entry.name(), values, count };
            match parameter {
                AnyParameter::Float(it) => setting.make(it, |x| x.is_finite().then_some(x)),
                AnyParameter::Vec2(it) => {
                    setting.make(it, |xy| Some(Vec2::from(xy)).filter(|xy| xy.is_finite()))
                }
                AnyParameter::Bool(it) => setting.make(it, |byte| Some(byte != 0)),
                AnyParameter::Request { parameter, choices } => {
                    setting.make(parameter, |n| (0..=choices).contains(&n).then_some(n))
                }
            }
        }
    })
}

/// Reads a property of some instances as the last step left it, or a parameter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_values(
    crowd: ThrongCrowd,
    id: ThrongId,
    selection: ThrongSelection,
    value_type: MaybeUninit<ThrongType>,
    values: *mut c_void,
    capacity: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, id_table, selected, .. }| {
        let entry = id_table.entry(id)?;
        // SAFETY: the contract, for values whose type is first found to be the column's.
        unsafe {
            let given = variant("value_type", value_type)?;
            let reading =
                Reading { selected: selected.choose(crowd, selection)?, values, capacity };
            match entry.item {
                Item::Property(property) => {
                    check_type(entry, property.value_type(), given)?;
                    property.read(crowd, reading)
                }
                Item::Parameter(parameter) => {
                    check_type(entry, parameter.value_type(), given)?;
                    parameter.read(crowd, reading)
                }
                _ => Err(entry.is_not("a property or a parameter")),
            }
        }
    })
}

/// Gives 1 for each instance whose last step wrote a property, and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_written(
    crowd: ThrongCrowd,
    property: ThrongId,
    selection: ThrongSelection,
    written: *mut u8,
    capacity: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, id_table, selected, .. }| {
        let entry = id_table.entry(property)?;
        let Item::Property(property) = entry.item else { return Err(entry.is_not("a property")) };
        // SAFETY: the contract.
        let (selected, out) = unsafe {
            (selected.choose(crowd, selection)?, Output::new("written", written, capacity)?)
        };
        let column = property.written(crowd)?;
        selected.write(out, |instance| Ok(column[instance.slot()].into()))
    })
}

fn check_type(entry: &Entry, actual: ThrongType, given: ThrongType) -> Result {
    if actual == given {
        return Ok(());
    }
    let (noun, name) = (entry.kind.noun(), entry.name());
    Err(ThrongStatus::Mismatch.because(format!("the {noun} {name:?} is {actual:?}, not {given:?}")))
}

/// A value that has a form in C.
trait CValue: Copy {
    type InC: Plain + std::fmt::Debug;

    fn to_c(self) -> Self::InC;
}

macro_rules! crossings {
    ($($type:ty => $in_c:ty),+) => {$(
        impl CValue for $type {
            type InC = $in_c;

            fn to_c(self) -> $in_c {
                self.into()
            }
        }
    )+};
}

crossings!(f32 => f32, Vec2 => [f32; 2], Vec3 => [f32; 3], Vec4 => [f32; 4], Quat => [f32; 4]);
crossings!(bool => u8, i32 => i32);

impl CValue for SpriteFrame {
    type InC = i32;

    fn to_c(self) -> i32 {
        match self {
            Self::Index(index) => index as i32,
            Self::Named(name) => -1 - name.index() as i32,
        }
    }
}

struct Setting<'a> {
    crowd: &'a mut Crowd,
    selected: &'a CheckedSelection,
    name: &'a str,
    values: *const c_void,
    count: usize,
}

impl Setting<'_> {
    /// Sets all of the values, or none if `accept` refuses one.
    ///
    /// # Safety
    /// The contract must hold for values of this type.
    unsafe fn make<T: CValue + ParameterType>(
        self,
        parameter: Parameter<T>,
        accept: impl Fn(T::InC) -> Option<T>,
    ) -> Result {
        let Self { crowd, selected, name, values, count } = self;
        // SAFETY: the caller says so.
        let values =
            unsafe { Input::new("values", values.cast(), count)? }.require(selected.room())?;
        let column = crowd.column_mut(parameter)?;
        if let Some((_, place)) =
            selected.places().find(|&(_, at)| accept(values.get(at)).is_none())
        {
            let cause = format!("the parameter {name:?} cannot be {:?}", values.get(place));
            return Err(ThrongStatus::BadValue.because(cause).at("values", place));
        }
        for (instance, place) in selected.places() {
            if let Some(value) = accept(values.get(place)) {
                column[instance.slot()] = value;
            }
        }
        Ok(())
    }
}

struct Reading<'a> {
    selected: &'a CheckedSelection,
    values: *mut c_void,
    capacity: usize,
}

impl Reading<'_> {
    /// # Safety
    /// The contract must hold for values of this type.
    unsafe fn of<T: CValue>(self, column: &[T]) -> Result {
        // SAFETY: the caller says so.
        let out = unsafe { Output::new("values", self.values.cast(), self.capacity)? };
        self.selected.write(out, |instance| Ok(column[instance.slot()].to_c()))
    }
}

/// A parameter whose type is only known at run time.
#[derive(Clone, Copy)]
pub(crate) enum AnyParameter {
    Float(Parameter<f32>),
    Vec2(Parameter<Vec2>),
    Bool(Parameter<bool>),
    Request { parameter: Parameter<i32>, choices: i32 },
}

impl AnyParameter {
    pub(crate) fn find(graph: &Graph, info: &ParameterInfo<'_>) -> Result<Self> {
        Ok(match info.kind {
            ParameterKind::Vec2 => Self::Vec2(graph.parameter(info.name)?),
            ParameterKind::Bool | ParameterKind::Trigger => Self::Bool(graph.parameter(info.name)?),
            ParameterKind::Request | ParameterKind::Choice => Self::Request {
                parameter: graph.parameter(info.name)?,
                choices: info.choices.len() as i32,
            },
            _ => Self::Float(graph.parameter(info.name)?),
        })
    }

    pub(crate) fn value_type(self) -> ThrongType {
        match self {
            Self::Float(_) => ThrongType::Float,
            Self::Vec2(_) => ThrongType::Vec2,
            Self::Bool(_) => ThrongType::Bool,
            Self::Request { .. } => ThrongType::Int,
        }
    }

    /// # Safety
    /// The contract must hold for values of the parameter's type.
    unsafe fn read(self, crowd: &Crowd, reading: Reading<'_>) -> Result {
        // SAFETY: the caller says so.
        unsafe {
            match self {
                Self::Float(parameter) => reading.of(crowd.column(parameter)?),
                Self::Vec2(parameter) => reading.of(crowd.column(parameter)?),
                Self::Bool(parameter) => reading.of(crowd.column(parameter)?),
                Self::Request { parameter, .. } => reading.of(crowd.column(parameter)?),
            }
        }
    }
}

macro_rules! any_property {
    ($($kind:ident: $type:ty),+) => {
        /// A property whose type is only known at run time.
        #[derive(Clone, Copy)]
        pub(crate) enum AnyProperty {
            $($kind(Property<$type>)),+
        }

        impl AnyProperty {
            #[deny(clippy::wildcard_enum_match_arm)]
            pub(crate) fn find(crowd: &Crowd, info: PropertyInfo<'_>) -> Result<Self> {
                Ok(match info.kind {
                    $(ValueKind::$kind => Self::$kind(crowd.property(info.path)?),)+
                    _ => throng_formats::unlisted_variant(),
                })
            }

            pub(crate) fn value_type(self) -> ThrongType {
                match self {
                    $(Self::$kind(_) => ThrongType::$kind),+
                }
            }

            fn written(self, crowd: &Crowd) -> Result<&[bool]> {
                Ok(match self {
                    $(Self::$kind(property) => crowd.written(property)?),+
                })
            }

            /// # Safety
            /// The contract must hold for values of the property's type.
            unsafe fn read(self, crowd: &Crowd, reading: Reading<'_>) -> Result {
                // SAFETY: the caller says so.
                unsafe {
                    match self {
                        $(Self::$kind(property) => reading.of(crowd.values(property)?)),+
                    }
                }
            }
        }
    };
}

any_property! {
    Float: f32, Vec2: Vec2, Vec3: Vec3, Vec4: Vec4, Rotation: Quat,
    Bool: bool, Int: i32, SpriteFrame: SpriteFrame
}
