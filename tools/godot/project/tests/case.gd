extends Node3D
## One test, which fails on a check or on any error that it does not expect.

const ROBOT := preload("res://demo/robot.tscn")
const SPEED := &"parameters/Body/Move/blend_position"
const GREET := &"parameters/Greet/request"
const TICK := 1.0 / 60


class Errors:
	extends Logger
	var messages := PackedStringArray()

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notify: bool,
		type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if type != ERROR_TYPE_WARNING:
			messages.append(code + " " + rationale)


var _errors := Errors.new()
var _faults := PackedStringArray()


func run(root: Window, test: String) -> PackedStringArray:
	OS.add_logger(_errors)
	root.add_child(self)
	await call(test)
	await root.get_tree().process_frame
	OS.remove_logger(_errors)
	get_parent().remove_child(self)
	queue_free()
	return _faults + _errors.messages


func check(holds: bool, what: String) -> void:
	if not holds:
		_faults.append(what)


func check_equal(found: Variant, expected: Variant) -> void:
	check(str(found) == str(expected), "%s is not %s" % [found, expected])


## Checks that there has been just one error since the last, and that it has these words.
func expect_error(words: String) -> void:
	var found := _errors.messages
	check(found.size() == 1 and words in found[0], "%s is not one error with: %s" % [found, words])
	_errors.messages = PackedStringArray()


## A crowd that is stepped by hand, whose instances all start alike.
func crowd_of(character: PackedScene, count: int) -> ThrongCrowd:
	var crowd := ThrongCrowd.new()
	crowd.character = character
	crowd.count = count
	crowd.desync = false
	crowd.step_mode = ThrongCrowd.STEP_MANUAL
	add_child(crowd)
	return crowd


## An instance of a scene, whose mixers are stepped by hand and call no methods.
func original_of(character: PackedScene) -> Node3D:
	var original: Node3D = character.instantiate()
	for mixer: AnimationMixer in original.find_children("*", "AnimationMixer"):
		mixer.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	original.set_script(preload("deaf.gd"))
	add_child(original)
	return original


## Packs a node and all below it, and frees them.
func packed(top: Node) -> PackedScene:
	for node: Node in top.find_children("*", "", true, false):
		node.owner = node.owner if node.owner else top
	var scene := PackedScene.new()
	check(scene.pack(top) == OK, "the scene cannot be packed")
	top.free()
	return scene


## A copy of the robot that shares no resource with it.
func own_robot() -> Node3D:
	var mode := ResourceLoader.CACHE_MODE_IGNORE_DEEP
	var scene: PackedScene = ResourceLoader.load(ROBOT.resource_path, "", mode)
	return scene.instantiate()
