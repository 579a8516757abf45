"""An integer that stands for every value in a range, and refuses to leave a hub's small integers."""

SMALL_INT = 1 << 30


class Interval:
    def __init__(self, low, high):
        if low < -SMALL_INT or high >= SMALL_INT:
            raise OverflowError(f"{low} to {high}")
        self.low, self.high = low, high

    @classmethod
    def around_zero(cls, size):
        return cls(-size, size)

    @property
    def size(self):
        return max(-self.low, self.high)

    def __contains__(self, other):
        return self.low <= _interval(other).low and _interval(other).high <= self.high

    def __add__(self, other):
        return Interval(self.low + _interval(other).low, self.high + _interval(other).high)

    def __sub__(self, other):
        return Interval(self.low - _interval(other).high, self.high - _interval(other).low)

    def __mul__(self, other):
        if isinstance(other, float):
            return self.size * other  # no longer an integer
        other = _interval(other)
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(corners), max(corners))

    def __truediv__(self, divisor):
        return self.size / divisor

    def __rshift__(self, bits):
        return Interval(self.low >> bits, self.high >> bits)

    def __and__(self, mask):
        if mask >= 0:
            return Interval(0, mask)
        if self not in Interval(0, (mask & -mask) - 1):
            raise TypeError("an interval cannot choose a branch")
        return 0

    def __or__(self, other):
        assert self.low >= 0 and other.low >= 0
        return Interval(0, (1 << max(self.high, other.high).bit_length()) - 1)

    def __mod__(self, divisor):
        return Interval(0, divisor - 1)

    def __bool__(self):
        raise TypeError("an interval cannot choose a branch")


class IntervalTable:
    """A tuple, indexed by an interval that must lie within it."""

    def __init__(self, values):
        self._slots = Interval(-len(values), len(values) - 1)
        self._values = Interval(min(values), max(values))

    def __getitem__(self, index):
        if index not in self._slots:
            raise IndexError(f"{index.low} to {index.high}")
        return self._values


def _interval(value):
    return value if isinstance(value, Interval) else Interval(value, value)
