//! Choosing the layers of a take that play. `ufbx` would mix them all.

use ufbx::{AnimLayer, AnimOpts, AnimProp, AnimRoot, AnimStack, Scene};

use super::name_of;

/// The take without its muted layers and, if any is solo, without those that are not.
pub(super) fn played(scene: &Scene, take: &AnimStack) -> Result<AnimRoot, String> {
    let is_set = |layer: &AnimLayer, name| {
        layer.element.props.find_prop(name).is_some_and(|flag| flag.value_int != 0)
    };
    let mut layers = Vec::from_iter(take.layers.iter().filter(|layer| !is_set(layer, "Mute")));
    if layers.iter().any(|layer| is_set(layer, "Solo")) {
        layers.retain(|layer| is_set(layer, "Solo"));
    }
    let layer_ids = Vec::from_iter(layers.iter().map(|layer| layer.element.typed_id));
    if let Some(lowest) = layers.first()
        && layer_ids[0] != take.layers[0].element.typed_id
        && !stands_alone(lowest)
    {
        return Err(format!(
            "its base layer is off, and layer {:?} needs one to blend with: turn that on, or merge \
             the layers when exporting",
            name_of(&lowest.element)
        ));
    }
    let options = AnimOpts { layer_ids: layer_ids.into(), ..AnimOpts::default() };
    ufbx::create_anim(scene, options).map_err(|error| error.description.to_string())
}

/// Whether a layer gives the same as a base, which replaces values, as it does over the rest pose.
fn stands_alone(layer: &AnimLayer) -> bool {
    let adds_to_nothing = |property: &AnimProp| {
        let is_factor = layer.compose_scale && &*property.prop_name == "Lcl Scaling";
        let rest = property.element.props.find_prop(&property.prop_name);
        rest.is_none_or(|rest| {
            let ufbx::Vec4 { x, y, z, .. } = rest.value_vec4;
            [x, y, z] == [f64::from(is_factor); 3]
        })
    };
    let is_whole = !layer.blended || (layer.weight == 1.0 && !layer.weight_is_animated);
    is_whole && (!layer.additive || layer.anim_props.iter().all(adds_to_nothing))
}
