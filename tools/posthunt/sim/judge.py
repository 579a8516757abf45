"""The rules of the contest or the match, applied to what really happened."""

from collections.abc import Sequence

from posthunt.inputs.arena import Arena
from posthunt.inputs.settings import Contest
from posthunt.inputs.things import Thing
from posthunt.runlog.match import TaskResult, Touch
from posthunt.sim.tasks import AngleOf, Tasks
from posthunt.sim.touches import Touches
from posthunt.sim.world.chassis import Chassis

STILL_FOR_MS = 1000
GRACE_MS = 10_000  # after the time limit, in which to come to rest
_STILL_MM_S = 1.0


class Judge:
    def __init__(
        self, arena: Arena, contest: Contest, chassis: Chassis, things: Sequence[Thing], angle_of: AngleOf
    ):
        self._chassis = chassis
        self._arena = arena
        self._order = arena.due_order()
        self._contest = contest
        self._bounds = arena.bounds_mm(contest)
        self._pressed: set[int] = set()
        self._touches = Touches()
        self._has_tasks = bool(arena.task)
        self._tasks = Tasks(arena.task, things, chassis, angle_of)

        self.limit_ms = round(1000 * (arena.time_limit_s or contest.time_limit_s))
        self.object_paths = self._tasks.paths
        self.started_ms: int | None = None
        self.taken: list[int] = []
        self.taken_ms: list[int] = []  # from the start
        self.fouls: list[tuple[int, int]] = []  # (ms from the start, the post's number)
        self.left_arena_ms: int | None = None
        self.moved_early = False
        self.moving_ms = 0  # the last moment with a motor powered or turning

    def watch(self, now_ms: int) -> None:
        chassis = self._chassis
        if chassis.in_hand_ms:
            self._touches.watch(now_ms, [])
            return
        left, right = chassis.left, chassis.right
        if left.duty_pct or right.duty_pct or abs(left.speed_mm_s) + abs(right.speed_mm_s) > _STILL_MM_S:
            self.moving_ms = now_ms
            if self.started_ms is None:
                self.moved_early = True
        least_x, most_x, least_y, most_y = self._bounds
        inside = least_x <= chassis.x_mm <= most_x and least_y <= chassis.y_mm <= most_y
        if not inside and self.left_arena_ms is None:
            self.left_arena_ms = self.since_start_ms(now_ms)
        if self._has_tasks and self.since_start_ms(now_ms) <= self.limit_ms:
            self._tasks.watch(now_ms)
        contact = chassis.contact
        if contact.sliding:
            self._tasks.follow_objects(now_ms)
        if contact.touches or self._pressed or self._touches.ongoing:
            self._touches.watch(now_ms, contact.touches)
            pressed = {
                post.number
                for touch in contact.touches
                if (post := touch.post)
                and abs((touch.side_deg - post.facing_deg + 180) % 360 - 180) <= self._contest.switch_deg
            }
            for number in sorted(pressed - self._pressed):
                self._press(number, self.since_start_ms(now_ms))
            self._pressed = pressed

    def _press(self, number: int, time_ms: int) -> None:
        if number in self.taken:
            return
        if self._order == "any" or self._order[len(self.taken)] == number:
            self.taken.append(number)
            self.taken_ms.append(time_ms)
        elif not self.fouls or self.fouls[-1][1] != number or time_ms - self.fouls[-1][0] > STILL_FOR_MS:
            self.fouls.append((time_ms, number))  # a body that rattles on a switch fouls once

    def touches(self) -> list[Touch]:
        return self._touches.since(self.started_ms or 0)

    def tasks(self) -> list[TaskResult]:
        return self._tasks.results(self.started_ms or 0, self.limit_ms, self.touches())

    def since_start_ms(self, now_ms: int) -> int:
        return now_ms - (self.started_ms or 0)

    def deadline_ms(self) -> int:
        return (self.started_ms or 0) + self.limit_ms + GRACE_MS

    def at_rest(self, now_ms: int) -> bool:
        return now_ms - self.moving_ms >= STILL_FOR_MS

    def missed_goal(self) -> bool:
        """Whether the arena has a goal, and the robot now stands elsewhere."""
        return self._arena.goal is not None and not self._arena.goal.holds(*self._chassis.pose())

    def broken_rule(self, now_ms: int) -> str | None:
        """Why the run that ends now is not clean, or None if it is."""
        if self.fouls:
            return "foul"
        if self.left_arena_ms is not None:
            return "left the arena"
        if self.moved_early:
            return "moved before the button"
        in_time = sum(time_ms <= self.limit_ms for time_ms in self.taken_ms)
        if in_time < len(self._arena.post):
            return "posts left"
        if not self.at_rest(now_ms):
            return "did not stop"
        return "missed the goal" if self.missed_goal() else None
