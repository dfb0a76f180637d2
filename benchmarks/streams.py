"""A page's time while 200 of the tutor's replies are open, against its time on an idle site."""

import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measuring import interleaved, show, timed
from lessons.lab.worker.grader import Grader
from tests.support.provider import WAIT, Provider
from tests.support.site import Site
from tests.support.waiting import eventually

STREAMS = 200


def streams(grader: Grader) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Provider() as provider,
        Site(Path(folder), **provider.settings) as site,
        ThreadPoolExecutor(STREAMS) as pool,
    ):
        reader, *askers = (site.learner() for _ in range(9))
        page = timed(lambda: reader.http.get("/lessons/start-return/").raise_for_status())
        idle = statistics.median(interleaved({"page": page}, 30)["page"])
        provider.pieces = ["Thinking ", WAIT, "done."]
        for number in range(STREAMS):
            pool.submit(askers[number % len(askers)].ask, "Help")
        eventually(lambda: len(provider.requests) == STREAMS)
        busy = statistics.median(interleaved({"page": page}, 30)["page"])
        provider.go_on.set()
    show(f"a lesson page with {STREAMS} replies open, against none", f"{busy / idle:.2f} times")
