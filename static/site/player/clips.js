// Clips are downloaded whole before they play, so that a slow connection changes the wait and not the stimulus.

import { build } from "../dom.js";

const SILENCE_MS = 20_000;
const TEARDOWN_DELAY_MS = 300;

const ahead = new Map();
let allEarlier = Promise.resolve();

class Clip {
  fraction = 0;
  #download = new AbortController();
  #source;

  /** `ready` resolves with a video element, which sets about decoding its first frame. */
  constructor(url, turn) {
    this.ready = Promise.resolve(turn).then(() => this.#load(url));
    this.ready.catch(() => ahead.get(url) === this && ahead.delete(url));
    allEarlier = Promise.allSettled([allEarlier, this.ready]);
  }

  async #load(url) {
    const blob = await this.#fetch(url);
    const { root: video } = build("video");
    video.dataset.url = url;
    video.src = this.#source = URL.createObjectURL(blob);
    return (this.video = video);
  }

  /** A download may take any time, as long as bytes keep coming. */
  async #fetch(url) {
    const giveUpLater = () => setTimeout(() => this.#download.abort(), SILENCE_MS);
    let silence = giveUpLater();
    const response = await fetch(url, { signal: this.#download.signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    const [reader, chunks] = [response.body.getReader(), []];
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      clearTimeout(silence);
      silence = giveUpLater();
      chunks.push(next.value);
      this.fraction += next.value.length / (response.headers.get("Content-Length") || Infinity);
    }
    clearTimeout(silence);
    return new Blob(chunks, { type: "video/mp4" });
  }

  release() {
    this.#download.abort();
    if (!this.video) return;
    this.video.remove();
    this.video.pause();
    // Phones have few decoders, and only this frees one. It is slow, so the next clip starts first.
    setTimeout(() => {
      this.video.removeAttribute("src");
      this.video.load();
      URL.revokeObjectURL(this.#source);
    }, TEARDOWN_DELAY_MS);
  }
}

/** The clip at this address, for the caller to release. */
export function takeClip(url) {
  const clip = ahead.get(url) ?? new Clip(url);
  ahead.delete(url);
  return clip;
}

/** Fetch these, and no others, once the clips that are needed now have arrived. */
export function prefetch(urls) {
  const turn = allEarlier;
  for (const url of [...ahead.keys()]) if (!urls.includes(url)) takeClip(url).release();
  for (const url of urls) if (!ahead.has(url)) ahead.set(url, new Clip(url, turn));
}
