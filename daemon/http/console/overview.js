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
    score("Measured F1", quality.random, "needs reviewed random picks"));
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
  const days = RANGES[query.days] ? query.days : "30";
  const root = h("div.stack");

  async function mix() {
    const daily = days === "2" ? [] : await get("shares", { days });
    return daily.length > 2 ? [daily, false] : [await get("shares", { days: Math.min(days, 3), step: "hour" }), true];
  }

  async function draw() {
    const [status, outlook, { events }, swaps, [periods, hourly], readiness] = await Promise.all([
      get("status"), get("outlook"), get("drift", { limit: 20 }), get("swaps"), mix(),
      fetch("readyz").then((response) => response.text(), () => "it does not answer"),
    ]);
    const ranges = Object.entries(RANGES).map(([key, words]) => h("a", { href: link("overview", { days: key }), "aria-current": key === days }, words));
    const openFirst = events.toReversed().sort((one, other) => Boolean(one.ended_at) - Boolean(other.ended_at));
    put(root, notices(status, readiness.trim()), tiles(status, outlook),
      card(["Sector mix", h("span.tabs", ranges)],
        periods.length ? mixChart(periods, events, swaps, hourly) : empty("No stories yet: `sectorwire run` reads the stream.")),
      card("Drift events", events.length ? openFirst.map(driftEvent) : empty("None so far.")));
  }

  await draw();
  every(10, signal, () => draw().catch((error) => put(root, h("p.notice.bad", prose(error.message)))));
  return root;
}
