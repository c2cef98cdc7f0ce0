//! The methods for a tree's parameters and states, and for animated properties.

use godot::prelude::*;
use throng::glam::{Quat, Vec2, Vec3, Vec4};
use throng::{Crowd, SpriteFrame, Value, ValueKind};

use super::ThrongCrowd;
use crate::convert::{quaternion, vector3};

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Sets a parameter of every instance, by its path in the AnimationTree.
    #[func]
    fn set_parameter(&mut self, path: StringName, value: Variant) {
        self.with("set_parameter", |all| all.fill(&path, 0..all.instances.len(), &value));
    }

    /// Sets a parameter of one instance.
    #[func]
    fn set_instance_parameter(&mut self, index: i64, path: StringName, value: Variant) {
        self.with("set_instance_parameter", |all| {
            let index = all.index(index)?;
            all.fill(&path, index..index + 1, &value)
        });
    }

    /// A parameter of one instance, a OneShot's `active`, or a Transition's `current_state`.
    #[func]
    fn get_instance_parameter(&mut self, index: i64, path: StringName) -> Variant {
        self.with("get_instance_parameter", |all| all.parameter(&path, index))
    }

    /// Gives each instance its own value of a parameter: from a PackedFloat32Array, a
    /// PackedVector2Array, a PackedByteArray for bools, or a PackedInt32Array for requests.
    #[func]
    fn set_parameters(&mut self, path: StringName, values: Variant) {
        self.with("set_parameters", |all| all.assign(&path, &values));
    }

    /// Each instance's value of a parameter, as `set_parameters` takes them.
    #[func]
    fn get_parameters(&mut self, path: StringName) -> Variant {
        self.with("get_parameters", |all| {
            all.column(&path)?.get_all(&all.crowd, all.instances.len())
        })
    }

    /// The paths of the parameters, with the variables of advance expressions.
    #[func]
    fn get_parameter_list(&mut self) -> PackedStringArray {
        self.with("get_parameter_list", |all| {
            Ok(all.graph()?.parameters().map(|it| it.name.into()).collect())
        })
    }

    /// Travels to a state, or with no route jumps there. A state of an inner machine has a path, such as
    /// `Combat/Slash`.
    #[func]
    fn travel(&mut self, index: i64, state: GString) {
        self.with("travel", |all| {
            let (instance, state) = (all.instance(index)?, all.graph()?.state(&state.to_string())?);
            Ok(all.crowd.travel_or_teleport(instance, state)?)
        });
    }

    /// Jumps to the beginning of a state.
    #[func]
    fn start(&mut self, index: i64, state: GString) {
        self.with("start", |all| {
            let (instance, state) = (all.instance(index)?, all.graph()?.state(&state.to_string())?);
            Ok(all.crowd.start_state(instance, state)?)
        });
    }

    /// The state that an instance's outermost machine is in, or else the one at the path `machine`.
    #[func]
    fn get_state(&mut self, index: i64, #[opt(default = "")] machine: GString) -> StringName {
        self.with("get_state", |all| Ok(all.state(index, &machine.to_string())?.into()))
    }

    /// The value that an instance's clips give a property, such as `Light:light_energy`. A Color is a
    /// Vector4, and a resource is its path.
    #[func]
    fn get_instance_property(&mut self, index: i64, path: GString) -> Variant {
        self.with("get_instance_property", |all| {
            property(&all.crowd, &path.to_string(), all.index(index)?)
        })
    }
}

fn property(crowd: &Crowd, path: &str, slot: usize) -> anyhow::Result<Variant> {
    fn get<T: Value>(crowd: &Crowd, path: &str, slot: usize) -> throng::Result<T> {
        Ok(crowd.values(crowd.property(path)?)?[slot])
    }
    Ok(match crowd.properties().find(|it| it.path == path).map(|it| it.kind) {
        Some(ValueKind::Vec2) => {
            Vector2::from_array(get::<Vec2>(crowd, path, slot)?.into()).to_variant()
        }
        Some(ValueKind::Vec3) => vector3(get::<Vec3>(crowd, path, slot)?).to_variant(),
        Some(ValueKind::Vec4) => {
            Vector4::from_array(get::<Vec4>(crowd, path, slot)?.into()).to_variant()
        }
        Some(ValueKind::Rotation) => quaternion(get::<Quat>(crowd, path, slot)?).to_variant(),
        Some(ValueKind::Bool) => get::<bool>(crowd, path, slot)?.to_variant(),
        Some(ValueKind::Int) => get::<i32>(crowd, path, slot)?.to_variant(),
        Some(ValueKind::SpriteFrame) => match get::<SpriteFrame>(crowd, path, slot)? {
            SpriteFrame::Named(name) => crowd.archive().name_text(name).to_variant(),
            SpriteFrame::Index(index) => index.to_variant(),
        },
        _ => get::<f32>(crowd, path, slot)?.to_variant(),
    })
}
