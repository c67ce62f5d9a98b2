// The asks of one screen, in a trial or a questionnaire: their labels, conditions, drafts and messages.
//
// `asks/<kind>.js` exports a function of (ask, context) that returns a control:
//   root            its element
//   read()          its value for the API, or null while it has none
//   check()         optional: what is wrong with it, in words, or ""
//   draft()         optional: what to keep across a reload, if not the value
//   compared()      optional: what a later ask's condition compares, if not the value
//   recap(value)    optional: stay on view beside the truth, showing this value
//   isUndecided(v)  on a verdict: whether this value takes neither side
//   isOneClick      its own buttons send the screen
//   offersRefusal   it has its own "Prefer not to say"
// The context holds `value` (a draft or an earlier verdict, or null), `onChange()`, `labelId`, `errorId`, `step`,
// `player` (in a trial), `mayBeOneClick` and a `signal` that is aborted when the step is over.

import { build, makeId, onSubmit, say } from "../dom.js";

const COMPARISONS = {
  "<": (given, bound) => given < bound,
  "<=": (given, bound) => given <= bound,
  ">": (given, bound) => given > bound,
  ">=": (given, bound) => given >= bound,
};

/** One ask with its label, its message and the ways to leave it unanswered. */
class Field {
  #make;

  constructor(ask, create, { value, isRefused, onChange, ...context }) {
    Object.assign(this, { ask, ...build("field") });
    const labelId = ask.label ? (this.label.id = makeId()) : "title";
    const errorId = (this.error.id = makeId());
    this.root.dataset.ask = ask.name;
    this.root.dataset.kind = ask.kind;
    this.label.textContent = ask.label;
    this.optional.hidden = ask.required;
    const changed = () => {
      this.refusal.checked = false;
      onChange();
    };
    this.#make = (start) => {
      this.control = create(ask, { ...context, labelId, errorId, value: start, onChange: changed });
      this.body.replaceChildren(this.control.root);
    };
    this.#make(value);
    this.refusalLine.hidden = !ask.prefer_not || Boolean(this.control.offersRefusal);
    this.refusal.checked = isRefused;
    this.refusal.onchange = this.clear.onclick = (event) => {
      this.#make(null);
      if (event.target === this.clear) this.focus();
      onChange();
    };
  }

  /** Its value, or null if it has none or is not being asked. */
  read() {
    return this.root.hidden || this.refusal.checked ? null : this.control.read();
  }

  get isEmpty() {
    const draft = this.control.draft?.() ?? this.control.read();
    return draft === null || draft === "";
  }

  get isWanting() {
    return !this.root.hidden && this.ask.required && !this.refusal.checked && this.isEmpty;
  }

  check() {
    if (this.root.hidden || this.refusal.checked) return "";
    return this.control.check?.() || (this.isWanting ? say("required") : "");
  }

  showError(message) {
    if (this.error.textContent !== message) this.error.textContent = message;
    this.root.classList.toggle("faulty", Boolean(message));
  }

  focus() {
    const place = this.body.querySelector(".unanswered") ?? this.body;
    place.querySelector("input, textarea, button")?.focus({ preventScroll: true });
    (place === this.body ? this.root : place).scrollIntoView({ block: "nearest" });
  }
}

export class AskForm {
  #fields;
  #step;
  #turn;
  #parts;

  /** `parts` has the form as `root`, and `asks`, `summary` and `send` inside it. */
  constructor(step, turn, parts, player) {
    this.#step = step;
    this.#turn = turn;
    this.#parts = parts;
    const asks = step.asks ?? [];
    const draft = readDraft(turn.draft, asks);
    this.#fields = asks.map((ask) => {
      const isPlain = ask.required && !ask.prefer_not && ask.previous == null;
      return new Field(ask, turn.askMakers[ask.kind], {
        value: ask.name in draft.values ? draft.values[ask.name] : (ask.previous ?? null),
        isRefused: draft.refused.includes(ask.name),
        mayBeOneClick: Boolean(player) && asks.length === 1 && isPlain,
        onChange: () => this.#noteChange(),
        signal: turn.meter.signal,
        step,
        player,
      });
    });
    parts.asks.append(...this.#fields.map((field) => field.root));
    parts.send.hidden = this.#fields.some((field) => field.control.isOneClick);
    if (player && !asks.length) parts.send.textContent = say("next");
    onSubmit(parts.root, () => this.#send());
    parts.root.addEventListener("keydown", (event) => {
      // With other asks on the screen, Enter in one field would send them unanswered.
      if (event.key === "Enter" && asks.length > 1 && event.target.matches("input")) event.preventDefault();
    });
    this.#refresh();
  }

  /** Show the server's messages, by ask. Returns whether there were any. */
  showErrors(errors) {
    const find = ({ ask }) => (Array.isArray(errors[ask.name]) ? errors[ask.name].join(" ") : "");
    return this.#report(this.#fields.map(find));
  }

  /** Keep on view only what belongs beside the truth. Returns whether the last verdict took neither side. */
  recap(responses = {}) {
    for (const { root, control, ask } of this.#fields) {
      root.hidden = !control.recap || responses[ask.name] == null;
      if (!root.hidden) control.recap(responses[ask.name]);
    }
    const verdict = this.#fields.findLast(
      ({ control, ask }) => control.isUndecided && responses[ask.name] != null,
    );
    return verdict
      ? verdict.control.isUndecided(responses[verdict.ask.name])
      : this.#step.first_fake_percent === 50;
  }

  #noteChange() {
    const entries = this.#fields.map(({ ask, control }) => [ask.name, control.draft?.() ?? control.read()]);
    const refused = this.#fields.filter((field) => field.refusal.checked).map((field) => field.ask.name);
    this.#turn.keepDraft({ values: Object.fromEntries(entries), refused });
    this.#refresh();
  }

  #refresh() {
    const { send, summary } = this.#parts;
    for (const field of this.#fields) {
      field.root.hidden = !this.#isAsked(field.ask.show_if);
      field.clear.hidden = field.ask.required || field.isEmpty;
      // A message goes as soon as it is met, but none comes before they try to send.
      if (field.error.textContent) field.showError(field.check());
    }
    if (!this.#fields.some((field) => field.error.textContent)) summary.textContent = "";
    // With one ask it is plain what is missing. With more, the button stays open so that it can say.
    send.disabled = this.#fields.length === 1 && this.#fields[0].isWanting;
    const repeated = this.#fields.filter((field) => field.ask.previous != null);
    const isKept = repeated.every((field) => isSame(field.read(), field.ask.previous));
    if (repeated.length) send.textContent = say(isKept ? "keep" : "update");
  }

  #isAsked(condition) {
    if (!condition) return true;
    const source = this.#fields.find((field) => field.ask.name === condition.ask);
    const value = source.read() === null ? null : (source.control.compared?.() ?? source.read());
    const found = [value ?? []].flat();
    if (!found.length) return false;
    const { operator, values } = condition;
    if (operator in COMPARISONS)
      return found.some((each) => COMPARISONS[operator](Number(each), Number(values[0])));
    return found.some((each) => values.includes(String(each))) === (operator === "=");
  }

  #send() {
    if (this.#report(this.#fields.map((field) => field.check()))) return;
    const responses = Object.fromEntries(this.#fields.map((field) => [field.ask.name, field.read()]));
    this.#turn.submit(this.#step.asks ? { responses } : {});
  }

  #report(messages) {
    this.#fields.forEach((field, index) => field.showError(messages[index]));
    const faulty = this.#fields.filter((field, index) => messages[index]);
    this.#parts.summary.textContent = faulty.length > 1 ? say("faultCount", { count: faulty.length }) : "";
    faulty[0]?.focus();
    return faulty.length > 0;
  }
}

/** Version 0.1 stored the bare value of a step's one ask. */
function readDraft(draft, asks) {
  if (draft?.values) return draft;
  return { values: draft == null || !asks.length ? {} : { [asks[0].name]: draft }, refused: [] };
}

function isSame(one, other) {
  if (typeof one !== "object" || !one || !other) return one === other;
  return Object.keys({ ...one, ...other }).every((key) => (one[key] ?? null) === (other[key] ?? null));
}
