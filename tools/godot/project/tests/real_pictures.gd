extends "picturing.gd"
## Public characters, against Godot's own pictures of them.

const Corpus := preload("corpus.gd")
const AMOUNT := &"parameters/mix/blend_amount"


func test_the_knight() -> void:
	var knight := Corpus.blending("Knight.glb", "Walking_A", "Running_A")
	await check_pictures(packed(knight), AMOUNT, 2.6)


func test_a_robot_of_moving_parts() -> void:
	var robot := Corpus.blending("RobotExpressive.glb", "Walking", "Running")
	await check_pictures(packed(robot), AMOUNT, 5.0)
