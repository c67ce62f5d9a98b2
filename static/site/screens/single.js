// One video and the slider: the first answer, then the chance to update it.

import { say } from "../dom.js";
import { Slider, describe } from "./slider.js";

export function askSingle(step, turn, panel) {
  return ask(new Slider(turn.draft, turn.keepDraft), panel);
}

export function askUpdate(step, turn, panel) {
  const first = step.first_fake_percent;
  const nameButton = () => (slider.send.textContent = say(slider.value === first ? "keep" : "update"));
  const slider = new Slider(turn.draft ?? first, (value) => {
    turn.keepDraft(value);
    nameButton();
  });
  nameButton();
  slider.pin("you", first);
  slider.pin("model", step.model_fake_percent);
  panel.root.classList.add("reveal");
  panel.title.textContent = say("reveal");
  panel.note.textContent = quote("modelReveals", step.model_fake_percent);
  return ask(slider, panel);
}

function ask(slider, panel) {
  panel.controls.append(slider.root);
  return {
    readAnswer: () => ({ fake_percent: slider.value }),
    tell(feedback, answer) {
      slider.show(answer.fake_percent);
      slider.pin("you", answer.fake_percent);
      tellTruth(panel, feedback, answer.fake_percent === 50);
    },
  };
}

export function tellTruth(panel, feedback, wasUndecided = false) {
  const verdict = wasUndecided ? "" : say(feedback.correct ? "right" : "wrong");
  panel.root.classList.toggle("undecided", wasUndecided);
  panel.title.textContent = `${verdict} ${say(feedback.is_fake ? "wasFake" : "wasReal")}`;
  const others = [
    quote("modelSays", feedback.model_fake_percent),
    quote("crowdSays", feedback.crowd_fake_percent),
  ];
  panel.note.textContent = others.filter(Boolean).join("\n");
}

const quote = (word, percent) =>
  percent == null ? "" : say(word, { reading: describe(Math.round(percent)) });
