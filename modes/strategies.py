"""The hunt's strategies, by name. The computer reads this table too, so it imports nothing until asked."""


def _classic() -> object:
    from modes.classic import CLASSIC

    return CLASSIC


def _planner() -> object:
    from modes.planner import PLANNER

    return PLANNER


STRATEGIES = [("classic", _classic), ("planner", _planner)]
