extends SceneTree
## Runs each method whose name begins with "test_", in the files that are named.
##
## godot --headless --path . --script tests/run.gd -- bones methods mistakes signals

const Case := preload("case.gd")


func _initialize() -> void:
	await process_frame
	var failures := 0
	var count := 0
	for file: String in OS.get_cmdline_user_args():
		var script: GDScript = load("res://tests/%s.gd" % file)
		failures += 0 if script and script.can_instantiate() else 1
		for method: Dictionary in script.get_script_method_list():
			var name: String = method["name"]
			if name.begins_with("test_"):
				var case: Case = script.new()
				var faults: PackedStringArray = await case.run(root, name)
				print("%s %s: %s" % ["FAILED" if faults else "ok", file, name])
				if faults:
					print("    ", "\n    ".join(faults))
				failures += 1 if faults else 0
				count += 1
	print("%d of %d tests failed" % [failures, count])
	quit(1 if failures or count == 0 else 0)
