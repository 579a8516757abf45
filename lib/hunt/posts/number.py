"""A post's number, by vote: any one sighting may be another post's light."""

from micropython import const

_CLOSE_VOTE = const(2)  # light from behind a post can pass for its own for a look or two, but not three
_MOST_VOTES = const(15)  # so that a wrong number can still be outvoted
_MOST_VOTES_FROM_AFAR = const(5)


class Ballot:
    def __init__(self) -> None:
        self.number = 0  # the one in the lead
        self.lead = 0  # a vote for another number takes from it

    def vote(self, number: int, close: bool) -> None:
        votes = _CLOSE_VOTE if close else 1
        if number == self.number:
            if self.lead < (_MOST_VOTES if close else _MOST_VOTES_FROM_AFAR):
                self.lead += votes
        elif votes > self.lead:
            self.number = number
            self.lead = votes - self.lead
        else:
            self.lead -= votes

    def is_sure(self) -> bool:
        """It was read from close by, where no other post's light gets past this one."""
        return self.lead > _MOST_VOTES_FROM_AFAR
