extends "comparing.gd"
## The robot's bones, against those of Godot's own AnimationTree.


func test_bones_match_in_each_clip() -> void:
	begin(ROBOT)
	check_match(130, "idle")
	set_both(SPEED, 1.0)
	check_match(130, "walk")
	check(crowd.get_bone_transform(0, &"Head") != crowd.get_bone_transform(1, &"Head"), "all walk")


## Godot's blend of rotations depends on the order of its inputs.
func test_an_even_blend_is_half_way_between_godots_two_orders() -> void:
	begin(ROBOT)
	var swapped := original_of(packed(own_robot()))
	var other_tree: AnimationTree = swapped.get_node("AnimationTree")
	other_tree.tree_root = other_tree.tree_root.duplicate(true)
	var body: AnimationNodeStateMachine = other_tree.tree_root.call("get_node", &"Body")
	var space: AnimationNodeBlendSpace1D = body.get_node(&"Move")
	var first := space.get_blend_point_node(0)
	space.set_blend_point_node(0, space.get_blend_point_node(1))
	space.set_blend_point_node(1, first)
	other_tree.advance(0)
	other_tree.set(SPEED, 0.5)
	set_both(SPEED, 0.5)
	var other: Skeleton3D = swapped.find_children("*", "Skeleton3D")[0]
	var farthest := 0.0
	for _tick: int in 130:
		step_both(1)
		other_tree.advance(TICK)
		farthest = maxf(farthest, distance(other))
	print("    %.3f mm" % (farthest / MILLIMETRE))
	check(farthest <= MILLIMETRE, "the blend is %.2f mm out" % (farthest / MILLIMETRE))


func test_bones_match_under_a_filtered_one_shot() -> void:
	begin(ROBOT)
	set_both(SPEED, 1.0)
	# Godot spends the step that fires a shot on its reset.
	tree.set(GREET, AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE)
	step_both(1)
	crowd.set_instance_parameter(1, GREET, AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE)
	step_both(17)
	check_match(55, "waving")
	step_both(30)
	check_match(30, "after waving")


func test_bones_match_after_a_travel() -> void:
	begin(ROBOT)
	var playback: AnimationNodeStateMachinePlayback = tree.get("parameters/Body/playback")
	playback.travel(&"Cheer")
	# Godot shows a travel two steps later.
	step_both(2)
	crowd.travel(1, "Body/Cheer")
	step_both(17)
	check_match(100, "cheering")


func test_root_motion_matches() -> void:
	begin(ROBOT)
	set_both(SPEED, 0.75)
	for _tick: int in 130:
		step_both(1)
		var theirs := tree.get_root_motion_position()
		var gap := crowd.get_root_motion_position(1).distance_to(theirs)
		check(theirs.z > 0.01 and gap < 0.00001, "root motion is %f out" % gap)
