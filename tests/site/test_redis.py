import subprocess

import redis

from tests.support.contract import NINE_LINES
from tests.support.programs import need
from tests.support.site import Site, free_port


def test_the_main_job_through_redis_and_with_redis_away(tmp_path, start_return):
    port = free_port()
    command = [need("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            with Site(tmp_path, REDIS_URL=f"redis://127.0.0.1:{port}/0") as site:
                learner = site.learner()
                assert learner.run(start_return.solution)["output"] == NINE_LINES
                commands = redis.Redis(port=port).info("commandstats")
                assert commands["cmdstat_lpush"]["calls"] >= 1
                assert not (tmp_path / "data/broker").exists()

                server.terminate()
                server.wait()
                assert learner.run(start_return.solution)["verdict"] == "passed"
        finally:
            server.terminate()
