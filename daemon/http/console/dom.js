// Builds the page from nodes. A string always becomes a text node, and is never parsed as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), reporting(value));
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null && child !== ""));
  return node;
}

/** h("p.muted", {title: "…"}, "text", node) */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

let toastTimer;

export function toast(message, kind = "") {
  Object.assign(document.getElementById("toast"), { textContent: message, className: kind, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { document.getElementById("toast").hidden = true; }, kind ? 8000 : 3000);
}

/** A handler whose failure is shown. */
export const reporting = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    toast(error.message, "bad");
  }
};

/** Runs `refresh` again and again while the tab is visible, until the view is left. */
export function every(seconds, signal, refresh) {
  setTimeout(async () => {
    if (signal.aborted) return;
    if (!document.hidden) await reporting(refresh)();
    every(seconds, signal, refresh);
  }, seconds * 1000);
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const percent = (share) => `${(share * 100).toFixed(1)}%`;
export const utc = (time) => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

export function ago(time) {
  if (!time) return "never";
  const minutes = (Date.now() - new Date(time)) / 60_000;
  const words = minutes < 1 ? "just now" : minutes < 120 ? `${Math.floor(minutes)} min ago`
    : minutes < 2880 ? `${Math.floor(minutes / 60)} h ago`
      : minutes < 43_200 ? `${Math.floor(minutes / 1440)} days ago` : utc(time).slice(0, 10);
  return h("time", { datetime: time, title: utc(time) }, words);
}

/** A sentence of the daemon's, with its `commands` set as code. */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
/** Wire copy has control characters, which a browser draws as boxes. */
export const readable = (text) => text.replace(/[^\P{Cc}\t\n]/gu, "").trim();
export const dotted = (...parts) => parts.filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : [part]));
export const card = (title, ...children) => h("section.card", title && h("h2", title), children);
export const empty = (text) => h("p.empty", prose(text));
export const badge = (text, kind = "plain") => h(`span.badge.${kind}`, text);

/** A heading that ends in # is that of a column of numbers. */
export function table(headings, rows) {
  const cell = (tag, content, at) => h(headings[at].endsWith("#") ? `${tag}.number` : tag, content);
  return h("div.scroll", h("table",
    h("thead", h("tr", headings.map((heading, at) => cell("th", heading.replace(/#$/, ""), at)))),
    h("tbody", rows.map((row) => h("tr", row.map((content, at) => cell("td", content, at)))))));
}
