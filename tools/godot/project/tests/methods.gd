extends "case.gd"
## Parameters, states, players, transforms, sockets and tiers.


func test_parameters_are_set_for_all_for_one_or_from_an_array() -> void:
	var crowd := crowd_of(ROBOT, 3)
	crowd.set_parameter(SPEED, 0.25)
	crowd.set_instance_parameter(2, SPEED, 1)
	check_equal(crowd.get_parameters(SPEED), [0.25, 0.25, 1.0])
	crowd.set_parameters(SPEED, PackedFloat32Array([0, 0.5, 0.75]))
	check_equal(crowd.get_instance_parameter(1, SPEED), 0.5)
	crowd.set_parameters(GREET, PackedInt32Array([0, 1, 0]))
	crowd.set_instance_parameter(2, GREET, "fire")
	crowd.advance(TICK)
	for index: int in 3:
		check_equal(crowd.get_instance_parameter(index, "parameters/Greet/active"), index > 0)
	check(SPEED in crowd.get_parameter_list(), "the speed is not listed")


func test_an_instance_travels_or_starts() -> void:
	var crowd := crowd_of(ROBOT, 3)
	crowd.advance(TICK)
	crowd.travel(1, "Body/Cheer")
	crowd.start(2, "Body/Cheer")
	crowd.advance(TICK)
	var states := [crowd.get_state(0), crowd.get_state(1), crowd.get_state(2, "Body")]
	check_equal(states, [&"Move", &"Cheer", &"Cheer"])


func test_root_motion_moves_an_instance_the_way_it_faces() -> void:
	var crowd := crowd_of(ROBOT, 2)
	crowd.set_positions([Vector3.ZERO, Vector3(0, 0, 5)])
	crowd.set_headings([0, PI / 2])
	crowd.set_parameter(SPEED, 1.0)
	crowd.advance(1.0)
	check(crowd.get_positions()[1].is_equal_approx(Vector3(1.35, 0, 5)), "it did not walk along X")
	check(crowd.get_root_motion_positions()[0].is_equal_approx(Vector3(0, 0, 1.35)), "no motion")
	var buffer := crowd.get_transforms()
	crowd.set_instance_transform(1, Transform3D.IDENTITY)
	crowd.set_transforms(buffer)
	check_equal(crowd.get_instance_transform(1).origin.snappedf(0.01), Vector3(1.35, 0, 5))


func test_a_node_follows_a_bone() -> void:
	var crowd := crowd_of(ROBOT, 4)
	crowd.position = Vector3(10, 0, 0)
	var hat := Node3D.new()
	add_child(hat)
	crowd.attach(hat, 3, &"Head")
	crowd.advance(0.3)
	var head := crowd.get_bone_transform(3, &"Head")
	check(hat.global_transform.is_equal_approx(crowd.transform * head), "the hat is elsewhere")
	check(head.origin.distance_to(crowd.get_positions()[3] + Vector3.UP * 1.5) < 0.1, "no head")
	check_equal(crowd.get_bone_transforms(&"Head")[3 * 12 + 7], head.origin.y)
	hat.free()
	crowd.advance(0.3)


func test_a_character_with_only_a_player_idles_until_it_is_told() -> void:
	var robot := own_robot()
	robot.get_node("AnimationTree").free()
	var crowd := crowd_of(packed(robot), 2)
	check_equal(crowd.get_current_animation(0), "idle")
	crowd.play(1, "wave", 0.1)
	crowd.queue(1, "walk")
	crowd.advance(1.7)
	crowd.advance(TICK)
	check_equal(
		[crowd.get_current_animation(0), crowd.get_current_animation(1)], [&"idle", &"walk"]
	)
	crowd.stop(1)
	check_equal(crowd.get_current_animation(1), "")


func test_the_count_changes_without_disturbing_the_others() -> void:
	var crowd := crowd_of(ROBOT, 100)
	crowd.set_parameter(SPEED, 1.0)
	crowd.count = 2
	crowd.advance(TICK)
	crowd.count = 4
	check_equal(crowd.get_parameters(SPEED), [1.0, 1.0, 0.0, 0.0])
	crowd.count = 0
	crowd.advance(TICK)
	await get_tree().process_frame


func test_instances_are_culled_and_put_in_tiers() -> void:
	var crowd := crowd_of(ROBOT, 10)
	var positions := PackedVector3Array()
	for index: int in 10:
		positions.append(Vector3(0, 0, -10 - index if index < 7 else 100))
	crowd.set_positions(positions)
	crowd.near_count = 2
	crowd.middle_count = 3
	crowd.set_instance_active(0, false)
	add_child(Camera3D.new())
	for culling: bool in [true, false]:
		crowd.culling = culling
		await get_tree().process_frame
		await get_tree().process_frame
		check_equal(crowd.get_tier_counts(), Vector3i(2, 3, 1 if culling else 4))


func test_a_crowd_steps_by_itself_and_out_of_step() -> void:
	var crowd := ThrongCrowd.new()
	crowd.character = ROBOT
	crowd.spacing = 0
	add_child(crowd)
	var before := crowd.get_bone_transform(1, &"Head")
	await get_tree().create_timer(0.1).timeout
	check(crowd.get_bone_transform(1, &"Head") != before, "it stands still")
	check(crowd.get_bone_transform(1, &"Head") != crowd.get_bone_transform(2, &"Head"), "in step")


func test_value_tracks_can_be_read() -> void:
	var robot := own_robot()
	var player: AnimationPlayer = robot.get_node("AnimationPlayer")
	var idle := player.get_animation("idle")
	var track := idle.add_track(Animation.TYPE_VALUE)
	idle.track_set_path(track, ^".:process_priority")
	idle.track_insert_key(track, 0, 0)
	idle.track_insert_key(track, 1, 10)
	var crowd := crowd_of(packed(robot), 1)
	crowd.advance(0.5)
	check_equal(crowd.get_instance_property(0, ".:process_priority"), 5)
