"""The `classic` strategy: the 2002 design, which goes back to the centre after every post.

Each row reads (mode, outcome): next mode.
"""

from lib.hunt.run import Program
from lib.robot import PARTS
from lib.runner import ANY, IGNORED
from modes.approach import approach
from modes.capture import capture
from modes.face_post import face_post
from modes.finished import finished
from modes.go_to_centre import go_to_centre
from modes.identify import identify
from modes.orbit import orbit
from modes.recover import recover
from modes.scan_from_orbit import scan_from_orbit
from modes.scan_in_place import scan_in_place
from modes.search_ahead import search_ahead
from modes.sidestep import sidestep
from modes.standby import standby
from modes.white_line import white_line

TABLE = {
    ("standby", "pressed"): "search_ahead",
    ("search_ahead", "clear"): "go_to_centre",
    ("search_ahead", "post_at_centre"): "approach",
    ("search_ahead", "too_near"): "sidestep",
    ("search_ahead", "still_blocked"): "go_to_centre",
    ("sidestep", "done"): "search_ahead",
    ("sidestep", "blocked"): "go_to_centre",
    ("go_to_centre", "arrived"): "scan_in_place",
    ("go_to_centre", "beside_post"): "scan_from_orbit",
    ("go_to_centre", "timed_out"): "scan_in_place",
    ("scan_in_place", "noted"): "face_post",
    ("scan_in_place", "move_on"): "go_to_centre",
    ("scan_from_orbit", "noted"): "face_post",
    ("scan_from_orbit", "move_on"): "go_to_centre",
    ("face_post", "done"): "approach",
    ("approach", "lit"): "identify",
    ("approach", "contact"): "orbit",
    ("orbit", "lit"): "identify",
    ("orbit", "hidden_post"): "approach",
    ("orbit", "dark"): "go_to_centre",
    ("orbit", "dark_at_centre"): "scan_from_orbit",
    ("orbit", "blocked"): "go_to_centre",
    ("identify", "read"): "capture",
    ("identify", "unreadable"): "orbit",
    ("capture", "taken"): "go_to_centre",
    ("capture", "not_due"): "go_to_centre",
    ("capture", "hidden_post"): "approach",
    ("capture", "at_centre"): "scan_from_orbit",
    ("capture", "still_lit"): "go_to_centre",
    ("capture", "unsure"): "orbit",
    ("white_line", "backed_off"): "go_to_centre",
    ("recover", "freed"): "approach",
    ("recover", "no_target"): "go_to_centre",
    ("finished", "pressed"): "standby",
    # Ways out of any mode.
    (ANY, "lost"): "go_to_centre",
    (ANY, "timed_out"): "go_to_centre",
    (ANY, "all_taken"): "finished",
    (ANY, "not_found"): "finished",
    # Guards, checked on every frame.
    (ANY, "button"): "finished",
    (ANY, "time_up"): "finished",
    (ANY, "line"): "white_line",
    (ANY, "caught"): "recover",
    ("white_line", "line"): IGNORED,
    ("recover", "caught"): IGNORED,
}

MODES = [
    ("standby", standby),
    ("search_ahead", search_ahead),
    ("sidestep", sidestep),
    ("go_to_centre", go_to_centre),
    ("scan_in_place", scan_in_place),
    ("scan_from_orbit", scan_from_orbit),
    ("approach", approach),
    ("orbit", orbit),
    ("identify", identify),
    ("capture", capture),
    ("white_line", white_line),
    ("recover", recover),
    ("face_post", face_post),
    ("finished", finished),
]

CLASSIC = Program("classic", TABLE, MODES, PARTS)
