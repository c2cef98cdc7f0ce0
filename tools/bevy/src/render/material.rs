//! Any material, with Throng's skinning as its vertex shader.

use std::hash::Hash;
use std::marker::PhantomData;

use bevy::asset::{AssetEventSystems, uuid_handle};
use bevy::ecs::system::SystemParamItem;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{
    ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, AsBindGroupError, BindGroupLayout, BindGroupLayoutEntry, RenderPipelineDescriptor,
    SpecializedMeshPipelineError, UnpreparedBindGroup,
};
use bevy::render::renderer::RenderDevice;
use bevy::shader::ShaderRef;

use super::gpu::{self, Bindings, GpuPlugin, GpuPoses};
use super::{CharacterMesh, mesh};
use crate::ThrongSystems;
use crate::error::Errors;

const SHADER: Handle<Shader> = uuid_handle!("6f0c1c0e-58b7-4d53-9a4e-7d1e3b2a90c4");

/// A material for the [meshes](super::crowd_mesh) of one crowd's characters. Those that share it
/// and a mesh are one instanced draw, whatever their tiers.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::{Character, CrowdMaterial, Skinning, crowd_mesh};
/// # fn spawn(
/// #     mut commands: Commands,
/// #     mut meshes: ResMut<Assets<Mesh>>,
/// #     mut materials: ResMut<Assets<CrowdMaterial>>,
/// #     (crowd, skinned_mesh, base): (Entity, Mesh, StandardMaterial),
/// # ) -> Result {
/// let mesh = meshes.add(crowd_mesh(&skinned_mesh)?);
/// let material = materials.add(CrowdMaterial { base, extension: Skinning::new(crowd) });
/// commands.spawn((Character(crowd), Mesh3d(mesh), MeshMaterial3d(material)));
/// # Ok(())
/// # }
/// ```
pub type CrowdMaterial<Base = StandardMaterial> = ExtendedMaterial<Base, Skinning>;

/// The part of a [`CrowdMaterial`] that skins. It takes the place of the base's vertex shaders,
/// and has bindings 100 and 101.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Skinning {
    crowd: Entity,
    /// The crowd's buffer and bone texture. `None` until the crowd has loaded.
    bindings: Option<Bindings>,
}

impl Skinning {
    /// Skinning for the characters of the [`Crowd`](crate::Crowd) on this entity.
    pub fn new(crowd: Entity) -> Self {
        Self { crowd, bindings: None }
    }
}

impl AsBindGroup for Skinning {
    type Data = ();
    type Param = <Bindings as AsBindGroup>::Param;

    fn label() -> &'static str {
        "throng_skinning"
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        layout: &BindGroupLayout,
        device: &RenderDevice,
        param: &mut SystemParamItem<'_, '_, Self::Param>,
        force_no_bindless: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let bindings = self.bindings.as_ref().ok_or(AsBindGroupError::RetryNextUpdate)?;
        bindings.unprepared_bind_group(layout, device, param, force_no_bindless)
    }

    fn bind_group_layout_entries(
        device: &RenderDevice,
        force_no_bindless: bool,
    ) -> Vec<BindGroupLayoutEntry> {
        Bindings::bind_group_layout_entries(device, force_no_bindless)
    }
}

impl MaterialExtension for Skinning {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let skin = [mesh::JOINTS.at_shader_location(14), mesh::WEIGHTS.at_shader_location(15)];
        descriptor.vertex.buffers[0].attributes.extend(layout.0.get_layout(&skin)?.attributes);
        Ok(())
    }
}

/// Draws characters in a [`CrowdMaterial<Base>`]. [`ThrongPlugins`](crate::ThrongPlugins) has the
/// one for a [`StandardMaterial`].
#[derive(Debug)]
pub struct CrowdMaterialPlugin<Base>(PhantomData<Base>);

impl<Base> Default for CrowdMaterialPlugin<Base> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Base: Material<Data: Copy + Eq + Hash>> Plugin for CrowdMaterialPlugin<Base> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<GpuPlugin>() {
            app.add_plugins(GpuPlugin);
            add_shader(app.world_mut());
        }
        app.add_plugins(MaterialPlugin::<CrowdMaterial<Base>>::default())
            .register_required_components::<MeshMaterial3d<CrowdMaterial<Base>>, CharacterMesh>()
            .add_systems(PostUpdate, bind::<Base>.after(gpu::allocate).before(AssetEventSystems))
            .add_systems(PostUpdate, report_foreign_materials::<Base>.after(ThrongSystems::Pose));
    }
}

fn add_shader(world: &mut World) {
    let Some(mut shaders) = world.get_resource_mut::<Assets<Shader>>() else { return };
    // The skinning code cannot be imported, because it calls functions of the shader that includes
    // it.
    let source = [include_str!("crowd.wgsl"), throng::SKINNING_WGSL].concat();
    let shader = Shader::from_wgsl(source, "bevy_throng/crowd.wgsl");
    shaders.insert(&SHADER, shader).expect("a UUID is always a valid id");
}

/// Reports meshes that have another crowd's material, and so would take the pose of whoever has
/// their slot there.
fn report_foreign_materials<Base: Material>(
    meshes: Query<
        (Entity, &CharacterMesh, &MeshMaterial3d<CrowdMaterial<Base>>),
        Or<(Changed<CharacterMesh>, Changed<MeshMaterial3d<CrowdMaterial<Base>>>)>,
    >,
    materials: Res<Assets<CrowdMaterial<Base>>>,
    mut errors: Errors,
) {
    for (entity, mesh, material) in &meshes {
        let Some((owner, material)) = mesh.owner.zip(materials.get(&material.0)) else { continue };
        let (own, other) = (owner.crowd(), material.extension.crowd);
        if own != other {
            errors.report(entity, format!("its crowd is {own}, but its material is for {other}"));
        }
    }
}

/// Keeps each material on its crowd's present buffer and texture.
fn bind<Base: Material>(
    mut materials: ResMut<Assets<CrowdMaterial<Base>>>,
    crowds: Query<&GpuPoses>,
) {
    let current = |skinning: &Skinning| crowds.get(skinning.crowd).ok()?.bindings.as_ref();
    let is_stale = |skinning: &Skinning| skinning.bindings.as_ref() != current(skinning);
    // Bevy prepares again every material that is so much as borrowed mutably.
    let stale = materials.iter().filter(|(_, material)| is_stale(&material.extension));
    for id in Vec::from_iter(stale.map(|(id, _)| id)) {
        if let Some(mut material) = materials.get_mut(id) {
            material.extension.bindings = current(&material.extension).cloned();
        }
    }
}
