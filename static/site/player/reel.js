// One video or recording, or two videos that play as one: they start, pause and loop together.
// `Still` and `Turns` have the same methods, so the player treats all three alike.

const DRIFT_S = 0.25;
// On a device too busy to keep two videos level, more seeking would only leave less time to play.
const REALIGN_EVERY_MS = 3000;
const STUCK_AFTER_MS = 700;
// Even the clock of a clip that is stuck can creep a few milliseconds.
const MOVED_S = 0.05;

export class Reel {
  /** A limit is met once no more than this is left of it. */
  slackMs = 0;
  #count;
  #sides;
  #drops = 0;
  #lastTime = 0;
  #realignedAt = -Infinity;
  #realignedToS = -Infinity;
  #hasPlayed = false;
  #isAtStart = true;
  /** When it will count as stuck: null before it is played, and Infinity once it has moved. */
  #stuckAt = null;

  /** `count(figure, amount)` records. `sides` names each element's side of a pair. `signal` ends its use. */
  constructor(elements, { count, sides, signal, onEnd }) {
    this.elements = elements;
    this.#count = count;
    this.#sides = sides;
    for (const figure of ["watched_ms", "replays", "stalls"]) count(figure, 0);
    const listen = (element, type, handle) => element.addEventListener(type, handle, { signal });
    elements.forEach((element, index) => {
      // What a seek jumps over has not been watched.
      listen(element, "seeking", () => (this.#lastTime = this.#timeS));
      // Going by the shorter video keeps a difference in length from giving the fake away.
      listen(element, "ended", () => {
        if (element.ended) onEnd();
      });
      listen(element, "waiting", () => {
        if (!element.seeking && element.currentTime > 0) count("stalls", 1);
      });
      this.#countFrames(element, `frames_${sides[index] ?? "shown"}`, signal);
    });
  }

  get isPaused() {
    return this.elements.some((element) => element.paused && !element.ended);
  }

  /** A pair has played only as far as its slower half, so either one's freezing is noticed. */
  get #timeS() {
    return Math.min(...this.elements.map((element) => element.currentTime));
  }

  get #isSeeking() {
    return this.elements.some((element) => element.seeking);
  }

  /** Rejects where the browser wants a tap first. */
  async play() {
    const isNewPlay = this.#isAtStart;
    this.#isAtStart = false;
    try {
      await this.#playAll().catch((refusal) => this.#playIfSilent(refusal));
    } catch (error) {
      this.#isAtStart ||= isNewPlay;
      throw error;
    }
    if (this.#stuckAt !== Infinity) this.#stuckAt = performance.now() + STUCK_AFTER_MS;
    if (!isNewPlay) return;
    this.#count("plays", 1);
    if (this.#hasPlayed) this.#count("replays", 1);
    this.#hasPlayed = true;
    for (const side of this.#sides) this.#count(`plays_${side}`, 1);
  }

  async #playAll() {
    const started = Promise.all(this.elements.map((element) => element.play()));
    // A prefetched clip's first frame is decoded already, and can be shown in this very paint.
    const isUnderWay = this.elements.every(
      (each) => !each.paused && each.readyState >= each.HAVE_FUTURE_DATA,
    );
    if (isUnderWay) started.catch(() => {});
    else await started;
  }

  /** Browsers refuse even a silent clip that is not muted. One with sound must wait for the tap. */
  async #playIfSilent(refusal) {
    if (refusal.name !== "NotAllowedError" || this.elements.some(hasSound)) throw refusal;
    const audible = this.elements.filter((element) => !element.muted);
    for (const element of audible) element.muted = true;
    await this.#playAll().catch(() => {});
    if (!this.isPaused && !this.elements.some(hasSound)) return;
    this.pause();
    for (const element of audible) element.muted = false;
    throw refusal;
  }

  pause() {
    for (const element of this.elements) element.pause();
  }

  rewind() {
    this.#isAtStart = true;
    for (const element of this.elements) element.currentTime = 0;
  }

  /** Call on every frame. Returns the milliseconds played since the last call. */
  advance() {
    const [first] = this.elements;
    const playedMs = this.#isSeeking ? 0 : 1000 * Math.max(0, this.#timeS - this.#lastTime);
    this.#lastTime = this.#timeS;
    this.#count("watched_ms", playedMs);
    if (first.localName === "video") this.#countDrops();
    else first.parentElement?.style.setProperty("--played", first.currentTime / first.duration || 0);
    this.#reloadIfStuck();
    this.#keepInStep();
    return playedMs;
  }

  /** WebKitGTK can start a clip as late as it has stood ready, but starts one that is loaded afresh at once. */
  #reloadIfStuck() {
    if (this.#timeS > MOVED_S) this.#stuckAt = Infinity;
    if (this.#stuckAt === null || performance.now() < this.#stuckAt) return;
    this.#stuckAt = Infinity;
    this.#reload(0);
  }

  #reload(timeS) {
    for (const element of this.elements) {
      element.load();
      if (timeS) element.currentTime = timeS;
      // One that is refused stays paused, and the player then offers a button.
      element.play().catch(() => {});
    }
  }

  /** Counts the callbacks, since the browser's own tally can in Firefox exceed a clip's frames. */
  #countFrames(element, figure, signal) {
    if (!element.requestVideoFrameCallback) return;
    const note = () => {
      if (signal.aborted) return;
      this.#count(figure, 1);
      element.requestVideoFrameCallback(note);
    };
    this.#count(figure, 0);
    element.requestVideoFrameCallback(note);
  }

  #countDrops() {
    const each = this.elements.map((video) => video.getVideoPlaybackQuality?.().droppedVideoFrames ?? 0);
    const drops = each.reduce((sum, count) => sum + count);
    this.#count("dropped_frames", Math.max(0, drops - this.#drops));
    this.#drops = drops;
  }

  /**
   * A change of speed or a jump in one video alone would look like the flaw that people are hunting for.
   * So speeds never change, and halves that have drifted apart both go back to the same moment.
   */
  #keepInStep() {
    for (const element of this.elements) if (element.playbackRate !== 1) element.playbackRate = 1;
    const earliest = this.#timeS;
    const isLevel = this.elements.every((element) => element.currentTime - earliest < DRIFT_S);
    if (isLevel || this.#isSeeking) return;
    if (performance.now() < this.#realignedAt + REALIGN_EVERY_MS) return;
    this.#realignedAt = performance.now();
    this.#count("stalls", 1);
    // A half that has not moved since the last seek would not for another.
    if (Math.abs(earliest - this.#realignedToS) < MOVED_S) this.#reload(earliest);
    else for (const element of this.elements) element.currentTime = earliest;
    this.#realignedToS = earliest;
  }
}

// Each engine has its own way to tell.
export const hasSound = (element) =>
  element.localName === "audio" ||
  Boolean(element.mozHasAudio || element.audioTracks?.length || element.webkitAudioDecodedByteCount);
