// The page's structure for a bug report: no text, no addresses, and values only of attributes that
// describe structure. Labels, titles and links can all hold a conversation's words or its id.
function outline(root, css) {
  const STRUCTURAL =
    /^(id|class|role|type|contenteditable|data-test-?id|data-turn|data-[\w-]*(state|role|style|tone|copy|page))$/;
  const scrub = (value) => value.replace(/[\w-]*[0-9a-f]{8}[\w-]*/gi, "*").slice(0, 120);
  const lines = [];

  function walk(el, depth) {
    if (el.matches("script, style, link, noscript")) return;
    const attributes = [...el.attributes].map(({ name, value }) =>
      STRUCTURAL.test(name) ? ` ${name}=${JSON.stringify(scrub(value))}` : ` ${name}`);
    const names = Object.keys(css).filter((name) => el.matches(css[name]));
    const note = names.length ? `  <- ${names.join(", ")}` : "";
    lines.push(`${"  ".repeat(depth)}<${el.localName}${attributes.join("")}>${note}`);
    if (el.matches(`svg, ${css.answer}, ${css.user_message}, ${css.composer}`)) return;
    for (const child of el.children) walk(child, depth + 1);
  }

  if (root) walk(root, 0);
  return `${lines.join("\n")}\n`;
}
