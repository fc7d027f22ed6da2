extends "res://suite.gd"
## DetMath against Godot's own functions.

## What 32-bit vectors of up to length 20 can hold.
const VECTOR_ERROR := 2e-5

var random := RandomNumberGenerator.new()


func _init() -> void:
	random.seed = 7


func number(limit := 10.0) -> float:
	return random.randf_range(-limit, limit)


func flat() -> Vector2:
	return Vector2(number(), number())


func solid() -> Vector3:
	return Vector3(number(), number(), number())


func check_basis(found: Basis, wanted: Basis, tolerance := 5e-6) -> void:
	for axis in 3:
		check_near(found[axis], wanted[axis], tolerance)


func test_trigonometry_is_within_a_billionth():
	for i in 300:
		var angle := number([4.0, 1000.0, 1e6][i % 3])
		var side := number(1.0) if i > 20 else 1.0 - pow(0.1, i)
		var other := number()
		check_near(DetMath.sin(angle), sin(angle), 1e-9)
		check_near(DetMath.cos(angle), cos(angle), 1e-9)
		check_near(DetMath.tan(angle), tan(angle), 1e-9 * (1.0 + tan(angle) ** 2))
		check_near(DetMath.asin(side), asin(side), 1e-9)
		check_near(DetMath.acos(-side), acos(-side), 1e-9)
		check_near(DetMath.atan(angle), atan(angle), 1e-9)
		check_near(DetMath.atan2(other, angle), atan2(other, angle), 1e-9)
	check_equal([DetMath.sin(0), DetMath.sin(PI), DetMath.cos(PI), DetMath.sin(PI / 2)], [0.0, 0.0, -1.0, 1.0])
	check_near(DetMath.asin(2), PI / 2, 1e-9)
	check_near(DetMath.acos(-2), PI, 1e-9)


func test_powers_are_within_a_billionth_of_their_size():
	for i in 300:
		var power := number([1.0, 700.0][i % 2])
		var exponent := number(5.0)
		var base := absf(number(100.0))
		check_near(DetMath.exp(power) / exp(power), 1.0, 1e-9)
		check_near(DetMath.log(exp(power)), power, 1e-9)
		check_near(DetMath.pow(base, exponent) / pow(base, exponent), 1.0, 1e-9 * (1.0 + absf(exponent)))
	var exact := [DetMath.exp(0), DetMath.exp(-1e6), DetMath.log(1), DetMath.pow(2, 40), DetMath.pow(-2, -3)]
	check_equal(exact + [DetMath.pow(0, 0), DetMath.pow(0, 0.5)], [1.0, 0.0, 0.0, 1099511627776.0, -0.125, 1.0, 0.0])


func test_angles_turn_as_godots_do():
	for i in 300:
		var from := number(20.0)
		var to := number(20.0)
		var amount := number(2.0)
		check_near(DetMath.wrap_angle(from), wrapf(from, -PI, PI), 1e-9)
		check_near(DetMath.angle_difference(from, to), angle_difference(from, to), 2e-9)
		check_near(DetMath.lerp_angle(from, to, amount), lerp_angle(from, to, amount), 4e-9)
		check_near(DetMath.rotate_toward(from, to, amount), rotate_toward(from, to, amount), 2e-9)
		check_near(DetMath.lerp(from, to, amount), lerpf(from, to, amount), 1e-8)


func test_vectors_agree_with_godots():
	for i in 100:
		var suffix: String = ["_2d", "_3d"][i % 2]
		var a = solid() if i % 2 else flat()
		var b = solid() if i % 2 else flat()
		var amount := absf(number(1.0))
		var cases := [
			["length", [a], a.length()],
			["normalized", [a], a.normalized()],
			["limit_length", [a, amount * 10], a.limit_length(amount * 10)],
			["distance", [a, b], a.distance_to(b)],
			["direction_to", [a, b], a.direction_to(b)],
			["dot", [a, b], a.dot(b)],
			["cross", [a, b], a.cross(b)],
			["angle_to", [a, b], a.angle_to(b)],
			["move_toward", [a, b, amount * 20], a.move_toward(b, amount * 20)],
			["lerp", [a, b, amount], a.lerp(b, amount)],
			["slide", [a, b], a.slide(b.normalized())],
			["bounce", [a, b], a.bounce(b.normalized())],
		]
		if a is Vector2:
			cases.append(["angle", [a], a.angle()])
			cases.append(["from_angle", [b.x], Vector2.from_angle(b.x)])
			cases.append(["rotated", [a, b.x], a.rotated(b.x)])
		else:
			cases.append(["rotated", [a, b, b.x], a.rotated(b.normalized(), b.x)])
		for case in cases:
			check_near(
				ClassDB.class_call_static.bindv(["DetMath", case[0] + suffix] + case[1]).call(), case[2], VECTOR_ERROR
			)
	check_equal(DetMath.dot_2d(Vector2(1e7, 0), Vector2(1e7, 5)), 1e14)
	check_equal(DetMath.normalized_3d(Vector3.ZERO), Vector3.ZERO)


func test_rotations_agree_with_godots():
	for i in 100:
		var angles := Vector3(number(1.5), number(PI), number(PI))
		var axis := solid()
		var weight := absf(number(1.0))
		var a := Basis.from_euler(angles)
		var b := Basis(axis.normalized(), angles.y)
		var p := Quaternion(a)
		var q := Quaternion(b)
		var scaled := a.scaled_local(Vector3(2, 3, 0.5))
		check_basis(DetMath.basis_from_euler(angles), a)
		check_basis(DetMath.basis_from_axis_angle(axis, angles.y), b)
		check_basis(DetMath.basis_from_quaternion(p), a)
		check_basis(DetMath.basis_looking_at(axis, Vector3.UP), Basis.looking_at(axis))
		check_basis(DetMath.basis_mul(scaled, b), scaled * b)
		check_basis(DetMath.basis_slerp(a, b, weight), a.slerp(b, weight))
		check_basis(DetMath.basis_slerp(scaled, b, 0), scaled)
		check_near(DetMath.basis_get_euler(scaled), angles, VECTOR_ERROR)
		check_near(DetMath.basis_xform(scaled, axis), scaled * axis, VECTOR_ERROR)
		check_basis(Basis(DetMath.quaternion_from_euler(angles)), a)
		check_basis(Basis(DetMath.quaternion_from_axis_angle(axis, angles.y)), b)
		check_basis(Basis(DetMath.quaternion_from_basis(scaled)), a)
		check_basis(Basis(DetMath.quaternion_mul(p, q)), a * b)
		check_basis(Basis(DetMath.quaternion_slerp(p, q, weight)), Basis(p.slerp(q, weight)))
		check_near(DetMath.quaternion_get_euler(p), angles, VECTOR_ERROR)
		check_near(DetMath.quaternion_xform(p, axis), p * axis, VECTOR_ERROR)


func test_straight_up_and_down_are_not_special():
	for pitch in [PI / 2, -PI / 2]:
		var upright := Basis.from_euler(Vector3(pitch, 0.7, 0.3))
		check_basis(Basis.from_euler(DetMath.basis_get_euler(upright)), upright)
	var down := DetMath.basis_looking_at(Vector3.DOWN, Vector3.UP)
	check_equal([down.z, down.determinant()], [Vector3.UP, 1.0])


func test_global_points_pass_through_turned_and_scaled_parents():
	var arm: Node2D = add(self, with(Node2D.new(), {position = flat(), rotation = 0.7, scale = Vector2(2, -1)}))
	var hand: Node2D = add(arm, with(Node2D.new(), {position = flat(), rotation = -2.0}))
	check_near(DetMath.to_global_2d(hand, Vector2(3, 4)), hand.to_global(Vector2(3, 4)), VECTOR_ERROR)
	var hull: Node3D = add(self, with(Node3D.new(), {position = solid(), rotation = solid(), scale = Vector3(2, 1, 1)}))
	var gun: Node3D = add(hull, with(Node3D.new(), {position = solid(), rotation = solid()}))
	check_near(DetMath.to_global_3d(gun, Vector3.ONE), gun.to_global(Vector3.ONE), VECTOR_ERROR)
	gun.top_level = true
	check_equal(DetMath.to_global_3d(gun, Vector3.ZERO), gun.position)


func test_the_bits_are_pinned():
	var steps := [DetMath.sin(1), DetMath.cos(100), DetMath.atan2(1, -3), DetMath.acos(0.25), DetMath.exp(0.5)]
	var wanted := [3614090360, 3703631355, 12111129595, 5661265420, 7081203938]
	check_equal(steps.map(func(value: float) -> int: return int(value * 4294967296.0)), wanted)
	var floats := PackedFloat64Array([DetMath.log(10), DetMath.pow(1.5, 2.5), DetMath.exp(-20)])
	check_equal(floats.to_byte_array().hex_encode(), "73ababbbb16b0240000050d69f0b06400000f05586b4213e")
	var turned := DetMath.basis_xform(
		DetMath.basis_from_euler(Vector3(1, 2, 3)), DetMath.normalized_3d(Vector3(4, 5, 6))
	)
	check_equal(PackedVector3Array([turned]).to_byte_array().hex_encode(), "b5fc323ed06b58bf2436013f")


func test_bad_values_give_an_error():
	var cases := [
		["sin", [NAN], "finite"],
		["cos", [INF], "finite"],
		["tan", [PI / 2], "too large"],
		["exp", [800.0], "too large"],
		["log", [0.0], "above 0"],
		["pow", [-8.0, 0.5], "whole exponent"],
		["pow", [0.0, -1.0], "too large"],
		["length_2d", [Vector2(1e20, 0)], "within"],
		["lerp_3d", [Vector3.ZERO, Vector3.ONE * 1e7, 1e7], "too large"],
		["bounce_2d", [Vector2.ONE, Vector2.ZERO], "normal"],
		["rotated_3d", [Vector3.ONE, Vector3.ZERO, 1.0], "axis"],
		["basis_looking_at", [Vector3.ZERO, Vector3.UP], "direction"],
		["basis_get_euler", [Basis.from_scale(Vector3.ZERO)], "zero"],
		["quaternion_mul", [Quaternion(0, 0, 0, 0), Quaternion.IDENTITY], "zero"],
		["to_global_2d", [null, Vector2.ONE], "null"],
	]
	for case in cases:
		check(not ClassDB.class_call_static.bindv(["DetMath", case[0]] + case[1]).call(), "the result is the default")
		expect_error(["DetMath." + case[0], case[2]])
