"""Firmware modules that have moved. A program that imports one by its old name is supplied with it."""

MOVED = {
    "lib.coverage": ("lib.hunt.map.coverage",),
    "lib.echoes": ("lib.hunt.map.echoes",),
    "lib.edges": ("lib.hunt.map.beam_edges",),
    "lib.estimator": ("lib.hunt.map.estimator",),
    "lib.field": ("lib.hunt.posts.field",),
    "lib.fixes": ("lib.hunt.map.landmarks",),
    "lib.helm": ("lib.control.steering",),
    "lib.kalman": ("lib.hunt.map.kalman",),
    "lib.lights": ("lib.hunt.map.sightings",),
    "lib.mapper": ("lib.hunt.map.mapper",),
    "lib.orbiting": ("lib.hunt.driving.orbiting",),
    "lib.pilot": ("lib.hunt.driving.pilot",),
    "lib.post": ("lib.hunt.posts.post",),
    "lib.press": ("lib.hunt.driving.press",),
    "lib.run": ("lib.hunt.run",),
    "lib.search": ("lib.hunt.driving.lookouts",),
    "lib.streak": ("lib.hunt.map.echo_runs",),
    "lib.sweep": ("lib.hunt.driving.locating",),
    "modes.check_steps": ("modes.checks.motions", "modes.checks.modes"),
    "modes.checks": ("modes.checks.motions", "modes.checks.modes"),
}


def forwarding_source(old_name: str) -> str:
    return "".join(f"from {new_name} import *\n" for new_name in MOVED[old_name])
