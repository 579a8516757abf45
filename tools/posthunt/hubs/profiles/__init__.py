"""The table of hubs: one row each."""

from posthunt.errors import BadInput
from posthunt.hubs.profile import Profile
from posthunt.hubs.profiles import ev3, prime, spike, xrp

PROFILES = {
    profile.name: profile
    for profile in (
        ev3.PROFILE,
        spike.PROFILE,
        prime.PROFILE,
        xrp.PROFILE,
    )
}
ROBOT_PROFILES = {robot: profile for profile in PROFILES.values() for robot in profile.robots}


def profile_of(hub: str) -> Profile:
    if hub not in PROFILES:
        raise BadInput(f"no hub is called {hub!r}; there are {', '.join(PROFILES)}")
    return PROFILES[hub]
