// What a replica page does.
//
// Switches in `start` (ReplicaSite.page): layout ("classic"), draft, guest, redirect, title, limit,
// rateLimit, rename ([old, new] in all markup), hideEditorState, keepTurns, frames (between drawings),
// dropAfter (characters kept of a sent message), dil (answers with no Markdown root), workMode ("on" or
// "stuck"), unseenStop (a transparent stop button, always there).
//
// Scenarios for one message (ReplicaSite.plan): normal, hold, preamble, late-address, failed, never-left,
// snackbar, toast, rate-limit, choice, interrupted, cancelled, canvas, busy, stop-stays, hidden-stop-stays,
// mark-stays, disabled-stop-stays, stop-and-draft-stay, mark-flickers, snackbar-and-stop, early-finish,
// early-finish-unmarked, early-finish-hidden, check (in mid-answer), check-on-send, check-on-typing (the next
// message, in a chat that has no address yet), check-over-page (after the answer).
const layout = layouts[start.layout];
const report = (event) => fetch(`/event/${event}`);
const post = async (path, body) => (await fetch(path, { method: "POST", body: JSON.stringify(body) })).json();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const forever = new Promise(() => {});

if (start.redirect && location.pathname !== start.redirect) location.replace(start.redirect);
if (start.title) document.title = start.title;
add(document.body, `<nav><a href="/c/0badc0de-0000" aria-label="Salainen otsikko">Salainen otsikko</a></nav>`);
add(document.body, start.redirect ? "<main r-thread></main><i r-editor></i><i r-buttons></i>" : start.guest ? layout.guest : layout.shell);
const [thread, editor, buttons] = ["[r-thread]", "[r-editor]", "[r-buttons]"].map((selector) => $(selector));
let { id } = start;
let turns = 0;
let writing = null;

// A background tab gets no animation frames, so the answer stalls unless moot keeps the tab awake.
async function frames(count) {
  for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
}

function drawButtons() {
  buttons.replaceChildren(html(writing ? layout.stop : editor.innerText.trim() ? layout.send : ""));
}

function setWriting(turn, state) {
  writing = state === "in_progress" ? turn : null;
  if (turn.hasAttribute("r-state")) turn.dataset.talvtTurnState = state;
  drawButtons();
}

function addTurn(text) {
  const turn = add(thread, layout.turn(turns++, quote(text)));
  while (thread.children.length > (start.keepTurns ?? Infinity)) thread.firstElementChild.remove();
  return turn;
}

function draw(reply, markup) {
  if (!$("[r-body]", reply)) add(reply, layout.reply(turns));
  const content = html(markup);
  for (const code of content.querySelectorAll("pre > code")) {
    code.parentElement.replaceWith(layout.code(code.className.replace("language-", ""), code.textContent.replace(/\n$/, "")));
  }
  for (const tex of content.querySelectorAll("tex")) {
    tex.replaceWith(html(layout.tex(quote(tex.getAttribute("source")), tex.hasAttribute("display"))));
  }
  $("[r-body]", reply).replaceChildren(content);
}

async function send() {
  const text = editor.innerText.slice(0, start.dropAfter);
  if (!text.trim() || $("[r-vote]")) return;
  editor.replaceChildren();
  drawButtons();
  const accepted = await post("/send", { id, text });
  const { scenario } = accepted;
  if (scenario === "check-on-send") return meetCheck();
  if ($('[data-tpp-toggle-value="work"][aria-checked="true"]')) report("sent-to-work");
  if (scenario.startsWith("snackbar")) {
    if (scenario === "snackbar-and-stop") writing = thread;
    editor.textContent = text;
    drawButtons();
    return add(document.body, layout.failure);
  }
  const turn = addTurn(text);
  const reply = $("[r-reply]", turn);
  if (!id) history.replaceState(null, "", layout.temporary(accepted.id));
  if (scenario === "toast") add(document.body, layout.failure);
  await (scenario === "never-left" ? forever : frames(start.frames ?? 2));
  if (scenario === "rate-limit") return add(document.body, layout.rateLimit);
  if (scenario === "failed") return add(reply, layout.failure + layout.finished);

  setWriting(turn, "in_progress");
  add(reply, layout.reply(turns));
  id = accepted.id;
  const swap = () => history.replaceState(null, "", layout.address(id));
  const drawings = await post("/answer", { id, text });
  if (!["late-address", "check-on-typing"].includes(scenario)) swap();
  if (scenario === "preamble") {
    draw(reply, "<p>Let me look into that.</p>");
    await pause(900);
  }
  for (const [step, markup] of drawings.entries()) {
    if (writing !== turn) return;
    draw(reply, markup);
    await frames(start.frames ?? 1);
    if (scenario.startsWith("early-finish") && !step) await finishEarly(turn, reply, scenario);
    if (step !== 1) continue;
    if (["early-finish", "early-finish-unmarked"].includes(scenario)) await pause(1200);
    if (scenario === "hold") await report("held").then(() => fetch("/release"));
    if (scenario === "cancelled") return stop();
    if (scenario === "check") return pause(500).then(meetCheck);
    if (scenario === "busy") {
      const status = add(reply, '<div role="status" aria-busy="true">Työskentelee</div>');
      await pause(1500);
      status.remove();
    }
    if (scenario === "interrupted") return add(reply, '<div role="status">Yhteys katkesi.</div>');
  }
  if (scenario === "canvas") add(reply, "<immersive-entry-chip>Luonnos</immersive-entry-chip>");
  if (!["stop-stays", "disabled-stop-stays", "stop-and-draft-stay"].includes(scenario)) setWriting(turn, "complete");
  if (scenario === "disabled-stop-stays") $("button", buttons).disabled = true;
  if (scenario === "stop-and-draft-stay") editor.textContent = "A draft";
  if (scenario === "mark-flickers") flicker(turn);
  if (scenario === "check-on-typing") editor.oninput = () => (buttons.remove(), meetCheck());
  if (scenario === "check-over-page") coverWithCheck();
  if (scenario === "mark-stays") turn.dataset.talvtTurnState = "in_progress";
  if (scenario === "hidden-stop-stays") add(add(document.body, "<div hidden></div>"), layout.stop);
  if (scenario === "busy") add(document.body, '<div role="status">Vastaus valmis</div>');
  if (scenario === "choice") return offerChoice(turn, reply);
  add(reply, layout.finished);
  report("finished");
  if (scenario === "late-address") setTimeout(swap, 900);
}

async function finishEarly(turn, reply, scenario) {
  add(reply, layout.finished).hidden = scenario === "early-finish-hidden";
  if (scenario === "early-finish-unmarked") {
    turn.dataset.talvtTurnState = "complete";
    buttons.replaceChildren();
  }
  await pause(scenario === "early-finish-hidden" ? 1200 : 600);
}

// A status line that counts, beside a mark that comes and goes. Both change each time that moot looks.
function flicker(turn) {
  const status = add(turn, '<div role="status">0</div>');
  const get = () => (turn.dataset.talvtTurnState = status.textContent++ % 2 ? "in_progress" : "complete");
  Object.defineProperty(status, "innerText", { get });
}

function coverWithCheck() {
  const cover = add(document.body, '<form id="challenge-form" style="position: fixed; inset: 0"></form>');
  fetch("/release").then(() => cover.remove());
}

function meetCheck() {
  fetch("/raise-check").then(() => location.reload());
}

function offerChoice(turn, reply) {
  if (start.layout !== "gemini") return add(reply, layout.choice + layout.finished);
  reply.remove();
  const panel = add(turn, layout.choice);
  $("[r-close]", panel).onclick = () => {
    panel.replaceWith(reply);
    add(reply, layout.finished);
  };
}

function stop() {
  const turn = writing;
  setWriting(turn, "cancelled");
  add($("[r-reply]", turn), layout.finished);
  report("stopped");
}

editor.addEventListener("input", () => {
  const limit = start.limit ?? layout.limit;
  // ChatGPT makes an attachment of a long text; Gemini drops the end.
  if (editor.innerText.length > limit) {
    editor.textContent = start.layout === "gemini" ? editor.innerText.slice(0, limit) : "";
  }
  drawButtons();
});
// Like the real editors, take an insertion as one edit of the document.
editor.addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertText") return;
  event.preventDefault();
  editor.append(event.data);
  editor.dispatchEvent(new Event("input"));
});
editor.addEventListener("keydown", (event) => event.key === "Enter" && send());
document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => {
  if (event.target.closest("[r-vote]")) report("voted");
  if (event.target.closest("[r-buttons] button")) writing ? stop() : send();
});

for (const old of start.history) {
  const reply = $("[r-reply]", addTurn(old.user));
  draw(reply, old.html);
  add(reply, layout.finished);
}
if (start.history.length) report("reopened");
if (start.workMode) {
  const [chat, work] = add(document.body, layout.modes).children;
  if (start.workMode !== "stuck") chat.onclick = () => ([chat.ariaChecked, work.ariaChecked] = ["true", "false"]);
}
if (start.unseenStop) add(add(document.body, '<div style="opacity: 0; pointer-events: none"></div>'), layout.stop);
if (start.draft) editor.textContent = start.draft;
if (start.rateLimit) add(document.body, layout.rateLimit);
drawButtons();
