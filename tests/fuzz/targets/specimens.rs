//! Small archives that between them have some of everything.

use std::sync::LazyLock;

use glam::{DAffine3, DVec3};
use throng::{Archive, RootAxes, Time};
use throng_bake::model::{Curve, Skin, Track};
use throng_bake::{Baker, Subset};

use super::sources;
use crate::{cast, everything};

const RELEASED: &[u8] = include_bytes!("../../released/1/archive.throng");

pub static BYTES: LazyLock<[Vec<u8>; 4]> =
    LazyLock::new(|| [everything::bytes(), skinned(), sources::props(), RELEASED.into()]);

pub static ARCHIVES: LazyLock<[Archive; 4]> =
    LazyLock::new(|| BYTES.each_ref().map(|bytes| Archive::from_bytes(bytes).unwrap()));

fn skinned() -> Vec<u8> {
    let mut model = cast::model();
    let inverse_binds = vec![DAffine3::from_rotation_x(1.0); 3];
    model.skins.push(Skin::new("skin", vec![5, 1, 3], inverse_binds));
    let swell = [(Time::ZERO, DVec3::ZERO), (Time::from_millis(310), DVec3::new(1.0, 2.0, 3.0))];
    model.clips[0].tracks.push(Track::Scale(2, Curve::linear(swell)));
    let baker = Baker::new(&model).tolerance(0.01).root_motion("joint0", RootAxes::ALL);
    baker.subset("most", Subset::without(["joint5"])).bake().unwrap().bytes
}
