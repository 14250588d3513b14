"use strict";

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

document.querySelectorAll("form.new").forEach(keepWhenRefused);
