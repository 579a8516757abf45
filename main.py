"""Opens the hub, starts the tick and plays the mode tables. However it ends, the motors stop."""

from hw.config import Hub, Settings
from lib.robot import Robot
from lib.runner import Runner
from modes.menu import MENU

hub = Hub(Settings)
try:
    Runner(Robot(hub, Settings), MENU).play()
except (Exception, KeyboardInterrupt) as error:
    hub.stop()
    hub.show(["Stopped:", repr(error)], fault=True)
    if isinstance(error, Exception):
        hub.keep_showing()
    raise
finally:
    hub.stop()
