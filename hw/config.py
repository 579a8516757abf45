"""Names the hub's adapter and holds the settings. `posthunt build` writes it anew, for each robot."""

from hw.spike import Hub
from lib.robot_settings import Settings

__all__ = ("Hub", "Settings")
