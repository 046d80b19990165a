// Is it healthy, what changed in the news, and what is there to do?

import { get, link } from "./api.js";
import { mixChart } from "./chart.js";
import { ago, badge, card, dotted, empty, every, h, number, percent, prose, put } from "./dom.js";
import { companyLinks } from "./explanation.js";

const RANGES = { 2: "2 days", 30: "30 days", 365: "A year" };
const KINDS = { sector: "A sector's share", mix: "The whole mix", no_sector: "Stories in no sector", confidence: "The model's confidence", words: "New words" };
const ENDINGS = { returned: "ended: back to usual", adapted: "ended: the model adapted", faded: "ended: now the usual mix" };
const VIEW_FOR = { review: "Open the review queue", models: "See the models" };

function notices(status, readiness) {
  const found = status.advice.map(({ text, subject }) =>
    h("p.notice.warn", prose(text), " ", VIEW_FOR[subject] && h("a", { href: `#${subject}` }, VIEW_FOR[subject])));
  if (readiness !== "ok" && status.model_version) found.unshift(h("p.notice.bad", `This replica is not working: ${readiness}.`));
  return found.length ? found : h("p.notice.good", "Nothing needs attention.");
}

const tile = (title, value, ...note) => h("div.card.tile", h("h2", title), h("p.figure", value), h("p.muted", note));
const score = (title, estimate, otherwise) => (estimate
  ? tile(title, estimate.estimate.toFixed(2), `${estimate.low.toFixed(2)} to ${estimate.high.toFixed(2)}, n = ${number(estimate.articles)}`)
  : tile(title, "–", otherwise));

function tiles(status, { f1 }) {
  const quality = Object.fromEntries(f1.filter(({ articles }) => articles).map((each) => [each.basis, each]));
  return h("div.tiles",
    tile("Articles", number(status.articles), "last new story ", ago(status.last_story_at)),
    tile("Rejects", number(status.rejects), "unreadable messages"),
    tile("Model", status.model_version ? `v${status.model_version}` : "none", status.model_version && ["trained ", ago(status.model_trained_at)]),
    score("Expected F1", quality.expected, "needs stories"),
    score(quality.random || !quality.feedback ? "Measured F1" : "F1 on feedback", quality.random ?? quality.feedback, "needs reviewed articles"));
}

function driftEvent(event) {
  const state = event.ended_at ? badge(ENDINGS[event.end_reason] ?? "ended") : badge(event.lasting_at ? "lasting" : "open", "warn");
  const moves = [...event.changes.slice(0, 5), ...event.words.slice(0, 5).map((word) => ({ ...word, name: `“${word.name}”` }))];
  return h("article.event",
    h("div",
      h("h3", event.sectors.slice(0, 3).join(", ") || KINDS[event.kind], state),
      h("p.muted", dotted(event.sectors.length && KINDS[event.kind], ["raised ", ago(event.raised_at)], `at story ${number(event.position)}`)),
      moves.map(({ name, before, after }) => h("p.move", h("span", name), h("span.number", `${percent(before)} → `, h("b", percent(after)))))),
    h("div",
      h("ul.headlines", event.headlines.slice(0, 4).map(({ id, title }) => h("li", h("a", { href: link("articles", { id }), dir: "auto" }, title)))),
      h("p.chips", companyLinks(event.companies.slice(0, 5)))));
}

export async function overview(query, signal) {
  const root = h("div.stack");

  /** With no range chosen, the first that has enough days of news. Too few days are shown by the hour. */
  async function mix() {
    const chosen = Object.hasOwn(RANGES, query.days) && query.days;
    for (const days of chosen ? [chosen] : ["30", "365"]) {
      const daily = days === "2" ? [] : await get("shares", { days });
      if (daily.length > 2) return [daily, false, days];
    }
    return [await get("shares", { days: 2, step: "hour" }), true, chosen || "2"];
  }

  async function draw() {
    const [status, outlook, { events }, swaps, [periods, hourly, days], readiness] = await Promise.all([
      get("status"), get("outlook"), get("drift", { limit: 30 }), get("swaps"), mix(),
      fetch("readyz").then((response) => response.text(), () => "it does not answer"),
    ]);
    const ranges = Object.entries(RANGES).map(([key, words]) => h("a", { href: link("overview", { days: key }), "aria-current": key === days }, words));
    const openFirst = events.toReversed().sort((one, other) => Boolean(one.ended_at) - Boolean(other.ended_at));
    put(root, notices(status, readiness.trim()), tiles(status, outlook),
      card(["Sector mix", h("span.tabs", ranges)],
        periods.length ? mixChart(periods, events, swaps, hourly) : empty("No stories yet: `sectorwire run` reads the stream.")),
      card("Drift events", events.length ? openFirst.filter((event, at) => at < 8 || !event.ended_at).map(driftEvent) : empty("None so far.")));
  }

  await draw();
  every(10, signal, () => draw().catch((error) => put(root, h("p.notice.bad", prose(error.message)))));
  return root;
}
