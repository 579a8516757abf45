"""The arena as the robot believes it to stand: its edges, and the posts on its map."""

from micropython import const

from lib.geometry import length
from lib.hunt.posts.post import Post, Spot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Settings


class Field:
    def __init__(self, settings: "Settings"):
        self.post_radius_mm = settings.post_diameter_mm / 2
        rear_mm, left_mm = -settings.start_inset_mm, -settings.arena_width_mm // 2 - settings.start_right_mm
        front_mm, right_mm = rear_mm + settings.arena_length_mm, left_mm + settings.arena_width_mm
        self.bounds_mm: "tuple[float, float, float, float]" = (rear_mm, front_mm, left_mm, right_mm)
        self.centre = Spot((rear_mm + front_mm) / 2, (left_mm + right_mm) / 2)
        self.posts: "list[Post]" = []
        self._posts_made = 0

    def move_edges(self, x_mm: float, y_mm: float) -> None:
        least_x, most_x, least_y, most_y = self.bounds_mm
        self.bounds_mm = (least_x + x_mm, most_x + x_mm, least_y + y_mm, most_y + y_mm)
        self.centre = Spot(self.centre.x_mm + x_mm, self.centre.y_mm + y_mm)

    def add_post(self, x_mm: float, y_mm: float, spread_mm: float, now_ms: int) -> Post:
        self._posts_made += 1
        self.posts.append(Post(self._posts_made, x_mm, y_mm, spread_mm, now_ms))
        return self.posts[-1]

    def remove_post(self, post: Post) -> None:
        self.posts.remove(post)
        post.drop()

    def posts_near(self, x_mm: float, y_mm: float, within_mm: float, but: object = None) -> "list[Post]":
        """Along both axes, which is quick to test."""
        least_x, most_x = x_mm - within_mm, x_mm + within_mm
        near = []
        for post in self.posts:
            if least_x < post.x_mm < most_x and abs(post.y_mm - y_mm) < within_mm and post is not but:
                near.append(post)
        return near

    def post_near(self, x_mm: float, y_mm: float, within_mm: float, but: object = None) -> "Post | None":
        nearest = None
        for post in self.posts_near(x_mm, y_mm, within_mm, but):
            distance_mm = length(post.x_mm - x_mm, post.y_mm - y_mm)
            if distance_mm < within_mm:
                nearest, within_mm = post, distance_mm
        return nearest

    def inset_mm(self, x_mm: float, y_mm: float) -> float:
        """How far inside the arena's edge that place is."""
        least_x, most_x, least_y, most_y = self.bounds_mm
        return min(x_mm - least_x, most_x - x_mm, y_mm - least_y, most_y - y_mm)
