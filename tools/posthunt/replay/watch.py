"""Serves a replay to this computer alone, and plays the run again whenever a team saves a file."""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.pool import AsyncResult, Pool
from pathlib import Path
from typing import NamedTuple

import watchfiles
from werkzeug.exceptions import BadRequest, NotFound
from werkzeug.sansio.utils import host_is_trusted
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from posthunt.replay.page import replay_page
from posthunt.runlog.model import RunLog

_LOOPBACK = "127.0.0.1"
_INPUTS = (".py", ".toml", ".png", ".jpg", ".jpeg")
_SETTLE_MS = 20  # an editor may save in several steps


class Played(NamedTuple):
    log: RunLog | None = None  # None if the last good run is to stay
    title: str = ""
    error: str = ""


class Page:
    """The newest run, or an error above the last good one."""

    def __init__(self) -> None:
        self.is_playing = True
        self._good = Played(title="Playing ...")
        self._version = 0
        self._html = replay_page(None, self._good.title, "", self._version)

    def show(self, played: Played) -> None:
        self._good = played if played.log else self._good
        self._html = replay_page(self._good.log, self._good.title, played.error, self._version + 1)
        self._version += 1
        self.is_playing = False

    @contextmanager
    def served(self) -> Iterator[str]:
        """Gives its address."""
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # or it lists every request
        server = make_server(_LOOPBACK, 0, Request.application(self._answer), threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield "http://{}:{}/".format(*server.socket.getsockname())
        finally:
            server.shutdown()

    def _answer(self, request: Request) -> Response:
        if not host_is_trusted(request.host, [_LOOPBACK, "localhost"]):
            raise BadRequest  # or a web site could read the page, under a name of its own
        if request.path not in ("/", "/version"):
            raise NotFound
        content = self._html if request.path == "/" else f"{self._version}{' playing' * self.is_playing}"
        return Response(content, mimetype="text/html", headers={"Cache-Control": "no-store"})


def play_on_each_save(folders: Iterable[Path], play: Callable[[], Played], page: Page) -> None:
    """Until Ctrl-C. `play` runs in a process of its own, which the next save ends if it is still busy."""
    saves = watchfiles.watch(
        *folders,
        watch_filter=_is_input,
        step=_SETTLE_MS,
        rust_timeout=10 * _SETTLE_MS,
        yield_on_timeout=True,  # so the first run begins once nothing can be missed
        ignore_permission_denied=True,
    )
    player = _new_player()
    playing: AsyncResult[Played] | None = None

    def fail(error: BaseException) -> None:
        page.show(Played(error=f"The simulator failed: {error!r}"))

    try:
        for saved in saves:
            if playing and not saved:
                continue
            if playing and not playing.ready():
                player.terminate()
                player = _new_player()
            page.is_playing = True
            playing = player.apply_async(play, callback=page.show, error_callback=fail)
    finally:
        player.terminate()


def _new_player() -> Pool:
    """It lasts from run to run, and so has the firmware compiled already. Ctrl-C is left to its parent."""
    return multiprocessing.get_context("spawn").Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN))


def _is_input(change: watchfiles.Change, path: str) -> bool:
    return path.lower().endswith(_INPUTS) and watchfiles.DefaultFilter()(change, path)
