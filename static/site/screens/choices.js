// The trial tasks that take one click.

import { build, say } from "../dom.js";
import { tellTruth } from "./single.js";

const SIDES = ["left", "right"];

export function askPair(step, turn, panel, player) {
  panel.controls.append(build("sides").root);
  return {
    readAnswer: (button) => ({ choice: button.value }),
    tell(feedback) {
      panel.title.textContent = say(feedback.correct ? "pickedFake" : "pickedReal");
      const percent = feedback.crowd_fake_percent;
      panel.note.textContent = percent == null ? "" : say("crowdPicked", { percent: Math.round(percent) });
      player.frames.forEach(({ root, tag }, index) => {
        const isFake = SIDES[index] === feedback.fake_side;
        root.classList.toggle("fake", isFake);
        Object.assign(tag, { hidden: false, textContent: say(isFake ? "fakeTag" : "realTag") });
      });
    },
  };
}

export function askCrowdGuess(step, turn, panel) {
  const { root } = build("guesses");
  for (const { value, label } of step.options) {
    root.append(Object.assign(build("guess").root, { value, textContent: label }));
  }
  panel.controls.append(root);
  return {
    readAnswer: (button) => ({ value: button.value }),
    tell: (feedback) => tellTruth(panel, feedback),
  };
}
