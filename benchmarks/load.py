"""Drives participants through a study on loopback for a bounded time, and notes what was acknowledged."""

import asyncio
import random
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from tests.support.people import choose_answer

LONGEST_RUN_S = 600
FIGURES = {
    "response_ms": 9000,
    "watched_ms": 8000,
    "replays": 1,
    "stalls": 0,
    "width_px": 640,
    "height_px": 480,
}


@dataclass
class Load:
    """Each client enrols as a recruit, answers to the end, and enrols again as someone new."""

    port: int
    slug: str
    clients: int
    seconds: float
    # Thinking time for a trial. Every step gets half of it, as a trial has two.
    trial_s: float = 0
    # Whether people pass the steps before their first trial without a thought, as they arrive.
    hurries: bool = False

    acknowledged: dict[tuple[str, int], dict[str, Any]] = field(default_factory=dict)
    latencies_s: list[float] = field(default_factory=list)
    trials: int = 0
    failures: int = 0
    stopping: bool = False

    def run(self) -> "Load":
        asyncio.run(self._run())
        return self

    async def _run(self) -> None:
        self.deadline = time.monotonic() + min(self.seconds, LONGEST_RUN_S)
        await asyncio.gather(*(self._keep_taking_part(random.Random(seed)) for seed in range(self.clients)))

    async def _keep_taking_part(self, chance: random.Random) -> None:
        async with aiohttp.ClientSession(
            f"http://127.0.0.1:{self.port}",
            connector=aiohttp.TCPConnector(keepalive_timeout=25),
            timeout=aiohttp.ClientTimeout(total=20),
        ) as http:
            with suppress(TimeIsUp):
                await self._wait(chance.random() * self.trial_s)
                while True:
                    await self._take_part(http, chance)

    async def _take_part(self, http: aiohttp.ClientSession, chance: random.Random) -> None:
        body = {"consent": True, "params": {"PROLIFIC_PID": secrets.token_hex(12)}}
        reply = await self._post(http, f"/api/studies/{self.slug}/participants/", body)
        token, step = reply["token"], reply["step"]
        while step["kind"] != "done":
            if "position" in step or not self.hurries:
                await self._wait(chance.uniform(0.25, 0.75) * self.trial_s)
            answer = choose_answer(step, chance.randint(0, 100))
            reply = await self._post(
                http, "/api/answers/", {"step": step["id"], "answer": answer, **FIGURES}, token
            )
            self.acknowledged[token, step["id"]] = answer
            self.trials += reply["feedback"] is not None
            step = reply["step"]

    async def _post(self, http: aiohttp.ClientSession, path: str, body: Any, token: str = "") -> Any:
        """Send until acknowledged, as the participant's page does."""
        began = time.monotonic()
        while True:
            await self._wait(0)
            with suppress(aiohttp.ClientError, TimeoutError):
                async with http.post(path, json=body, headers={"Authorization": f"Bearer {token}"}) as reply:
                    assert reply.status in (200, 429, 503), (reply.status, await reply.text())
                    if reply.status == 200:
                        content = await reply.json()
                        self.latencies_s.append(time.monotonic() - began)
                        return content
            self.failures += 1
            await self._wait(0.1)

    async def _wait(self, seconds: float) -> None:
        if seconds:
            await asyncio.sleep(min(seconds, self.deadline - time.monotonic()))
        if self.stopping or time.monotonic() >= self.deadline:
            raise TimeIsUp


class TimeIsUp(Exception):
    pass
