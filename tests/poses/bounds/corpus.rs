//! Public characters, whose vertices are read here without the importers.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use glam::{DVec3, Mat4, Vec3};
use throng::{Archive, Crowd, Palette};
use throng_bake::model::Track;
use throng_bake::{GraphSource, Imported, RootAxes, import};

use super::trial::{self, Mesh, Vertex};
use crate::harness::corpus;

const UAL: &str = "gltf/AnimationLibrary_Godot_Standard.gltf";

fn bake(imported: &Imported, graph: Option<&str>) -> Archive {
    let graph = graph.map(|text| GraphSource::parse(text).unwrap());
    let baker = graph.into_iter().fold(imported.baker().tolerance(0.001), |it, g| it.graph(g));
    Archive::from_bytes(&baker.bake().unwrap().bytes).unwrap()
}

fn gltf_meshes(path: &Path, archive: &Archive) -> Vec<Mesh> {
    let file = gltf::Gltf::from_slice_without_validation(&fs::read(path).unwrap()).unwrap();
    let buffer = file.blob.clone().unwrap_or_else(|| fs::read(path.with_extension("bin")).unwrap());
    let names =
        |node: &gltf::Node<'_>| [format!("#{}", node.index()), node.name().unwrap_or("").into()];
    // The joint that a node hangs from, and the way from there.
    let anchor = |node: &gltf::Node<'_>| {
        let (mut index, mut offset) = (node.index(), Mat4::IDENTITY);
        loop {
            let node = file.nodes().nth(index)?;
            // A name that a mesh shares with a bone is the bone's.
            let mut bones = file.skins().flat_map(|skin| skin.joints());
            let is_taken = bones.any(|bone| bone.index() != index && bone.name() == node.name());
            let own = &names(&node)[..if is_taken { 1 } else { 2 }];
            if let Some(joint) = own.iter().find_map(|name| archive.joint(name).ok()) {
                return Some((joint, offset));
            }
            offset = Mat4::from_cols_array_2d(&node.transform().matrix()) * offset;
            index =
                file.nodes().position(|it| it.children().any(|child| child.index() == index))?;
        }
    };

    let mut meshes = Vec::new();
    for (node, mesh) in file.nodes().filter_map(|node| Some((node.clone(), node.mesh()?))) {
        let set = archive.morph_sets().find(|set| names(&node).iter().any(|name| name == set.name));
        let mut vertices = Vec::new();
        for primitive in mesh.primitives() {
            let (reader, first) = (primitive.reader(|_| Some(&buffer)), vertices.len());
            vertices.extend(reader.read_positions().unwrap().map(|position| Vertex {
                position: Vec3::from(position).into(),
                weights: vec![(0, 1.0)],
                morphs: Vec::new(),
            }));
            if let (Some(joints), Some(weights)) = (reader.read_joints(0), reader.read_weights(0)) {
                let bindings = joints.into_u16().zip(weights.into_f32());
                for (vertex, (joints, weights)) in vertices[first..].iter_mut().zip(bindings) {
                    let total = f64::from(weights.iter().sum::<f32>());
                    let weights = weights.map(|weight| f64::from(weight) / total);
                    vertex.weights = joints.map(usize::from).into_iter().zip(weights).collect();
                }
            }
            let channels = set.iter().flat_map(|set| set.targets.clone());
            for (channel, (offsets, ..)) in channels.zip(reader.read_morph_targets()) {
                for (vertex, offset) in vertices[first..].iter_mut().zip(offsets.unwrap()) {
                    vertex.morphs.push((channel, Vec3::from(offset).into()));
                }
            }
        }
        let palette = match node.skin() {
            Some(skin) => Palette::skin(archive, skin.index()),
            None => Palette::new(archive, [anchor(&node).unwrap()]),
        };
        meshes.push(Mesh { palette: palette.unwrap(), vertices });
    }
    meshes
}

fn fbx_meshes(path: &Path, archive: &Archive) -> Vec<Mesh> {
    let scene = ufbx::load_memory(&fs::read(path).unwrap(), Default::default()).unwrap();
    let skinned = scene.meshes.iter().filter_map(|mesh| Some((mesh, mesh.skin_deformers.first()?)));
    let mesh = |(index, (mesh, skin)): (usize, (&ufbx::Mesh, &ufbx::Ref<ufbx::SkinDeformer>))| {
        let mut vertices = Vec::from_iter(mesh.vertices.iter().map(|at| Vertex {
            position: DVec3::new(at.x, at.y, at.z) * scene.settings.unit_meters,
            weights: Vec::new(),
            morphs: Vec::new(),
        }));
        for (slot, cluster) in skin.clusters.iter().enumerate() {
            for (&vertex, &weight) in cluster.vertices.iter().zip(cluster.weights.iter()) {
                vertices[vertex as usize].weights.push((slot, weight));
            }
        }
        for Vertex { weights, .. } in &mut vertices {
            let total: f64 = weights.iter().map(|pull| pull.1).sum();
            weights.iter_mut().for_each(|pull| pull.1 /= total);
        }
        Mesh { palette: Palette::skin(archive, index).unwrap(), vertices }
    };
    skinned.map(|(mesh, skin)| (&**mesh, skin)).enumerate().map(mesh).collect()
}

#[test]
#[ignore = "reads the corpus"]
fn every_skinned_vertex_stays_inside_under_random_blends() {
    let mut rng = Rng::with_seed(8);
    for file in [
        UAL,
        "gltf/Knight.glb",
        "gltf/mannequiny.glb",
        "gltf/platformer_player.glb",
        "gltf/RobotExpressive.glb",
        "gltf/CesiumMan.glb",
        "gltf/RiggedFigure.glb",
        "gltf/Fox.glb",
        "fbx/maya_kenney_character_7700_binary.fbx",
        "fbx/maya_game_sausage_7500_ascii_combined.fbx",
        "fbx/max_transformed_skin_7500_binary.fbx",
        "fbx/blender_279_sausage_7400_binary.fbx",
    ] {
        let (path, imported) = (corpus(file), import(&[corpus(file)]).unwrap());
        let layered = trial::layered_graph(&imported.model, &mut rng).to_string();
        let archive = bake(&imported, Some(&layered));
        let read = if file.ends_with("fbx") { fbx_meshes } else { gltf_meshes };
        let (meshes, graph) = (read(&path, &archive), archive.graph("layered").unwrap());
        let clips = Vec::from_iter(archive.clips().map(|clip| clip.id));

        let blended = trial::layers(&archive, &clips, &meshes, &mut rng, 500);
        let layered = trial::graph(&graph, &meshes, &mut rng, 12);
        let bounds = [archive.bounds(clips.clone()).unwrap(), graph.bounds()];
        let looseness = [blended, layered].into_iter().zip(bounds).map(|(seen, bounds)| {
            assert!(bounds.covers_skin, "{file}");
            seen.assert_inside(&bounds, file);
            seen.looseness(&bounds)
        });
        println!("{file}: all clips and a layered graph: {:.2?}", Vec::from_iter(looseness));
        // One clip has the tightest bounds, so it is the hardest on the measuring of the meshes.
        for &clip in &clips {
            let seen = trial::layers(&archive, &[clip], &meshes, &mut rng, 12);
            seen.assert_inside(&archive.bounds([clip]).unwrap(), (file, clip));
        }
    }
}

#[test]
#[ignore = "reads the corpus"]
fn the_heros_bounds_are_tight() {
    let (mut imported, mut rng) = (import(&[corpus(UAL)]).unwrap(), Rng::with_seed(1));
    imported.root_motion = Some(("root".into(), RootAxes::ALL));
    let archive = bake(&imported, Some(include_str!("../../../benches/hero.json")));
    let (meshes, graph) = (gltf_meshes(&corpus(UAL), &archive), archive.graph("hero").unwrap());

    let of_clips = |names: &[&str], rng: &mut Rng| {
        let clips = Vec::from_iter(names.iter().map(|name| archive.clip(name).unwrap()));
        (
            archive.bounds(clips.clone()).unwrap(),
            trial::layers(&archive, &clips, &meshes, rng, 1000),
        )
    };
    for (case, limit, (bounds, seen)) in [
        ("walking", 1.35, of_clips(&["Idle_Loop", "Walk_Loop"], &mut rng)),
        (
            "all gaits",
            1.4,
            of_clips(&["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"], &mut rng),
        ),
        ("the graph", 1.85, (graph.bounds(), trial::graph(&graph, &meshes, &mut rng, 40))),
    ] {
        seen.assert_inside(&bounds, case);
        let [volume, radius] = seen.looseness(&bounds);
        println!("{case}: {bounds:.2?}: volume × {volume:.2}, radius × {radius:.2}");
        assert!(radius < limit, "{case}");
    }
    println!("the crowd: {:.2?}", Crowd::new(&graph).bounds());
}

#[test]
#[ignore = "reads the corpus"]
fn meshopt_vertices_are_measured_and_draco_ones_are_admitted_to_be_unknown() {
    let at_rest = |file: &str| {
        let mut imported = import(&[corpus(file)]).unwrap();
        imported.model.clips.clear();
        bake(&imported, None).bounds([]).unwrap()
    };
    let [plain, packed] = ["gltf/Knight.glb", "gltf/Knight_meshopt.glb"].map(at_rest);
    let agree = plain.min.abs_diff_eq(packed.min, 0.01) && plain.max.abs_diff_eq(packed.max, 0.01);
    assert!(packed.covers_skin && agree, "{plain:?} and {packed:?}");
    assert!(!at_rest("gltf/RobotExpressive_draco.glb").covers_skin);
}

/// Each joint that ignores its parent's scale has one above it that scales by the inverse.
#[test]
#[ignore = "reads the corpus"]
fn scale_and_its_compensation_count_apart() {
    let path = corpus("fbx/maya_game_sausage_7500_ascii_combined.fbx");
    let mut imported = import(&[&path]).unwrap();
    let looseness = |imported: &Imported| {
        let archive = bake(imported, None);
        let clips = Vec::from_iter(archive.clips().map(|clip| clip.id));
        let meshes = fbx_meshes(&path, &archive);
        let seen = trial::layers(&archive, &clips, &meshes, &mut Rng::with_seed(0), 500);
        seen.looseness(&archive.bounds(clips).unwrap())
    };
    let scaled = looseness(&imported);
    for clip in &mut imported.model.clips {
        clip.tracks.retain(|track| !matches!(track, Track::Scale(..)));
    }
    let unscaled = looseness(&imported);
    println!("volume and radius: × {scaled:.2?}, and with no scale × {unscaled:.2?}");
    assert!(scaled[0] < 90.0 && unscaled[0] < 9.0);
}

#[test]
#[ignore = "reads the corpus"]
fn the_armys_bounds_are_within_half_again_of_its_reach() {
    let archive = bake(&import(&[corpus("../army/knight.json")]).unwrap(), None);
    let mut meshes = gltf_meshes(&corpus("gltf/Knight.glb"), &archive);
    for mesh in &mut meshes {
        mesh.vertices = std::mem::take(&mut mesh.vertices).into_iter().step_by(7).collect();
    }
    for graph in archive.graphs() {
        let (seen, bounds) = (trial::played(&graph, &meshes), graph.bounds());
        seen.assert_inside(&bounds, graph.id());
        let [volume, radius] = seen.looseness(&bounds);
        println!("{}: {bounds:.2?}: volume × {volume:.2}, radius × {radius:.2}", graph.id());
        let played = Crowd::new(&graph).played_bounds(&mut throng::PlayedBounds::new());
        assert_eq!(played, bounds);
        assert!(radius < 1.5, "{}", graph.id());
    }
}
