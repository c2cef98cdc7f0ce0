extends SceneTree
## Times whole frames of 2,000 characters that each blend two clips: as a crowd with all of them
## near, and as AnimationTrees with Skeleton3Ds. No camera looks, so poses are uploaded and nothing
## is drawn. With THRONG_CORPUS set to a folder, it also times two public characters.
##
## godot --path . --resolution 64x64 --disable-vsync --script tests/benchmark.gd

const Corpus := preload("corpus.gd")
const Case := preload("case.gd")
const COUNT := 2000
const TURNS := 3
const FRAMES := 15


func _initialize() -> void:
	await process_frame
	root.msaa_3d = Viewport.MSAA_DISABLED
	print("| Character | Empty frame, ms | Godot, ms | Throng, ms | Times as fast |\n|-|-|-|-|-|")
	var amount := &"parameters/mix/blend_amount"
	await _compare("The demo's robot", Case.ROBOT, Case.SPEED)
	if OS.has_environment("THRONG_CORPUS"):
		var case := Case.new()
		var library := "AnimationLibrary_Godot_Standard.gltf"
		var knight := case.packed(Corpus.blending("Knight.glb", "Walking_A", "Running_A"))
		var mannequin := case.packed(Corpus.blending(library, "Walk_Loop", "Jog_Fwd_Loop"))
		case.free()
		await _compare("The Knight", knight, amount)
		await _compare("The 53-joint rig", mannequin, amount)
	quit()


func _compare(title: String, character: PackedScene, parameter: StringName) -> void:
	var amounts := PackedFloat32Array()
	var originals := Node3D.new()
	for index: int in COUNT:
		amounts.append(randf_range(0.05, 0.95))
		var original := character.instantiate()
		var tree: AnimationTree = original.get_node("AnimationTree")
		tree.set(parameter, amounts[index])
		original.set_script(preload("deaf.gd"))
		originals.add_child(original)
	var crowd := ThrongCrowd.new()
	crowd.character = character
	crowd.count = COUNT
	crowd.near_count = COUNT
	crowd.set_parameters(parameter, amounts)

	var nothing := Node.new()
	var times: Array[PackedFloat64Array] = [[], [], []]
	for _turn: int in TURNS:
		var nodes: Array[Node] = [nothing, originals, crowd]
		for index: int in nodes.size():
			times[index].append_array(await _time_frames(nodes[index]))
	assert(crowd.get_tier_counts() == Vector3i(COUNT, 0, 0))
	var medians := times.map(_median)
	var row := [title] + medians + [medians[1] / medians[2]]
	print("| %s | %.2f | %.1f | %.2f | %.0f |" % row)
	for node: Node in [nothing, originals, crowd]:
		node.free()


## The milliseconds of some frames with a node in the tree, after a few to settle.
func _time_frames(node: Node) -> PackedFloat64Array:
	var times := PackedFloat64Array()
	root.add_child(node)
	for frame: int in range(-5, FRAMES):
		var start := Time.get_ticks_usec()
		await process_frame
		if frame >= 0:
			times.append((Time.get_ticks_usec() - start) / 1000.0)
	root.remove_child(node)
	return times


func _median(times: PackedFloat64Array) -> float:
	times.sort()
	return times[times.size() >> 1]
