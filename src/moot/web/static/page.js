// Every page works without this script. It keeps a running run up to date, and a refused form filled in.
"use strict";

// Changes only what differs, so that focus, selection, scrolling and open folds survive an update.
function patch(node, wanted) {
  const have = [...node.childNodes];
  const want = [...wanted.childNodes];
  have.slice(want.length).forEach((extra) => extra.remove());
  want.forEach((next, index) => {
    const old = have[index];
    if (!old) node.append(next);
    else if (old.nodeType === Node.TEXT_NODE && next.nodeType === Node.TEXT_NODE) {
      if (old.data !== next.data) old.data = next.data;
    } else if (!sameRole(old, next)) old.replaceWith(next);
    else if (!old.isEqualNode(next)) {
      for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
        if (name === "open") continue;
        if (next.hasAttribute(name)) old.setAttribute(name, next.getAttribute(name));
        else old.removeAttribute(name);
      }
      patch(old, next);
    }
  });
}

// A Cancel form must not turn into a Resume form under a finger that is about to press it.
function sameRole(old, next) {
  return old.nodeName === next.nodeName && old.id === next.id && old.action === next.action;
}

function watch(address) {
  const offline = document.getElementById("offline");
  let source = null;

  function connect() {
    source?.close();
    // A browser opens only six connections to a server, so hidden tabs give theirs up.
    if (document.hidden) return;
    source = new EventSource(address);
    source.addEventListener("error", () => (offline.hidden = false));
    source.addEventListener("parts", (event) => {
      offline.hidden = true;
      for (const [name, html] of Object.entries(JSON.parse(event.data))) {
        const wanted = document.createElement("template");
        wanted.innerHTML = html;
        patch(document.getElementById(`part-${name}`), wanted.content);
      }
    });
    source.addEventListener("end", () => {
      source.close();
      document.removeEventListener("visibilitychange", connect);
      document.getElementById("announcer").textContent = document.querySelector(".ruling").textContent;
    });
  }

  document.addEventListener("visibilitychange", connect);
  connect();
}

// Sent in the background, because a new page would come back without the chosen files.
function keepWhenRefused(form) {
  const problem = document.getElementById("problem");
  const button = form.querySelector("button.primary");

  async function send() {
    const bytes = [...form.elements.files.files].reduce((sum, file) => sum + file.size, 0);
    if (bytes > form.dataset.maxMb * 1e6) {
      return `The files are over the limit of ${form.dataset.maxMb} MB. Choose fewer or smaller ones.`;
    }
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
    if (response.redirected) return location.assign(response.url);
    const text = await response.text();
    return new DOMParser().parseFromString(text, "text/html").getElementById("problem")?.textContent ?? text;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    problem.hidden = true;
    const refusal = await send().catch(() => "The form could not be sent. Check that moot serve is running.");
    if (!refusal) return;
    problem.textContent = refusal;
    problem.hidden = false;
    button.ariaDisabled = null;
  });
  window.addEventListener("pageshow", () => (button.ariaDisabled = null));
}

const events = document.querySelector("[data-events]")?.dataset.events;
if (events) watch(events);
document.querySelectorAll("form.new").forEach(keepWhenRefused);
