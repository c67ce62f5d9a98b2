// Moves through a run. The server says which step is current, and nothing moves on until it has the answer.

import { attempt, request } from "./api.js";
import { showHeader } from "./header.js";
import { confirmLeaving } from "./leaving.js";
import { Meter } from "./meter.js";
import { showBriefNotice } from "./notice.js";
import { prefetch } from "./player/clips.js";
import { closePlayers } from "./player/player.js";
import { showDone } from "./screens/done.js";
import { showPage } from "./screens/page.js";
import { showQuestion } from "./screens/question.js";
import { showTrial } from "./screens/trial.js";
import { showWriting } from "./screens/writing.js";
import { forgetAllBut, recall, remember } from "./store.js";

const SCREENS = { page: showPage, writing: showWriting, question: showQuestion, done: showDone };

// The step on display, with its meter and screen. It `isOpen` while it waits for an answer.
let current = null;

export function show(step) {
  current?.meter.stop();
  if (!step.videos || step.position !== current?.step.position) closePlayers();
  const meter = new Meter(step.id);
  const draftName = `draft ${step.id}`;
  const turn = { meter, leave, submit, draft: recall(draftName) };
  turn.keepDraft = (draft) => remember({ [draftName]: draft });
  const screen = step.videos ? showTrial(step, turn) : SCREENS[step.kind](step, turn);
  current = { step, meter, screen, isOpen: true };
  showHeader(step, leave);
  prefetch(step.prefetch ?? []);
  if (step.kind === "done") forgetAllBut({ token: recall("token") });
  else if (!step.videos) meter.start();
}

/** Pick up where the browser left off, first sending whatever it still holds. */
export async function resume() {
  const held = recall("held");
  if (recall("leaving")) {
    if (held) await request("answers", held.body);
    follow(await request("exit", { reason: recall("leaving") }));
  } else if (held) await deliver(held);
  else follow(await request("step"));
}

export function startAfresh() {
  current?.meter.stop();
  closePlayers();
  forgetAllBut();
  location.reload();
}

function submit(answer) {
  const { step, meter, screen, isOpen } = current;
  if (!isOpen) return;
  current.isOpen = false;
  screen.setBusy(true);
  const held = { step, body: { step: step.id, answer, ...meter.read(), ...screen.measure?.() } };
  remember({ held });
  deliver(held);
}

/** An answer is held until its feedback has been seen: sending it again brings the same feedback back. */
async function deliver({ step, body }) {
  const reply = await request("answers", body);
  if (reply.status === 400) return reopen();
  const goOn = () => {
    remember({ held: undefined, [`draft ${step.id}`]: undefined, [`figures ${step.id}`]: undefined });
    follow(reply);
  };
  if (reply.status === 409) showBriefNotice("movedOn");
  if (!reply.feedback || reply.step.id !== step.id + 1) return goOn();
  if (!current) show(step);
  current.isOpen = false;
  current.meter.stop();
  current.screen.tell(reply.feedback, body.answer, goOn);
}

function reopen() {
  remember({ held: undefined });
  showBriefNotice("rejected");
  if (!current) return resume();
  current.isOpen = true;
  current.screen.setBusy(false);
}

function follow(reply) {
  if (reply.step) show(reply.step);
  // The server no longer knows the token, as after an edit to a previewed draft.
  else if (reply.status === 401) startAfresh();
  else showBriefNotice("rejected");
}

async function leave(reason) {
  if (!(await confirmLeaving(reason))) return;
  remember({ leaving: reason });
  const reply = await request("exit", { reason });
  remember({ leaving: undefined });
  follow(reply);
}

/** Another tab or device may have moved on while this one was out of sight. */
async function catchUp() {
  const before = current;
  if (document.hidden || !before?.isOpen) return;
  const { step } = await attempt("step");
  const isUnchanged = current === before && current.isOpen;
  if (isUnchanged && step && (step.id !== before.step.id || step.status !== before.step.status)) show(step);
}

document.addEventListener("visibilitychange", catchUp);
