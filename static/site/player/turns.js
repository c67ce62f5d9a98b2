// A pair that plays one after the other. Each half gets the whole of any time limit.

const GAP_MS = 400;

export class Turns {
  slackMs = 0;
  #reels;
  #options;
  #queue;
  #usedMs;
  #gapEndsAt = null;

  /** `makeReel(index, onEnd)` builds a half. `onTurn(index)` says which is on, or -1 for neither. */
  constructor(makeReel, options) {
    const { limitMs, watchedMs } = options;
    this.#options = options;
    this.#reels = [0, 1].map((index) => makeReel(index, () => this.#pass()));
    this.#queue = watchedMs < limitMs ? [0, 1] : [1];
    this.#usedMs = watchedMs % limitMs;
  }

  get #current() {
    return this.#reels[this.#queue[0]];
  }

  get isPaused() {
    return this.#gapEndsAt === null && Boolean(this.#current?.isPaused);
  }

  async play() {
    this.#gapEndsAt = null;
    this.#options.onTurn(this.#queue[0]);
    await this.#current.play();
  }

  pause() {
    this.#current?.pause();
  }

  /** Go back to play both again, or only one. */
  rewind(only) {
    this.pause();
    this.#queue = only === undefined ? [0, 1] : [only];
    for (const index of this.#queue) this.#reels[index].rewind();
  }

  advance(frameAt) {
    if (this.#gapEndsAt !== null && frameAt < this.#gapEndsAt) return 0;
    // A half that is refused stays paused, and the player then offers a button.
    if (this.#gapEndsAt !== null) this.play().catch(() => {});
    const reel = this.#current;
    const playedMs = reel?.advance(frameAt) ?? 0;
    this.#usedMs += playedMs;
    if (reel && this.#usedMs + reel.slackMs >= this.#options.limitMs) this.#pass();
    return playedMs;
  }

  #pass() {
    this.pause();
    this.#queue.shift();
    this.#usedMs = 0;
    this.#options.onTurn(-1);
    if (this.#queue.length) this.#gapEndsAt = performance.now() + GAP_MS;
    else this.#options.onEnd();
  }
}
