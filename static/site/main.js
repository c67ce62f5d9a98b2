// The way in: consent for a newcomer, and their own step for anyone who has been here before.

import { request } from "./api.js";
import { build, byId, display, onSubmit } from "./dom.js";
import "./elements.js";
import { loadRun } from "./imports.js";
import { showBriefNotice } from "./notice.js";
import {
  arrival,
  claimRun,
  findEarlierRun,
  followPersonalLink,
  listOthersUnsent,
  makeSecret,
  recall,
  remember,
} from "./store.js";

const params = Object.fromEntries(new URLSearchParams(location.search));
const enrolmentPath = `studies/${arrival.slug}/participants`;

// Another's run that this visitor has said is not theirs.
let disownedRun = null;

function enter() {
  const isKnown = arrival.hasRun || recall("token") || recall("key");
  if (!isKnown && mayOwnEarlierRun()) return askWhoIsThere();
  sendForOthers();
  if (recall("token")) loadRun().then((run) => run.resume());
  else if (isKnown) enrol();
  else if (!byId("consent")) showRefusal();
  // Before consent, so that no place is taken.
  else if (Math.min(screen.width, screen.height) < arrival.minScreenPx) display(build("small").root);
  else showConsent();
}

const mayOwnEarlierRun = () => ![null, disownedRun].includes(findEarlierRun());

function askWhoIsThere() {
  const earlier = findEarlierRun();
  const { root } = build("returning");
  onSubmit(root, (button) => {
    root.querySelector("fieldset").disabled = true;
    if (button.value === "same") claimRun(earlier);
    else disownedRun = earlier;
    enter();
  });
  display(root);
}

/** Whoever used this browser before may have left while the connection was down. */
async function sendForOthers() {
  for (const { token, held, leaving, forget } of listOthersUnsent()) {
    if (held) await request("answers", held.body, token);
    if (leaving) await request("exit", { reason: leaving }, token);
    forget();
  }
}

function showConsent() {
  const { root } = build("consent");
  onSubmit(root, async (button) => {
    // A run has begun in another tab since this one was opened.
    if (button.value === "yes" && mayOwnEarlierRun()) return askWhoIsThere();
    const controls = root.querySelector("fieldset");
    controls.disabled = true;
    await (button.value === "yes" ? enrol() : decline());
    controls.disabled = false;
  });
  display(root);
}

async function enrol() {
  // Kept before it is sent, so that a lost reply or a second tab leads to the same run.
  const key = recall("key") ?? makeSecret();
  remember({ key });
  claimRun();
  loadRun();
  const reply = await request(enrolmentPath, { consent: true, params, key });
  if (!reply.token) return refuse(reply);
  remember({ token: reply.token });
  await (await loadRun()).show(reply.step, Boolean(arrival.hasRun));
}

async function decline() {
  const [reply, run] = await Promise.all([request(enrolmentPath, { consent: false, params }), loadRun()]);
  run.showDone({ ...reply, status: "unwilling" });
}

function refuse(reply) {
  remember({ key: undefined });
  if (reply.status === 403) showRefusal(reply);
  else showBriefNotice("rejected");
}

function showRefusal(reply) {
  const { root, reason, nextStep } = build("refusal");
  if (reply) [reason.textContent, nextStep.textContent] = [reply.detail, reply.next_step];
  display(root);
}

byId("restart")?.addEventListener("click", async () => (await loadRun()).startAfresh());
// A personal link pasted into this very tab loads no new page.
addEventListener("hashchange", () => followPersonalLink() && location.reload());
// The back button can bring a page back just as it was left, though someone else has used the tab since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

followPersonalLink();
if (arrival.cohort) enter();
else showRefusal();
