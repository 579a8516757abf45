"""Dead reckoning from two encoders, in small integers, so that `update` can run with the heap locked.

Each sum keeps the bits that it shifts out and adds them back on the next tick, so no rounding builds up.
A gyro enters in one place: `set_twist`, which adds to the heading that the wheels give.
The frame is x forward, y to the right, and clockwise positive.
"""

from micropython import const

from lib.compat import pi, sin

_SLOT_BITS = const(14)  # an angle is a slot of the table of sines, and this many bits within the slot
_SLOT_MASK = const(0x3FFF)
_SLOTS = const(804)  # in a turn: four quarters, of slots that are all but 1/128 radian
_TURN = const(_SLOTS << _SLOT_BITS)  # where angles wrap
_RADIAN_BITS = const(21)
_TO_COSINE = const(_SLOTS * 3 // 4)  # slots back from a sine. A negative index wraps round the table
_TO_MINUS_SINE = const(_SLOTS // 2)
_CARRY_BITS = const(14)  # travel is summed this much finer than it is used, and the angle up to that
_CARRY_MASK = const(0x3FFF)
_PLACE_BITS = const(20)  # travel (2**-10 mm) times a sine (2**-15) is this much finer than x and y (2**-5 mm)
_PLACE_MASK = const(0xFFFFF)
PLACE_UNITS_PER_MM = const(32)
_LONGEST_STEP_MM = const(16)  # keeps travel times a sine below 2**30
_LARGEST_SUM = const(1070000000)  # with a carry, still below 2**30

# The half makes up, on average, for what `>>` rounds down in `update`.
_SINES = tuple(round(32767.7 * sin(2 * pi * slot / _SLOTS) + 0.5) for slot in range(_SLOTS))


class Snapshot:
    """The odometry's counters at one moment. `Pose.at` makes mm and degrees of them."""

    def __init__(self, left_ticks: int, right_ticks: int, x: int, y: int, twist_mdeg: int):
        self.left_ticks = left_ticks
        self.right_ticks = right_ticks
        self.x = x  # these two in 1 / PLACE_UNITS_PER_MM mm
        self.y = y
        self.twist_mdeg = twist_mdeg  # what a gyro has added to the wheels' heading

    def has_rolled_since(self, before: "Snapshot") -> bool:
        return self.left_ticks != before.left_ticks or self.right_ticks != before.right_ticks


class Odometry:
    def __init__(self, left_wheel_mm: float, right_wheel_mm: float, tread_mm: float, ticks_per_turn: float):
        left_mm = pi * left_wheel_mm / ticks_per_turn
        right_mm = pi * right_wheel_mm / ticks_per_turn
        left_angle = left_wheel_mm / (2 * tread_mm * ticks_per_turn) * _TURN
        right_angle = right_wheel_mm / (2 * tread_mm * ticks_per_turn) * _TURN
        # One step takes fewer than `limit` ticks, a power of two. The angle's sum is as fine as that allows.
        limit = 2
        while 2 * limit * max(left_mm, right_mm) <= _LONGEST_STEP_MM:
            limit *= 2
        angle_bits = _CARRY_BITS
        while limit * (left_angle + right_angle) * (1 << angle_bits) > _LARGEST_SUM:
            angle_bits -= 1
        self._left_angle = round(left_angle * (1 << angle_bits))
        self._right_angle = round(right_angle * (1 << angle_bits))
        self._angle_bits = angle_bits
        self._angle_mask = (1 << angle_bits) - 1
        self._left_travel = round(left_mm / 2 * (1 << 24))
        self._right_travel = round(right_mm / 2 * (1 << 24))
        self._limit = limit
        self._high_bits = -2 * limit
        # These multiply the ticks' sum and difference, which are exact where two products would be rounded.
        self._mm_per_tick = (left_mm + right_mm) / 4, (left_mm - right_mm) / 4
        deg_per_mm = 90 / (pi * tread_mm)
        self._mean_deg = (left_mm + right_mm) * deg_per_mm
        self._mismatch_deg = (left_mm - right_mm) * deg_per_mm

        self.left_ticks = self.right_ticks = 0  # totals since start-up
        self._x = self._y = self._angle = 0
        self._twist = self.twist_mdeg = 0  # one angle in two units; the tick only reads it
        self._x_carry = self._y_carry = self._angle_carry = self._travel_carry = 0

    def update(self, left: int, right: int) -> None:
        """Moves on by this many ticks of each wheel. Allocates nothing.

        It runs on top of whatever it interrupts, so it keeps to few locals: the hub's stack is small.
        """
        if ((left + self._limit) | (right + self._limit)) & self._high_bits:  # is either beyond ±limit?
            self._update_in_parts(left, right)
            return
        self.left_ticks += left
        self.right_ticks += right

        fine = self._angle_carry + left * self._left_angle - right * self._right_angle
        self._angle_carry = fine & self._angle_mask
        angle = fine >> self._angle_bits
        self._angle = (self._angle + angle) % _TURN
        # The chord of an arc points along the heading half-way through it.
        angle = (self._angle - (angle >> 1) + self._twist) % _TURN

        travel = self._travel_carry + left * self._left_travel + right * self._right_travel
        self._travel_carry = travel & _CARRY_MASK
        travel >>= _CARRY_BITS

        # Within a slot of the table, the sine and the cosine each change at the rate of the other.
        fine = _SINES[(angle >> _SLOT_BITS) - _TO_MINUS_SINE] * (angle & _SLOT_MASK) >> _RADIAN_BITS
        fine = (_SINES[(angle >> _SLOT_BITS) - _TO_COSINE] + fine) * travel + self._x_carry
        self._x_carry = fine & _PLACE_MASK
        self._x += fine >> _PLACE_BITS
        fine = _SINES[(angle >> _SLOT_BITS) - _TO_COSINE] * (angle & _SLOT_MASK) >> _RADIAN_BITS
        fine = (_SINES[angle >> _SLOT_BITS] + fine) * travel + self._y_carry
        self._y_carry = fine & _PLACE_MASK
        self._y += fine >> _PLACE_BITS

    def _update_in_parts(self, left: int, right: int) -> None:
        """After a long gap between readings, follows the same arc in steps that cannot overflow."""
        parts = max(abs(left), abs(right)) // (self._limit - 1) + 1
        left_owed = right_owed = parts // 2
        for _ in range(parts):
            left_owed += left
            right_owed += right
            self.update(left_owed // parts, right_owed // parts)
            left_owed %= parts
            right_owed %= parts

    def set_twist(self, twist_mdeg: int) -> None:
        """From now on, the robot faces this much further clockwise than its wheels say."""
        self._twist = int(twist_mdeg % 360000 * (_TURN / 360000))
        self.twist_mdeg = twist_mdeg

    def snapshot(self) -> "Snapshot":
        """The counters, all of one tick. Cheap enough to keep one for every tick; `measure` reads it."""
        while True:
            left = self.left_ticks
            right = self.right_ticks
            x = self._x
            y = self._y
            # The timer can run `update` between any two of those lines. If it did, read again.
            if left == self.left_ticks and right == self.right_ticks:
                return Snapshot(left, right, x, y, self.twist_mdeg)

    def measure(self, snapshot: "Snapshot") -> "tuple[float, float, float, float]":
        """x_mm, y_mm, heading_deg and distance_mm since start-up. The heading is not wrapped."""
        x_mm, y_mm = snapshot.x / PLACE_UNITS_PER_MM, snapshot.y / PLACE_UNITS_PER_MM
        return x_mm, y_mm, self.heading_deg(snapshot), self.distance_mm(snapshot)

    def heading_deg(self, snapshot: "Snapshot") -> float:
        left, right = snapshot.left_ticks, snapshot.right_ticks
        heading_deg = (left - right) * self._mean_deg + (left + right) * self._mismatch_deg
        return heading_deg + snapshot.twist_mdeg / 1000 if snapshot.twist_mdeg else heading_deg

    def wheels_deg(self, snapshot: "Snapshot") -> float:
        """The heading by the wheels alone."""
        left, right = snapshot.left_ticks, snapshot.right_ticks
        return (left - right) * self._mean_deg + (left + right) * self._mismatch_deg

    def distance_mm(self, snapshot: "Snapshot") -> float:
        mean_mm, mismatch_mm = self._mm_per_tick
        left, right = snapshot.left_ticks, snapshot.right_ticks
        return (left + right) * mean_mm + (left - right) * mismatch_mm
