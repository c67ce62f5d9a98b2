// The one player, for every medium. It has no native controls, which could slow or outlast what a study shows.

import { build, say, showWhen } from "../dom.js";
import { setUpEnlarging } from "./enlarging.js";
import { ConnectionLost, takeFiles } from "./files.js";
import { Reel } from "./reel.js";
import { setUpSound } from "./sound.js";
import { Still } from "./still.js";
import { Turns } from "./turns.js";

export const SIDES = ["left", "right"];
const REPORT_EVERY_MS = 250;
// Some ten seconds. Counted in frames, which a sleeping laptop does not add to.
const FROZEN_AFTER_FRAMES = 600;
const MEDIA = {
  video: { Reel, loops: true, hasPicture: true },
  audio: { Reel },
  image: { Reel: Still, hasPicture: true },
  text: { Reel: Still },
};

const open = new Set();

export function closePlayers() {
  for (const player of open) player.close();
}

/** Its `state` is loading, blocked (waiting for a tap), playing, paused, ended (may play again), failed or over. */
export class Player {
  /** Called when the state changes, and a few times a second while playing. */
  onChange = () => {};
  /** Called with the picture's width over its height, before it is first painted. */
  onShape = () => {};
  hasRetried = false;
  /** All that does not loop has been played through once. */
  hasEnded = false;
  #counts = { retries: 0 };
  #options;
  #waitsForSight = false;
  #isStarting = false;
  #nextTick = 0;
  #reportedAt = 0;
  #idleFrames = 0;
  #files = [];
  #elements = [];
  #reel = null;
  #lifetime = new AbortController();
  #loaded = new AbortController();

  /**
   * `media` is one stimulus or a pair, as the API gives them. A player that `waits` plays only when asked to,
   * and a video that `joins` another player starts from where that one stands.
   */
  constructor(media, options) {
    this.#options = { limitMs: Infinity, watchedMs: 0, ...options };
    const { limitMs, watchedMs, inTurn, isOver } = this.#options;
    const [{ medium }] = media;
    Object.assign(this, { media, medium, watchedMs, parts: build("player") });
    // With no limit, nothing would end a still's turn.
    this.isInTurn =
      Boolean(inTurn) && media.length > 1 && (MEDIA[medium].Reel === Reel || limitMs < Infinity);
    this.frames = media.map((each, index) => this.#buildFrame(each, index));
    this.#fillRoot();
    this.#listen();
    open.add(this);
    if (isOver || (!this.isInTurn && watchedMs >= limitMs)) this.#enter("over");
    else this.#load();
  }

  get isClosed() {
    return !open.has(this);
  }

  /** Where a video stands, in seconds. */
  get timeS() {
    return this.#elements[0]?.currentTime;
  }

  close() {
    this.onChange = () => {};
    open.delete(this);
    this.#lifetime.abort();
    this.#unload("over");
  }

  /** What has happened since the last call. */
  takeCounts() {
    const counts = this.#counts;
    this.#counts = Object.fromEntries(Object.keys(counts).map((figure) => [figure, 0]));
    return counts;
  }

  /** The size of the picture on the screen, in CSS pixels. */
  measure() {
    const isInPlace = this.state === "playing" && !this.parts.root.classList.contains("enlarged");
    const ratio = this.#findRatio();
    if (!isInPlace || !ratio) return {};
    const box = this.#elements[0].getBoundingClientRect();
    const width = Math.min(box.width, box.height * ratio);
    return { width_px: width, height_px: width / ratio };
  }

  #count(figure, amount) {
    this.#counts[figure] = (this.#counts[figure] ?? 0) + amount;
  }

  #findRatio() {
    const [first] = this.#elements;
    return (first?.videoWidth ?? first?.naturalWidth) / (first?.videoHeight ?? first?.naturalHeight);
  }

  #buildFrame({ text }, index) {
    const frame = build("frame");
    const turn = this.isInTurn ? ["First", "Second"][index] : "";
    frame.turn.textContent = turn && say(`turn${turn}`);
    frame.again.textContent = say(`again${turn}`);
    frame.again.onclick = () => this.#replay(index);
    frame.words.hidden = !text;
    frame.words.ariaLabel = say(this.medium === "text" ? "toJudge" : "transcript", this);
    return frame;
  }

  #fillRoot() {
    const { root, frames } = this.parts;
    frames.append(...this.frames.map((frame) => frame.root));
    root.dataset.medium = this.medium;
    root.classList.toggle("two", this.media.length > 1);
    root.classList.toggle("in-turn", this.isInTurn);
    root.classList.toggle("limited", this.#options.limitMs < Infinity);
    root.classList.toggle(
      "worded",
      this.media.some((each) => each.text),
    );
    for (const each of root.querySelectorAll("[data-say]")) each.textContent = say(each.dataset.say, this);
  }

  #listen() {
    const { root, start, toggle, replay, retry } = this.parts;
    const { signal } = this.#lifetime;
    root.oncontextmenu = (event) => event.preventDefault();
    start.onclick = () => this.#play();
    toggle.onclick = () => (this.state === "playing" ? this.#pause() : this.#play());
    replay.onclick = () => this.#replay();
    retry.onclick = () => this.#retry();
    addEventListener("online", () => this.state === "failed" && this.#retry(), { signal });
    document.addEventListener("visibilitychange", () => this.#followVisibility(), { signal });
  }

  async #load() {
    this.#loaded = new AbortController();
    const { signal } = this.#loaded;
    this.#files = takeFiles(this.media.map((each) => each.url).filter(Boolean));
    this.#enter("loading");
    // Waiting for what is here already would put its start behind the building of the screen.
    let elements = this.#files.map((file) => file.loaded);
    try {
      if (elements.includes(null)) elements = await Promise.all(this.#files.map((file) => file.ready));
    } catch (error) {
      if (!signal.aborted) this.#fail(error instanceof ConnectionLost);
      return;
    }
    if (signal.aborted) return;
    if (elements.some((element) => element.error)) return this.#fail();
    this.#elements = elements;
    this.#mount(signal);
    this.#reel = this.#makeReel(signal);
    if (this.#options.waits && MEDIA[this.medium].Reel === Reel) this.#enter("blocked");
    else this.#play();
  }

  #mount(signal) {
    this.frames.forEach((frame, index) => (frame.words.textContent = this.media[index].text));
    this.#elements.forEach((element, index) => {
      element.setAttribute(this.medium === "image" ? "alt" : "aria-label", say("toJudge", this));
      this.frames[index].picture.prepend(element);
      // A media key or a headset can start or stop one behind the page's back.
      element.addEventListener("play", () => this.#followMediaKey(element), { signal });
      element.addEventListener("error", () => this.#fail(), { signal });
    });
    const { sound: mode, mayEnlarge, joins } = this.#options;
    if (this.medium === "video") {
      if (joins?.timeS) this.#elements[0].currentTime = joins.timeS;
      setUpSound(this.parts, this.#elements, { mode, inTurn: this.isInTurn, signal });
    }
    if (mayEnlarge && MEDIA[this.medium].hasPicture) {
      this.#count("enlargements", 0);
      setUpEnlarging(this.parts, { signal, onEnlarge: () => this.#count("enlargements", 1) });
    }
  }

  #makeReel(signal) {
    const { Reel: Kind, loops } = MEDIA[this.medium];
    const count = (figure, amount) => this.#count(figure, amount);
    if (!this.isInTurn) {
      const onEnd = () => (loops ? this.#replay() : this.#end());
      return new Kind(this.#elements, { count, signal, onEnd, sides: this.media.length > 1 ? SIDES : [] });
    }
    const makeHalf = (index, onEnd) =>
      new Kind([this.#elements[index]], { count, signal, onEnd, sides: [SIDES[index]] });
    const onTurn = (turn) =>
      this.frames.forEach(({ root }, index) => root.classList.toggle("on", index === turn));
    const { limitMs } = this.#options;
    return new Turns(makeHalf, { limitMs, watchedMs: this.watchedMs, onTurn, onEnd: () => this.#end() });
  }

  async #play() {
    const reel = this.#reel;
    this.#waitsForSight = document.hidden;
    if (!reel || this.#waitsForSight) return;
    this.#isStarting = true;
    const error = await reel.play().catch((reason) => reason);
    this.#isStarting = false;
    if (reel !== this.#reel) return;
    if (error?.name === "NotSupportedError") return this.#fail();
    if (error) return this.#pause();
    const ratio = this.#findRatio();
    if (ratio) {
      this.parts.root.style.setProperty("--ratio", ratio);
      this.onShape(ratio);
    }
    this.#enter("playing");
    this.#followVisibility();
  }

  /** What has not started, as when a phone wants a tap first, gets a play button in its place. */
  #pause() {
    this.#reel.pause();
    this.#enter(["playing", "paused", "ended"].includes(this.state) ? "paused" : "blocked");
  }

  #replay(only) {
    if (this.state === "playing") this.#advance(performance.now());
    this.#reel?.rewind(only);
    this.#play();
  }

  #end() {
    this.hasEnded = true;
    if (this.isInTurn && this.#options.limitMs < Infinity) this.#unload("over");
    else this.#enter("ended");
  }

  #fail(isForConnection = false) {
    this.parts.trouble.textContent = say(isForConnection ? "noConnection" : "failed", this);
    this.#unload("failed");
  }

  #retry() {
    this.hasRetried = true;
    this.#count("retries", 1);
    this.#load();
  }

  #followMediaKey(element) {
    if (element.paused || this.#isStarting) return;
    if (this.state === "paused") this.#play();
    else if (this.state === "ended") this.#replay(this.#elements.indexOf(element));
  }

  #followVisibility() {
    if (document.hidden && this.state === "playing") {
      this.#waitsForSight = true;
      this.#pause();
    } else if (!document.hidden && this.#waitsForSight) this.#play();
  }

  #tick(frameAt) {
    this.#nextTick = requestAnimationFrame((time) => this.#tick(time));
    if (this.state === "loading") return this.#showProgress();
    if (this.#reel.isPaused) this.#pause();
    const before = this.watchedMs;
    this.#advance(frameAt);
    this.#idleFrames = this.watchedMs > before ? 0 : this.#idleFrames + 1;
    if (this.#idleFrames > FROZEN_AFTER_FRAMES) return this.#fail();
    const hasJustBegun = !before && this.watchedMs;
    if (!hasJustBegun && frameAt < this.#reportedAt + REPORT_EVERY_MS) return;
    this.#reportedAt = frameAt;
    this.onChange();
  }

  #showProgress() {
    const fraction = this.#files.reduce((sum, file) => sum + file.fraction / this.#files.length, 0);
    this.parts.progress.value = fraction;
    this.parts.percent.textContent = say("percent", { percent: Math.floor(100 * Math.min(1, fraction)) });
  }

  #advance(frameAt) {
    const reel = this.#reel;
    if (!reel) return;
    const playedMs = reel.advance(frameAt);
    this.watchedMs += playedMs;
    if (!this.isInTurn && this.watchedMs + reel.slackMs >= this.#options.limitMs) this.#unload("over");
    else if (reel !== this.#reel) this.onChange();
  }

  #unload(state) {
    this.#loaded.abort();
    this.#reel = null;
    for (const file of this.#files) file.release();
    for (const frame of this.frames) frame.words.textContent = "";
    this.#files = [];
    this.#elements = [];
    this.#enter(state);
  }

  #enter(state) {
    this.state = this.parts.root.dataset.state = state;
    showWhen(this.parts.root, state);
    cancelAnimationFrame(this.#nextTick);
    if (["loading", "playing"].includes(state))
      this.#nextTick = requestAnimationFrame((time) => this.#tick(time));
    this.#reportedAt = performance.now();
    this.#idleFrames = 0;
    this.onChange();
  }
}
