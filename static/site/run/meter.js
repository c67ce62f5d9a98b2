// Times one step and counts what happens during it. The counts are stored, so they outlast a reload.

import { recall, remember } from "../store.js";
import { watchSigns } from "./signs.js";

export class Meter {
  /** Called just before the figures are read. */
  beforeReading = () => {};
  #name;
  #running = new AbortController();

  constructor(stepId, wasOpened) {
    this.#name = `figures ${stepId}`;
    const { signal } = this.#running;
    document.addEventListener("visibilitychange", () => this.#noteVisibility(), { signal });
    const isReload = wasOpened || recall(this.#name)?.reloads !== undefined;
    this.add({ reloads: isReload ? 1 : 0 });
    this.#noteVisibility();
    watchSigns(this, signal);
  }

  /** Aborted once the step is over. */
  get signal() {
    return this.#running.signal;
  }

  /** Start the clock, unless it was started before a reload. */
  start() {
    // The wall clock, since the page's own starts again on a reload and stops in a closed laptop.
    this.#change((record) => (record.startedAt ??= Date.now()));
  }

  add(counts) {
    this.#change((record) => {
      for (const [name, count] of Object.entries(counts)) record[name] = (record[name] ?? 0) + count;
    });
  }

  set(figures) {
    this.#change((record) => Object.assign(record, figures));
  }

  /** Keep the larger of each figure's old and new value. */
  raise(figures) {
    this.#change((record) => {
      for (const [name, value] of Object.entries(figures)) record[name] = Math.max(record[name] ?? 0, value);
    });
  }

  read() {
    this.beforeReading();
    const { startedAt, hiddenAt, ...counts } = recall(this.#name) ?? {};
    return { hidden_ms: 0, ...counts, response_ms: startedAt ? since(startedAt) : null };
  }

  stop() {
    this.#running.abort();
  }

  #noteVisibility() {
    this.#change((record) => {
      if (record.hiddenAt) record.hidden_ms = (record.hidden_ms ?? 0) + since(record.hiddenAt);
      record.hiddenAt = document.hidden && record.startedAt ? Date.now() : undefined;
    });
  }

  #change(edit) {
    if (this.#running.signal.aborted) return;
    const record = { ...recall(this.#name) };
    edit(record);
    remember({ [this.#name]: record });
  }
}

const since = (time) => Math.max(0, Date.now() - time);
