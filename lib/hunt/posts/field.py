"""The contest as the robot believes it to stand: the posts on its map, and which of them is wanted next."""

from micropython import const

from lib.compat import cos, sin
from lib.geometry import length
from lib.hunt.map.coverage import Coverage

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Place, Settings
    from lib.hunt.posts.post import Post

_MOST_SETBACKS = const(3)  # after these, a post is left until the floor has been searched again
_SETBACK_MM = const(4000)  # each one counts as this much further to drive


class Field:
    def __init__(self, settings: "Settings"):
        self.order = settings.order
        self.most_posts = len(settings.order) or settings.highest_number
        self.post_radius_mm = settings.post_diameter_mm / 2
        half_width_mm = settings.arena_width_mm // 2
        rear_mm = -settings.start_inset_mm
        self.bounds_mm = (rear_mm, rear_mm + settings.arena_length_mm, -half_width_mm, half_width_mm)
        self.centre = (rear_mm + settings.arena_length_mm / 2, 0.0)
        self.coverage = Coverage(self.bounds_mm)
        self.posts: "list[Post]" = []
        self.taken: "list[int]" = []
        self.seen_ms: "dict[int, int]" = {}  # when each number last shone, from whichever post
        self.next_is_missing = False  # no post on the map can be the one that is due

    def all_taken(self) -> bool:
        return len(self.taken) >= self.most_posts

    def is_due(self, number: int) -> bool:
        if not number or number in self.taken:
            return False
        return not self.order or self.order[len(self.taken)] == number

    def take(self, post: "Post") -> None:
        post.taken = True
        self.taken.append(post.number)

    def note_dark_all_round(self, post: "Post", began_ms: int) -> None:
        """Only a due post can go dark. One that we ran into, and that is then dark twice, was pressed."""
        since_ms = post.dark_since_ms
        post.dark_since_ms = began_ms if post.lit_ms < began_ms else None
        if since_ms is None or post.dark_since_ms is None or post.taken or not post.knocked:
            return
        numbered = [other.number for other in self.posts if other.number and other is not post]
        is_last_unread = len(set(numbered)) >= self.most_posts - 1
        for number in self.order or self.seen_ms:
            is_this_posts = (post.number == number or is_last_unread) and number not in numbered
            if is_this_posts and self.is_due(number) and self.seen_ms.get(number, 0) < since_ms:
                post.number = number
                self.take(post)
                return

    def doubt_a_number(self) -> None:
        """With every post found and none of them due, one was misread. Forgets the least sure."""
        if not self.order or (len(self.posts) < self.most_posts and not self.coverage.passes):
            return
        numbers = [post.number for post in self.posts]
        suspects = [
            (numbers.count(post.number) == 1, post.votes, post.id, post)  # a number read twice comes first
            for post in self.posts
            if post.number and not post.taken and not post.doubted and not self.is_due(post.number)
        ]
        if suspects:
            post = min(suspects)[-1]
            post.forget_number()
            post.doubted = True

    def untake(self, number: int) -> None:
        """That number is still shining, so it was never pressed, and nor was any that is due after it."""
        index = self.taken.index(number)
        self.taken = self.taken[:index] + ([] if self.order else self.taken[index + 1 :])
        for post in self.posts:
            post.taken = post.taken and post.number in self.taken

    def is_wanted(self, post: "Post") -> bool:
        """It is due, or may be."""
        if post.taken or post.dropped or post.setbacks >= _MOST_SETBACKS * (1 + self.coverage.passes):
            return False
        return not post.number or self.is_due(post.number)

    def next_post(self, x_mm: float, y_mm: float) -> "Post | None":
        """The post that is due, if we know which it is, and otherwise the nearest that may be."""
        best = None
        best_mm = 0.0
        for post in self.posts:
            if self.is_wanted(post):
                if self.order and post.number and not post.setbacks:
                    return post
                cost_mm = length(post.x_mm - x_mm, post.y_mm - y_mm) + _SETBACK_MM * post.setbacks
                if best is None or cost_mm < best_mm:
                    best = post
                    best_mm = cost_mm
        self.next_is_missing = best is None
        return best

    def post_near(
        self, x_mm: float, y_mm: float, within_mm: float, other_than: "Post | None" = None
    ) -> "Post | None":
        nearest = None
        for post in self.posts:
            if (
                post is not other_than
                and abs(post.x_mm - x_mm) < within_mm
                and abs(post.y_mm - y_mm) < within_mm
            ):
                distance_mm = length(post.x_mm - x_mm, post.y_mm - y_mm)
                if distance_mm < within_mm:
                    nearest = post
                    within_mm = distance_mm
        return nearest

    def posts_in_view(self, place: "Place", half_angle_rad: float, range_mm: float) -> "list[Post]":
        """Those that may be within a sensor's cone: a quick test that errs on the wide side."""
        x_mm, y_mm, facing_rad = place
        cosine = cos(facing_rad)
        sine = sin(facing_rad)
        edge_cosine = cos(half_angle_rad)
        edge_sine = sin(half_angle_rad)
        posts = []
        for post in self.posts:
            to_x = post.x_mm - x_mm
            to_y = post.y_mm - y_mm
            ahead_mm = to_x * cosine + to_y * sine
            doubt_mm = 100 + 2 * post.spread_mm
            if 0 < ahead_mm < range_mm + doubt_mm:
                outside_mm = abs(to_y * cosine - to_x * sine) * edge_cosine - ahead_mm * edge_sine
                if outside_mm < doubt_mm:
                    posts.append(post)
        return posts

    def inset_mm(self, x_mm: float, y_mm: float) -> float:
        """How far inside the arena's edge that place is."""
        least_x, most_x, least_y, most_y = self.bounds_mm
        return min(x_mm - least_x, most_x - x_mm, y_mm - least_y, most_y - y_mm)
