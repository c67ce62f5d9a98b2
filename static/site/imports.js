// The first page holds only what consent needs. The rest is fetched when it is about to be used.

import { request } from "./api.js";
import { byId } from "./dom.js";
import { showNotice } from "./notice.js";

const RELOAD_AFTER_MS = 3000;

let run;

/** Resolves with the module that moves through a run, once its styles are there too. */
export function loadRun() {
  if (run) return run;
  const links = [...document.importNode(byId("later").content, true).children];
  const styles = links.filter((link) => link.rel === "stylesheet");
  const styled = styles.map(
    (link) => new Promise((onload, onerror) => Object.assign(link, { onload, onerror })),
  );
  document.head.append(...links);
  run = Promise.all([import("./run/run.js"), ...styled]).then(([module]) => module, reloadLater);
  return run;
}

const askMakers = {};

async function importAsk(kind) {
  // Even a script that is here already would take `import` a turn of the event loop, and perhaps a frame.
  askMakers[kind] ??= (await import(`./asks/${kind}.js`)).default;
}

/** Resolves with the functions that build asks, by kind, once these kinds are among them. */
export async function loadAsks(kinds) {
  await Promise.all(kinds.map(importAsk)).catch(reloadLater);
  return askMakers;
}

export function preloadAsks(kinds) {
  for (const kind of kinds) importAsk(kind).catch(() => {});
}

/** A browser never asks twice for a script that failed. A reload does, and loses nothing. Never resolves. */
async function reloadLater(error) {
  console.error(error);
  showNotice("unreachable");
  await new Promise((resolve) => setTimeout(resolve, RELOAD_AFTER_MS));
  await request("step");
  location.reload();
  return new Promise(() => {});
}
