// Every form works without this script. It keeps what was typed through a refusal, a reload or a restart
// of the server, and lists the chosen files. A form asks for that with `data-keep`.

const UNSENT = "The form could not be sent, and nothing typed is lost. Check that moot serve is running, and try again.";
const NEEDS_TOKEN = "The server has a new token, as it does after a restart. Enter it below and try again. Nothing typed is lost.";
const WRONG_TOKEN = "That is not this server's token. Copy it again from the newest address that moot serve printed.";

let chosen = []; // Every file chosen so far. No page has two file inputs.
let lastButton = null; // The one that last sent a form.

const KEPT = "form[data-keep]";
const keptForm = (event) => event.target.closest(KEPT);
const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const typedFields = (form) => form.querySelectorAll(":is(input, select, textarea)[name]:not([type=file])");

// Drafts. They belong to the tab, and go when it closes.

const draftName = (form) => form.action + location.search;

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // It is turned off or full. The form itself still holds the text.
  }
}

function saveDraft(form) {
  const fields = [...typedFields(form)].filter((field) => !isTick(field) || field.checked);
  const draft = { fields: fields.map((field) => [field.name, field.value]), files: chosen.map((file) => file.name) };
  withStorage((storage) => storage.setItem(draftName(form), JSON.stringify(draft)));
}

function dropDraft(form) {
  withStorage((storage) => storage.removeItem(draftName(form)));
}

function restoreDraft(form) {
  const draft = withStorage((storage) => JSON.parse(storage.getItem(draftName(form))));
  if (!draft) return;
  for (const field of typedFields(form)) {
    const values = draft.fields.filter(([name]) => name === field.name).map(([, value]) => value);
    if (isTick(field)) field.checked = values.includes(field.value);
    else if (values.length) field.value = values[0];
  }
  const lost = form.querySelector(".lost");
  if (lost && draft.files.length && !chosen.length) {
    lost.querySelector("span").textContent = draft.files.join(", ");
    lost.hidden = false;
  }
  const discard = form.querySelector(".discard");
  if (!discard) return;
  discard.hidden = false;
  discard.addEventListener("click", () => {
    dropDraft(form);
    location.assign(location.pathname + location.search);
  });
}

// Files. A file input holds only its latest choice, so it is given all of them again after each.

function listFiles(input, files) {
  chosen = files;
  const all = new DataTransfer();
  files.forEach((file) => all.items.add(file));
  input.files = all.files;
  input.form.querySelector(".chosen").replaceChildren(...files.map((file) => fileRow(input, file)));
}

function fileRow(input, file) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const size = file.size < 1e6 ? `${Math.ceil(file.size / 1e3)} KB` : `${(file.size / 1e6).toFixed(1)} MB`;
  const remove = element("button", { type: "button", textContent: "Remove", ariaLabel: `Remove ${file.name}` });
  remove.addEventListener("click", () => {
    listFiles(input, chosen.filter((each) => each !== file));
    saveDraft(input.form);
    input.focus();
  });
  const row = element("li");
  row.append(element("span", { textContent: file.name }), element("span", { className: "fine", textContent: size }), remove);
  return row;
}

function collectFiles(input) {
  const isSame = (a, b) => a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;
  const add = () => listFiles(input, [...chosen, ...[...input.files].filter((file) => !chosen.some((old) => isSame(old, file)))]);
  input.addEventListener("change", () => {
    add();
    input.form.querySelector(".lost").hidden = true;
    saveDraft(input.form);
  });
  input.classList.add("listed");
  add(); // Going back to the page may have restored some.
}

// Sending. In the background, because a new page would come back without the chosen files.

// Sends the token if one was typed, and tells whether it was wrong.
async function signIn(form) {
  const token = form.querySelector(".token input");
  if (!token.value) return false;
  const body = new URLSearchParams({ token: token.value });
  const response = await fetch("/sign-in", { method: "POST", body, redirect: "manual" });
  token.value = "";
  return response.status === 401;
}

async function unreadableFile() {
  for (const file of chosen) {
    if (await file.slice(0, 1).arrayBuffer().then(() => false, () => true)) return file;
  }
}

// Gives why the form was refused, or nothing once the browser is on its way.
async function send(form, button) {
  if (chosen.reduce((sum, file) => sum + file.size, 0) > form.dataset.maxMb * 1e6) {
    return { text: `The files are over the limit of ${form.dataset.maxMb} MB. Remove some, or choose smaller ones.` };
  }
  const changed = await unreadableFile();
  if (changed) return { text: `${changed.name} was changed or moved after you chose it. Remove it, and choose it again.` };
  const wasWrong = await signIn(form);
  const response = await fetch(form.action, { method: "POST", body: new FormData(form, button) });
  form.querySelector(".token").hidden = response.status !== 401;
  if (response.status === 401) return { text: wasWrong ? WRONG_TOKEN : NEEDS_TOKEN, field: form.querySelector(".token input") };
  if (response.redirected) {
    // The note of a cleared outcome stays in the box, in case the clearing was the mistake.
    if (button?.value === "clear") {
      form.elements.seen.value = "";
      saveDraft(form);
    } else dropDraft(form);
    return location.assign(response.url);
  }
  const text = await response.text();
  const answer = new DOMParser().parseFromString(text, "text/html");
  for (const field of answer.querySelectorAll("form.outcome :is([name=note], [name=seen])")) {
    form.elements[field.name].value = field.value; // A newer note, with this one after it.
  }
  const refusal = answer.querySelector(".refusal");
  const field = [...typedFields(form)].find((each) => each.name === refusal?.dataset.field);
  return { text: refusal?.textContent ?? text, field };
}

async function submit(event) {
  const form = keptForm(event);
  if (!form) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const problem = form.querySelector(".refusal");
  form.ariaBusy = "true";
  problem.hidden = true;
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  lastButton = event.submitter;
  const refusal = await send(form, event.submitter).catch(() => ({ text: UNSENT }));
  if (!refusal) return;
  form.ariaBusy = null;
  saveDraft(form);
  problem.textContent = refusal.text;
  problem.hidden = false;
  // Beside its field where it has one, so that the two are in sight together.
  const field = refusal.field?.closest(".field, fieldset");
  (field?.closest(".pair") ?? field ?? form.querySelector(".token")).before(problem);
  if (field) {
    field.closest("details")?.setAttribute("open", "");
    refusal.field.ariaInvalid = "true";
    refusal.field.focus();
  }
  problem.scrollIntoView({ block: "nearest" });
}

// Enter would press the form's first button, which on an outcome is "It was right".
function enterInToken(event) {
  if (event.key !== "Enter" || !event.target.matches(".token input")) return;
  event.preventDefault();
  event.target.form.requestSubmit(lastButton);
}

// On the document, since a running run's page gets its form later.
document.addEventListener("submit", submit);
document.addEventListener("keydown", enterInToken);
document.addEventListener("input", (event) => keptForm(event) && saveDraft(keptForm(event)));
window.addEventListener("pageshow", () => document.querySelectorAll(KEPT).forEach((form) => (form.ariaBusy = null)));
document.querySelectorAll(`${KEPT} [type=file]`).forEach(collectFiles);
document.querySelectorAll(KEPT).forEach(restoreDraft);
