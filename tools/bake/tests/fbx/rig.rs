//! Which nodes become joints, and where they stand.

use glam::{DMat3, DVec3};
use throng_bake::ImportOptions;

use crate::common::{KEEP_SPACE, METRES, assert_at, import, joint_names, model, placed, warnings};
use crate::fixture::{Fbx, LINEAR, ROOT, Record, number, vector, whole};

const COMPONENTWISE: i64 = 0;
const NORMAL: i64 = 1;
const COMPENSATED: i64 = 2;

fn at(position: [f64; 3]) -> Record {
    vector("Lcl Translation", position)
}

/// A hip 100 units up Z that travels 50 along −Y, and a head 60 above it.
fn z_up() -> Fbx {
    let mut file = Fbx::default();
    file.settings = vec![whole("UpAxis", 2), whole("FrontAxis", 1), whole("FrontAxisSign", -1)];
    let group = file.node("group", ROOT, &[at([0., 0., 100.])]);
    let hips = file.bone("hips", group, &[]);
    file.bone("head", hips, &[at([0., 0., 60.])]);
    file.take("walk", [0, 30]);
    file.curve(hips, "Lcl Translation/Y", LINEAR, &[(0, 0.), (30, -50.)]);
    file
}

/// A parent whose X scale grows from 1 to 2, and a child that is 1 along X and turned a quarter.
fn stretching(inherit_type: i64) -> Fbx {
    let mut file = Fbx::default();
    let parent = file.bone("parent", ROOT, &[]);
    let turned = vector("Lcl Rotation", [0., 0., 90.]);
    file.bone("child", parent, &[at([1., 0., 0.]), turned, whole("InheritType", inherit_type)]);
    file.take("stretch", [0, 30]);
    file.curve(parent, "Lcl Scaling/X", LINEAR, &[(0, 1.), (30, 2.)]);
    file
}

#[test]
fn the_default_is_metres_with_y_up_and_no_joint_scaled() {
    let converted = model(z_up().ascii(), METRES);
    assert_at(&converted, "head", 1.0, [0., 1.6, 0.5]);
    let axes = placed(&converted, "head", 1.0).matrix3;
    assert!(axes.abs_diff_eq(DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y), 1e-12), "{axes}");

    let mut inches = z_up();
    inches.settings.push(number("UnitScaleFactor", 2.54));
    assert_at(&model(inches.ascii(), METRES), "head", 1.0, [0., 4.064, 1.27]);
}

#[test]
fn the_files_own_space_can_be_kept_and_its_unit_replaced() {
    let head =
        |options, expected| assert_at(&model(z_up().ascii(), options), "head", 1.0, expected);
    head(KEEP_SPACE, [0., -50., 160.]);
    head(KEEP_SPACE.scale(0.1), [0., -5., 16.]);
    head(ImportOptions::new().scale(0.1), [0., 16., 5.]);
}

#[test]
fn an_up_axis_is_enough_and_without_one_there_is_a_warning() {
    let mut file = z_up();
    file.settings.push(whole("CoordAxis", 9));
    assert_at(&model(file.ascii(), METRES), "head", 1.0, [0., 1.6, 0.5]);
    file.settings.push(whole("UpAxis", 9));
    assert!(warnings(file.ascii(), METRES)[0].contains("does not say which way is up"));
}

#[test]
fn left_handed_axes_are_mirrored() {
    let mut file = Fbx::default();
    file.settings.push(whole("FrontAxisSign", -1));
    let hips = file.bone("hips", ROOT, &[at([100., 200., 300.])]);
    file.bone("head", hips, &[at([10., 20., 30.])]);
    assert_at(&model(file.ascii(), METRES), "head", 0.0, [1.1, 2.2, -3.3]);
}

#[test]
fn pre_rotations_orders_and_pivots_are_part_of_the_transform() {
    let tip = |list: &[Record], expected| {
        let mut file = Fbx::default();
        let arm = file.bone("arm", ROOT, &[list, &[whole("RotationActive", 1)]].concat());
        file.bone("tip", arm, &[at([0., 1., 0.])]);
        assert_at(&model(file.ascii(), KEEP_SPACE), "tip", 0.0, expected);
    };
    let turn = |angles| vector("Lcl Rotation", angles);
    tip(&[turn([90., 0., 90.])], [0., 0., 1.]);
    tip(&[turn([90., 0., 90.]), whole("RotationOrder", 5)], [-1., 0., 0.]);
    tip(&[turn([90., 0., 0.]), vector("PreRotation", [0., 90., 0.])], [1., 0., 0.]);
    tip(&[turn([0., 0., 90.]), vector("RotationPivot", [0., 3., 0.])], [2., 3., 0.]);
}

#[test]
fn each_way_of_inheriting_scale_gives_its_own_matrix() {
    for (inherit_type, x_length, y_length) in
        [(NORMAL, 1., 2.), (COMPONENTWISE, 2., 1.), (COMPENSATED, 1., 1.)]
    {
        let rig = model(stretching(inherit_type).ascii(), KEEP_SPACE);
        let expected = DMat3::from_cols(DVec3::Y * x_length, DVec3::NEG_X * y_length, DVec3::Z);
        let found = placed(&rig, "child", 1.0).matrix3;
        assert!(found.abs_diff_eq(expected, 1e-9), "{inherit_type}: {found}");
        assert_at(&rig, "child", 1.0, [2., 0., 0.]);
        assert_eq!(placed(&rig, "parent", 1.0).matrix3.x_axis, DVec3::X * 2.0);
        assert_eq!(joint_names(&rig).contains(&"parent (unscaled)"), inherit_type != NORMAL);
    }
}

#[test]
fn undoing_a_still_scale_needs_no_extra_joint() {
    for scale in [[2., 2., 2.], [2., 3., 4.]] {
        let mut file = Fbx::default();
        let parent = file.bone("parent", ROOT, &[vector("Lcl Scaling", scale)]);
        let turned = vector("Lcl Rotation", [0., 0., 30.]);
        file.bone("child", parent, &[at([1., 0., 0.]), turned, whole("InheritType", COMPENSATED)]);
        let rig = model(file.ascii(), KEEP_SPACE);
        assert_eq!(joint_names(&rig), ["parent", "child"]);
        assert_at(&rig, "child", 0.0, [2., 0., 0.]);
        let expected = DMat3::from_rotation_z(30_f64.to_radians());
        assert!(placed(&rig, "child", 0.0).matrix3.abs_diff_eq(expected, 1e-9));
    }
}

#[test]
fn joints_are_the_bones_and_the_animated_nodes_that_belong_with_them() {
    let mut file = Fbx::default();
    let mover = file.node("mover", ROOT, &[]);
    let group = file.node("group", mover, &[]);
    let hips = file.bone("hips", group, &[]);
    let socket = file.node("socket", hips, &[]);
    let (ball, camera) = (file.node("ball", ROOT, &[]), file.node("camera", ROOT, &[]));
    file.mesh(ball);
    file.take("all", [0, 1]);
    for node in [mover, socket, ball, camera] {
        file.curve(node, "Lcl Translation/X", LINEAR, &[(0, 0.), (1, 1.)]);
    }
    let rig = import(file.ascii(), METRES).unwrap().model;
    assert_eq!(joint_names(&rig), ["mover", "hips", "socket", "ball"]);
    assert!(
        warnings(file.ascii(), METRES)[0].starts_with(r#"node "camera": the animation is skip"#)
    );
}

#[test]
fn without_bones_every_animated_node_is_a_joint() {
    let mut file = Fbx::default();
    file.node("floor", ROOT, &[]);
    let camera = file.node("camera", ROOT, &[]);
    file.take("pan", [0, 1]);
    file.curve(camera, "Lcl Rotation/Y", LINEAR, &[(0, 0.), (1, 1.)]);
    assert_eq!(joint_names(&model(file.ascii(), METRES)), ["camera"]);
}

#[test]
fn a_manifest_keeps_a_node_that_nothing_uses() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), Fbx::default());
    let hand = file.bone("hand", ROOT, &[at([100., 0., 0.])]);
    file.node("socket", hand, &[at([0., 10., 0.])]);
    assert_eq!(joint_names(&model(file.ascii(), METRES)), ["hand"]);

    let manifest = r#"{"sources": [{"file": "rig.fbx"}], "joints": {"keep": ["socket"]}}"#;
    std::fs::write(folder.path().join("rig.fbx"), file.ascii()).unwrap();
    std::fs::write(folder.path().join("rig.json"), manifest).unwrap();
    let kept = throng_bake::import(&[folder.path().join("rig.json")]).unwrap().model;
    assert_at(&kept, "socket", 0.0, [1., 0.1, 0.]);
}

#[test]
fn a_bone_keeps_a_name_that_it_shares_with_a_mesh() {
    let mut file = Fbx::default();
    let mesh = file.node("Head", ROOT, &[]);
    file.mesh(mesh);
    file.bone("Head", ROOT, &[vector("Lcl Translation", [0., 2., 0.])]);
    file.take("slide", [0, 30]);
    file.curve(mesh, "Lcl Translation/X", LINEAR, &[(0, 0.), (30, 1.)]);
    let model = crate::common::import(file.ascii(), KEEP_SPACE).unwrap().model;
    assert_at(&model, "Head", 1., [0., 2., 0.]);
    assert_at(&model, "Head_2", 1., [1., 0., 0.]);
}
