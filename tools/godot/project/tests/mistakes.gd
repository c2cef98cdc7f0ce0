extends "case.gd"
## Each mistake is one error that names its cause, and changes nothing.


func test_wrong_arguments_are_named() -> void:
	var crowd := crowd_of(ROBOT, 2)
	var mistakes := {
		"no instance 2 in a crowd of 2": crowd.travel.bind(2, "Body/Cheer"),
		"no instance -1": crowd.get_bone_transform.bind(-1, &"Head"),
		'"Body/Cheer"': crowd.travel.bind(0, "Body/Chear"),
		'"Head"': crowd.get_bone_transforms.bind(&"Haed"),
		"parameters/Body/Move/blend_position":
		crowd.set_parameter.bind("parameters/Move/blend_position", 1),
		"expected a float, found Vector2": crowd.set_parameter.bind(SPEED, Vector2.ONE),
		"not finite": crowd.set_parameter.bind(SPEED, NAN),
		"a number is not finite": crowd.set_positions.bind([Vector3.ONE, Vector3.INF]),
		"3 entries, and a crowd of 2 needs 2": crowd.set_parameters.bind(SPEED, [1.0, 1.0, 1.0]),
		"needs 24": crowd.set_transforms.bind([1.0]),
		"expected a PackedFloat32Array": crowd.set_parameters.bind(SPEED, 1.0),
		"the request 7 is not 0 to 3": crowd.set_parameter.bind(GREET, 7),
		"set `animation`": crowd.play.bind(0, "walk"),
		"the node is null": crowd.attach.bind(null, 0, &"Head"),
		"property": crowd.get_instance_property.bind(0, "Head:size"),
		"from zero to a day": crowd.advance.bind(-1.0),
	}
	for words: String in mistakes:
		var mistake: Callable = mistakes[words]
		mistake.call()
		expect_error(words)
	check_equal(crowd.get_parameters(SPEED), [0.0, 0.0])
	check_equal(crowd.get_positions()[0], Vector3.ZERO)


func test_a_crowd_with_no_character_says_so_only_when_asked() -> void:
	var crowd := ThrongCrowd.new()
	add_child(crowd)
	await get_tree().process_frame
	crowd.advance(TICK)
	expect_error("it has no character")


func test_a_bad_property_is_named_once_and_can_be_mended() -> void:
	var crowd := crowd_of(packed(Node3D.new()), 2)
	var mistakes := {
		"no animations and no skeleton": func() -> void: pass,
		'"walk"': func() -> void: _set_all(crowd, {"character": ROBOT, "animation": &"wakl"}),
		"the limit is 1000000":
		func() -> void: _set_all(crowd, {"animation": &"walk", "count": 1 << 40}),
		"the count is negative": func() -> void: crowd.count = -1,
		"spacing": func() -> void: _set_all(crowd, {"count": 1, "spacing": NAN}),
	}
	for words: String in mistakes:
		var mistake: Callable = mistakes[words]
		mistake.call()
		for _frame: int in 3:
			await get_tree().process_frame
		expect_error(words)
	crowd.spacing = 1
	check_equal(crowd.get_current_animation(0), "walk")


func test_a_bad_count_or_mode_leaves_the_crowd_as_it_was() -> void:
	var crowd := crowd_of(ROBOT, 2)
	crowd.set_parameter(SPEED, 1.0)
	crowd.count = -1
	check_equal(crowd.get_parameters(SPEED), [1.0, 1.0])
	expect_error("the count is negative")
	crowd.set("step_mode", 3)
	expect_error("step_mode is 3")
	check_equal(crowd.step_mode, ThrongCrowd.STEP_MANUAL)


func _set_all(crowd: ThrongCrowd, properties: Dictionary) -> void:
	for property: String in properties:
		crowd.set(property, properties[property])
