"""A team's table: its file, and its walls, boxes, lines, mat, end stops and goal."""

import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from posthunt.errors import BadInput
from posthunt.inputs import mat
from posthunt.inputs.arena import Arena, load_arena, random_arena
from posthunt.inputs.levels import LEVELS, load_level
from posthunt.inputs.robot_file import robot_from
from posthunt.sim.world.world import World

ROBOT = robot_from({"extends": "ev3", "motors": {"arm": "A"}}, "test")
FLOOR = "[floor]\nlength_mm = 2000\nwidth_mm = 1000\n"
START = "[start]\nx_mm = 300\ny_mm = 500\n"
BOX = "[[box]]\nx_mm = 1000\ny_mm = 500\nlength_mm = 200\nwidth_mm = 300\n"
LINE = "[[line]]\npoints_mm = [[400, 800], [1500, 800], [1800, 500]]\nwidth_mm = 20\nreflection_pct = 5\n"
GOAL = "[goal]\nx_mm = 250\ny_mm = 800\nwithin_mm = 15\n"
LAUNCH = "[[launch]]\nx_mm = 400\ny_mm = 500\n"
OBJECT = '[[object]]\nname = "can"\nx_mm = 1000\ny_mm = 500\ndiameter_mm = 50\n'
TASK, PLACE = '[[task]]\nname = "job"\n', "x_mm = 5\ny_mm = 5\nwithin_mm = 5\n"
POST = "[[post]]\nnumber = 1\nx_mm = 1500\ny_mm = 500\nfacing_deg = 180\n"


@pytest.fixture
def table(tmp_path):
    def world_of(floor="", rest="", start=START, level="ideal", seed=0, **changes):
        (tmp_path / "table.toml").write_text(FLOOR + floor + "\n" + start + rest)
        arena = load_arena(tmp_path / "table.toml", ROBOT)
        return World(ROBOT, arena, LEVELS[level].changed(**changes), seed)

    return world_of


def drive(world, duty_pct, duration_ms):
    for wheel in world.wheels.values():
        wheel.set_duty(duty_pct)
    world.move_on(duration_ms)


def reads(world, x_mm, y_mm):
    world.chassis.place(x_mm - 70, y_mm, 0)
    return world.floor.reflection_pct(world.chassis)


@pytest.mark.parametrize("duty_pct", [30, 70], ids=["stalling", "slipping"])
@pytest.mark.parametrize("askew_deg", [-12, 6])
@pytest.mark.parametrize(
    ("from_x_mm", "way", "flat_x_mm"),
    [(1700, 1, 2000 - 90), (300, -1, 110), (680, 1, 900 - 90), (1350, -1, 1100 + 110)],
    ids=["nose to wall", "tail to wall", "nose to box", "tail to box"],
)
def test_a_robot_squares_up_on_walls_and_boxes(table, from_x_mm, way, flat_x_mm, askew_deg, duty_pct):
    world = table(rest=BOX, backlash_deg=4)
    world.chassis.place(from_x_mm, 500, askew_deg)
    drive(world, way * duty_pct, 2000)
    x_mm, _, heading_deg = world.chassis.pose()
    assert (x_mm, heading_deg) == (approx(flat_x_mm, abs=0.6), approx(0, abs=0.3))
    assert world.bumper_pressed() == (way == 1)
    assert (abs(world.chassis.left.speed_mm_s) > 100) == (duty_pct > 50)
    assert world.gyro.angle_deg() == approx(heading_deg - askew_deg)


def test_the_fastest_robot_does_not_pass_through_the_thinnest_box(table):
    world = table(rest=BOX.replace("length_mm = 200", "length_mm = 5"), motor_speed_pct=400)
    drive(world, 100, 1000)
    assert world.chassis.x_mm == approx(997.5 - 90, abs=1)


@pytest.mark.parametrize(
    ("pose", "echo_mm"),
    [
        ((300, 500, 0), 560),
        ((300, 100, 0), 1660),
        ((300, 250, 0), math.hypot(560, 100)),
        ((300, 500, 90), 460),
        ((1600, 600, 45), math.inf),
    ],
    ids=["a box", "past it", "its corner", "a side wall", "two walls, both askew"],
)
def test_walls_and_boxes_echo(table, pose, echo_mm):
    world = table(rest=BOX)
    world.chassis.place(*pose)
    assert world.sonars["front_sonar"].echo_mm(world.chassis) == approx(echo_mm)


@pytest.mark.parametrize(("box_y_mm", "seen"), [(500, False), (649, False), (651, True)])
def test_a_box_shades_a_post(table, box_y_mm, seen):
    world = table(rest=BOX.replace("y_mm = 500", f"y_mm = {box_y_mm}") + POST)
    assert (world.light.beacon(world.chassis, 1, 0) != (None, None)) == seen


def test_a_robot_that_starts_flat_against_a_wall_is_never_put_down_inside_it(table):
    for seed in range(10):
        world = table(start="[start]\nx_mm = 110\ny_mm = 80\n", level="hard", seed=seed)
        x_mm, y_mm, heading_deg = world.chassis.pose()
        assert 110 <= x_mm < 126 and 80 <= y_mm < 96 and 0 < abs(heading_deg) <= 3


def test_a_lines_edge_reads_as_a_ramp_as_wide_as_the_spot(table):
    world = table("reflection_pct = 85", LINE)
    assert [reads(world, 900, y_mm) for y_mm in (784, 787, 790, 793, 796, 800)] == [85, 69, 45, 21, 5, 5]
    assert [reads(world, *place) for place in ((1650, 650), (1650, 800), (380, 800))] == [5, 85, 85]


def test_the_second_floor_sensor_has_its_own_place(table):
    world = table("reflection_pct = 85", LINE)
    world.chassis.place(900, 860, 0)
    assert [sensor.reflection_pct(world.chassis) for sensor in world.floors.values()] == [85, 5]


@pytest.mark.parametrize(
    ("floor", "edge_pct", "walled"),
    [
        ('edge = "line"\nreflection_pct = 85', 10, False),
        ('edge = "Line"', 80, False),
        ('edge = "none"', 10, False),
        ("reflection_pct = 85", 85, True),
    ],
)
def test_the_three_kinds_of_edge(table, floor, edge_pct, walled):
    world = table(floor)
    drive(world, -50, 2000)
    assert (world.judge.left_arena_ms is None) == walled
    assert reads(world, 1975, 500) == edge_pct


def test_the_contests_own_settings_move_the_arena_and_darken_its_line():
    robot = ROBOT.changed("contest", dark_line=True, start_right_mm=1000, post_diameter_mm=50)
    world = World(robot, Arena(), LEVELS["ideal"], 0)
    assert [reads(world, 1000, y_mm) for y_mm in (0, 775, -1775, -2775)] == [80, 10, 80, 10]
    arenas = [random_arena(seed, robot.contest, LEVELS["standard"]) for seed in range(50)]
    assert np.mean([post.y_mm for arena in arenas for post in arena.post]) == approx(-1000, abs=150)
    assert {thing.radius_mm for thing in arenas[0].things(robot.contest).values()} == {25}


@pytest.mark.parametrize("saved_as", ["grey", "16 bits", "palette", "transparent", "turned JPEG"])
def test_a_mat_is_stretched_over_the_floor(table, tmp_path, saved_as):
    greys = np.full((100, 100), 255, np.uint8)
    greys[:50, 50:] = 51  # the far left quarter, as the robot sees it from the origin
    picture, options = Image.fromarray(greys), {"format": "png"}
    if saved_as == "16 bits":
        picture = Image.fromarray(greys.astype(np.uint16) * 257)
    elif saved_as == "palette":
        picture = picture.convert("P")
    elif saved_as == "transparent":
        picture = Image.merge("LA", [Image.new("L", (100, 100), 51), picture.point(lambda v: 255 * (v < 99))])
    elif saved_as == "turned JPEG":
        picture, options = picture.rotate(90), {"format": "jpeg", "exif": Image.Exif()}
        options["exif"][0x0112] = 6
    picture.save(tmp_path / "mat", **options)
    world = table('image = "mat"')
    places = [(500, 250), (1500, 250), (1500, 750), (1500, 500), (0, 0), (2000, 1000)]
    assert [reads(world, *place) for place in places] == approx([100, 20, 100, 60, 100, 100], abs=2)


def test_a_mat_has_its_own_place_and_its_colours(table, tmp_path):
    picture = Image.new("RGB", (200, 100), "white")
    picture.paste((200, 30, 30), (100, 0, 200, 50))
    picture.save(tmp_path / "mat.png")
    world = table('image = "mat.png"\nimage_mm = [400, 200, 1600, 800]\nreflection_pct = 5')
    places = [(390, 300), (410, 300), (1010, 300), (1010, 510), (1010, 190)]
    assert [(reads(world, *place), world.floor.colour(world.chassis)) for place in places] == [
        *((5, "black"), (100, "white"), (32, "red"), (100, "white"), (5, "black"))
    ]


def test_a_portrait_picture_is_not_stretched_over_a_landscape_floor(table, tmp_path):
    Image.new("RGB", (100, 200)).save(tmp_path / "mat.png")
    with pytest.raises(BadInput, match=r"floor\.image = 'mat\.png': is portrait, .* rotate it"):
        table('image = "mat.png"')
    assert table('image = "mat.png"\nimage_mm = [0, 0, 500, 1000]')


@pytest.mark.parametrize("colour", ["black", "white", "red", "yellow", "green", "Blue"])
def test_a_patch_and_a_line_keep_their_colours_name_under_each_runs_lighting(table, colour):
    patch = BOX.replace("box", "patch") + f'heading_deg = 90\ncolour = "{colour}"\n'
    values = []
    for seed in range(10):
        world = table(rest=patch + LINE + f'colour = "{colour}"', level="standard", seed=seed)
        for place in ((1140, 500), (900, 800)):
            reads(world, *place)
            assert world.floor.colour(world.chassis) == colour.lower()
        values.append(np.mean([world.floor.hsv(world.chassis)[2] for _ in range(50)]))
    assert 1.08 < max(values) / min(values) < 1.4


def png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (png_header(6000, 5000), "limit of 25 million pixels"),
        (png_header(10_000, 10_000), "limit of 25 million pixels"),
        (png_header(90_000, 90_000), "limit of 25 million pixels"),
        (png_header(100, 100), "not a whole PNG or JPEG"),
        (b"%PDF-1.7", "not a whole PNG or JPEG"),
        (bytes(1001), "larger than the limit"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mat_that_is_too_large_or_no_picture_is_refused(table, tmp_path, monkeypatch, content, complaint):
    monkeypatch.setattr(mat, "LIMIT_BYTES", 1000)
    if content:
        (tmp_path / "mat.png").write_bytes(content)
    with pytest.raises(BadInput, match=f"floor.image = 'mat.png': .*{complaint}"):
        table('image = "mat.png"')


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        ({"floor": 'edge = "fence"'}, "floor.edge = \"fence\": should be 'wall', 'line' or 'none'"),
        ({"floor": 'image = "a"\nreflection_pct = 5'}, "floor: give reflection_pct or image, not both"),
        ({"start": ""}, "start is missing"),
        ({"start": "[start]\nx_mm = 100\ny_mm = 500\n"}, "start: .* reaches 10 mm into the wall at x = 0"),
        ({"start": "[start]\nx_mm = 300\ny_mm = 950\n"}, "start: .* 30 mm into the wall at y = 1000"),
        ({"rest": BOX.replace("x_mm = 1000", "x_mm = 450")}, r"start: .* into box\[1\]"),
        ({"rest": BOX.replace("y_mm = 500", "y_mm = 1200")}, r"box\[1\].y_mm = 1200: outside"),
        ({"rest": BOX.replace("[[box]]", "[box]")}, r"\[box\] should be written \[\[box\]\]"),
        ({"rest": BOX.replace("200", "0")}, r"box\[1\].length_mm = 0"),
        ({"rest": "[[line]]\npoints_mm = [[1, 2]]"}, r"line\[1\]: points_mm needs two"),
        ({"rest": "[[line]]\npoints_mm = [1, 2]"}, r"line\[1\].points_mm\[1\]: should be \[x, y\]"),
        ({"rest": "[[line]]\npoints_mm = [[1, 2], [3, inf]]"}, r"points_mm\[2\]: should be \[x, y\]"),
        ({"rest": GOAL + "heading_deg = 90"}, "goal: heading_deg and within_deg go together"),
        ({"rest": GOAL.replace("250", "2500")}, "goal.x_mm = 2500: outside"),
        ({"rest": '[[motor]]\nname = "claw"'}, r"motor\[1\].name = 'claw': the robot file"),
        ({"floor": "image_mm = [0, 0, 9, 9]"}, "floor: image_mm needs an image"),
        ({"floor": 'image = "a"\nimage_mm = [0, 900, 0, 900]'}, r"image_mm should be \[least x, least y"),
        ({"rest": LAUNCH}, r"start: differs from launch\[1\]"),
        ({"start": LAUNCH + LAUNCH.replace("400", "850") + BOX}, r"launch\[2\]: .* into box\[1\]"),
        ({"start": LAUNCH + 'buttons = ["up"]'}, r"launch\[1\].buttons\[1\]: no button is called 'up'"),
        ({"rest": BOX + OBJECT}, r"object\[1\]: x_mm and y_mm overlap box\[1\]"),
        ({"rest": OBJECT.replace("1000", "1990")}, r"object\[1\]: .* overlap the wall at x = 2000"),
        ({"rest": OBJECT + "length_mm = 20\nwidth_mm = 20"}, r"object\[1\]: give either"),
        ({"rest": OBJECT * 201}, "object: at most 200"),
        ({"rest": OBJECT + BOX + 'name = "can"'}, r"object\[1\].name = 'can': is given twice"),
        ({"rest": LINE + 'colour = "mauve"'}, r"line\[1\].colour: should be one of black"),
        ({"rest": TASK}, r"task\[1\]: give x_mm, y_mm and within_mm, or else avoid"),
        ({"rest": TASK + "x_mm = 5"}, r"task\[1\]: x_mm, y_mm and within_mm go together"),
        ({"rest": TASK + 'avoid = "can"'}, r"task\[1\].avoid = 'can': no box or object has that name"),
        ({"rest": TASK + PLACE + 'avoid = "can"'}, "avoid is a task by itself: leave out within_mm"),
        ({"rest": TASK + PLACE + 'motor = "arm"'}, "motor and motor_deg go together"),
        ({"rest": TASK + PLACE + 'motor = "B"\nmotor_deg = 9'}, r"task\[1\].motor = 'b': the robot file"),
        ({"rest": '[[motor]]\nname = "arm"\n' * 2}, r"motor\[2\].name = 'arm': is given twice"),
    ],
)
def test_a_bad_table_gets_one_line_with_its_key(table, file, complaint):
    with pytest.raises(BadInput, match=complaint) as refusal:
        table(**file)
    assert "\n" not in refusal.value.message


@pytest.mark.parametrize(
    ("heading", "pose", "rule"),
    [
        ("", (260, 810, 77), None),
        ("", (261, 811, 0), "missed the goal"),
        ("heading_deg = 180\nwithin_deg = 3", (250, 800, -538), None),
        ("heading_deg = 180\nwithin_deg = 3", (250, 800, 176), "missed the goal"),
    ],
)
def test_a_run_is_clean_only_if_it_ends_in_the_goal(table, heading, pose, rule):
    world = table(rest=GOAL + heading)
    world.chassis.place(*pose)
    world.move_on(1000)
    assert world.judge.broken_rule(world.now_ms) == rule


def test_an_attachment_turns_between_its_end_stops(table):
    world = table(rest='[[motor]]\nname = "Arm"\nleast_deg = -10\nmost_deg = 300')
    arm = world.motors[world.wiring["A"]]
    for duty_pct, duration_ms, angle_deg, speed_pct in [
        (54, 500, 210, 50),
        (54, 500, 300, 0),
        (-90, 900, -10, 0),
    ]:
        arm.set_duty(duty_pct)
        world.move_on(duration_ms)
        assert (arm.ticks(), arm.speed_pct()) == approx((angle_deg, speed_pct), abs=1.5)


def test_a_weight_pulls_an_arm_down_once_it_is_driven_and_no_stop_catches_it(table):
    world = table(rest='[[motor]]\nname = "arm"\nload_pct = 31')
    arm = world.motors["arm"]
    for duty_pct, speed_pct in [(0, 0), (85, 50), (31, 0), (0, -25)]:
        arm.set_duty(duty_pct)
        world.move_on(2000)
        assert arm.speed_pct() == approx(speed_pct, abs=0.1)
    world.move_on(6000)
    assert arm.ticks() < -900


def test_the_examples_in_the_docs_load(tmp_path):
    docs = Path(__file__).parents[3] / "docs"
    text = (docs / "arenas.md").read_text(encoding="utf-8") + (docs / "levels.md").read_text(encoding="utf-8")
    table, posts, level = files = [tmp_path / name for name in ("table", "posts", "level")]
    for file, example in zip(files, re.findall(r"```toml\n(.*?)```", text, re.DOTALL), strict=True):
        file.write_text(example)
    assert load_arena(posts, ROBOT).due_order() == [2, 1]
    assert load_arena(table, ROBOT).task[0].object == "crate"
    assert load_level(str(level)).sonar_refresh_ms == (30, 100)
