"""Runs first on Prime, whose heap is only what the programs in its five slots leave.

If that is too little, Pybricks would go back to its menu with no word.
"""

from gc import collect, threshold  # type: ignore[attr-defined]

from pybricks.hubs import PrimeHub

_for_the_message = bytearray(1024)
threshold(2048)  # collecting often packs the firmware tight, which leaves one long gap for the log
try:
    from hw.config import Hub as Hub  # and with it, all of the joined firmware

    [bytearray(176) for _ in range(72)].clear()  # 14 kB, for the robot, the shortest log and a run
except MemoryError:
    del _for_the_message
    print("The programs in the other slots leave too little memory. Put a short one in one of them.")
    PrimeHub().display.text("slots too full")
    raise
del _for_the_message
threshold(-1)
collect()
