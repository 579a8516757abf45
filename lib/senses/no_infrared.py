"""For a hub whose ports cannot read IR. Its build has this file in place of infrared.py, to save room."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device


class Infrared:
    def __init__(self, device: "Device", *_: object):
        self.device = device  # which has no port, so a program that asks for it is told so
        self.eyes = [self]
        self.meters = self.sightings = []  # type: list[object]
