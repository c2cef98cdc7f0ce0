//! Records and bone textures, through the skinning shader.

use throng::{
    Archive, BoneTexture, Crowd, Graph, Matrix3x4, MatrixFormat, Palette, Record, SKINNING_WGSL,
    Selection, TextureSettings, Time, to_affine,
};
use throng_bake::{Baker, GraphSource};
use throng_cli::demo;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, Buffer, BufferUsages};

use crate::harness::{GPU, open};

const SHADER: &str = "
@group(0) @binding(0) var<storage> clips: array<ThrongClip>;
@group(0) @binding(1) var<storage> records: array<ThrongRecord>;
@group(0) @binding(2) var<storage, read_write> matrices: array<ThrongMatrix>;
@group(0) @binding(3) var bones: texture_2d<f32>;
fn throng_stand_in(joint: u32) -> u32 { return joint; }
fn throng_palette_words(at: u32) -> vec4u { return vec4u(); }
fn throng_clip(index: u32) -> ThrongClip { return clips[index]; }
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
    matrices[id.y * clips[0].matrices + id.x] = throng_record_matrix(bones, records[id.y], id.x);
}";

fn matrices(bones: &BoneTexture, records: &[Record]) -> Vec<Matrix3x4> {
    let ([width, height], joints) = (bones.size(), bones.clips()[0].matrices);
    let is_half = bones.format() == MatrixFormat::HalfRows3x4;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: if is_half {
            wgpu::TextureFormat::Rgba16Float
        } else {
            wgpu::TextureFormat::Rgba32Float
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let texture = GPU.device.create_texture_with_data(
        &GPU.queue,
        &descriptor,
        Default::default(),
        bones.texels(),
    );
    let [clips, all] = [bytemuck::cast_slice(bones.clips()), bytemuck::cast_slice(records)]
        .map(|bytes: &[u8]| GPU.upload(bytes, BufferUsages::STORAGE));
    let out = GPU.buffer(
        48 * u64::from(joints) * records.len() as u64,
        BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    );
    let pipeline = GPU.compute_pipeline(&[SKINNING_WGSL, SHADER].concat(), "main");
    let ([clips, all, written], view) = (
        [&clips, &all, &out].map(Buffer::as_entire_binding),
        texture.create_view(&Default::default()),
    );
    let bindings = GPU.bind(
        &pipeline.get_bind_group_layout(0),
        &[clips, all, written, BindingResource::TextureView(&view)],
    );
    GPU.run(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(joints, records.len() as u32, 1);
    })
    .unwrap();
    bytemuck::pod_collect_to_vec(&GPU.download(&out).unwrap())
}

/// The furthest that a record puts any joint from the full pose, with its overlay and without.
fn misses(crowd: &mut Crowd, format: MatrixFormat) -> [f32; 2] {
    let (archive, slots): (Archive, _) = (crowd.archive().clone(), crowd.slot_count());
    let (palette, settings) =
        (Palette::model_space(&archive), TextureSettings::default().with_rate(120.0));
    let bones = BoneTexture::new(&archive, &palette.clone().with_format(format), settings).unwrap();
    let (mut records, mut exact) = (vec![Record::default(); slots], palette.buffer(slots));
    crowd.records(Selection::All, &mut records).unwrap();
    crowd.pose(&palette, &mut exact).unwrap();
    let mut without = records.clone();
    without.iter_mut().for_each(|record| record.clips[3] = Default::default());
    [records, without].map(|records| {
        let exact = (0..slots).flat_map(|slot| palette.matrices(&exact, slot).unwrap());
        let apart = |(a, b): (&Matrix3x4, &Matrix3x4)| {
            to_affine(a).translation.distance(to_affine(b).translation)
        };
        matrices(&bones, &records).iter().zip(exact).map(apart).max_by(f32::total_cmp).unwrap()
    })
}

fn staggered(graph: &Graph) -> Crowd {
    let mut crowd = Crowd::new(graph);
    for _ in 0..20 {
        crowd.spawn();
        crowd.advance_with(Time::from_millis(37), |_, _| {}).unwrap();
    }
    crowd
}

#[test]
fn a_record_shows_a_masked_overlay_on_the_body_beneath_it() {
    let blend = |base: &str, input: serde_json::Value, filter| serde_json::json!({"type": "blend2", "base": base, "input": input, "amount": 1, "filter": filter});
    let (upper, arm) = (
        serde_json::json!({"subtrees": {"chest": 1}}),
        serde_json::json!({"subtrees": {"upper_arm.R": 1}}),
    );
    let lower = serde_json::json!({"subtrees": {demo::ROOT_JOINT: 1, "chest": 0}});
    let roots = [
        blend("Run", "Attack".into(), &upper),
        // The filter has the first joint, so the overlay is what it leaves.
        blend("Attack", "Run".into(), &lower),
        // The mask is a product of two.
        blend("Run", blend("Run", "Attack".into(), &arm), &upper),
    ];
    let model = demo::model();
    for root in roots {
        let graph =
            GraphSource::parse(&serde_json::json!({"id": "g", "root": root}).to_string()).unwrap();
        let mut crowd = staggered(&open(Baker::new(&model).graph(graph)).graph("g").unwrap());
        for format in [MatrixFormat::Rows3x4, MatrixFormat::HalfRows3x4] {
            let [with, without] = misses(&mut crowd, format);
            assert!(with < 0.01 && without > 0.3, "{root}: {with} and {without}");
        }
    }
}

#[test]
#[ignore = "reads the corpus"]
fn a_far_fighter_swings_its_sword() {
    let graph = crate::army::army().graph("fighter").unwrap();
    let mut crowd = staggered(&graph);
    for instance in Vec::from_iter(crowd.instances()) {
        crowd.set(instance, graph.parameter("parameters/Attack/request").unwrap(), 1).unwrap();
        crowd.advance_with(Time::from_millis(30), |_, _| {}).unwrap();
    }
    crowd.advance_with(Time::from_millis(120), |_, _| {}).unwrap();
    let [with, without] = misses(&mut crowd, MatrixFormat::Rows3x4);
    println!("a joint is at most {with:.3} m out, and {without:.3} without the overlay");
    assert!(with < 0.25 * without);
}
