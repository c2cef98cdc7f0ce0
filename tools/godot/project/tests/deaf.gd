extends Node3D
## Takes the robot's calls.


func footstep(_side: String) -> void:
	pass
