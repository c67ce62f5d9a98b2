"""From "Next" to the first frame, at 10 Mbit/s with 50 ms of latency: `python -m benchmarks.first_frame`.

Each clip is 10 s and about 1.25 MB, and is watched for 3 s before it is answered. The first frame counts as
shown once every video of the trial has been painted with a decoded frame, and as moving at the next frame.
The other side loads a new page for each trial, as oTree does, but a bare one that saves nothing.
The floor is the browser's own share: a bare page that holds the next clip ready, and only starts it.
"""

import argparse
import json
import random
import shutil
import statistics
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import ffmpeg
from playwright.sync_api import sync_playwright

from benchmarks.installation import install

NETWORK = {"offline": False, "latency": 50, "downloadThroughput": 1_250_000, "uploadThroughput": 1_250_000}
WATCH_S = 3
STUDIES = {
    "single, from its feedback": ("paper-single", {"has_check": False}),
    "single, no feedback (waits for the save)": ("paper-single", {"has_check": False, "feedback": False}),
    "pair, from its feedback": ("paper-pairs", {}),
}
SILENT_STUDIES = {f"{name}, no sound track": STUDIES[name] for name in list(STUDIES)[:2]}
# Whether the clip has a sound track, and whether a request comes between the click and the start.
FLOORS = {
    "floor, with sound": (True, False),
    "floor, with sound, after one round trip": (True, True),
    "floor, no sound track": (False, False),
    "floor, no sound track, after one round trip": (False, True),
}
FLOOR_PAGE = """<button>Next</button><main></main><script type="module">
const clip = await (await fetch('/clip')).blob();
const prepare = () => Object.assign(document.createElement('video'), {src: URL.createObjectURL(clip)});
let next = prepare();
document.querySelector('button').onclick = async () => {
    if (location.search) await fetch('/saved');
    next.play();
    document.querySelector('main').replaceChildren(next);
    setTimeout(() => next = Object.assign(prepare(), {preload: 'auto'}), 500);
};
document.title = 'ready';
</script>"""
STOPWATCH = """
addEventListener('click', () => sessionStorage.clickedAt = Date.now(), true);
const nextPaint = () => new Promise(requestAnimationFrame);
async function watch(video) {
    delete video.dataset.shown, delete video.dataset.moving;
    const note = name => video.dataset[name] = Date.now() - sessionStorage.clickedAt;
    do await nextPaint(); while (video.readyState < 2 || getComputedStyle(video).opacity == 0);
    // The first frame can be announced after its paint, and is no movement.
    const onFrame = (_, {mediaTime}) => mediaTime ? note('moving') : video.requestVideoFrameCallback(onFrame);
    video.requestVideoFrameCallback(onFrame);
    await nextPaint();
    note('shown');
}
new MutationObserver(() => document.querySelectorAll('video').forEach(video => {
    // An element may be used again for a later clip.
    if (video.watchedSource !== video.src) watch(video);
    video.watchedSource = video.src;
})).observe(document, {childList: true, subtree: true});"""


def encode_clip(path, has_sound=True):
    from stimuli.media.video.process import run_ffmpeg

    picture, sound = (ffmpeg.input(source, f="lavfi", t=10) for source in ("testsrc2=s=960x540:r=30", "sine"))
    options = {"pix_fmt": "yuv420p", "preset": "veryfast", "video_bitrate": "930k", "movflags": "+faststart"}
    streams = [picture, sound] if has_sound else [picture]
    run_ffmpeg(ffmpeg.output(*streams, str(path), **options), "No clip")


@contextmanager
def open_slow_page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.add_init_script(STOPWATCH)
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", NETWORK)
        yield page


def watch_trial(page):
    """Watch the trial on display, and return the milliseconds until it was shown and until it moved."""
    page.wait_for_function("s => document.querySelector('video')?.currentTime > s", arg=WATCH_S, polling=100)
    # A person's click falls anywhere between two of the sound device's buffers, and so must ours.
    page.wait_for_timeout(random.uniform(0, 100))
    slowest = "(videos, name) => Math.max(...videos.map(video => video.dataset[name]))"
    return [page.locator("video").evaluate_all(slowest, name) for name in ("shown", "moving")]


def time_study(page, link, trials):
    from tests.support.browsing import Visitor, wait_for_step

    page.goto(link)
    wait_for_step(page)
    page_bytes = page.evaluate("performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)")
    visitor, waits = Visitor(page), []
    while len(waits) <= trials:
        if wait_for_step(page) in ("single", "pair"):
            waits.append(watch_trial(page))
        visitor.answer()
    # The first trial follows the instructions, which this visitor does not stay to read.
    return summarise(waits[1:]) | {"first_page_kb": round(page_bytes / 1000)}


@contextmanager
def serve_bare(respond):
    """Yields the address of a server. `respond(path)` gives each reply's type and bytes."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            content_type, body = respond(self.path)
            self.send_response_only(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def time_clicks(page, count):
    waits = []
    for _ in range(count):
        page.get_by_text("Next").click()
        page.wait_for_function("s => document.querySelector('video')?.currentTime < s", arg=WATCH_S)
        waits.append(watch_trial(page))
    return waits


def time_page_per_trial(page, addresses):
    def respond(path):
        number = int(path.partition("?")[2] or 0)
        html = f'<video src="{addresses[number]}" autoplay muted></video><a href="?{number + 1}">Next</a>'
        return "text/html", html.encode()

    with serve_bare(respond) as address:
        page.goto(address)
        return summarise(time_clicks(page, len(addresses) - 1))


def time_floor(page, trials, has_sound, waits_for_reply):
    with TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        encode_clip(path, has_sound)
        replies = {"/clip": ("video/mp4", path.read_bytes()), "/saved": ("application/json", b"{}")}
    with serve_bare(lambda path: replies.get(path, ("text/html", FLOOR_PAGE.encode()))) as address:
        page.goto(f"{address}?save" if waits_for_reply else address)
        page.wait_for_function("() => document.title === 'ready'")
        return summarise(time_clicks(page, trials + 1)[1:])


def summarise(waits):
    shown, moving = zip(*waits, strict=True)
    return {
        "median_ms": statistics.median(shown),
        "worst_ms": max(shown),
        "median_until_moving_ms": statistics.median(moving),
        "best_until_moving_ms": min(moving),
    }


def make_played_set(pairs, has_sound=True):
    from django.conf import settings

    from stimuli.models import Rendition
    from tests.support.studies import make_set

    stimulus_set = make_set("clips" if has_sound else "silent", pairs=pairs)
    renditions = Rendition.objects.filter(stimulus__set=stimulus_set)
    first, *clips = (settings.VIDEO_DIR / rendition.file_name for rendition in renditions)
    encode_clip(first, has_sound)
    for clip in clips:
        clip.hardlink_to(first)
    return stimulus_set


def measure(trials):
    from stimuli.models import Rendition
    from tests.conftest import CHROMIUM_FLAGS
    from tests.support.site import run_site
    from tests.support.studies import make_study

    sounding, silent = (make_played_set(trials + 1, has_sound) for has_sound in (True, False))
    with run_site("--no-worker") as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        for number, (name, (preset, options)) in enumerate((STUDIES | SILENT_STUDIES).items()):
            stimulus_set = sounding if name in STUDIES else silent
            study = make_study(preset, stimulus_set, f"study{number}", trials + 1, options)
            with open_slow_page(browser) as page:
                yield name, time_study(page, site + study.get_absolute_url(), trials)
        with open_slow_page(browser) as page:
            renditions = Rendition.objects.filter(stimulus__set=sounding)[: trials + 1]
            addresses = [site + rendition.url for rendition in renditions]
            yield "a bare page for each trial", time_page_per_trial(page, addresses)
        for name, floor in FLOORS.items():
            with open_slow_page(browser) as page:
                yield name, time_floor(page, trials, *floor)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=7)
    trials = parser.parse_args().trials
    with ExitStack() as stack:
        install(stack)
        for name, figures in measure(trials):
            print(f"{name}: {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    main()
