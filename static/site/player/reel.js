// One video, or two that play as one: they start, pause and loop together.

const JUMP_S = 0.25;
const IN_STEP_S = 0.02;
const CATCH_UP_RATE = 0.1;

export class Reel {
  #counts = { watched_ms: 0, replays: 0, stalls: 0 };
  #countedDrops = 0;
  #lastTime = 0;

  constructor(videos, onEnd) {
    this.videos = videos;
    // What a seek jumps over has not been watched.
    videos[0].addEventListener("seeking", () => (this.#lastTime = videos[0].currentTime));
    for (const video of videos) {
      // Going by the shorter video keeps a difference in length from giving the fake away.
      video.addEventListener("ended", () => video.ended && onEnd());
      video.addEventListener("waiting", () => {
        if (!video.seeking && video.currentTime > 0) this.#counts.stalls += 1;
      });
    }
  }

  get isPaused() {
    return this.videos.some((video) => video.paused && !video.ended);
  }

  get hasSound() {
    // Each engine has its own way to tell.
    return this.videos.some(
      (video) => video.mozHasAudio || video.audioTracks?.length || video.webkitAudioDecodedByteCount,
    );
  }

  /** Rejects where the browser wants a tap first. */
  async play() {
    try {
      await this.#playAll();
    } catch (refusal) {
      if (refusal.name !== "NotAllowedError") throw refusal;
      // Browsers refuse even a silent clip that is not muted. One with sound must wait for the tap.
      const audible = this.videos.filter((video) => !video.muted);
      for (const video of audible) video.muted = true;
      await this.#playAll().catch(() => {});
      if (!this.isPaused && !this.hasSound) return;
      this.pause();
      for (const video of audible) video.muted = false;
      throw refusal;
    }
  }

  async #playAll() {
    const started = Promise.all(this.videos.map((video) => video.play()));
    // A prefetched clip's first frame is decoded already, and can be shown in this very paint.
    const isUnderWay = this.videos.every(
      (video) => !video.paused && video.readyState >= video.HAVE_FUTURE_DATA,
    );
    if (isUnderWay) started.catch(() => {});
    else await started;
  }

  pause() {
    for (const video of this.videos) video.pause();
  }

  rewind() {
    this.#counts.replays += 1;
    for (const video of this.videos) video.currentTime = 0;
  }

  /** Call on every frame. Returns the milliseconds played since the last call. */
  advance() {
    const [first] = this.videos;
    const playedMs = first.seeking ? 0 : 1000 * Math.max(0, first.currentTime - this.#lastTime);
    this.#lastTime = first.currentTime;
    this.#counts.watched_ms += playedMs;
    this.#keepInStep();
    return playedMs;
  }

  /** What has happened since the last call. */
  takeCounts() {
    const drops = this.videos.reduce(
      (sum, video) => sum + video.getVideoPlaybackQuality().droppedVideoFrames,
      0,
    );
    const counts = { ...this.#counts, dropped_frames: Math.max(0, drops - this.#countedDrops) };
    this.#counts = { watched_ms: 0, replays: 0, stalls: 0 };
    this.#countedDrops = drops;
    return counts;
  }

  /** The silent video follows the other, since a change of speed would be heard. */
  #keepInStep() {
    const leader = this.videos.find((video) => !video.muted) ?? this.videos[0];
    setRate(leader, 1);
    const follower = this.videos.find((video) => video !== leader);
    if (!follower || follower.seeking || leader.seeking) return;
    const lagS = leader.currentTime - follower.currentTime;
    if (Math.abs(lagS) > JUMP_S) follower.currentTime = leader.currentTime;
    else setRate(follower, Math.abs(lagS) > IN_STEP_S ? 1 + Math.sign(lagS) * CATCH_UP_RATE : 1);
  }
}

function setRate(video, rate) {
  if (video.playbackRate !== rate) video.playbackRate = rate;
}
