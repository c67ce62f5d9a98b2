// Moves through a run. The server says which step is current, and nothing moves on until it has the answer.

import { attempt, request } from "../api.js";
import { loadAsks, preloadAsks } from "../imports.js";
import { showBriefNotice } from "../notice.js";
import { prefetch } from "../player/files.js";
import { closePlayers } from "../player/player.js";
import { showDone } from "../screens/done.js";
import { showSheet } from "../screens/sheet.js";
import { showSoundCheck } from "../screens/soundcheck.js";
import { showTrial } from "../screens/trial.js";
import { arrival, forgetAllBut, forgetRun, keepDraft, recall, recallDraft, remember } from "../store.js";
import { confirmLeaving, showHeader } from "./header.js";
import { Meter } from "./meter.js";

export { showDone };

const CHECK_BREAK_EVERY_MS = 30_000;

// The step on display, with its meter and screen. `serverStep` is where the server was last known to be:
// the same step while it waits for an answer, null while a request is out, and the next one during feedback.
let current = null;
// The step that was last asked for, whose asks may still be loading.
let wanted = null;

/** `wasOpened`: the step has been on display before, though perhaps on another device. */
export async function show(step, wasOpened = false) {
  wanted = step;
  const askMakers = await loadAsks((step.asks ?? []).map((ask) => ask.kind));
  if (wanted !== step) return;
  current?.meter?.stop();
  if (!step.media || step.position !== current?.step.position) closePlayers();
  if (needsSoundCheck(step)) checkSound(step, wasOpened);
  else open(step, askMakers, wasOpened);
  showHeader(step, leave);
  preloadAsks(step.upcoming_asks ?? []);
  if (step.kind !== "done") return;
  forgetAllBut({ token: recall("token"), key: recall("key"), hasEnded: step.status !== "waiting" });
}

function open(step, askMakers, wasOpened) {
  const meter = new Meter(step.id, wasOpened);
  const drafts = { draft: recallDraft(step.id), keepDraft: (draft) => keepDraft(step.id, draft) };
  const screen = chooseScreen(step)(step, { meter, submit, leave, askMakers, ...drafts });
  current = { step, meter, screen, serverStep: step };
  prefetch(step.prefetch ?? []);
  if (step.kind === "done") meter.stop();
  else if (step.media) meter.set({ sound_check_tries: recall("soundCheckTries") });
  else meter.start();
}

function chooseScreen(step) {
  if (step.kind === "done") return showDone;
  return step.media ? showTrial : showSheet;
}

function needsSoundCheck(step) {
  const isByEar = step.media && (arrival.needsSound || step.media[0].medium === "audio");
  return isByEar && step.is_first_screen && !recall("soundCheckTries");
}

function checkSound(step, wasOpened) {
  const screen = showSoundCheck({ leave }, (tries) => {
    remember({ soundCheckTries: tries });
    show(step, wasOpened);
  });
  current = { step, screen, serverStep: step };
  prefetch(step.media.map((each) => each.url).filter(Boolean));
}

/** Pick up where the browser left off, first sending whatever it still holds. */
export async function resume() {
  const [held, reason] = [recall("held"), recall("leaving")];
  if (reason) {
    if (held) request("answers", held.body);
    exit(reason);
  } else if (held) deliver(held);
  else follow(await request("step"), true);
}

export function startAfresh() {
  current?.meter?.stop();
  closePlayers();
  forgetRun();
  location.reload();
}

function submit(answer) {
  const { step, meter, screen, serverStep } = current;
  if (serverStep !== step) return;
  const held = { step, body: { step: step.id, answer, ...meter.read() } };
  current.serverStep = null;
  remember({ held });
  deliver(held);
  screen.setBusy(true);
}

/** An answer is held until its feedback has been seen: sending it again brings the same feedback back. */
async function deliver({ step, body }) {
  const reply = await request("answers", body);
  if (!reply.step?.kind && reply.status !== 401) return reopen(reply);
  const goOn = () => {
    current?.meter?.stop();
    const isStillHeld = recall("held")?.step.id === step.id;
    remember({ [`figures ${step.id}`]: undefined, ...(isStillHeld ? { held: undefined } : {}) });
    keepDraft(step.id, undefined);
    follow(reply);
  };
  if (reply.status === 409) showBriefNotice("movedOn");
  // A step that version 0.1 held has no `media`, and cannot be drawn again.
  if (!reply.feedback || !reply.is_current || !step.media) return goOn();
  if (!current) await show({ ...step, is_first_screen: false });
  current.serverStep = reply.step;
  current.meter.stop();
  current.screen.tell(reply.feedback, body.answer, goOn);
}

function reopen(errors) {
  remember({ held: undefined });
  if (!current) {
    showBriefNotice("rejected");
    return resume();
  }
  current.serverStep = current.step;
  current.screen.setBusy(false);
  if (!current.screen.showErrors(errors)) showBriefNotice("rejected");
}

function follow(reply, wasOpened) {
  if (reply.step) show(reply.step, wasOpened);
  // The server no longer knows the token, as after an edit to a previewed draft.
  else if (reply.status === 401) startAfresh();
  else showBriefNotice("rejected");
}

async function leave(reason) {
  if (!(await confirmLeaving(reason, current.step))) return;
  remember({ leaving: reason });
  current.serverStep = null;
  current.screen?.setBusy(true);
  exit(reason);
}

async function exit(reason) {
  const reply = await request("exit", { reason });
  remember({ leaving: undefined });
  if (reply.status !== 403) return follow(reply);
  showBriefNotice("refused", reply);
  follow(await request("step"));
}

/** Another tab or device may have moved on while this one was out of sight, or a break may be over. */
async function catchUp() {
  const known = current?.serverStep;
  if (document.hidden || !known) return;
  const { step } = await attempt("step");
  if (step && known === current.serverStep && (step.id !== known.id || step.status !== known.status))
    show(step);
}

document.addEventListener("visibilitychange", catchUp);
setInterval(() => {
  if (Date.parse(current?.step.resumes_at) < Date.now()) catchUp();
}, CHECK_BREAK_EVERY_MS);
