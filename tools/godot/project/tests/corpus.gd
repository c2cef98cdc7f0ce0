extends RefCounted
## Public models, from the folder that THRONG_CORPUS names.


## A model under a tree that blends two of its clips, which loop.
static func blending(file: String, first: String, second: String) -> Node3D:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var path := OS.get_environment("THRONG_CORPUS").path_join("gltf").path_join(file)
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_EMBED_AS_UNCOMPRESSED
	if document.append_from_file(path, state) != OK:
		return null
	var model: Node3D = document.generate_scene(state)
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	var nodes := AnimationNodeBlendTree.new()
	nodes.add_node("mix", AnimationNodeBlend2.new())
	nodes.connect_node("output", 0, "mix")
	for clip: String in [first, second]:
		var node := AnimationNodeAnimation.new()
		node.animation = clip
		player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
		nodes.add_node(clip, node)
		nodes.connect_node("mix", 0 if clip == first else 1, clip)
	var tree := AnimationTree.new()
	tree.name = "AnimationTree"
	tree.tree_root = nodes
	tree.anim_player = ^"../AnimationPlayer"
	model.add_child(tree)
	return model
