// Every page works without this script. It keeps a running run up to date, and works the Copy buttons.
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
// By attribute, since the `action` property of a form in a template is empty.
function sameRole(old, next) {
  const isSame = (name) => old.getAttribute(name) === next.getAttribute(name);
  return old.nodeName === next.nodeName && isSame("id") && isSame("action");
}

function announce(text) {
  document.getElementById("announcer").textContent = text; // For a screen reader.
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
      announce(document.querySelector(".ruling").textContent);
    });
  }

  document.addEventListener("visibilitychange", connect);
  connect();
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(JSON.parse(button.dataset.copy));
    button.textContent = "Copied";
  } catch {
    // A browser keeps its clipboard from a page that is neither local nor HTTPS.
    button.textContent = "The browser refused";
  }
  announce(button.textContent);
  setTimeout(() => (button.textContent = "Copy"), 4000);
}

// On the document, since a live update may bring the button.
document.addEventListener("click", ({ target }) => target.dataset?.copy && copy(target));

const events = document.querySelector("[data-events]")?.dataset.events;
if (events) watch(events);
