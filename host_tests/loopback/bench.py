"""What the stand-ins on real MicroPython share: a clock, a timer, a finger, and notes for the test."""

import _thread
import json
import time

import micropython

clock_ms = 0  # moves only with the timer, so that a busy computer is no slow hub
events_file = presses_file = None
in_hard_interrupt = False


def note(kind, value):
    events_file.write(json.dumps([kind, value]) + "\n")
    events_file.flush()


class Things:
    def __init__(self, **things):
        for name, thing in things.items():
            setattr(self, name, thing)


def ticks_ms():
    return clock_ms


utime = Things(ticks_ms=ticks_ms, ticks_diff=time.ticks_diff, sleep_ms=time.sleep_ms)


class Timer:
    """As on the hub, the callback runs between the main loop's bytecodes, and its exceptions are dropped."""

    PERIODIC = 2

    def __init__(self, number, mode, period, callback, hard=False):
        self.callback = callback
        self.period_ms = period
        self.hard = hard
        self.calls = 0
        _thread.start_new_thread(self.count, (self.fire,))

    def count(self, fire):
        while self.callback:
            time.sleep_ms(self.period_ms)
            try:  # noqa: SIM105
                micropython.schedule(fire, None)
            except RuntimeError:
                pass  # the queue is full, so this call is lost

    def fire(self, _):
        if self.callback:
            call_timer(self)
            self.calls += 1
            if self.calls % 25 == 0:
                note("ticks", self.calls)

    def deinit(self):
        self.callback = None


def call_timer(timer):
    global clock_ms, in_hard_interrupt
    clock_ms += timer.period_ms
    in_hard_interrupt = timer.hard
    if timer.hard:
        micropython.heap_lock()
    try:
        timer.callback(timer)
    finally:
        in_hard_interrupt = False
        if timer.hard:
            micropython.heap_unlock()


class Finger:
    """Each press that the test asks for is down for one reading of the button, and then up for one."""

    def __init__(self):
        self.presses = 0
        self.down = False

    def is_down(self):
        if self.down:
            self.down = False
            self.presses += 1
            note("pressed", self.presses)
        elif presses_file:
            presses_file.seek(0)
            self.down = len(presses_file.read()) > self.presses
        return self.down


class Wheel:
    """It allocates nothing but for its notes."""

    def __init__(self, name):
        self.name = name
        self.duty = self.hundredths = self.noted_degrees = 0
        self.time_ms = clock_ms

    def degrees(self):
        self.hundredths += self.duty * (clock_ms - self.time_ms)
        self.time_ms = clock_ms
        return self.hundredths // 100

    def drive(self, duty):
        degrees, was_driven, self.duty = self.degrees(), bool(self.duty), duty
        if events_file and not in_hard_interrupt and bool(duty) != was_driven:
            note("motor " + self.name, duty)
        if events_file and not in_hard_interrupt and abs(degrees - self.noted_degrees) >= 90:
            self.noted_degrees = degrees
            note("turned " + self.name, degrees)
