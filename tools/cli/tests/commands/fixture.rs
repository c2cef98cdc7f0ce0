//! A model small enough to work out by hand, and a graph for it.

use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::{Value, json};

use crate::harness::Scratch;

pub const BAKE: &str = "bake rig.gltf --graph graph.json --root-motion root -o rig.throng";

/// A `root` with an arm 1 m above it, and a `face` with one morph target.
///
/// `Walk` moves the root along Z for 1 s. The wave takes 0.5 s to turn the arm a quarter about Z
/// and to raise the morph weight from 0 to 1.
pub struct Rig {
    pub arm: &'static str,
    pub wave: &'static str,
    /// How far `Walk` goes, in metres.
    pub stride: f32,
}

pub const RIG: Rig = Rig { arm: "arm", wave: "Wave", stride: 2.0 };

impl Rig {
    /// Writes `STEM.gltf` and `STEM.bin`.
    pub fn write(&self, scratch: &Scratch, stem: &str) {
        let (mut bytes, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        let mut two_keys = |kind: &str, floats: &[f32]| {
            let index = views.len();
            let (offset, length) = (bytes.len(), size_of_val(floats));
            views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }));
            accessors.push(
                json!({ "bufferView": index, "componentType": 5126, "count": 2, "type": kind }),
            );
            bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
            index
        };
        let second = two_keys("SCALAR", &[0.0, 1.0]);
        let half_second = two_keys("SCALAR", &[0.0, 0.5]);
        let travel = two_keys("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, self.stride]);
        let turn = two_keys("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]);
        let smile = two_keys("SCALAR", &[0.0, 1.0]);

        let channel = |sampler: u32, node: u32, path: &str| {
            let target = json!({ "node": node, "path": path });
            json!({ "sampler": sampler, "target": target })
        };
        let document = json!({
            "asset": { "version": "2.0" },
            "nodes": [
                { "name": "root", "children": [1] },
                { "name": self.arm, "translation": [0, 1, 0] },
                { "name": "face", "mesh": 0 },
            ],
            "meshes": [{ "primitives": [{ "attributes": {}, "targets": [{}] }] }],
            "skins": [{ "joints": [0, 1] }],
            "animations": [
                {
                    "name": "Walk",
                    "samplers": [{ "input": second, "output": travel }],
                    "channels": [channel(0, 0, "translation")],
                },
                {
                    "name": self.wave,
                    "samplers": [
                        { "input": half_second, "output": turn },
                        { "input": half_second, "output": smile },
                    ],
                    "channels": [channel(0, 1, "rotation"), channel(1, 2, "weights")],
                },
            ],
            "buffers": [{ "uri": format!("{stem}.bin"), "byteLength": bytes.len() }],
            "bufferViews": views,
            "accessors": accessors,
        });
        scratch.write(&format!("{stem}.bin"), bytes);
        scratch.write(&format!("{stem}.gltf"), format!("{document:#}"));
    }
}

/// Walks, with a footstep a quarter of the way through, until `greet` makes it wave once.
pub fn graph() -> Value {
    json!({
        "id": "walker",
        "parameters": [{ "name": "greet", "kind": "Trigger" }],
        "states": [
            {
                "id": "walk",
                "clip": "Walk",
                "events": [{ "name": "footstep", "time": 0.25, "sound": "gravel", "volume": 0.5 }],
            },
            { "id": "wave", "clip": "Wave", "looping": false },
        ],
        "transitions": [
            {
                "from": "walk",
                "to": "wave",
                "conditions": [{ "param": "greet", "op": "True" }],
                "duration": 0,
            },
            { "from": "wave", "to": "walk", "exit_time": 1, "duration": 0 },
        ],
    })
}

/// A folder with `rig.gltf` and `graph.json`.
pub fn sources() -> Scratch {
    let scratch = Scratch::new();
    RIG.write(&scratch, "rig");
    scratch.write("graph.json", format!("{:#}", graph()));
    scratch
}

/// The sources, and `rig.throng` as [`BAKE`] makes it.
pub fn baked() -> Scratch {
    let scratch = sources();
    scratch.throng(BAKE).succeeds();
    scratch
}
