extends "case.gd"
## Method and audio tracks, ends and changes of state.

var _heard: Array = []


func test_calls_wait_for_the_end_of_the_frame_unless_they_are_immediate() -> void:
	var crowd := _walkers(ROBOT)
	crowd.method_called.connect(_hear)
	crowd.advance(0.1)
	check_equal(_heard, [])
	await get_tree().process_frame
	check_equal(_heard, [[1, ^".", &"footstep", ["left"]]])
	crowd.event_mode = ThrongCrowd.EVENTS_IMMEDIATE
	crowd.advance(0.5)
	check_equal(_heard.back(), [1, ^".", &"footstep", ["right"]])


func test_a_sound_starts_and_stops() -> void:
	var robot := own_robot()
	var sound := AudioStreamWAV.new()
	var samples := PackedByteArray()
	samples.resize(sound.mix_rate / 5)
	sound.data = samples
	var player: AnimationPlayer = robot.get_node("AnimationPlayer")
	var walk := player.get_animation("walk")
	var track := walk.add_track(Animation.TYPE_AUDIO)
	walk.track_set_path(track, ^"Voice")
	walk.audio_track_insert_key(track, 0.25, sound)

	var crowd := _walkers(packed(robot))
	crowd.event_mode = ThrongCrowd.EVENTS_IMMEDIATE
	crowd.audio_started.connect(_hear)
	crowd.audio_stopped.connect(_hear)
	crowd.advance(0.25)
	var started: Array = _heard.pop_back()
	check_equal(started, [1, ^"Voice", sound, started[3], 1.0, 0.0])
	crowd.advance(0.15)
	check_equal(_heard, [])
	crowd.advance(0.1)
	check_equal(_heard, [[started[3]]])

	crowd.advance(walk.length - 0.2)
	started = _heard.pop_back()
	crowd.reload()
	crowd.flush_events()
	check_equal(_heard.back(), [started[3]])


func test_ends_and_changes_of_state_are_told() -> void:
	var crowd := crowd_of(ROBOT, 1)
	crowd.advance(TICK)
	crowd.state_changed.connect(_hear)
	crowd.animation_finished.connect(_hear)
	crowd.travel(0, "Body/Cheer")
	crowd.set_parameter(GREET, AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE)
	for _tick: int in 100:
		crowd.advance(TICK)
	crowd.flush_events()
	check_equal(_heard, [[0, &"Body/Move", &"Body/Cheer"], [0, &"wave"]])


func test_a_handler_may_steer_shrink_or_free_the_crowd() -> void:
	var steer := func(crowd: ThrongCrowd) -> void: crowd.travel(0, "Body/Cheer")
	var shrink := func(crowd: ThrongCrowd) -> void: crowd.count = 0
	var remove := func(crowd: ThrongCrowd) -> void: crowd.queue_free()
	for change: Callable in [steer, shrink, remove]:
		var crowd := crowd_of(ROBOT, 3)
		crowd.event_mode = ThrongCrowd.EVENTS_IMMEDIATE
		crowd.set_parameter(SPEED, 1.0)
		crowd.method_called.connect(_hear)
		crowd.method_called.connect(change.bind(crowd).unbind(4))
		_heard.clear()
		crowd.advance(0.1)
		check_equal(_heard.size(), 1 if change == shrink else 3)


## A crowd of two, of which the second walks.
func _walkers(character: PackedScene) -> ThrongCrowd:
	var crowd := crowd_of(character, 2)
	crowd.set_instance_parameter(1, SPEED, 1.0)
	return crowd


func _hear(...arguments: Array) -> void:
	_heard.append(arguments)
