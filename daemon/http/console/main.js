// Signing in, and moving between views. A view is an async function that gives its nodes.

import { activity } from "./activity.js";
import { get, session } from "./api.js";
import { articles } from "./articles.js";
import { card, h, prose, put } from "./dom.js";
import { models } from "./models.js";
import { overview } from "./overview.js";
import { review } from "./review.js";
import { tryText } from "./try.js";

const VIEWS = {
  overview: ["Overview", overview],
  articles: ["Articles", articles],
  review: ["Review", review],
  models: ["Models", models],
  try: ["Try a text", tryText],
  activity: ["Activity", activity],
};
const [main, nav, who] = ["main", "nav", "#who"].map((selector) => document.querySelector(selector));
let current = new AbortController();

function useToken(token) {
  session.token = token;
  return show();
}

function signIn(problem) {
  const input = h("input", { type: "password", "aria-label": "Token", placeholder: "sw_…", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    return useToken(input.value.trim());
  };
  put(nav);
  put(who);
  return h("div.narrow", card("Sign in",
    problem && h("p.notice.bad", prose(problem)),
    h("p", prose("Run `sectorwire console` and open the link that it prints, or paste a token.")),
    h("form.row", { onsubmit }, input, h("button.primary", "Sign in"))));
}

async function render(name, query, signal) {
  if (!session.token) return signIn();
  try {
    session.user ??= await get("me");
    put(nav, Object.entries(VIEWS).map(([key, [title]]) =>
      h("a", { href: `#${key}`, "aria-current": key === name && "page" }, title)));
    put(who, `${session.user.name} (${session.user.role})`, h("button.quiet", { onclick: () => useToken(null) }, "Sign out"));
    return await VIEWS[name][1](query, signal);
  } catch (error) {
    if (error.status !== 401) return h("p.notice.bad", prose(error.message));
    session.token = null;
    return signIn(error.message);
  }
}

async function show() {
  if (location.hash.startsWith("#token=")) {
    session.token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#overview");
  }
  current.abort();
  const { signal } = (current = new AbortController());
  const [asked, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(VIEWS, asked) ? asked : "overview";
  const nodes = await render(name, Object.fromEntries(new URLSearchParams(query)), signal);
  if (signal.aborted) return;
  put(main, nodes);
  main.dataset.view = name;
  document.title = `${VIEWS[name][0]} · sectorwire`;
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
