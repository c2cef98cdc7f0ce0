//! Handles and ids: plain numbers that every other module can name.

mod action;
mod assets;
mod instance;
mod name;
mod optional;
mod typed;

pub use self::action::ActionId;
pub(crate) use self::assets::GraphItem;
pub use self::assets::{ClipId, FilterId, NodeId, StateId};
pub(crate) use self::instance::CrowdId;
pub use self::instance::Instance;
pub use self::name::Name;
pub(crate) use self::optional::OptionalIndex;
pub(crate) use self::typed::typed_id;
