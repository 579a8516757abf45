"""The flat tables: what they say, that the runner does as they say, and that nothing is missing from them."""

import ast
from xml.etree import ElementTree

import pytest

from host_tests.scenes import post
from lib.runner import ANY, IGNORED
from mode_diagrams import IMAGES, arrows
from modes.classic import CLASSIC
from modes.planner import PLANNER
from posthunt.build.firmware import firmware_root

ROOT = firmware_root()
FAR = post(1, 3300, 1300)
RESTING = ("standby", "finished")

NUMBERED = """standby search_ahead sidestep go_to_centre scan_in_place scan_from_orbit
              approach orbit identify capture white_line recover"""
NAMES = {str(number): name for number, name in enumerate(NUMBERED.split(), 1)}

# Mode, outcome and next mode, with modes by their numbers in the 2002 design.
THE_DESIGN = """
    1 pressed 2
    2 clear 4 | 2 post_at_centre 7 | 2 too_near 3
    3 done 2
    4 arrived 5
    5 noted face_post
    6 noted face_post
    7 lit 9 | 7 contact 8
    8 lit 9 | 8 hidden_post 7 | 8 dark 4 | 8 dark_at_centre 6
    9 read 10
    10 hidden_post 7 | 10 taken 4 | 10 not_due 4 | 10 at_centre 6
    11 backed_off 4
    12 freed 7
"""
OUR_RULES = """
    face_post done 7
    * all_taken finished | * time_up finished | * button finished | finished pressed 1
    2 still_blocked 4
    * line 11 | * caught 12 | 12 no_target 4
    4 beside_post 6
    5 move_on 4 | 6 move_on 4
"""
WAYS_OUT = """
    3 blocked 4 | 8 blocked 4 | 4 timed_out 5 | 9 unreadable 8 | 10 still_lit 4 | 10 unsure 8
    * lost 4 | * timed_out 4 | * not_found finished
"""

programs = pytest.mark.parametrize("program", [CLASSIC, PLANNER], ids=lambda program: program.name)


def rows(text):
    words = [NAMES.get(word, word) for word in text.replace("|", " ").split()]
    return dict(zip(zip(words[::3], words[1::3], strict=True), words[2::3], strict=True))


def test_the_classic_table_is_the_design_with_our_rules_and_ways_out():
    live = {row: mode for row, mode in CLASSIC.table.items() if mode is not IGNORED}
    assert live == rows(THE_DESIGN) | rows(OUR_RULES) | rows(WAYS_OUT)


def test_the_classic_modes_have_the_designs_numbers():
    assert CLASSIC.numbers == {name: int(n) for n, name in NAMES.items()} | {"face_post": 13, "finished": 14}


@programs
def test_the_runner_follows_every_row(stage, program):
    scene = stage(FAR, strategy=program.name).start()
    moving = [mode for mode in program.modes if mode not in RESTING]
    for (source, outcome), expected in program.table.items():
        for mode in (
            [mode for mode in moving if (mode, outcome) not in program.table] if source == ANY else [source]
        ):
            if expected is not IGNORED:

                def ends_so(_robot, _run, outcome=outcome):
                    yield None
                    return outcome

                scene.run.program.modes[mode] = ends_so
                assert scene.ending(mode) == (outcome, expected), mode


TRIGGERS = {
    "line": lambda scene: scene.world.chassis.place(3955, 0, 0),
    "caught": lambda scene: scene.hold_wheels(),
    "button": lambda scene: scene.world.press(),
    "time_up": lambda scene: setattr(scene.robot.settings, "time_limit_s", 0.1),
}


@programs
@pytest.mark.parametrize(
    ("guard", "expected"),
    [("line", "white_line"), ("caught", "recover"), ("button", "finished"), ("time_up", "finished")],
)
def test_every_moving_mode_but_the_guards_own_is_guarded(stage, program, guard, expected):
    def spins_for_a_while(robot, _run):
        robot.drive.go(0, 20 if guard == "line" else 200, 48)
        yield from [None] * 25
        return "timed_out"

    for mode in program.modes.keys() - RESTING:
        scene = stage(FAR, strategy=program.name).start()
        scene.run.program.modes[mode] = spins_for_a_while
        TRIGGERS[guard](scene)
        if mode == expected:
            assert scene.play(mode) == "timed_out"
        else:
            assert scene.ending(mode) == (guard, expected), mode
            assert not scene.powered


@programs
def test_every_mode_is_reachable_and_leads_on(program):
    reached = {"standby"}
    for _ in program.modes:
        reached |= {mode for (source, _), mode in program.table.items() if source in {*reached, ANY} and mode}
    assert reached == set(program.modes) == {source for source, _ in program.table} - {ANY}


def tree_of(function):
    return ast.parse((ROOT / f"{function.__module__.replace('.', '/')}.py").read_bytes())


@programs
def test_no_mode_calls_or_names_another(program):
    for mode, function in program.modes.items():
        nodes = list(ast.walk(tree_of(function)))
        named = {node.value for node in nodes if isinstance(node, ast.Constant)}
        named |= {node.module.removeprefix("modes.") for node in nodes if isinstance(node, ast.ImportFrom)}
        assert named & (CLASSIC.modes.keys() | PLANNER.modes.keys()) <= {mode}


def outcomes_of(function):
    """The texts that a function may return, read from its source and from that of the functions it calls.

    It follows variables, except for values that the function compares them with, and so deals with itself.
    The plain motions' reasons are left to each mode's own tests.
    """
    if not hasattr(function, "__globals__") or function.__module__ == "lib.motions":
        return set()
    (body,) = [node for node in tree_of(function).body if getattr(node, "name", "") == function.__name__]
    nested = {
        id(node) for inner in body.body if isinstance(inner, ast.FunctionDef) for node in ast.walk(inner)
    }
    nodes = [node for node in ast.walk(body) if id(node) not in nested]

    def known_value(variable):
        for node in nodes:
            match node:
                case ast.If(test=ast.Compare(ast.Name(variable.id), [ast.Eq()], [ast.Constant(text)])):
                    if node.lineno < variable.lineno <= node.body[-1].end_lineno:
                        return text
        return None

    def texts(node, following=()):
        match node:
            case ast.Constant(value=str(text)):
                return {text}
            case ast.IfExp(body=first, orelse=second) | ast.BoolOp(values=[first, second]):
                return texts(first, following) | texts(second, following)
            case ast.YieldFrom(value=call):
                return texts(call, following)
            case ast.Call(func=ast.Attribute(attr="travel" | "follow"), args=[ast.Name(id=name), *_]):
                (decide,) = [inner for inner in body.body if getattr(inner, "name", "") == name]
                returns = [each.value for each in ast.walk(decide) if isinstance(each, ast.Return)]
                return {"timed_out"}.union(*(texts(value, following) for value in returns))
            case ast.Call(func=ast.Name(id=name)):
                return outcomes_of(function.__globals__.get(name))
            case ast.Name(id=name) if name not in following:
                if known := known_value(node):
                    return {known}
                above = [n for n in nodes if isinstance(n, ast.Assign) and n.lineno < node.lineno]
                given = [n.value for n in above if ast.unparse(n.targets[0]) == name]
                tests = [n for n in nodes if isinstance(n, ast.Compare) and ast.unparse(n.left) == name]
                dealt_with = {getattr(part, "value", None) for test in tests for part in ast.walk(test)}
                return set().union(*(texts(value, (*following, name)) for value in given)) - dealt_with
        return set()

    return set().union(*(texts(node.value) for node in nodes if isinstance(node, ast.Return)))


def test_outcomes_are_read_through_calls_and_variables():
    assert outcomes_of(CLASSIC.modes["scan_in_place"]) >= {"noted", "move_on", "not_found"}
    assert outcomes_of(CLASSIC.modes["capture"]) >= {"unsure", "at_centre", "hidden_post"}


@programs
def test_every_outcome_has_a_row(program):
    # `capture` gives these two only on notes that `search_ahead` and `orbit` leave.
    never = {("capture", "at_centre"), ("capture", "hidden_post")} if program is PLANNER else set()
    endings = {
        (mode, outcome) for mode, function in program.modes.items() for outcome in outcomes_of(function)
    }
    assert {mode for mode, _ in endings} == set(program.modes)
    assert {
        row for row in endings - never if row not in program.table and (ANY, row[1]) not in program.table
    } == set()


@programs
def test_the_diagram_in_the_docs_shows_the_table_as_it_is(program):
    drawn = {}
    for group in ElementTree.parse(IMAGES / f"{program.name}-modes.svg").iterfind(".//{*}g[@class='edge']"):
        ends = tuple(group.findtext("{*}title").split("->"))
        drawn[ends] = [text.text.strip() for text in group.iterfind("{*}text")]
    assert drawn == arrows(program), "run tools/mode_diagrams.py"
