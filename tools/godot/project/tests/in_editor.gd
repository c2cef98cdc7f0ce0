extends SceneTree
## In the editor, a crowd with no script moves, follows a change to its character, and saves no more
## than its properties.
##
## godot --headless --editor --path . --script tests/in_editor.gd

const CHARACTER := "res://tests/scratch_character.tscn"
const SCENE := "res://tests/scratch_crowd.tscn"
const TEXT := """[gd_scene format=3]
[ext_resource type="PackedScene" path="%s" id="1"]
[node name="Crowd" type="ThrongCrowd"]
character = ExtResource("1")
"""


func _initialize() -> void:
	var robot := FileAccess.get_file_as_string("res://demo/robot.tscn")
	_store(CHARACTER, robot)
	_store(SCENE, TEXT % CHARACTER)
	await create_timer(2).timeout
	while EditorInterface.get_resource_filesystem().is_scanning():
		await process_frame
	EditorInterface.open_scene_from_path(SCENE)
	await create_timer(0.5).timeout

	var crowd := EditorInterface.get_edited_scene_root() as ThrongCrowd
	var before := crowd.get_bone_transform(0, &"Head")
	await create_timer(0.5).timeout
	var checks := {"it moves": crowd.get_bone_transform(0, &"Head") != before}
	checks["it is drawn"] = crowd.get_tier_counts().x > 0

	_store(CHARACTER, robot.replace("0, 0.47, 0", "0, 1.475, 0"))
	await create_timer(2).timeout
	checks["it is baked again"] = (
		crowd.get_bone_transform(0, &"Head").origin.y > before.origin.y + 0.9
	)
	EditorInterface.save_scene()
	checks["only the node is saved"] = FileAccess.get_file_as_string(SCENE).count("[node") == 1

	EditorInterface.close_scene()
	DirAccess.remove_absolute(CHARACTER)
	DirAccess.remove_absolute(SCENE)
	print(checks)
	quit(0 if checks.find_key(false) == null else 1)


func _store(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
