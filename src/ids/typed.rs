//! Comparing ids that carry the type of their values.

/// `Eq` and `Hash` by some fields. Deriving them would ask the same of the type, which `f32` lacks.
macro_rules! typed_id {
    ($id:ident: $($field:ident),+) => {
        impl<T> PartialEq for $id<T> {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&+
            }
        }

        impl<T> Eq for $id<T> {}

        impl<T> std::hash::Hash for $id<T> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                $(self.$field.hash(state);)+
            }
        }
    };
}

pub(crate) use typed_id;
