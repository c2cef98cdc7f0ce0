//! The 3D view: what is in it, where it is seen from, and how it is drawn.

mod camera;
mod figure;
mod props;
mod renderer;
mod scene;
mod solids;

pub use self::camera::{Camera, Lens};
pub use self::figure::Figure;
pub use self::renderer::Renderer;
pub use self::scene::Scene;
