extends SceneTree
## Lists the files that a scene needs and then, unless the job is "list", resolves it.
##
## godot --headless --script main.gd -- JOB SCENE

const Resolver := preload("resolver.gd")
const StandIns := preload("stand_ins.gd")


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	_store("dependencies.json", JSON.stringify(_dependencies(arguments[1])))
	if arguments[0] != "list":
		var stand_ins := StandIns.new()
		ResourceLoader.add_resource_format_loader(stand_ins, true)
		_resolve(load(arguments[1]))
		ResourceLoader.remove_resource_format_loader(stand_ins)
	quit()


func _resolve(loaded: Resource) -> void:
	var scene := loaded as PackedScene
	if scene:
		var top := scene.instantiate()
		if top:
			_store("resolved.txt", Resolver.new().scene(top, false))
			top.free()
	elif loaded:
		_store("resolved.txt", Resolver.new().resource(loaded))


func _dependencies(scene: String) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	var seen := {}
	var waiting := PackedStringArray([scene])
	var next := 0
	while next < waiting.size():
		for entry: String in ResourceLoader.get_dependencies(waiting[next]):
			if seen.has(entry):
				continue
			seen[entry] = true
			# An entry is a path, or else a uid, a type and a path.
			var parts := entry.split("::")
			var uid := parts[0] if parts[0].begins_with("uid://") else ""
			var path := parts[-1] if uid else parts[0]
			if ResourceUID.has_id(ResourceUID.text_to_id(uid)):
				path = ResourceUID.uid_to_path(uid)
			var has_stand_in := StandIns.is_for(path)
			found.append({"uid": uid, "path": path, "has_stand_in": has_stand_in})
			if not has_stand_in and FileAccess.file_exists(path):
				waiting.append(path)
		next += 1
	return found


func _store(name: String, text: String) -> void:
	var own: Script = get_script()
	var path := own.resource_path.get_base_dir().path_join(name)
	if not FileAccess.open(path, FileAccess.WRITE).store_string(text):
		push_error("cannot write ", path)
