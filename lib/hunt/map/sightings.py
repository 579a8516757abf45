"""Reads what the IR sees, and what it does not, into each post's number and facing."""

from micropython import const

from lib.geometry import DEG_PER_RAD, RAD_PER_DEG
from lib.hunt.map.sight import place_of, sight

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Settings, Work
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post
    from lib.hunt.posts.score import Score
    from lib.position.pose import Pose
    from lib.senses.infrared import Eye, Infrared

    Seen = tuple[float, float, float, Post]  # distance_mm, bearing_rad, the side_deg that shows, and the post

_CLOSE_MM = const(420)  # a post this near hides most of what is behind it
_ON_POST_MM = const(70)  # light from this near its middle is its own
_NEAR_MM = const(580)
_FAR_LOOK_EVERY = const(5)  # odd, so that two eyes take turns
_CLEARLY_BETTER_RAD = 0.25
_MOST_DOUBT_RAD = 0.25  # of a post's bearing, for its darkness to count
_VIEW_MARGIN_RAD = 0.05
_DISTANCE_FACTOR = 2.2  # the seeker's distance is a rough guide: it can be out by this factor


class Sightings:
    def __init__(self, ir: "Infrared", pose: "Pose", settings: "Settings", field: "Field", score: "Score"):
        self._ir, self._pose, self._field, self._score = ir, pose, field, score
        self._view_rad = settings.ir_view_deg * RAD_PER_DEG
        self._range_mm = settings.ir_range_mm
        self._looks = 0
        self._near: "list[Post]" = []  # the post that the robot is at, if there is more to learn of it

    def reads(self, now_ms: int, is_hurried: bool) -> "list[Work]":
        """The work that the newest look calls for. What is far off is read only now and then."""
        self._looks += 1
        eyes = self._ir.eyes
        if self._looks % _FAR_LOOK_EVERY == 0:
            x_mm, y_mm, _ = self._pose.now()
            near = self._field.post_near(x_mm, y_mm, _NEAR_MM)
            is_known = near and near.number_is_sure() and not self._score.is_due(near.number)
            self._near = [near] if near and not (near.taken or is_known) else []
            if not is_hurried:
                turn, posts = eyes[self._looks % len(eyes)], self._field.posts
                return [self._read(eye, posts, now_ms) for eye in eyes if eye.sightings or eye is turn]
        reads = []
        for eye in eyes:
            if eye.sightings and (self._near or self._is_news(eye)):
                reads.append(self._read(eye, self._field.posts, now_ms))
        if self._near and not reads and (self._looks & 1 or len(eyes) == 1):
            reads.append(self._read(eyes[-1], self._near, now_ms))  # the eye that faces a post in an orbit
        return reads

    def _is_news(self, eye: "Eye") -> bool:
        """It sees a number that no post is known to have."""
        known = [post.number for post in self._field.posts if post.is_read() and not post.taken]
        return any(number and number not in known for number, _, _ in eye.sightings)

    def _read(self, eye: "Eye", posts: "list[Post]", now_ms: int) -> "Work":
        glimpses, sightings = eye.glimpses, eye.sightings
        x_mm, y_mm, facing_rad = place = place_of(self._pose, self._ir.taken_from, eye.mount)
        seen = []
        for post in self._field.posts_near(x_mm, y_mm, self._range_mm) if len(posts) > 1 else posts:
            distance_mm, bearing_rad = sight(place, post.x_mm, post.y_mm)
            if (abs(bearing_rad) - self._view_rad - _VIEW_MARGIN_RAD) * distance_mm < 2 * post.spread_mm:
                seen.append((distance_mm, bearing_rad, (facing_rad + bearing_rad) * DEG_PER_RAD + 180, post))
        lit: "list[Seen]" = []
        for glimpse in glimpses:
            number, bearing_deg, seen_mm = glimpse
            seen_rad = (bearing_deg - eye.facing_deg) * RAD_PER_DEG
            doubt_rad = eye.doubt_deg(bearing_deg) * RAD_PER_DEG
            sources = [each for each in seen if _may_shine(each, number, seen_rad, doubt_rad, seen_mm)]
            lit += sources
            if glimpse in sightings:
                self._score.note_number(number, now_ms)
                sources = self._likeliest(sources, number, seen_rad) if len(sources) > 1 else sources
                if len(sources) == 1:  # a number counts only once it is tied to one post
                    yield None
                    self._note_light(eye, sources[0], number, seen_rad, now_ms)
        for each in seen:
            distance_mm, _, side_deg, post = each
            if not post.taken and each not in lit and self._in_plain_view(each, seen):
                post.note_dark(side_deg, distance_mm < _CLOSE_MM)

    def _likeliest(self, sources: "list[Seen]", number: int, seen_rad: float) -> "list[Seen]":
        """Narrows down several posts that a light may come from."""
        near_mm, near_rad = min([(distance_mm, bearing_rad) for distance_mm, bearing_rad, _, _ in sources])
        outline_rad = 0.7 * self._field.post_radius_mm / near_mm if near_mm < _CLOSE_MM else 0
        misfits = []
        for each in sources:
            distance_mm, bearing_rad, _, post = each
            if distance_mm == near_mm or abs(bearing_rad - near_rad) > outline_rad:  # or else it is hidden
                if number and post.number == number and post.number_is_sure():
                    return [each]
                misfits.append((0 if self._ir.meters else abs(bearing_rad - seen_rad), each))
        best_rad = min([misfit_rad for misfit_rad, _ in misfits])
        return [each for misfit_rad, each in misfits if misfit_rad < best_rad + _CLEARLY_BETTER_RAD]

    def _note_light(self, eye: "Eye", source: "Seen", number: int, seen_rad: float, now_ms: int) -> None:
        distance_mm, bearing_rad, side_deg, post = source
        close = distance_mm < _CLOSE_MM and abs(seen_rad - bearing_rad) * distance_mm < _ON_POST_MM
        if number:
            if not self._may_have(post, number, close):
                return
            post.vote(number, close)
        if (number == post.number) if number else close:
            post.note_light(side_deg, close, now_ms)
            if post.is_fixed and distance_mm > _CLOSE_MM:  # any nearer, the light may be that of one behind
                eye.learn_bearing(seen_rad, bearing_rad)

    def _may_have(self, post: "Post", number: int, close: bool) -> bool:
        """False if the number is more likely another post's."""
        for other in self._field.posts:
            if other is not post and other.number == number:
                if other.taken or (other.votes > 1 and not close):
                    return False
                if not other.number_is_sure() and (other.votes <= 1 or post.number_is_sure()):
                    other.forget_number()
        return True

    def _in_plain_view(self, each: "Seen", seen: "list[Seen]") -> bool:
        """Its light would surely have been seen, had it shone this way."""
        distance_mm, bearing_rad, _, post = each
        doubt_rad = post.spread_mm / distance_mm
        if distance_mm + post.spread_mm > self._range_mm or doubt_rad > _MOST_DOUBT_RAD:
            return False
        if abs(bearing_rad) + doubt_rad / 2 > self._view_rad - _VIEW_MARGIN_RAD:
            return False
        for other_mm, other_rad, _, other in seen:
            shadow_mm = self._field.post_radius_mm + 2 * other.spread_mm
            if other_mm < distance_mm and abs(other_rad - bearing_rad) * other_mm < shadow_mm:
                return False
        return True


def _may_shine(each: "Seen", number: int, seen_rad: float, doubt_rad: float, seen_mm: int) -> bool:
    distance_mm, bearing_rad, _, post = each
    if post.taken or abs(bearing_rad - seen_rad) > doubt_rad + 2 * post.spread_mm / distance_mm:
        return False
    if distance_mm < _CLOSE_MM and not post.doubted:  # this near, the seeker's distance is a last resort
        return True
    if number and number != post.number and post.number_is_sure():
        return False
    return not seen_mm or distance_mm / _DISTANCE_FACTOR < seen_mm < distance_mm * _DISTANCE_FACTOR
