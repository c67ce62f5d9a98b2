// What every form in the admin does: it is sent once, hides no fault, and loses nothing that was typed.

(() => {
  // A field with data-only-for="recruiter=sona,other" shows only while that other field has one of those values.
  function showRelevantFields() {
    offerFittingPresets();
    for (const input of document.querySelectorAll(":is(input, select, textarea)[data-only-for]")) {
      const [name, values] = input.dataset.onlyFor.split("=");
      const field = input.closest(".df-field");
      field.hidden = !values.split(",").includes(input.form.elements[name].value) && !field.querySelector(".errorlist");
    }
  }

  function offerFittingPresets() {
    const sets = document.querySelector("[data-misfits]");
    if (!sets) return;
    const misfits = JSON.parse(sets.dataset.misfits)[sets.value] ?? [];
    const presets = [...sets.form.elements.preset];
    for (const preset of presets) preset.disabled = misfits.includes(preset.value);
    if (!presets.some((preset) => preset.checked && !preset.disabled)) presets.find((preset) => !preset.disabled).checked = true;
  }

  function reveal(element) {
    for (let each = element; each; each = each.parentElement) {
      if (each.matches("details")) each.open = true;
      if (each.matches(".df-field")) each.hidden = false;
    }
  }

  // A form that ends in a download leaves the page where it is, so none stays shut for good.
  const SHUT_MS = 5000;
  const sentAt = new WeakMap();

  function sendOnce(event) {
    const form = event.target;
    if (event.defaultPrevented || form.method !== "post") return;
    const hasFiles = [...form.querySelectorAll("[type=file]")].some((input) => input.files.length);
    if (Date.now() - sentAt.get(form) < (hasFiles ? Infinity : SHUT_MS)) event.preventDefault();
    else sentAt.set(form, Date.now());
  }

  // What is typed is kept in this tab until the server says that it was saved, which outlasts a login.
  const PREFIX = "unsaved ";
  const OWN_FIELDS = ["csrfmiddlewaretoken", "submission", "loaded"];
  const findKeptForm = () => document.querySelector("[name=submission]")?.form;
  const nameDraft = () => `${PREFIX}${findKeptForm().elements.submission.dataset.account} ${location.pathname}${location.search}`;
  const listDrafts = () => Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
  const readDraft = (key) => JSON.parse(sessionStorage.getItem(key));
  let loadedValues;

  function readValues(form) {
    const values = {};
    for (const input of form.elements) {
      if (!input.name || OWN_FIELDS.includes(input.name) || input.matches("button, :disabled, [type=file], [type=password]")) continue;
      values[input.name] ??= [];
      if (input.matches("select")) values[input.name].push(...[...input.selectedOptions].map((option) => option.value));
      else if (input.checked || !input.matches("[type=checkbox], [type=radio]")) values[input.name].push(input.value);
    }
    return values;
  }

  function keepDraft() {
    const form = findKeptForm();
    if (!form || !loadedValues) return;
    const changes = Object.entries(readValues(form)).filter(([name, each]) => `${each}` !== `${loadedValues[name]}`);
    const draft = { changes, id: form.elements.submission.value, marks: JSON.parse(form.elements.loaded.value) };
    const title = document.querySelector(".df-outline [aria-current]")?.textContent ?? document.title.split("|")[0].trim();
    if (changes.length) sessionStorage.setItem(nameDraft(), JSON.stringify({ ...draft, title }));
    else sessionStorage.removeItem(nameDraft());
    form.dispatchEvent(new CustomEvent("draft", { bubbles: true, detail: { isUnsaved: changes.length > 0 } }));
  }

  function forgetDraft() {
    loadedValues = null;
    sessionStorage.removeItem(nameDraft());
  }

  function restoreDraft(form, { changes, marks }) {
    // With the marks that they had, the server can still tell whether someone else has changed these fields.
    const current = JSON.parse(form.elements.loaded.value);
    for (const [name] of changes) if (name in marks) current[name] = marks[name];
    form.elements.loaded.value = JSON.stringify(current);
    for (const [name, values] of changes) {
      const inputs = form.elements.shape ? [] : [...form.elements].filter((input) => input.name === name);
      for (const input of inputs) {
        if (input.matches("[type=checkbox], [type=radio]")) input.checked = values.includes(input.value);
        else input.value = values[0] ?? "";
      }
    }
    // The editor's fields depend on each other, so the server draws them.
    if (form.elements.shape) form.dispatchEvent(new CustomEvent("restore", { bubbles: true, detail: changes }));
    else keepDraft();
    addNote("What you typed here is back, and is not saved yet.", makeDiscardButton(nameDraft()));
  }

  function makeDiscardButton(key) {
    const button = Object.assign(document.createElement("button"), { className: "df-button small", textContent: "Discard it" });
    button.onclick = () => {
      sessionStorage.removeItem(key);
      location.reload();
    };
    return button;
  }

  function addNote(words, ...controls) {
    const note = Object.assign(document.createElement("p"), { className: "df-note warning df-row", role: "status" });
    note.append(words, ...controls);
    const tabs = document.querySelector(".df-study");
    if (tabs) tabs.after(note);
    else document.querySelector(".df-page").prepend(note);
  }

  /** On a study's other pages, so that nobody opens it in the belief that a change was saved. */
  function remindOfDrafts() {
    const study = document.querySelector(".df-study")?.dataset;
    for (const key of study ? listDrafts() : []) {
      if (!key.startsWith(`${PREFIX}${study.account} ${study.address}`) || (findKeptForm() && key === nameDraft())) continue;
      const link = Object.assign(document.createElement("a"), { href: key.split(" ")[2], textContent: readDraft(key).title });
      addNote("Something that you typed is not saved yet:", link, makeDiscardButton(key));
    }
  }

  function start() {
    const saved = document.cookie.match(/(?:^|; )saved=(\w+)/)?.[1];
    for (const key of listDrafts()) if (readDraft(key).id === saved) sessionStorage.removeItem(key);
    const form = findKeptForm();
    if (form && !form.querySelector("fieldset.df-form:disabled")) {
      // A form that came back with a fault shows what was typed, not what is stored.
      const wasRefused = "unsaved" in form.elements.submission.dataset;
      const draft = readDraft(nameDraft());
      loadedValues = readValues(form);
      if (wasRefused) for (const [name] of draft?.changes ?? []) delete loadedValues[name];
      if (wasRefused) keepDraft();
      else if (draft) restoreDraft(form, draft);
    }
    // Unfold would write a chosen file's name into the nearest text box, which it takes for part of its own widget.
    for (const input of document.querySelectorAll(".df-field [type=file]")) input.hasChangeListener = true;
    remindOfDrafts();
    showRelevantFields();
    document.querySelectorAll(".df-page .errorlist").forEach(reveal);
    document.querySelector(".df-page .errorlist")?.scrollIntoView({ block: "center" });
  }

  // After the editor's own listeners, and after its script has run.
  addEventListener("submit", sendOnce);
  document.addEventListener("DOMContentLoaded", start);
  addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => sentAt.delete(form)));
  document.addEventListener("invalid", ({ target }) => reveal(target), true);
  document.addEventListener("input", keepDraft);
  document.addEventListener("change", ({ target }) => {
    sentAt.delete(target.form);
    showRelevantFields();
  });
  document.addEventListener("click", ({ target }) => target.closest("[data-discard]") && forgetDraft());
})();
