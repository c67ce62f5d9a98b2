import { build, display, say, showWhen } from "../dom.js";

export function showDone(step) {
  const done = build("done");
  showWhen(done.root, step.status);
  if (step.score) fillScores(done, step.score);
  fillExit(done, step);
  done.about.hidden = !step.html;
  done.debrief.innerHTML = step.html ?? "";
  done.participant.textContent = step.participant;
  display(done.root);
}

function fillScores(done, score) {
  done.score.hidden = false;
  done.summary.textContent = say("summary", score);
  const judges = Object.entries({ you: score, crowd: score.crowd, model: score.model });
  done.scores.append(...judges.filter(([, count]) => count).map(buildScore));
}

function buildScore([judge, score]) {
  const { root, name, count, bar } = build("score");
  root.classList.add(judge);
  name.textContent = say(judge);
  count.textContent = say("count", score);
  bar.style.setProperty("--share", score.correct / score.total);
  return root;
}

function fillExit(done, { completion_code: code, completion_link: link }) {
  done.exit.hidden = !code && !link;
  done.codeLine.hidden = !code;
  done.code.textContent = code;
  done.link.hidden = !link;
  if (link) done.link.href = link;
}
