//! The fields that mean the same in any archive.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::ParameterKind;
use throng_formats::setup::{BlendMode, DiscretePolicy};
use throng_formats::values::ValueKind;

use super::{Reader, Writer};
use crate::error::Result;
use crate::time::{Playhead, Rate};

/// Something small that is written the same way in every form.
pub(crate) trait Field: Sized {
    fn write(self, out: &mut Writer<'_>);
    fn read(input: &mut Reader<'_>) -> Result<Self>;
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Field for $type {
            #[inline]
            fn write(self, out: &mut Writer<'_>) {
                out.bytes(&self.to_le_bytes());
            }

            #[inline]
            fn read(input: &mut Reader<'_>) -> Result<Self> {
                Ok(Self::from_le_bytes(input.arrays(1)?[0]))
            }
        }
    )+};
}

numbers!(u8, u16, u32, u64, i64, f32, f64);

/// Makes fields of types that have a few values, each written as its index in a list. Saves depend
/// on those indices, so a list may only grow at its end.
macro_rules! tags {
    ($($type:ty: $($value:expr),+;)+) => {$(
        impl $crate::save::Field for $type {
            #[inline]
            fn write(self, out: &mut $crate::save::Writer<'_>) {
                out.put([$($value),+].iter().take_while(|&&other| other != self).count() as u8);
            }

            #[inline]
            fn read(input: &mut $crate::save::Reader<'_>) -> $crate::error::Result<Self> {
                let found = [$($value),+].get(usize::from(input.get::<u8>()?)).copied();
                found.ok_or_else(|| input.impossible(concat!("a ", stringify!($type))))
            }
        }
    )+};
}

pub(crate) use tags;

tags! {
    bool: false, true;
    LoopMode: Self::None, Self::Linear, Self::PingPong;
    BlendMode: Self::Deterministic, Self::Hold;
    DiscretePolicy: Self::ForceContinuous, Self::Recessive, Self::Dominant;
    ParameterKind: Self::Float, Self::Vec2, Self::Bool, Self::Trigger, Self::Request, Self::Seek, Self::Choice;
    ValueKind: Self::Float, Self::Vec2, Self::Vec3, Self::Vec4, Self::Rotation, Self::Bool,
        Self::Int, Self::SpriteFrame;
}

/// Written as a `u64`. These are limits, so a 32-bit machine clamps one that is too large.
impl Field for usize {
    fn write(self, out: &mut Writer<'_>) {
        out.put(self as u64);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok(input.get::<u64>()?.try_into().unwrap_or(Self::MAX))
    }
}

impl Field for Time {
    #[inline]
    fn write(self, out: &mut Writer<'_>) {
        out.put(self.units());
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.get().map(Self::from_units)
    }
}

impl Field for Rate {
    #[inline]
    fn write(self, out: &mut Writer<'_>) {
        out.put(self.0);
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.within(Self::RANGE, "a rate").map(Self)
    }
}

/// Whoever reads a playhead must check that it is [on](Playhead::is_on) its course.
impl Field for Playhead {
    #[inline]
    fn write(self, out: &mut Writer<'_>) {
        out.put(self.unfolded).put(self.carry);
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { unfolded: input.get()?, carry: input.get()? })
    }
}

impl<T: Field> Field for Option<T> {
    #[inline]
    fn write(self, out: &mut Writer<'_>) {
        out.put(self.is_some());
        if let Some(field) = self {
            field.write(out);
        }
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok(if input.get()? { Some(input.get()?) } else { None })
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    #[inline]
    fn write(self, out: &mut Writer<'_>) {
        self.into_iter().for_each(|field| field.write(out));
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let mut fields = [T::default(); N];
        for field in &mut fields {
            *field = input.get()?;
        }
        Ok(fields)
    }
}
