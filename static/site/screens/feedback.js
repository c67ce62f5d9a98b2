// What a trial tells people: advice, and the truth.

import { say } from "../dom.js";
import { SIDES } from "../player/player.js";

/** A probability of fake in the slider's words. */
export function describePercent(fakePercent) {
  if (fakePercent === 50) return say("even");
  return fakePercent > 50
    ? say("fake", { percent: fakePercent })
    : say("real", { percent: 100 - fakePercent });
}

/** Elements that name one side of a pair. The style sheet shows the one that fits how the pair is laid out. */
export function nameSide(side, player, word = (name) => name) {
  const [inTurn, abreast, stacked] =
    side === "left" ? ["first", "left", "top"] : ["second", "right", "bottom"];
  const names = player.isInTurn
    ? [[inTurn, ""]]
    : [
        [abreast, "abreast"],
        [stacked, "stacked"],
      ];
  return names.map(([name, className]) =>
    Object.assign(document.createElement("span"), { className, textContent: word(say(`${name}One`)) }),
  );
}

export function tellAdvice(panel, advice, player) {
  const { source, side, fake_percent: percent } = advice;
  const cite = (reading) => say(source ? "sourceReveals" : "modelReveals", { source, reading });
  panel.root.classList.add("reveal");
  if (side) panel.note.append(...nameSide(side, player, (name) => cite(say("sideAdvice", { side: name }))));
  else if (percent != null) panel.note.textContent = cite(describePercent(Math.round(percent)));
  else panel.note.textContent = cite(say(advice.says_fake ? "adviceFake" : "adviceReal", player));
}

/** `wasUndecided`: their last verdict took neither side, so it is called neither right nor wrong. */
export function tellTruth(panel, player, feedback, wasUndecided) {
  const isJudged = feedback.correct != null && !wasUndecided;
  panel.root.classList.add("told");
  if (isJudged) panel.root.classList.add(feedback.correct ? "right" : "wrong");
  panel.wait.textContent = "";
  panel.text.hidden = true;
  panel.message.textContent = feedback.message;
  (feedback.fake_side ? tellOfPair : tellOfOne)(panel, player, feedback, isJudged);
}

function tellOfOne(panel, player, feedback, isJudged) {
  const verdict = isJudged ? say(feedback.correct ? "right" : "wrong") : "";
  panel.title.textContent = `${verdict} ${say(feedback.is_fake ? "wasFake" : "wasReal", player)}`;
  const others = { modelSays: feedback.model_fake_percent, crowdSays: feedback.crowd_fake_percent };
  panel.note.textContent = Object.entries(others)
    .filter(([, percent]) => percent != null)
    .map(([word, percent]) => say(word, { reading: describePercent(Math.round(percent)) }))
    .join("\n");
}

function tellOfPair(panel, player, feedback, isJudged) {
  panel.title.textContent = say(
    isJudged ? (feedback.correct ? "pickedFake" : "pickedReal") : "marked",
    player,
  );
  const percent = feedback.crowd_fake_percent;
  panel.note.textContent = percent == null ? "" : say("crowdPicked", { percent: Math.round(percent) });
  player.frames.forEach(({ root, tag }, index) => {
    const isFake = SIDES[index] === feedback.fake_side;
    root.classList.toggle("fake", isFake);
    Object.assign(tag, { hidden: false, textContent: say(isFake ? "fakeTag" : "realTag", player) });
  });
}
