extends ResourceFormatLoader
## Stands in for textures, sounds, scripts and files that are absent. Only their paths matter to a
## bake, so they need not be imported, and no script file of the game's runs.

const CLASSES: Dictionary[String, Array] = {
	"AudioStreamWAV": ["mp3", "ogg", "wav"],
	"FontFile": ["fnt", "otf", "ttf", "woff", "woff2"],
	"GDScript": ["cs", "gd"],
	"PlaceholderTexture2D":
	["bmp", "dds", "exr", "hdr", "jpeg", "jpg", "ktx", "png", "svg", "tga", "webp"],
	"Shader": ["gdshader"],
	"ShaderInclude": ["gdshaderinc"],
	"VideoStreamTheora": ["ogv"],
}
## A script that keeps what a scene sets, so that its variables still have their saved values.
const KEEPER := """extends Object
var _kept := {}
func _set(name: StringName, value: Variant) -> bool:
	_kept[name] = value
	return false
func throng_kept(name: StringName) -> Variant:
	return _kept.get(name)
"""


static func is_for(path: String) -> bool:
	return _class_for(path) != ""


static func _class_for(path: String) -> String:
	for type: String in CLASSES:
		if path.get_extension().to_lower() in CLASSES[type]:
			return type
	return ""


func _recognize_path(path: String, _type: StringName) -> bool:
	return is_for(path) or not FileAccess.file_exists(path)


func _load(path: String, _original: String, _use_threads: bool, _cache_mode: int) -> Variant:
	var type := _class_for(path)
	var made: Resource = ClassDB.instantiate(type if type else "Resource")
	var script := made as GDScript
	if script:
		script.source_code = KEEPER
		return script if script.reload() == OK else null
	return made
