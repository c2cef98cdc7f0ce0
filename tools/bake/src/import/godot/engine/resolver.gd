extends RefCounted
## Writes all that a scene animates as the text of a scene that needs no other file.
##
## Fields and properties that begin with "throng_" are for the bake, and Godot has none of them.

## The resources that are written out. Any other is known by its path or its name.
const WRITTEN: Array[String] = [
	"Animation",
	"AnimationLibrary",
	"AnimationNode",
	"AnimationNodeStateMachineTransition",
	"Curve",
	"Skin",
]
## The nodes whose properties all matter.
const WHOLE: Array[String] = ["AnimationMixer", "BoneAttachment3D", "Skeleton3D"]
const TRANSFORM_TRACKS: Array[int] = [
	Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D, Animation.TYPE_SCALE_3D
]
const TRANSFORM_PROPERTIES: Array[String] = ["position", "quaternion", "rotation", "scale"]
const TEXT_SCENES: Array[String] = ["scn", "tscn"]

## The resources that are not written out, by the names that a bake gives them.
var named := {}

var _sections := PackedStringArray()
## What each resource so far is written as.
var _references: Dictionary[Resource, String] = {}
## For each node that has tracks, the properties to add to its own.
var _animated: Dictionary[Node, Dictionary] = {}
## Where the section in hand is, for messages.
var _label := ""


## A node that clips move becomes a joint if it is from a model. If the bake is [param for_drawing],
## so does any that has a mesh at or below it.
func scene(top: Node, for_drawing: bool) -> String:
	var nodes: Array[Node] = [top]
	nodes.append_array(top.find_children("*", "", true, false))
	for node: Node in nodes:
		if node is AnimationMixer:
			_note_tracks(node as AnimationMixer, for_drawing)
	for node: Node in nodes:
		_write_node(node, top)
	return "[gd_scene format=4]\n" + "".join(_sections)


func resource(root: Resource) -> String:
	var body := _body(_stored(root))
	var header := '[gd_resource type="%s" format=4]\n' % root.get_class()
	var tag := "[resource throng_label=%s]\n" % var_to_str(root.get_class())
	return header + "".join(_sections) + tag + body


func _note_tracks(mixer: AnimationMixer, for_drawing: bool) -> void:
	var tree := mixer as AnimationTree
	var base := mixer.get_node_or_null(mixer.root_node)
	if not base or tree and not tree.anim_player.is_empty():
		return
	var seen := {}
	for name: String in mixer.get_animation_list():
		var animation := mixer.get_animation(name)
		for track: int in animation.get_track_count():
			var key := [animation.track_get_path(track), animation.track_get_type(track)]
			if animation.track_is_enabled(track) and not seen.has(key):
				seen[key] = true
				_note_track(base, animation, track, for_drawing)


func _note_track(base: Node, animation: Animation, track: int, for_drawing: bool) -> void:
	var path := animation.track_get_path(track)
	var type := animation.track_get_type(track)
	var names := path.get_concatenated_names()
	var node := base.get_node_or_null(NodePath(names)) if names else base
	if not node:
		return
	var added: Dictionary = _animated.get_or_add(node, {})
	var property := path.get_concatenated_subnames()
	var moves := type in TRANSFORM_TRACKS and property.is_empty()
	if type == Animation.TYPE_VALUE or type == Animation.TYPE_BEZIER:
		moves = for_drawing and type == Animation.TYPE_VALUE and property in TRANSFORM_PROPERTIES
		_note_saved_values(node, path, added)
	if moves and node is Node3D and (_is_in_model(node) or for_drawing and _shows_meshes(node)):
		added["throng_is_joint"] = true


## Adds the value at a path such as "material:albedo_color:r", and at each beginning of it.
func _note_saved_values(node: Node, path: NodePath, added: Dictionary) -> void:
	var property := ""
	for index: int in path.get_subname_count():
		property += (":" if index else "") + path.get_subname(index)
		var value: Variant = node.get_indexed(property)
		if value == null and node.has_method("throng_kept"):
			value = node.call("throng_kept", property)
		if value != null and not value is Object:
			added[property] = value


func _is_in_model(node: Node) -> bool:
	var file := node.owner.scene_file_path if node.owner else ""
	return file != "" and file.get_extension() not in TEXT_SCENES


func _shows_meshes(node: Node) -> bool:
	var below := node.find_children("*", "MeshInstance3D", true, false)
	return node is MeshInstance3D or not below.is_empty()


func _write_node(node: Node, top: Node) -> void:
	var path := String(top.get_path_to(node))
	_label = "node " + path
	var properties := _stored(node) if WHOLE.any(node.is_class) else {}
	properties.erase("script")
	properties["unique_name_in_owner"] = node.unique_name_in_owner
	if node is Node3D:
		properties["transform"] = (node as Node3D).transform
		properties["rotation_order"] = (node as Node3D).rotation_order
	if node is SkeletonModifier3D:
		properties["active"] = (node as SkeletonModifier3D).active
	if node is MeshInstance3D:
		properties.merge(_of_mesh(node as MeshInstance3D))
	var added: Dictionary = _animated.get(node, {})
	properties.merge(added)

	var fields := {"name": String(node.name), "type": node.get_class()}
	if node != top:
		fields["parent"] = String(top.get_path_to(node.get_parent()))
		fields["owner"] = String(top.get_path_to(node.owner if node.owner else top))
	_write_section("node", fields, properties)


## A mesh's skin, its blend shapes, and a box for each entry of the skin or else one for it all.
func _of_mesh(instance: MeshInstance3D) -> Dictionary:
	var mesh := instance.mesh
	if not mesh:
		return {}
	var properties := {"throng_boxes": [mesh.get_aabb()]}
	var arrays := mesh as ArrayMesh
	if not arrays:
		return properties
	var shapes := PackedStringArray()
	for shape: int in arrays.get_blend_shape_count():
		shapes.append(arrays.get_blend_shape_name(shape))
		properties["blend_shapes/" + shapes[-1]] = instance.get_blend_shape_value(shape)
	properties["throng_shapes"] = shapes
	var skeleton := instance.get_node_or_null(instance.skeleton) as Skeleton3D
	var boxes := _bone_boxes(arrays) if skeleton else []
	if not boxes.is_empty():
		var skin := instance.skin if instance.skin else skeleton.create_skin_from_rest_transforms()
		properties.merge({"skin": skin, "skeleton": instance.skeleton, "throng_boxes": boxes}, true)
	return properties


## For each bone, the box of the vertices that it moves, or null. Empty if the mesh has no weights.
func _bone_boxes(mesh: ArrayMesh) -> Array:
	var boxes := []
	var surfaces: Array = mesh.get("_surfaces")
	for surface: Dictionary in surfaces:
		var own: Array = surface.get("bone_aabbs", [])
		for bone: int in own.size():
			var box: AABB = own[bone]
			if boxes.size() == bone:
				boxes.append(null)
			if box.size.x >= 0:
				var earlier: AABB = box if boxes[bone] == null else boxes[bone]
				boxes[bone] = box.merge(earlier)
	return boxes


## The properties that Godot would save. Like Godot, it leaves out those that have their defaults.
func _stored(object: Object) -> Dictionary:
	var properties := {}
	for entry: Dictionary in object.get_property_list():
		var name: String = entry["name"]
		var usage: int = entry["usage"]
		if usage & PROPERTY_USAGE_STORAGE and not name.begins_with("metadata/"):
			var value: Variant = object.get(name)
			var usual: Variant = ClassDB.class_get_property_default_value(object.get_class(), name)
			if typeof(value) != typeof(usual) or value != usual:
				properties[name] = value
	return properties


func _write_section(tag: String, fields: Dictionary, properties: Dictionary) -> void:
	fields["throng_label"] = _label
	var text := "[" + tag
	for name: String in fields:
		text += " %s=%s" % [name, var_to_str(fields[name])]
	# The resources that it names are written first.
	var body := _body(properties)
	_sections.append_array([text + "]\n", body])


func _body(properties: Dictionary) -> String:
	var lines := PackedStringArray()
	var label := _label
	for name: String in properties:
		_label = label + ", " + name
		lines.append(var_to_str(name) + " = " + _value(properties[name]) + "\n")
	_label = label
	return "".join(lines)


func _value(value: Variant) -> String:
	var parts := PackedStringArray()
	if value is Array:
		for item: Variant in value:
			parts.append(_value(item))
		return "[" + ", ".join(parts) + "]"
	if value is Dictionary:
		for key: Variant in value:
			parts.append(_value(key) + ": " + _value(value[key]))
		return "{" + ", ".join(parts) + "}"
	if value is Resource:
		var held: Resource = value
		return _references[held] if _references.has(held) else _write_resource(held)
	return "null" if typeof(value) == TYPE_OBJECT else var_to_str(value)


## Returns how to name the resource.
func _write_resource(held: Resource) -> String:
	var id := str(_references.size())
	var is_written := WRITTEN.any(held.is_class)
	var label := _label
	if not held.is_built_in():
		_label = held.resource_path
	elif held.resource_name:
		_label = "%s %s" % [held.get_class(), held.resource_name]
	if not is_written and not held.is_built_in():
		named[held.resource_path] = held
		_references[held] = 'ExtResource("%s")' % id
		_write_section("ext_resource", {"path": held.resource_path, "id": id}, {})
	else:
		_references[held] = 'SubResource("%s")' % id
		var properties := _stored(held) if is_written else {"resource_name": _name_for(held, id)}
		_write_section("sub_resource", {"type": held.get_class(), "id": id}, properties)
	_label = label
	return _references[held]


## What a built-in resource is known by: its name, else its id in its file. No two share one.
func _name_for(held: Resource, id: String) -> String:
	var name := held.resource_name if held.resource_name else held.resource_path.get_slice("::", 1)
	if name.is_empty() or named.has(name):
		name += "#" + id
	named[name] = held
	return name
