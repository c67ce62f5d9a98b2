// A trial's screens share one player, so the stimulus stays in view from the first answer to the truth.

import { build, byId, display, say } from "../dom.js";
import { Player } from "../player/player.js";
import { shutBriefly } from "../presses.js";
import { AskForm } from "./form.js";
import { tellAdvice, tellTruth } from "./feedback.js";
import { recallViewing, superviseViewing } from "./viewing.js";

// Widths over heights. An aid goes beside a picture that is tall, and so does its partner if it is narrow.
const SHAPES = { tall: 1.05, narrow: 0.75 };
// Below these, a small phone has room only for compact asks. A video also has a row of buttons.
const CROWDED = { video: 1.05, image: 0.9 };

let trial = null;

export function showTrial(step, turn) {
  if (!trial || trial.player.isClosed) trial = openTrial(step);
  showAid(step.aid);
  const panel = build("panel");
  panel.title.textContent = step.title;
  // A screen whose asks all have labels needs a heading only for screen readers.
  if (!step.title)
    Object.assign(panel.title, { className: "unseen", textContent: say("toJudge", trial.player) });
  // The server renders this from Markdown, with any HTML in it escaped.
  panel.text.innerHTML = step.html ?? "";
  if (step.advice) tellAdvice(panel, step.advice, trial.player);
  const form = new AskForm(step, turn, panel, trial.player);
  const setBusy = superviseViewing(step, turn, panel, trial);
  trial.root.querySelector(".panel")?.remove();
  trial.root.append(panel.root);
  display(trial.root);
  return {
    setBusy,
    showErrors: (errors) => form.showErrors(errors),
    tell(feedback, answer, goOn) {
      setBusy(true);
      tellTruth(panel, trial.player, feedback, form.recap(answer.responses));
      panel.next.hidden = false;
      panel.next.onclick = goOn;
      scrollTo(0, 0);
      shutBriefly(byId("screen")).then(() => panel.next.focus());
    },
  };
}

function openTrial(step) {
  const { root, view } = build("trial");
  const player = new Player(step.media, {
    sound: step.sound ? "on" : "off",
    inTurn: step.in_turn,
    mayEnlarge: step.may_enlarge,
    limitMs: 1000 * step.display_s || Infinity,
    ...recallViewing(step),
  });
  player.onShape = (ratio) => {
    root.style.setProperty("--ratio", ratio);
    const isOneAtATime = step.media.length === 1 || player.isInTurn;
    const shapes = { ...SHAPES, crowded: isOneAtATime ? CROWDED[player.medium] : 0 };
    for (const [shape, widest] of Object.entries(shapes)) root.classList.toggle(shape, ratio < widest);
  };
  root.classList.add(step.media.length > 1 ? "pair" : "single");
  root.classList.toggle("brief", step.asks.length < 2 && !step.html && !step.advice);
  root.dataset.medium = player.medium;
  view.append(player.parts.root);
  return { root, view, player, aid: null };
}

/** An aid is advice, so no time limit takes it away. */
function showAid(aid) {
  if (JSON.stringify(trial.aid?.media[0]) === JSON.stringify(aid ?? undefined)) return;
  trial.aid?.close();
  trial.view.querySelector(".aid")?.remove();
  trial.aid = aid && new Player([aid], { sound: "off", waits: aid.medium === "audio", joins: trial.player });
  trial.view.classList.toggle("aided", Boolean(aid));
  trial.view.classList.remove("swapped");
  if (!aid) return;
  const { root, caption, swap } = build("aid");
  swap.onclick = () => trial.view.classList.toggle("swapped");
  // Among the buttons, since on the picture it could hide the face.
  trial.aid.parts.tools.prepend(caption);
  root.prepend(trial.aid.parts.root);
  trial.view.append(root);
}
