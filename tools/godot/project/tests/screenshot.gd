extends SceneTree
## Saves a picture of the demo, after a second of it.
##
## godot --path . --fixed-fps 10 --script tests/screenshot.gd -- FILE


func _initialize() -> void:
	var demo: PackedScene = load("res://demo/square.tscn")
	root.add_child(demo.instantiate())
	for _frame: int in 10:
		await RenderingServer.frame_post_draw
	quit(root.get_texture().get_image().save_png(OS.get_cmdline_user_args()[0]))
