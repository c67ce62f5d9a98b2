// Records what the player does, and keeps a trial's controls shut until enough of the video has been seen.

import { say } from "../dom.js";
import { remember } from "../store.js";

const SEEN_STATES = ["playing", "paused", "over"];

/** Returns a function that also shuts the controls, or opens them again, while an answer is on its way. */
export function superviseViewing(step, turn, panel, player) {
  const { skip, incompatible } = player.parts;
  const hasMinimum = step.min_view_s > 0 && ["single", "pair"].includes(step.kind);
  let isBusy = false;

  function update() {
    const isSeen = SEEN_STATES.includes(player.state);
    if (isSeen) turn.meter.start();
    turn.meter.add(player.takeCounts());
    remember({ [`watched ${step.position}`]: player.watchedMs });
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
