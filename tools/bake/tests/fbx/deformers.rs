//! Skins and blend shapes.

use glam::{DAffine3, DMat4, DVec3};
use throng_bake::model::Body;
use throng_bake::{ImportOptions, Time};

use crate::common::{METRES, joint_names, model, placed};
use crate::fixture::Value::{Doubles, Ints};
use crate::fixture::{Fbx, LINEAR, ROOT, leaf, number, properties, vector};

/// A mesh called "body", bound to a head and then to the hips, neither of them marked as a bone.
/// It has the blend shapes "blink", resting at a quarter, and "smile", with one half way.
pub fn character() -> Fbx {
    let mut file = Fbx::default();
    let hips = file.node("hips", ROOT, &[vector("Lcl Translation", [0., 100., 0.])]);
    let head = file.node("head", hips, &[vector("Lcl Translation", [0., 60., 0.])]);
    let body = file.node("body", ROOT, &[]);
    let mesh = file.mesh(body);

    let skin = file.object(["Deformer", "Deformer", "Skin"], "", Vec::new(), Some(mesh));
    for (bone, height) in [(head, 160.), (hips, 100.)] {
        let raised = |y| Doubles(DMat4::from_translation(DVec3::Y * y).to_cols_array().into());
        let fields = vec![
            leaf("Indexes", Ints(if bone == head { vec![2] } else { vec![0, 1] })),
            leaf("Weights", Doubles(vec![1.; if bone == head { 1 } else { 2 }])),
            leaf("Transform", raised(-height)),
            leaf("TransformLink", raised(height)),
        ];
        let cluster = file.object(["Deformer", "SubDeformer", "Cluster"], "", fields, Some(skin));
        file.connect(bone, cluster, None);
    }

    let blend = file.object(["Deformer", "Deformer", "BlendShape"], "", Vec::new(), Some(mesh));
    let mut channel = |name, rest, shapes: &[(&str, f64)]| {
        let stops = leaf("FullWeights", Doubles(shapes.iter().map(|shape| shape.1).collect()));
        let fields = vec![properties(&[number("DeformPercent", rest)]), stops];
        let class = ["Deformer", "SubDeformer", "BlendShapeChannel"];
        let channel = file.object(class, name, fields, Some(blend));
        for (name, _) in shapes {
            let moved =
                vec![leaf("Indexes", Ints(vec![0])), leaf("Vertices", Doubles(vec![1.; 3]))];
            file.object(["Geometry", "Geometry", "Shape"], name, moved, Some(channel));
        }
        channel
    };
    channel("blink", 25., &[("lids", 100.)]);
    let smile = channel("smile", 0., &[("smirk", 40.), ("grin", 100.)]);
    file.take("smile", [0, 30]);
    file.curve(smile, "DeformPercent", LINEAR, &[(0, 0.), (30, 100.)]);
    file.curve(head, "Lcl Rotation/X", LINEAR, &[(0, 0.), (30, 20.)]);
    file
}

#[test]
fn skinned_morphed_and_rigid_vertices_are_measured_in_their_joints_spaces() {
    let mut file = character();
    let prop = file.node("prop", ROOT, &[]);
    file.curve(prop, "Lcl Rotation/X", LINEAR, &[(0, 0.), (30, 20.)]);
    let blade = file.node("blade", prop, &[vector("Lcl Translation", [0., 0., 8.])]);
    file.mesh(blade);
    // A unit that floats hold exactly.
    let model = model(file.ascii(), ImportOptions::new().scale(0.5));
    assert_eq!(joint_names(&model), ["hips", "head", "prop"]);

    let mut expected = Body::default();
    let skinned = [(0, [0., -50., 0.]), (0, [0.5, -50., 0.]), (1, [0., -79.5, 0.])];
    let rigid = [[0., 0., 4.], [0.5, 0., 4.], [0., 0.5, 4.]].map(|at| (2, at));
    for (joint, at) in skinned.into_iter().chain(rigid) {
        expected.add_vertex(Some(joint), at.into());
    }
    (0..3).for_each(|target| expected.add_morph(Some(0), (0, target), DVec3::splat(0.5)));
    assert_eq!(model.body, expected);
}

#[test]
fn a_skin_keeps_its_cluster_order_and_binds_vertices_in_metres() {
    let model = model(character().ascii(), METRES);
    assert_eq!(joint_names(&model), ["hips", "head"]);
    let [skin] = &model.skins[..] else { panic!("{:?}", model.skins) };
    assert_eq!((&*skin.name, &skin.joints[..]), ("body", &[1, 0][..]));
    for (joint, inverse_bind) in ["head", "hips"].into_iter().zip(&skin.inverse_binds) {
        let skinning = placed(&model, joint, 0.0) * *inverse_bind;
        assert!(skinning.abs_diff_eq(DAffine3::IDENTITY, 1e-9), "{joint}: {skinning}");
    }
}

#[test]
fn each_shape_is_a_target_and_a_channel_passes_through_its_shapes() {
    let model = model(character().ascii(), METRES);
    let [set] = &model.morph_sets[..] else { panic!("{:?}", model.morph_sets) };
    assert_eq!((&*set.name, &set.rest[..]), ("body", &[0.25, 0., 0.][..]));
    assert_eq!(set.target_names, ["blink", "smirk", "grin"]);
    for (millis, expected) in
        [(200, [0.25, 0.5, 0.]), (400, [0.25, 1., 0.]), (850, [0.25, 0.25, 0.75])]
    {
        let found = model.sample(&model.clips[0], Time::from_millis(millis)).morph_weights;
        assert!(DVec3::from_slice(&found).abs_diff_eq(expected.into(), 1e-6), "{found:?}");
    }
}
