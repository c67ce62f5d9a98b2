// What the browser keeps of a run: its token, and whatever the server has not got yet.

import { byId } from "./dom.js";

export const arrival = byId("arrival").dataset;

// Where storage is blocked or full, the history entry still carries a run across a reload.
const spare = { ...history.state };

function read(key) {
  try {
    return spare[key] ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function write(key, value) {
  try {
    if (!(key in spare)) return localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Handled as any key that is already spare.
  }
  spare[key] = value;
  try {
    history.replaceState(spare, "");
  } catch {
    // Safari limits how often this may be called. The next call catches up.
  }
}

const studyKey = `detectfakes ${arrival.slug}`;
// A link that has lost its id leads back to this browser's latest run, and not to a second one.
const runName = arrival.runName || read(studyKey) || "organic";
const runKey = `${studyKey} ${runName}`;

export const recall = (name) => read(runKey)?.[name];

/** Keep these values. One that is undefined is forgotten. */
export function remember(values) {
  write(runKey, { ...read(runKey), ...values });
}

export function rememberToken(token) {
  remember({ token });
  if (arrival.cohort !== "preview") write(studyKey, runName);
}

export function forgetAllBut(values = {}) {
  write(runKey, values);
}
