// The way in: consent for a newcomer, and their own step for anyone who has been here before.

import { request } from "./api.js";
import { build, byId, display, onSubmit } from "./dom.js";
import { showBriefNotice } from "./notice.js";
import { resume, show, startAfresh } from "./run.js";
import { showDone } from "./screens/done.js";
import { arrival, recall, remember, rememberToken } from "./store.js";

const params = Object.fromEntries(new URLSearchParams(location.search));
const enrolmentPath = `studies/${arrival.slug}/participants`;

function showConsent() {
  const { root } = build("consent");
  onSubmit(root, async (button) => {
    const controls = root.querySelector("fieldset");
    controls.disabled = true;
    await (button.value === "yes" ? enrol() : decline());
    controls.disabled = false;
  });
  display(root);
}

async function enrol() {
  // Kept before it is sent, so that a lost reply or a second tab leads to the same run.
  const key = recall("key") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  remember({ key });
  const reply = await request(enrolmentPath, { consent: true, params, key });
  if (!reply.token) return refuse(reply);
  rememberToken(reply.token);
  show(reply.step);
}

async function decline() {
  const reply = await request(enrolmentPath, { consent: false, params });
  showDone({ ...reply, status: "unwilling" });
}

function refuse(reply) {
  remember({ key: undefined });
  if (reply.status === 403) showRefusal(reply.detail);
  else showBriefNotice("rejected");
}

function showRefusal(message) {
  const { root, reason } = build("refusal");
  if (message) reason.textContent = message;
  display(root);
}

/** Each screen's button sits where the last one's did, so a double click or a held key would answer both. */
function ignoreRepeats(event) {
  const isDoubleClick = event.detail > 1 && event.pointerType !== "touch";
  const isRepeat = isDoubleClick || (event.repeat && event.key === "Enter");
  if (isRepeat && event.target.closest("form button, [type=range]")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("click", ignoreRepeats, true);
addEventListener("keydown", ignoreRepeats, true);
byId("restart")?.addEventListener("click", startAfresh);

if (!arrival.cohort) showRefusal();
else if (recall("token")) resume();
else if (arrival.hasRun || recall("key")) enrol();
else if (byId("consent")) showConsent();
else showRefusal();
