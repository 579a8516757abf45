"""A post's number, by vote: any one sighting may be another post's light."""

from micropython import const

_CLOSE_VOTE = const(2)  # light from behind a post can pass for its own for a look or two, but not three
_MOST_VOTES = const(15)  # so that a wrong number can still be outvoted
_MOST_VOTES_FROM_AFAR = const(5)


class Ballot:
    def __init__(self) -> None:
        self.number = 0  # the one seen most
        self.lead = 0  # its votes, less those for all others
        self._votes: "dict[int, int]" = {}

    def vote(self, number: int, close: bool) -> None:
        votes = self._votes.get(number, 0)
        if votes < (_MOST_VOTES if close else _MOST_VOTES_FROM_AFAR):
            self._votes[number] = votes = votes + (_CLOSE_VOTE if close else 1)
        if votes > self._votes.get(self.number, 0):
            self.number = number
        self.lead = max(0, 2 * self._votes[self.number] - sum(self._votes.values()))

    def is_sure(self) -> bool:
        """It was read from close by, where no other post's light gets past this one."""
        return self.lead > _MOST_VOTES_FROM_AFAR
