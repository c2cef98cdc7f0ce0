extends "case.gd"
## Draws a crowd of one, and then the scene that it was made from, in the same pose.

const SIZE := Vector2i(256, 256)
## The most pixels that may differ visibly, as a share of those that the character covers.
const MOST_DIFFERENT := 0.01

var _viewport := SubViewport.new()


func check_pictures(character: PackedScene, parameter: StringName, height: float) -> void:
	_set_stage(height)
	var empty := await _picture()
	var crowd := crowd_of(character, 1)
	crowd.apply_root_motion = false
	crowd.set_instance_transform(0, Transform3D(Basis(Vector3.UP, 0.6)))
	crowd.set_parameter(parameter, 1.0)
	crowd.advance(0.3)
	var ours := await _picture()
	crowd.near_count = 0
	crowd.middle_count = 0
	var far := await _picture()
	crowd.hide()

	var original := original_of(character)
	var tree: AnimationTree = original.get_node("AnimationTree")
	original.rotate_y(0.6)
	tree.set(parameter, 1.0)
	tree.advance(0)
	tree.advance(0.3)
	var theirs := await _picture()
	var covered := _different(theirs, empty)
	print("    %d of %d pixels differ" % [_different(ours, theirs), covered])
	check(covered > 2000, "the original covers only %d pixels" % covered)
	check(_different(ours, theirs) <= covered * MOST_DIFFERENT, "the crowd looks different")
	check(_different(far, theirs) <= covered * MOST_DIFFERENT, "the far tier looks different")


func _set_stage(height: float) -> void:
	_viewport.size = SIZE
	_viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(_viewport)
	var camera := Camera3D.new()
	camera.position = Vector3(0, 0.5, 0.9) * height
	_viewport.add_child(camera)
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.6, -0.5, 0)
	add_child(sun)


func _picture() -> Image:
	for _frame: int in 3:
		await RenderingServer.frame_post_draw
	return _viewport.get_texture().get_image()


func _different(first: Image, second: Image) -> int:
	var count := 0
	for y: int in SIZE.y:
		for x: int in SIZE.x:
			var gap := first.get_pixel(x, y) - second.get_pixel(x, y)
			count += 1 if Vector3(gap.r, gap.g, gap.b).length() > 0.03 else 0
	return count
