// The one video player. It has no native controls, which could enlarge, slow or outlast what a study shows.

import { build, showWhen } from "../dom.js";
import { takeClip } from "./clips.js";
import { Reel } from "./reel.js";
import { setUpSound } from "./sound.js";

const open = new Set();

export function closePlayers() {
  for (const player of open) player.close();
}

/** Its `state` is loading, blocked (waiting for a tap), playing, paused, failed or over. */
export class Player {
  /** Called when the state changes, and a few times a second while playing. */
  onChange = () => {};
  hasRetried = false;
  #newRetries = 0;
  #waitsForSight = false;
  #nextTick = 0;
  #clips = [];
  #reel = null;
  #listening = new AbortController();

  constructor(urls, { sound, limitMs = Infinity, watchedMs = 0 }) {
    Object.assign(this, { urls, sound, limitMs, watchedMs, parts: build("player") });
    this.frames = urls.map(() => build("frame"));
    this.parts.frames.append(...this.frames.map((frame) => frame.root));
    this.parts.root.classList.toggle("limited", limitMs < Infinity);
    this.#listen();
    open.add(this);
    if (watchedMs < limitMs) this.#load();
    else this.#enter("over");
  }

  get isClosed() {
    return !open.has(this);
  }

  close() {
    this.onChange = () => {};
    open.delete(this);
    this.#listening.abort();
    this.#unload("over");
  }

  /** What has happened since the last call. */
  takeCounts() {
    const retries = this.#newRetries;
    this.#newRetries = 0;
    return { ...this.#reel?.takeCounts(), retries };
  }

  /** The size of the picture on the screen, in CSS pixels. */
  measure() {
    const video = this.#reel?.videos[0];
    if (this.state !== "playing" || !video.videoWidth) return {};
    const box = video.getBoundingClientRect();
    const scale = Math.min(box.width / video.videoWidth, box.height / video.videoHeight);
    return { width_px: scale * video.videoWidth, height_px: scale * video.videoHeight };
  }

  #listen() {
    const { root, start, toggle, replay, retry } = this.parts;
    const { signal } = this.#listening;
    root.oncontextmenu = (event) => event.preventDefault();
    start.onclick = () => this.#play();
    toggle.onclick = () => (this.state === "playing" ? this.#pause() : this.#play());
    replay.onclick = () => this.#replay();
    retry.onclick = () => this.#retry();
    addEventListener("online", () => this.state === "failed" && this.#retry(), { signal });
    document.addEventListener("visibilitychange", () => this.#followVisibility(), { signal });
  }

  async #load() {
    this.#enter("loading");
    const clips = (this.#clips = this.urls.map(takeClip));
    const videos = await Promise.all(clips.map((clip) => clip.ready)).catch(() => null);
    if (clips !== this.#clips) return;
    if (!videos || videos.some((video) => video.error)) return this.#unload("failed");
    const reel = (this.#reel = new Reel(videos, () => this.#replay()));
    videos.forEach((video, index) => {
      this.frames[index].root.prepend(video);
      // A media key or a headset can start or stop one video behind the page's back.
      video.onplay = () => this.state === "paused" && !video.paused && this.#play();
      video.onerror = () => reel === this.#reel && this.#unload("failed");
    });
    videos[0].ontimeupdate = () => this.onChange();
    setUpSound(this.parts, reel, this.sound);
    this.#play();
  }

  async #play() {
    const reel = this.#reel;
    this.#waitsForSight = document.hidden;
    if (this.#waitsForSight) return;
    const error = await reel.play().catch((reason) => reason);
    if (reel !== this.#reel) return;
    if (error?.name === "NotSupportedError") return this.#unload("failed");
    if (error) return this.#pause();
    const { videoWidth, videoHeight } = reel.videos[0];
    this.parts.root.style.setProperty("--ratio", videoWidth / videoHeight);
    this.#enter("playing");
    this.#followVisibility();
  }

  /** A video that has not started, as when a phone wants a tap first, gets a play button in its place. */
  #pause() {
    this.#reel.pause();
    this.#enter(["playing", "paused"].includes(this.state) ? "paused" : "blocked");
  }

  #replay() {
    this.#advance();
    this.#reel?.rewind();
    if (this.#reel) this.#play();
  }

  #retry() {
    this.hasRetried = true;
    this.#newRetries += 1;
    this.#load();
  }

  #followVisibility() {
    if (document.hidden && this.state === "playing") {
      this.#waitsForSight = true;
      this.#pause();
    } else if (!document.hidden && this.#waitsForSight && this.#reel) this.#play();
  }

  #tick() {
    this.#nextTick = requestAnimationFrame(() => this.#tick());
    if (this.state === "loading") {
      this.parts.progress.value = Math.min(...this.#clips.map((clip) => clip.fraction));
    } else {
      if (this.#reel.isPaused) this.#pause();
      this.#advance();
    }
  }

  #advance() {
    this.watchedMs += this.#reel.advance();
    if (this.watchedMs >= this.limitMs) this.#unload("over");
  }

  #unload(state) {
    this.#enter(state);
    for (const clip of this.#clips) clip.release();
    this.#clips = [];
    this.#reel = null;
  }

  #enter(state) {
    this.state = this.parts.root.dataset.state = state;
    showWhen(this.parts.root, state);
    cancelAnimationFrame(this.#nextTick);
    if (["loading", "playing"].includes(state)) this.#nextTick = requestAnimationFrame(() => this.#tick());
    this.onChange();
  }
}
