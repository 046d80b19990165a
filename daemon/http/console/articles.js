// The stream's latest articles, and why each got its labels.

import { get, link, post, session } from "./api.js";
import { ago, card, dotted, empty, h, put, readable, reporting, utc } from "./dom.js";
import { explanation } from "./explanation.js";
import { labelForm, sectorList, sectorNames } from "./labelling.js";

const labels = ({ sectors }) => (sectors.length
  ? sectors.map(({ sector, score, origin }) => h(`span.chip.${origin}`, sector, h("span.muted", origin === "person" ? "by a person" : score.toFixed(2))))
  : h("span.chip", "no sector"));

function filters(query) {
  const box = (name, placeholder, list) => h("input", { name, placeholder, list, type: "search", value: query[name], "aria-label": placeholder });
  const onsubmit = (event) => {
    event.preventDefault();
    const before = location.hash;
    location.hash = link("articles", Object.fromEntries(new FormData(event.target)));
    if (location.hash === before) dispatchEvent(new HashChangeEvent("hashchange"));
  };
  return h("form.row.filters", { onsubmit },
    box("sector", "Sector", "sectors"), box("company", "Company"), box("headline", "Headline"), h("button.primary", "Search"));
}

export async function articles({ id, sector, company, headline }) {
  const wanted = { sector, company, headline };
  const [list, footer, detail] = [h("div.list"), h("div.row.footer"), h("section.card.sticky")];
  const rows = new Map();
  let opened = null;

  function row(article) {
    const node = rows.get(article.id) ?? h("button.article", { onclick: () => open(article.id) });
    rows.set(article.id, node);
    return put(node, h("span.headline", { dir: "auto" }, article.title || article.body.slice(0, 120) || article.id),
      h("span.chips", labels(article), h("span.muted", dotted(article.source, ago(article.published_at ?? article.received_at)))));
  }

  async function open(articleId) {
    opened = articleId;
    for (const [key, node] of rows) node.setAttribute("aria-current", key === articleId);
    const article = await get("article", { id: articleId });
    const why = await post("explain", { title: article.title, body: article.body }).catch((error) => error);
    if (opened !== articleId) return;
    if (rows.has(articleId)) row(article);
    const given = article.sectors.map((label) => ({ sector: label.sector, chosen: true }));
    put(detail,
      h("h1", { dir: "auto" }, article.title || article.id),
      h("p.muted", dotted(article.source, utc(article.published_at ?? article.received_at), article.id, `labelled by model ${article.model_version}`)),
      h("p.chips", labels(article)),
      h("p.body.short", { dir: "auto", tabindex: 0 }, readable(article.body)),
      session.may("editor") && h("details.correct", h("summary", "Correct the labels"), labelForm(articleId, given, names, () => open(articleId)).node),
      why instanceof Error ? empty(why.message) : explanation(why));
  }

  async function more(cursor) {
    put(footer, h("span.muted", "Searching…"));
    const page = await get("articles", { ...wanted, cursor }).catch((error) => ({ articles: [], error }));
    list.append(...page.articles.map(row));
    put(footer,
      page.error ? h("p.notice.bad", page.error.message) : !rows.size && empty(page.next ? "None among the articles searched so far." : "No article found."),
      page.next && h("button", { onclick: () => more(page.next) }, "Look further back"));
  }

  const [sectors] = await Promise.all([get("sectors"), more()]);
  const names = sectorNames(sectors);
  put(detail, empty("Choose an article to see why it got its labels."));
  const first = id ?? rows.keys().next().value;
  if (first) await reporting(() => open(first))();
  return [sectorList(names), filters(wanted), h("div.split", card(null, list, footer), detail)];
}
