// Records what the player does, and keeps a trial's controls shut until enough of the video has been seen.

import { say } from "../dom.js";
import { recall, remember } from "../store.js";

const SEEN_STATES = ["playing", "paused", "over"];

/** Returns a function that also shuts the controls, or opens them again, while an answer is on its way. */
export function superviseViewing(step, turn, panel, player) {
  const { skip, incompatible } = player.parts;
  const hasMinimum = step.min_view_s > 0 && ["single", "pair"].includes(step.kind);
  let isBusy = false;

  function update() {
    const isSeen = SEEN_STATES.includes(player.state);
    if (isSeen) turn.meter.start();
    record(step, turn.meter, player);
    const seconds = hasMinimum && player.state !== "over" ? step.min_view_s - player.watchedMs / 1000 : 0;
    panel.controls.disabled = isBusy || !isSeen || seconds > 0;
    if (hasMinimum && !isBusy) {
      panel.note.textContent = seconds > 0 ? say("keepWatching", { seconds: Math.ceil(seconds) }) : "";
    }
    skip.hidden = incompatible.hidden = isBusy || !player.hasRetried;
  }

  skip.onclick = () => turn.submit({ skipped: true });
  incompatible.onclick = () => turn.leave("incompatible");
  player.onChange = update;
  update();
  return (value) => {
    isBusy = value;
    update();
  };
}

function record(step, meter, player) {
  meter.add(player.takeCounts());
  meter.set(player.measure());
  // A second tab shares the trial's viewing time.
  player.watchedMs = Math.max(player.watchedMs, recallWatchedMs(step));
  remember({ [`watched ${step.position}`]: player.watchedMs });
}

/** How much of the trial has been watched. It is stored, or a reload would undo a time limit. */
export const recallWatchedMs = (step) => recall(`watched ${step.position}`) ?? 0;
