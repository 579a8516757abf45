"""Which posts are taken, and so which one is wanted next."""

from micropython import const

from lib.geometry import length

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Settings
    from lib.hunt.posts.post import Post

_MOST_SETBACKS = const(3)  # after these, a post is left until the floor has been searched again
_SETBACK_MM = const(4000)  # each one counts as this much further to drive
_STILL_SHINING = const(8)  # sightings of a number that we thought was taken: too many to be misreadings


class Score:
    def __init__(self, settings: "Settings", posts: "list[Post]"):
        self.order = settings.order
        self.count_is_known = bool(settings.order or settings.post_count)
        self.most_posts = len(settings.order) or settings.post_count or settings.highest_number
        self.taken: "list[int]" = []
        self.searches = 0  # times that the whole floor has been searched
        self.is_at_a_loss = False  # when last asked, no post on the map could be the one that is due
        self.seen_ms: "dict[int, int]" = {}  # when each number last shone, from whichever post
        self._posts = posts
        self._shining: "dict[int, int]" = {}

    def all_taken(self) -> bool:
        return len(self.taken) >= self.most_posts

    def is_due(self, number: int) -> bool:
        if not number or number in self.taken or len(self.taken) >= self.most_posts:  # no call, for the stack
            return False
        return not self.order or self.order[len(self.taken)] == number

    def is_wanted(self, post: "Post") -> bool:
        """It is due, or may be."""
        if post.taken or post.dropped or post.setbacks >= _MOST_SETBACKS * (1 + self.searches):
            return False
        return not post.number or self.is_due(post.number)

    def next_post(self, x_mm: float, y_mm: float) -> "Post | None":
        """The post that is due, if we know which it is, and otherwise the nearest that may be."""

        def cost_mm(post: "Post") -> float:
            distance_mm = length(post.x_mm - x_mm, post.y_mm - y_mm)
            if self.order and post.number and not post.setbacks:
                return distance_mm - _SETBACK_MM
            return distance_mm + _SETBACK_MM * post.setbacks

        wanted = [post for post in self._posts if self.is_wanted(post)]
        self.is_at_a_loss = not wanted
        return min(wanted, key=cost_mm) if wanted else None

    def take(self, post: "Post", number: int) -> None:
        post.set_taken(True, number)
        self.taken.append(number)
        self._shining[number] = 0
        self.forgive_setbacks()  # one light fewer may well mend what went wrong at another post

    def forgive_setbacks(self) -> None:
        """One each, of the posts that have shown a number."""
        for post in self._posts:
            if post.number and post.setbacks:
                post.forgive_setback()

    def note_search(self) -> None:
        self.searches += 1

    def note_number(self, number: int, now_ms: int) -> None:
        """If a taken number still shines, it was never pressed, and nor was any that is due after it."""
        self.seen_ms[number] = now_ms
        if number not in self.taken:
            return
        self._shining[number] += 1
        if self._shining[number] >= _STILL_SHINING:
            index = self.taken.index(number)
            self.taken = self.taken[:index] + ([] if self.order else self.taken[index + 1 :])
            for post in self._posts:
                if post.number not in self.taken:
                    post.set_taken(False, post.number)

    def note_dark(self, post: "Post", since_ms: int) -> None:
        """Only a due post can go dark. One that we ran into, and that is then dark twice, was pressed."""
        if not post.note_dark_since(since_ms) or post.taken or not post.knocked:
            return
        numbered = [other.number for other in self._posts if other.number and other is not post]
        is_last_unread = len(set(numbered)) >= self.most_posts - 1
        for number in self.order or self.seen_ms:
            is_this_posts = (post.number == number or is_last_unread) and number not in numbered
            is_unseen = self.seen_ms.get(number, 0) < (post.dark_since_ms or 0)
            if is_this_posts and is_unseen and self.is_due(number):
                self.take(post, number)
                return

    def doubt_a_number(self) -> None:
        """With none due, and a number read twice or every post found, forgets the least sure number."""
        numbers = [post.number for post in self._posts if post.number]
        is_complete = len([post for post in self._posts if post.number or post.located]) >= self.most_posts
        if not self.order or not (is_complete or self.searches or len(set(numbers)) < len(numbers)):
            return
        suspects = [
            (numbers.count(post.number) == 1, post.votes, post.id, post)  # one read twice comes first
            for post in self._posts
            if post.number and not post.taken and not post.doubted and not self.is_due(post.number)
        ]
        if suspects:
            min(suspects)[-1].forget_number(True)
