//! Components that steer graphs.

use std::marker::PhantomData;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use self::sealed::Store;
use crate::error::Errors;
use crate::revision::Revision;
use crate::{Crowd, Member, ThrongSystems};

/// A component of characters that sets one of their graph's parameters, whenever it is inserted or
/// changed. For a trigger or a request, that is when it fires. It needs a [`ParameterPlugin`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::{Parameter, ParameterPlugin};
/// /// A trigger, which fires each time that it is inserted.
/// #[derive(Component)]
/// struct Jump;
///
/// impl Parameter for Jump {
///     const NAME: &str = "jump";
///     type Value = bool;
///
///     fn value(&self) -> bool {
///         true
///     }
/// }
///
/// App::new().add_plugins(ParameterPlugin::<Jump>::default());
/// ```
pub trait Parameter: Component {
    /// The parameter's name in the graph.
    const NAME: &str;
    /// The parameter's type.
    type Value: ParameterValue;

    /// The value to set the parameter to.
    fn value(&self) -> Self::Value;
}

/// The type of a parameter's value: `f32` for a float or a seek, `Vec2`, `bool` for a bool or a
/// trigger, and `i32` for a request or a choice. Only this crate can implement it.
pub trait ParameterValue: Store {}

impl ParameterValue for f32 {}
impl ParameterValue for Vec2 {}
impl ParameterValue for bool {}
impl ParameterValue for i32 {}

mod sealed {
    pub trait Store {
        /// The runtime's type for the value. Its vectors are of another version of glam than
        /// Bevy's.
        type Stored: throng::ParameterType + Sync + 'static;

        fn stored(self) -> Self::Stored;
    }
}

impl Store for Vec2 {
    type Stored = throng::glam::Vec2;

    fn stored(self) -> Self::Stored {
        self.to_array().into()
    }
}

macro_rules! stored_as_is {
    ($($value:ty),*) => {$(
        impl Store for $value {
            type Stored = Self;

            fn stored(self) -> Self {
                self
            }
        }
    )*};
}

stored_as_is!(f32, bool, i32);

/// Copies the component `P` to the graphs of the characters that have it.
#[derive(Debug)]
pub struct ParameterPlugin<P>(PhantomData<P>);

impl<P> Default for ParameterPlugin<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<P: Parameter> Plugin for ParameterPlugin<P> {
    fn build(&self, app: &mut App) {
        app.add_systems(PostUpdate, set_parameters::<P>.in_set(ThrongSystems::Steer));
    }
}

/// A parameter, looked up in one crowd.
struct Found<P: Parameter> {
    revision: Revision,
    id: throng::Result<throng::Parameter<<P::Value as Store>::Stored>>,
    /// Whether the crowd has just gained or lost the parameter. Any other keeps its values through
    /// a reload, and setting them again would fire triggers.
    is_new: bool,
    is_reported: bool,
}

/// Copies changed components to their parameters. Disabled characters are included, or a change
/// made meanwhile would never be seen.
fn set_parameters<P: Parameter>(
    characters: Query<(Entity, Ref<Member>, Ref<P>), Allow<Disabled>>,
    mut crowds: Query<(Entity, &mut Crowd), Allow<Disabled>>,
    mut found: Local<EntityHashMap<Found<P>>>,
    mut errors: Errors,
) {
    look_up(&mut found, crowds.as_readonly());
    // Neighbours are mostly of one crowd.
    let (mut last, mut current) = (Entity::PLACEHOLDER, None);
    for (entity, member, parameter) in &characters {
        if last != member.crowd() {
            last = member.crowd();
            current = found.get_mut(&last).zip(crowds.get_mut(last).ok());
        }
        let Some((found, (_, crowd))) = &mut current else { continue };
        if !(parameter.is_changed() || member.is_changed() || found.is_new) {
            continue;
        }
        match (&found.id, crowd.runtime_mut()) {
            (&Ok(id), Some(runtime)) => {
                if let Err(error) = runtime.set(member.instance(), id, parameter.value().stored()) {
                    errors.report(entity, crowd.error_text(error));
                }
            }
            (Err(error), _) if !found.is_reported => {
                errors.report(member.crowd(), crowd.error_text(format!("{:?}: {error}", P::NAME)));
                found.is_reported = true;
            }
            _ => {}
        }
    }
}

fn look_up<P: Parameter>(
    found: &mut EntityHashMap<Found<P>>,
    crowds: Query<(Entity, &Crowd), Allow<Disabled>>,
) {
    found.retain(|&crowd, _| crowds.contains(crowd));
    for (entity, crowd) in crowds {
        let Some(revision) = crowd.loaded.as_ref().map(|loaded| loaded.revision) else { continue };
        match found.get_mut(&entity) {
            Some(known) if known.revision == revision => known.is_new = false,
            known => {
                let id = crowd.graph().and_then(|graph| graph.parameter(P::NAME));
                let is_new = known.is_none_or(|known| known.id.is_err()) || id.is_err();
                found.insert(entity, Found { revision, id, is_new, is_reported: false });
            }
        }
    }
}
