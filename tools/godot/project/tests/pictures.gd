extends "picturing.gd"
## The robot, in several materials and with a skinned cloak, against Godot's own picture of it.

const STRIPES := """shader_type spatial;
render_mode %s;
uniform vec3 ink : source_color;
varying float height;
// void vertex() {
void vertex() { VERTEX += NORMAL * 0.02; height = VERTEX.y; }
void fragment() { ALBEDO = ink * (0.6 + 0.4 * sin(height * 6.0)); }
"""


func test_meshes_that_hang_from_bones() -> void:
	await check_pictures(ROBOT, SPEED, 1.8)


func test_eight_weights_and_a_standard_material_with_textures() -> void:
	var material := StandardMaterial3D.new()
	var texture := GradientTexture2D.new()
	texture.gradient = Gradient.new()
	texture.gradient.colors = [Color(1, 0.5, 1, 0), Color(0.2, 0.6, 0.9, 1)]
	material.albedo_texture = texture
	material.roughness_texture = texture
	material.roughness_texture_channel = BaseMaterial3D.TEXTURE_CHANNEL_GREEN
	# In the Compatibility renderer, Godot's own skinning turns a normal map's light the wrong way.
	material.normal_enabled = RenderingServer.get_current_rendering_method() != "gl_compatibility"
	material.normal_texture = texture
	material.rim_enabled = true
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.uv1_scale = Vector3(3, 1, 1)
	await check_pictures(_cloaked(material), SPEED, 1.8)


func test_a_shader_with_its_own_vertex_function() -> void:
	await check_pictures(_cloaked(_striped("blend_mix")), SPEED, 1.8)


func test_a_shader_in_world_coordinates_with_an_outline_pass() -> void:
	var material := _striped("world_vertex_coords")
	var outline := StandardMaterial3D.new()
	outline.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	outline.cull_mode = BaseMaterial3D.CULL_FRONT
	outline.grow = true
	outline.grow_amount = 0.06
	material.next_pass = outline
	await check_pictures(_cloaked(material), SPEED, 1.8)


func _striped(mode: String) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = STRIPES % mode
	material.set_shader_parameter("ink", Color.GREEN)
	return material


## The robot in a tube, which goes from following a thigh to following the chest.
func _cloaked(material: Material) -> PackedScene:
	var robot := own_robot()
	var skeleton: Skeleton3D = robot.get_node("Skeleton3D")
	var tube := CylinderMesh.new()
	tube.height = 1.2
	tube.top_radius = 0.3
	var arrays := tube.get_mesh_arrays()
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var bones := PackedInt32Array()
	var weights := PackedFloat32Array()
	for index: int in vertices.size():
		var share := clampf(vertices[index].y / tube.height + 0.5, 0, 1)
		vertices[index].y += 0.9
		bones.append_array(
			[0, 0, 0, 0, 0, skeleton.find_bone("Chest"), 0, skeleton.find_bone("LeftThigh")]
		)
		weights.append_array([0, 0, 0, 0, 0, share, 0, 1 - share])
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	var mesh := ArrayMesh.new()
	var flags := Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
	var cloak := MeshInstance3D.new()
	cloak.mesh = mesh
	cloak.material_override = material
	cloak.skeleton = ^".."
	skeleton.add_child(cloak)
	return packed(robot)
