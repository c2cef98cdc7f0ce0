//! The conversion of frozen types to working ones, field by field.

use crate::Time;

/// A frozen type, which converts to the working type that has taken its place.
pub(crate) trait Upgrade {
    type Current;

    fn upgrade(self) -> Self::Current;
}

/// Declares frozen types, each of which upgrades to the type of the same name in another module.
///
/// Fields and variants are matched by name, so the working types may order them differently and
/// have more variants. `+ { field: value }` after a struct supplies the fields that it has gained.
/// The fields of a tuple variant are given names, which only the conversion uses.
macro_rules! frozen {
    (in $module:ident; $($kind:ident $name:ident $body:tt $(+ $gained:tt)?)+) => {$(
        frozen!(@declare $kind $name $body);

        impl Upgrade for $name {
            type Current = $module::$name;

            fn upgrade(self) -> Self::Current {
                use $module::$name as Current;
                frozen!(@convert self $kind $body $($gained)?)
            }
        }
    )+};
    (@declare struct $name:ident $body:tt) => {
        stored! { pub struct $name $body }
    };
    (@declare enum $name:ident {
        $($variant:ident $(($($part:ident: $type:ty),+))? $({ $($fields:tt)+ })?),+ $(,)?
    }) => {
        stored! { pub enum $name { $($variant $(($($type),+))? $({ $($fields)+ })?),+ } }
    };
    (@convert $old:ident struct { $($field:ident: $type:ty),+ $(,)? } $({ $($gained:tt)+ })?) => {
        Current { $($field: $old.$field.upgrade(),)+ $($($gained)+)? }
    };
    (@convert $old:ident enum {$(
        $variant:ident $(($($part:ident: $type:ty),+))? $({ $($field:ident: $of:ty),+ $(,)? })?
    ),+ $(,)?}) => {
        match $old {$(
            Self::$variant $(($($part),+))? $({ $($field),+ })? =>
                Current::$variant $(($($part.upgrade()),+))? $({ $($field: $field.upgrade()),+ })?
        ),+}
    };
}

pub(super) use frozen;

/// Marks types whose layout can never change.
macro_rules! unchanging {
    ($($type:ty),+) => {$(
        impl Upgrade for $type {
            type Current = Self;

            fn upgrade(self) -> Self {
                self
            }
        }
    )+};
}

unchanging!(bool, u8, u16, u32, u64, i64, f32, f64, String, Time);

impl<T: Upgrade> Upgrade for Vec<T> {
    type Current = Vec<T::Current>;

    fn upgrade(self) -> Self::Current {
        self.into_iter().map(T::upgrade).collect()
    }
}

impl<T: Upgrade> Upgrade for Option<T> {
    type Current = Option<T::Current>;

    fn upgrade(self) -> Self::Current {
        self.map(T::upgrade)
    }
}

impl<T: Upgrade> Upgrade for Box<T> {
    type Current = Box<T::Current>;

    fn upgrade(self) -> Self::Current {
        Box::new((*self).upgrade())
    }
}

impl<T: Upgrade, const N: usize> Upgrade for [T; N] {
    type Current = [T::Current; N];

    fn upgrade(self) -> Self::Current {
        self.map(T::upgrade)
    }
}

impl<A: Upgrade, B: Upgrade> Upgrade for (A, B) {
    type Current = (A::Current, B::Current);

    fn upgrade(self) -> Self::Current {
        (self.0.upgrade(), self.1.upgrade())
    }
}
