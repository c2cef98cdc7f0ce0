extends "comparing.gd"
## Public characters' bones, against those of Godot's own AnimationTree.

const Corpus := preload("corpus.gd")
const AMOUNT := &"parameters/mix/blend_amount"


func test_the_knight_matches() -> void:
	_check_both_clips(Corpus.blending("Knight.glb", "Walking_A", "Running_A"))


func test_the_53_joint_rig_matches() -> void:
	var file := "AnimationLibrary_Godot_Standard.gltf"
	_check_both_clips(Corpus.blending(file, "Walk_Loop", "Jog_Fwd_Loop"))


## Godot's blend of rotations depends on the order of its inputs. The crowd's lies between them.
func test_an_even_blend_is_nearer_to_godot_than_godot_is_to_itself() -> void:
	begin(packed(Corpus.blending("Knight.glb", "Walking_A", "Running_A")))
	var swapped := original_of(packed(Corpus.blending("Knight.glb", "Running_A", "Walking_A")))
	var other_tree: AnimationTree = swapped.get_node("AnimationTree")
	var other: Skeleton3D = swapped.find_children("*", "Skeleton3D")[0]
	other_tree.advance(0)
	other_tree.set(AMOUNT, 0.5)
	set_both(AMOUNT, 0.5)
	var ours := 0.0
	var own := 0.0
	for _tick: int in 120:
		step_both(1)
		other_tree.advance(TICK)
		for bone: int in skeleton.get_bone_count():
			var at := skeleton.get_bone_global_pose(bone).origin
			var name_of_bone := skeleton.get_bone_name(bone)
			ours = maxf(ours, at.distance_to(crowd.get_bone_transform(1, name_of_bone).origin))
			own = maxf(own, at.distance_to(other.get_bone_global_pose(bone).origin))
	print("    %.1f mm from Godot, which is %.1f mm from itself" % [ours * 1000, own * 1000])
	check(ours < own, "the blend is further from Godot's than its other order is")


func _check_both_clips(model: Node3D) -> void:
	begin(packed(model))
	for amount: float in [0.0, 1.0]:
		set_both(AMOUNT, amount)
		# A step that ends just on a loop's seam may fall on either side of it in Godot.
		tree.advance(TICK / 7)
		crowd.advance(TICK / 7)
		check_match(100, "clip %d" % amount)
