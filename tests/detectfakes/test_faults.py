"""Whatever fails under load, no acknowledged answer is lost, doubled or changed."""

import json
import os
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from benchmarks.load import Load
from tests.support.services import is_listening, wait_until
from tests.support.site import is_healthy

CLIENTS = 12


@contextmanager
def under_load(installation, trial_s=0):
    """Keep people answering during the block and after it, then compare their record with the database."""
    load = Load(installation.port, "study", CLIENTS, seconds=240, trial_s=trial_s)

    def await_answers():
        enough = len(load.acknowledged) + 100
        wait_until(lambda: len(load.acknowledged) >= enough or (clients.done() and clients.result()))

    with ThreadPoolExecutor() as pool:
        clients = pool.submit(load.run)
        try:
            await_answers()
            yield load
            await_answers()
        finally:
            load.stopping = True
        clients.result()
    rows = installation.evaluate("list(Answer.objects.values_list('participant__token', 'step', 'given'))")
    stored = {(token, step): given for token, step, given in rows}
    assert len(stored) == len(rows)
    assert stored == load.acknowledged


def find_children(process, word):
    found = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * (word in child.cmdline())
    return found


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_killing_the_web_server(on_either):
    on_either.evaluate("make_study()")
    with ExitStack() as later, on_either.serve("--no-worker") as first, under_load(on_either) as load:
        kill(psutil.Process(first.pid).children(recursive=True))
        assert first.wait(30) == 1
        later.enter_context(on_either.serve("--no-worker"))
    assert load.failures
    # Even `kill -9` of the command takes the server with it, so the port is free for the next start.
    wait_until(lambda: not is_listening(on_either.port))


def test_restarting_postgres(on_postgres, postgres):
    on_postgres.evaluate("make_study()")
    with on_postgres.serve("--no-worker"), under_load(on_postgres) as load:
        postgres.stop()
        wait_until(lambda: load.failures > CLIENTS)
        with pytest.raises(HTTPError, match="503"):
            urlopen(f"{on_postgres.url}/healthz")
        postgres.start()


def test_with_redis_down_people_carry_on_and_queued_work_resumes(installation, redis):
    installation.env["REDIS_URL"] = redis.url
    installation.evaluate("make_study()")
    with installation.serve(), installation.start("worker"):
        with under_load(installation, trial_s=0.2) as load:
            redis.stop()
            installation.evaluate("request_export(Study.objects.get(), 'dataset')")
        assert (load.failures, installation.evaluate("Job.objects.get().status")) == (0, "waiting")
        redis.start()
        wait_until(lambda: installation.evaluate("Export.objects.get().is_ready"), 120)


@pytest.fixture
def small_disk(installation):
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", installation.folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield installation.folder
    subprocess.run(["umount", "--lazy", installation.folder], check=True)


def test_a_full_disk_is_a_clear_failure_and_no_acknowledgement(installation, small_disk, manifest, tmp_path):
    installation.evaluate("make_study()")
    log, ballast = tmp_path / "log", small_disk / "ballast"
    with (
        log.open("w") as output,
        installation.serve("--no-worker", stderr=output),
        under_load(installation) as load,
    ):
        # SQLite reuses its log without needing new space, unless a reader holds on to it.
        with installation.start("shell", "--command", HOLD_A_READ, stdout=subprocess.PIPE) as reader:
            wait_until(lambda: reader.stdout.readline() == b"reading\n")
            with pytest.raises(OSError, match="No space"):
                ballast.write_bytes(bytes(25 * 2**20))
            wait_until(lambda: load.failures > CLIENTS)
            refused = installation.attempt("import_stimuli", manifest, "--set", "more")
            with pytest.raises(HTTPError, match="503"):
                urlopen(f"{installation.url}/healthz")
        ballast.unlink()
        assert is_healthy(installation.url)
    assert "disk is full" in log.read_text()
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
    assert "disk is full" in refused.stderr or "No space left" in refused.stderr


HOLD_A_READ = (
    "import time; from django.db import connection; connection.cursor().execute('BEGIN DEFERRED');"
    "Study.objects.count(); print('reading', flush=True); time.sleep(200)"
)


def post(url, body, token=""):
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    try:
        with urlopen(Request(url, json.dumps(body).encode(), headers), timeout=60) as reply:
            return json.load(reply)
    except HTTPError as refusal:
        return json.load(refusal)


def test_200_people_at_once_get_even_arms_and_only_the_quota(on_either):
    def join(number):
        # Everyone arrives twice, as with a double click.
        body = {"consent": True, "params": {"PROLIFIC_PID": f"id{number // 2}"}, "key": f"k{number // 2}"}
        reply = post(f"{on_either.url}/api/studies/study/participants/", body)
        if "token" not in reply:
            return reply["reason"]
        step = post(f"{on_either.url}/api/answers/", {"step": 0, "answer": {"value": "yes"}}, reply["token"])[
            "step"
        ]
        return step.get("status", reply["token"])

    on_either.evaluate("make_study(quota=152)")
    with on_either.serve("--no-worker", "--workers", 2), ThreadPoolExecutor(200) as pool:
        outcomes = Counter(pool.map(join, range(400)))
    placed = on_either.evaluate(
        "list(Participant.objects.exclude(number=None).values_list('number', 'arms__emotion'))"
    )
    assert (outcomes.pop("full"), list(outcomes.values())) == (96, [2] * 152)
    assert sorted(number for number, _ in placed) == list(range(152))
    assert Counter(arm for _, arm in placed) == {"anger": 76, "control": 76}


@pytest.mark.slow
def test_importing_exporting_and_reporting_during_collection(on_either, manifest, tmp_path):
    on_either.evaluate("make_study(trials=4)")
    with on_either.serve("--no-worker"), under_load(on_either, trial_s=0.4) as load:
        on_either.run("import_stimuli", manifest, "--set", "clips")
        on_either.run("export_data", "study", "--out", tmp_path / "dataset")
        on_either.run("analyze", "study", "--out", tmp_path / "report")
        on_either.run("backup", tmp_path / "backup.zip")
    assert load.failures == 0
    assert (tmp_path / "report/report.html").stat().st_size
    # Clips added since the study opened are never drawn.
    assert not on_either.evaluate("Answer.objects.filter(stimulus__startswith='person').count()")


def test_serving_stops_on_a_signal_and_restarts_a_dead_worker(installation):
    with installation.serve() as server:
        kill(first := wait_until(lambda: find_children(server, "media")))
        second = wait_until(lambda: [each for each in find_children(server, "media") if each not in first])
        refused = installation.attempt("serve", "--port", installation.port)
        os.kill(server.pid, signal.SIGINT)
        assert server.wait(30) == 0
    assert "Choose another with --port" in refused.stderr
    assert not is_listening(installation.port)
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in second))
