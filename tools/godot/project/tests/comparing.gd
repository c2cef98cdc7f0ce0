extends "case.gd"
## Steps a crowd beside the scene that it was made from.

const MILLIMETRE := 0.001

var crowd: ThrongCrowd
var tree: AnimationTree
var skeleton: Skeleton3D


func begin(character: PackedScene) -> void:
	var original := original_of(character)
	tree = original.get_node("AnimationTree")
	skeleton = original.find_children("*", "Skeleton3D")[0]
	tree.advance(0)
	crowd = crowd_of(character, 3)
	crowd.spacing = 0
	crowd.apply_root_motion = false


func set_both(path: StringName, value: Variant) -> void:
	tree.set(path, value)
	crowd.set_instance_parameter(1, path, value)


func step_both(ticks: int) -> void:
	for _tick: int in ticks:
		tree.advance(TICK)
		crowd.advance(TICK)


## How far Godot has any bone, or any point a hand's breadth from one, from where the crowd has it.
## With a second skeleton, Godot's point is half-way between the two.
func distance(second := skeleton) -> float:
	var farthest := 0.0
	for bone: int in skeleton.get_bone_count():
		var theirs := skeleton.global_transform * skeleton.get_bone_global_pose(bone)
		var seconds := second.global_transform * second.get_bone_global_pose(bone)
		var ours := crowd.get_bone_transform(1, skeleton.get_bone_name(bone))
		for axis: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
			var point := axis * 0.1 / theirs.basis.get_scale().x
			var middle := (theirs * point).lerp(seconds * point, 0.5)
			farthest = maxf(farthest, middle.distance_to(ours * point))
	return farthest


func check_match(ticks: int, what: String) -> void:
	var farthest := 0.0
	for _tick: int in ticks:
		step_both(1)
		farthest = maxf(farthest, distance())
	print("    %s: %.3f mm" % [what, farthest / MILLIMETRE])
	check(farthest <= MILLIMETRE, "%s is %.2f mm out" % [what, farthest / MILLIMETRE])
