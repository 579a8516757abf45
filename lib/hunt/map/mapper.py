"""Keeps the map and the pose right, from every sensor, in the time that the modes leave over.

Its work is written as generators, and each `step` runs one slice that fits a tick. Whatever changes the
filter waits its turn in one queue. The IR is read beside that, so that it never waits long.
"""

from micropython import const

from lib.device import Fault
from lib.hunt.map.echoes import Echoes
from lib.hunt.map.estimator import FRONT_BEAM, LEFT_BEAM, UNSWEPT_MM, Estimator
from lib.hunt.map.landmarks import fix_on_knock, fix_on_line, fix_on_touch
from lib.hunt.map.sightings import Lights

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post
    from lib.robot import Robot

_SPARE_POSTS = const(2)  # room on the map for ghosts, until they are found out
_SAME_POST_MM = const(260)  # two on the map this close are one, mapped twice
_HEIR_MM = const(550)  # a ghost's number passes to a nameless post this near
_NEW_RANGE_MM = const(25)
_NEW_TRUST = const(6)
_VISIT_MM = const(1100)
_TIDY_MS = const(100)


class Mapper:
    def __init__(self, robot: "Robot", field: "Field"):
        self.robot = robot
        self.field = field
        self.estimator = Estimator(robot.pose, field.posts, robot.settings.tread_mm)
        self.echoes = [Echoes(self, robot.front_sonar, FRONT_BEAM), Echoes(self, robot.left_sonar, LEFT_BEAM)]
        self._lights = Lights(self)
        self.jobs: "list[Work]" = []
        self._posts_made = self._tidied = self._tidy_ms = 0
        self._filtering = self._filter()
        self._reading = self._lights.keep_reading()
        self._lights_turn = False

    def start(self) -> None:
        """The robot is on its mark, and its pose has been reset."""
        self.estimator.start()

    def listen(self) -> None:
        """Takes in a new sonar reading, if there is one. It is quick, so that none is missed."""
        for echoes in self.echoes:
            if echoes.count != echoes.sonar.count:
                echoes.listen()

    def step(self) -> bool:
        self._lights_turn = not self._lights_turn and self._lights.has_work()
        return not next(self._reading if self._lights_turn else self._filtering) or self._lights.has_work()

    def is_searching(self) -> bool:
        return len(self.field.posts) < self.field.most_posts or self.field.next_is_missing

    def note_line(self) -> None:
        """The floor sensor has just met the white line."""
        self.jobs.append(fix_on_line(self, self.robot.pose.snapshot))

    def note_touch(self, post: "Post") -> None:
        """The nose is against this post."""
        self.jobs.append(fix_on_touch(self, self.robot.pose.snapshot, post))

    def note_knock(self) -> None:
        """The robot may have been pushed aside."""
        self.jobs.append(fix_on_knock(self))

    def note_sweep(self, post: "Post", began_ms: int) -> None:
        """The front sonar has just crossed this post, from close by."""
        self.jobs.append(self.echoes[0].note_sweep(post, began_ms))

    def note_dark_lap(self, post: "Post", began_ms: int) -> None:
        """The robot has been all round this post, and read nothing."""
        field = self.field
        field.note_dark_all_round(post, began_ms)
        if not field.seen_ms and len([each for each in field.posts if each.dark_since_ms is not None]) > 1:
            raise Fault(self.robot.ir.device.name + " sees nothing")

    def _filter(self) -> "Work":
        turn = 0
        while True:
            if self.estimator.is_behind():
                yield from self.estimator.predict()
            if self.robot.now_ms >= self._tidy_ms + (4 * _TIDY_MS if self.jobs else 0) and self.field.posts:
                yield from self._tidy()
            if self.jobs:
                yield from self.jobs.pop(0)
            elif self.echoes:  # none while the tape measure's course is driven
                turn = 1 - turn
                yield from self.echoes[turn].note_silence()
            yield not self.jobs

    def _tidy(self) -> "Work":
        """Looks one post over: how sure is its place, and is it a ghost, or a twin?"""
        posts = self.field.posts
        self._tidy_ms = self.robot.now_ms + _TIDY_MS
        self._tidied = (self._tidied + 1) % len(posts)
        post = posts[self._tidied]
        for other in posts:
            if other.trust < 0 or (other.moved and post.trust >= 0):
                post = other
        post.moved = False
        spread_mm = yield from self.estimator.spread_mm(post)
        post.spread_mm = spread_mm if post.swept else max(spread_mm, UNSWEPT_MM)
        if post.checked and self.estimator.is_further_than(post, _VISIT_MM):
            post.checked = False
        twin = self.field.post_near(post.x_mm, post.y_mm, _SAME_POST_MM * (2 if post.swept else 3) // 2, post)
        if twin:
            is_ghost = (post.checked, post.heard_ms) < (twin.checked, twin.heard_ms)
            ghost, heir = (post, twin) if is_ghost else (twin, post)
            yield from self._drop(ghost, heir)
        elif post.trust < 0:
            yield None
            yield from self._drop(post, self.field.post_near(post.x_mm, post.y_mm, _HEIR_MM, post))
        yield None

    def add_post(self, post: "Post", direction_rad: float, across_mm: float) -> "Work":
        field = self.field
        if field.inset_mm(post.x_mm, post.y_mm) < -2 * across_mm - 300:
            return  # someone standing by the arena
        if len(field.posts) >= field.most_posts + _SPARE_POSTS:
            yield from self._drop(min(field.posts, key=_worth), None)
            yield None
        self._posts_made += 1
        post.id = self._posts_made
        post.spread_mm = max(across_mm, UNSWEPT_MM)
        post.trust = _NEW_TRUST
        post.heard_ms = self.robot.now_ms
        yield None
        yield from self.estimator.add_post(post, direction_rad, _NEW_RANGE_MM, across_mm)

    def _drop(self, ghost: "Post", heir: "Post | None") -> "Work":
        """What was learnt of a ghost was learnt of a real post, mapped in the wrong place."""
        yield None
        posts = self.field.posts
        self.estimator.remove_post(ghost)
        if (
            heir
            and not heir.taken
            and (ghost.taken or ghost.votes >= heir.votes)
            and not heir.number_is_sure()
        ):
            ghost.move_to(heir)
            posts[posts.index(heir)] = ghost
            heir.dropped = True
        else:
            ghost.dropped = True


def _worth(post: "Post") -> int:
    return post.trust + 10 * min(post.votes, 12) + 200 * post.taken
