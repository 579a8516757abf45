"""Robot, arena and level files: as people save them, and with every kind of mistake."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from posthunt.cli import main
from posthunt.errors import BadInput
from posthunt.inputs.arena import load_arena
from posthunt.inputs.levels import LEVELS, load_level
from posthunt.inputs.robot_file import bounds_of, load_robot, robot_from
from posthunt.inputs.toml_file import LIMIT_BYTES

ARENA = """order = [2, 1]

[[post]]
number = 1
x_mm = 1500
y_mm = 600.5
facing_deg = -90

[[post]]
number = 2
x_mm = 2400
y_mm = -500
facing_deg = 180
"""
ROBOT = """extends = "spike"

[drive]
tread_mm = 135.2

[ports]
floor = "F"
ir = "E"

[body]
width_mm = 170

[contest]
order = "any"
strategy = "planner"
"""
LEVEL = 'extends = "hard"\nbacklash_deg = 2\n'
EV3 = load_robot("ev3")

KINDS = {
    "arena": (ARENA, lambda path: load_arena(path, EV3), []),
    "robot": (ROBOT, load_robot, ["--robot"]),
    "level": (LEVEL, lambda path: load_level(str(path)), ["--level"]),
}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content):
    path = Path("mine.toml")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def refusal(kind, content):
    """The one line with which `posthunt sim` refuses this file."""
    result = CliRunner().invoke(main, ["sim", *KINDS[kind][2], str(saved(content))])
    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith("Error: mine.toml: ")
    return line


def test_an_arena_file_gives_its_posts_and_order():
    arena = load_arena(saved(ARENA), EV3)
    assert arena.due_order() == [2, 1]
    assert [(post.number, post.x_mm, post.y_mm, post.facing_deg, post.lit) for post in arena.post] == [
        (1, 1500, 600.5, -90, True),
        (2, 2400, -500, 180, True),
    ]


@pytest.mark.parametrize(("line", "order"), [('order = "any"', "any"), ("", [1, 2])])
def test_an_arenas_order_may_be_free_or_left_out(line, order):
    assert load_arena(saved(ARENA.replace("order = [2, 1]", line)), EV3).due_order() == order


def test_a_robot_file_changes_only_what_it_names():
    expected = (
        load_robot("spike")
        .changed("drive", tread_mm=135.2)
        .changed("ports", floor="F", ir="E")
        .changed("body", width_mm=170)
        .changed("contest", order="any", strategy="planner")
    )
    assert load_robot(saved(ROBOT)) == expected != load_robot("spike")


def test_a_level_file_changes_only_what_it_names():
    assert load_level(str(saved(LEVEL))).model_dump() == LEVELS["hard"].model_dump() | {"backlash_deg": 2}


def test_built_in_names_may_be_in_any_case():
    assert load_robot("EV3-Bumper").ports.touch == "S2"
    assert load_level("Hard") == LEVELS["hard"]


def test_no_two_tables_share_a_settings_name():
    names = [name for table in EV3.tables().values() for name, _ in table]
    assert len(names) == len(set(names))


WAYS_TO_SAVE = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "empty rows": lambda text: text.replace("\n", " \n \n\n"),
    "tabs": lambda text: text.replace(" = ", "\t=\t").replace("\n", "\n\t"),
    "title in a comment": lambda text: "# Équipe 沼津\n" + text,
    "upper case": str.upper,
    "lower case": str.lower,
    "whole numbers with a point": lambda text: re.sub(r"= (-?\d+)\n", r"= \1.0\n", text),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_reads_the_same_however_it_is_saved(kind, way):
    text, load, _ = KINDS[kind]
    assert load(saved(WAYS_TO_SAVE[way](text))) == load(saved(text))


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("x_mm = 1500", "x_mm = = 1500", ["line 5", "x_mm"]),
        ("600.5", "600,5", ["line 6", "y_mm", "decimal point"]),
        ("1500", "1500 mm", ["x_mm", "leave out the unit"]),
        ("x_mm = 1500", "x_mm =\xa01500", ["x_mm", "no-break space"]),
        ("order = [2, 1]", "Our arena", ["line 1", "start a comment with #"]),
        ("order = [2, 1]", "```toml", ["code fence"]),
        ("[2, 1]", "any", ["order", "in quotes"]),
        ("[2, 1]", "“any”", ["order", "plain quotes"]),
        ("x_mm = 1500", "x_mm = 1500\nx_mm = 1400", ["x_mm"]),
        ("x_mm = 1500", "x_mm = 1500\nX_mm = 1400", ["X_mm", "twice"]),
        ("facing_deg = -90", "facing = -90", ["unknown key 'post[1].facing'", "post.facing_deg?"]),
        ("[[post]]", "[[posts]]", ["unknown key 'posts'", "did you mean post?"]),
        ("facing_deg = 180", "", ["post[2].facing_deg is missing"]),
        ("1500", '"1500"', ['post[1].x_mm = "1500"', "without quotes"]),
        ("1500", "nan", ["post[1].x_mm", "finite"]),
        ("1500", "4051", ["post[1].x_mm", "outside the arena"]),
        ("-500", "-1801", ["post[2].y_mm", "outside the arena"]),
        ("180", "1800", ["post[2].facing_deg", "360"]),
        ("number = 2", "number = 0", ["post[2].number"]),
        ("number = 2", "number = 5", ["post[2].number", "up to 4"]),
        ("number = 2", "number = 1", ["post[2].number", "repeats the number of post[1]"]),
        ("2400\ny_mm = -500", "1649\ny_mm = 600", ["post[2]", "x_mm", "overlap post[1]"]),
        ("2400\ny_mm = -500", "160\ny_mm = 0", ["post[2]", "x_mm", "overlap the robot"]),
        ("[2, 1]", "[1, 1]", ["order", "repeated"]),
        ("[2, 1]", "[1]", ["order", "each post's number once"]),
        ("[2, 1]", "[1, 2, 3]", ["order", "each post's number once"]),
        ("[2, 1]", "[]", ["order", "list of post numbers"]),
        (ARENA, "", ["post is missing"]),
        (ARENA, "[post]\nnumber = 1", ["[[post]]"]),
        ("order = [2, 1]", ARENA.partition("\n")[2] * 3, ["post", "at most 6"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_arena_file_gets_one_line_naming_the_key(right, wrong, words):
    line = refusal("arena", ARENA.replace(right, wrong))
    assert [word for word in words if word not in line] == [], line


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("[drive]", "[drive", ["line 3", "[drive"]),
        ("tread_mm = 135.2", "left_reversed = True", ["left_reversed", "lower case"]),
        ("tread_mm", "tred_mm", ["unknown key 'drive.tred_mm'; did you mean drive.tread_mm?"]),
        ("[drive]", "", ["unknown key 'tread_mm'; did you mean drive.tread_mm?"]),
        ("[drive]", "[[drive]]", ["drive should be a table"]),
        ('extends = "spike"', "", ["extends is missing", "ev3, ev3-bumper, spike"]),
        ("spike", "nxt", ['extends = "nxt"', "ev3, ev3-bumper, spike"]),
        ("135.2", "13.52", ["drive.tread_mm = 13.52", "50"]),
        ("135.2", "true", ["drive.tread_mm = true", "a number"]),
        ("135.2", "9" * 5000, ["too many digits"]),
        ("170", "170.5", ["body.width_mm", "whole number"]),
        ('"F"', '"S3"', ["ports.floor", "A, B, C, D, E, F"]),
        ('"F"', '"A"', ["ports.floor", "already holds left_motor"]),
        ('floor = "F"', 'left_motor = ""', ["ports.left_motor"]),
        ('"any"', "[1, 2, 2]", ["contest.order", "2 is repeated"]),
        ('"any"', "[1, 7]", ["contest.order", "1 to 6"]),
        ('"any"', "[3]\nblink_hz = [10, 20]", ["contest.order", "up to 2"]),
        ('"any"', "[1]\nblink_hz = [20, 21]", ["contest.blink_hz", "15 %"]),
        ('"any"', "[1]\nblink_hz = []", ["contest.blink_hz is empty"]),
        ('"any"', "[1]\nswitch_deg = 40", ["switch_deg", "beam_deg"]),
        ("planner", "fastest", ["contest.strategy", "classic"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_robot_file_gets_one_line_naming_the_key(right, wrong, words):
    line = refusal("robot", ROBOT.replace(right, wrong))
    assert [word for word in words if word not in line] == [], line


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("backlash_deg = 2", "extends is missing"),
        ('extends = "easy"', "ideal, standard, hard"),
        (LEVEL + "backlash = 2", "did you mean backlash_deg?"),
        (LEVEL + "echoes_lost_pct = 101", "echoes_lost_pct = 101"),
        (LEVEL + "lowest_battery_v = 9", "lowest_battery_v must not exceed highest_battery_v"),
    ],
)
def test_a_bad_level_file_gets_one_line_naming_the_key(text, words):
    assert words in refusal("level", text)


def test_every_number_is_refused_just_outside_its_bounds():
    checked = []
    for table_name, table in EV3.tables().items():
        for key, field in type(table).model_fields.items():
            if type(field.default) in (int, float):
                low, high = map(float, bounds_of(field).split(" to "))
                assert low <= field.default <= high
                for value in (int(low) - 1, int(high) + 1):
                    with pytest.raises(BadInput, match=rf"mine: {table_name}\.{key} = {value}: should be"):
                        robot_from({"extends": "ev3", table_name: {key: value}}, "mine")
                checked.append(key)
    assert {"tread_mm", "gentle_pct", "time_limit_s"} < set(checked)


@pytest.mark.parametrize("kind", KINDS)
def test_what_is_not_a_small_text_file_is_refused(kind):
    text, load, _ = KINDS[kind]
    at_limit = text + "#" * (LIMIT_BYTES - len(text))
    assert load(saved(at_limit)) == load(saved(text))
    assert "limit of 100 kB" in refusal(kind, at_limit + "#")
    assert "save it as UTF-8" in refusal(kind, text.encode("utf-16"))
    assert "nested too deeply" in refusal(kind, "a = " + "[" * 5000)


@pytest.mark.parametrize("kind", KINDS)
@given(place=st.integers(0, 200), cut=st.integers(0, 6), typed=st.text('[]=",.#\n -_09ae{}', max_size=4))
def test_any_slip_of_the_finger_loads_or_gets_one_line(kind, place, cut, typed):
    text, load, _ = KINDS[kind]
    place %= len(text)
    try:
        load(saved(text[:place] + typed + text[place + cut :]))
    except BadInput as error:
        assert re.fullmatch(r"mine\.toml: .+", error.message)
