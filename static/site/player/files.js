// A stimulus is downloaded whole before it is shown, so that a slow connection changes only the wait.

import { borrowElement, returnElement } from "../elements.js";

const SILENCE_MS = 20_000;
const TEARDOWN_DELAY_MS = 300;

// The files that are fetched ahead of their trial, by address.
const ahead = new Map();
let allEarlier = Promise.resolve();

export class ConnectionLost extends Error {}

class StimulusFile {
  fraction = 0;
  /** What `ready` resolves with, once it has. */
  loaded = null;
  #download = new AbortController();
  #element;
  #source;

  /** `ready` resolves with an image that is decoded, or a video or audio element that sets about it. */
  constructor(url, turn) {
    this.ready = Promise.resolve(turn).then(() => this.#load(url));
    // One that failed ahead of its trial is fetched again when it is needed.
    this.ready.catch(() => {
      if (ahead.get(url) === this) ahead.delete(url);
    });
    allEarlier = Promise.allSettled([allEarlier, this.ready]);
  }

  async #load(url) {
    const blob = await this.#fetch(url).catch(() => Promise.reject(new ConnectionLost()));
    if (!blob) throw new Error(`The server has no ${url}`);
    this.#download.signal.throwIfAborted();
    const isImage = blob.type.startsWith("image");
    const element = isImage ? new Image() : borrowElement(blob.type.startsWith("audio") ? "audio" : "video");
    this.#element = element;
    element.dataset.url = url;
    element.src = this.#source = URL.createObjectURL(blob);
    if (isImage) await Object.assign(element, { decoding: "sync" }).decode();
    this.loaded = element;
    return element;
  }

  /** A download may take any time, as long as bytes keep coming. */
  async #fetch(url) {
    const giveUpLater = () => setTimeout(() => this.#download.abort(), SILENCE_MS);
    let silence = giveUpLater();
    const response = await fetch(url, { signal: this.#download.signal });
    if (!response.ok) return null;
    const reader = response.body.getReader();
    const chunks = [];
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      clearTimeout(silence);
      silence = giveUpLater();
      chunks.push(next.value);
      this.fraction += next.value.length / (response.headers.get("Content-Length") || Infinity);
    }
    clearTimeout(silence);
    return new Blob(chunks, { type: response.headers.get("Content-Type") });
  }

  release() {
    this.#download.abort();
    const element = this.#element;
    if (!element) return;
    this.#element = null;
    element.remove();
    element.pause?.();
    // Emptying an element is slow, so the next clip starts first.
    setTimeout(() => {
      if (element instanceof HTMLMediaElement) returnElement(element);
      URL.revokeObjectURL(this.#source);
    }, TEARDOWN_DELAY_MS);
  }
}

/** The files at these addresses, for the caller to release. Those of a pair must be asked for together. */
export function takeFiles(urls) {
  fetchTogether(urls);
  const files = urls.map((url) => ahead.get(url));
  for (const url of urls) ahead.delete(url);
  return files;
}

/** Fetch these, and no others, once the files that are needed now have arrived. */
export function prefetch(urls) {
  drop([...ahead.keys()].filter((url) => !urls.includes(url)));
  fetchTogether(urls, allEarlier);
}

/** A pair's halves are fetched together, so that neither has a head start. */
function fetchTogether(urls, turn) {
  if (urls.every((url) => ahead.has(url))) return;
  drop(urls);
  for (const url of urls) ahead.set(url, new StimulusFile(url, turn));
}

function drop(urls) {
  for (const url of urls) {
    ahead.get(url)?.release();
    ahead.delete(url);
  }
}
