extends Node3D
## The robots in the middle stand, cheer and wave. The others walk round them.

const SPEED := &"parameters/Body/Move/blend_position"
const GREET := &"parameters/Greet/request"
## How far from the middle robots stand still.
const INNER_RADIUS := 7.0

var _footsteps := 0

@onready var _crowd: ThrongCrowd = $Crowd
@onready var _ball: Node3D = $Ball
@onready var _status: Label = $Status


func _ready() -> void:
	var speeds := PackedFloat32Array()
	for position_of_one: Vector3 in _crowd.get_positions():
		speeds.append(0.0 if position_of_one.length() < INNER_RADIUS else 1.0)
	_crowd.set_parameters(SPEED, speeds)
	for index: int in range(0, speeds.count(0.0), 4):
		_crowd.travel(index, "Body/Cheer")
	_crowd.attach(_ball, 0, &"RightHand")
	_crowd.method_called.connect(_on_method_called)


func _process(_delta: float) -> void:
	var headings := PackedFloat32Array()
	for at: Vector3 in _crowd.get_positions():
		headings.append(0.0 if at.length() < INNER_RADIUS else atan2(at.z, -at.x))
	_crowd.set_headings(headings)
	for _greeting: int in 4:
		var index := randi_range(1, _crowd.count - 1)
		_crowd.set_instance_parameter(index, GREET, AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE)

	var tiers := _crowd.get_tier_counts()
	_status.text = (
		"%d near, %d middle, %d far; %d footsteps" % [tiers.x, tiers.y, tiers.z, _footsteps]
	)


func _on_method_called(_index: int, _target: NodePath, method: StringName, _with: Array) -> void:
	if method == &"footstep":
		_footsteps += 1
