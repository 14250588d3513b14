// What moot sees and does in its own tab. `given` maps each element's name to its CSS selector.
// Everything is decided by structure, since every label on the sites is translated.
function page(given) {
  const css = {};
  for (const [name, selector] of Object.entries(given)) {
    css[name] = selector || ":not(*)";
    try {
      document.createDocumentFragment().querySelector(css[name]);
    } catch {
      throw name;
    }
  }
  const OLD = Symbol.for("moot.old");
  const all = (name) => [...document.querySelectorAll(css[name])].filter((el) => !el.closest(css.inactive));
  const follows = (a, b) => Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);
  // A message can quote an error, link to the sign-in page, or hold an editor of its own.
  const quoted = (el) => el.parentElement?.closest(`${css.answer}, ${css.user_message}`);
  const visible = (el) =>
    el.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(el).display === "contents" && [...el.children].some(visible));
  const shown = (name) => all(name).filter((el) => !quoted(el) && visible(el));
  const disabled = (el) => el.matches(":disabled, [aria-disabled=true]");
  const composer = () => shown("composer").at(-1);
  const textOf = (el) => el.value ?? el.innerText;
  const messageWith = (tag) => all("user_message").findLast((el) => el.textContent.slice(0, 300).includes(tag));

  function look(tag) {
    const messages = all("user_message");
    const mine = tag ? messageWith(tag) : undefined;
    const next = mine && messages.find((el) => follows(mine, el) && !mine.contains(el));
    const afterMine = (el) => Boolean(mine) && follows(mine, el) && (!next || follows(el, next));
    // Whatever sits in an earlier turn, such as its failure, is history.
    const current = (el) => !el.closest(css.turn) || afterMine(el) || el.contains(mine ?? null);
    const notice = (name) => {
      const found = shown(name).filter((el) => current(el) && el[OLD] !== el.textContent);
      return found.map((el) => el.innerText.trim().slice(0, 200)).find(Boolean) ?? null;
    };
    const bodies = all("answer").filter((el) => afterMine(el) && !quoted(el) && !el.closest(css.not_answer));
    const last = bodies.at(-1);
    const editor = composer();
    // The user's message has the same controls, so only those after the answer count.
    const endMarks = last ? all("finished").filter((el) => afterMine(el) && follows(last, el) && !quoted(el)) : [];
    const finished = endMarks.length > 0;
    // A hidden mark says something only within a turn that is not finished.
    const atWork = (el) => visible(el) || (!finished && el.closest(css.turn));
    return {
      url: location.href,
      title: document.title,
      loaded: document.readyState === "complete",
      composer: Boolean(editor),
      draft: editor ? textOf(editor) : "",
      has_messages: messages.length > 0,
      user_message: Boolean(mine),
      reply: Boolean(last) || all("reply").some((el) => afterMine(el) && markdown(el, css) !== ""),
      answer: last ? bodies.map((el) => markdown(el, css)).filter(Boolean).join("\n\n") : null,
      generating: all("generating").some((el) => current(el) && atWork(el)),
      finished,
      finished_hidden: finished && !endMarks.some(visible),
      stopped: all("stopped").some(current),
      signed_out: shown("signed_out").length > 0,
      bot_check: editor ? shown("bot_check").length > 0 && !locate("composer") : all("bot_check").length > 0,
      choice: shown("choice").some(current),
      side_panel: all("side_panel").some(afterMine),
      work_mode: shown("work_mode").length > 0,
      rate_limit: notice("rate_limit"),
      quota: notice("quota"),
      failed: notice("failed"),
      failed_in_turn: shown("failed").some((el) => el.closest(css.turn) && current(el)),
      interrupted: notice("interrupted"),
    };
  }

  // Empty the composer and leave the caret in it. A notice that is showing now is not about what comes next.
  function clear() {
    for (const el of [...shown("failed"), ...shown("interrupted")]) el[OLD] = el.textContent;
    const editor = composer();
    if (!editor) return false;
    editor.focus();
    if (!editor.contains(document.activeElement)) return false;
    if (textOf(editor).trim()) {
      document.execCommand("selectAll");
      document.execCommand("delete");
    }
    return true;
  }

  // Where to click, provided that the click would land on this element and on nothing else.
  function locate(name) {
    const el = shown(name).findLast((one) => !disabled(one));
    if (!el) return null;
    el.scrollIntoView({ block: "nearest", behavior: "instant" });
    const box = el.getBoundingClientRect();
    const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    return el.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
  }

  return {
    look,
    clear,
    locate,
    has: (name) => shown(name).length > 0,
    hasDisabled: (name) => shown(name).some(disabled),
    sent: (tag) => messageWith(tag)?.textContent ?? null,
    outline: () => outline(document.body, css),
  };
}
