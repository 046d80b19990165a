// Why a text got its sectors.

import { link } from "./api.js";
import { badge, empty, h, number } from "./dom.js";

function term({ text, kind, weight }, largest) {
  return h("li",
    h("span.term", text, kind === "name" && h("span.muted", "name")),
    h("span.track", h(`span.bar.${weight < 0 ? "against" : "for"}`, { style: { width: `${Math.abs(weight) / largest * 100}%` } })),
    h("span.number", `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`));
}

function reason(each, at) {
  const largest = Math.max(...each.terms.map(({ weight }) => Math.abs(weight)));
  const counts = each.rote.slice(0, 3).map((count) => h("p.muted", h("b", count.name), count.listed
    ? " is listed in this sector." : ` was in this sector in ${number(count.with_sector)} of its ${number(count.articles)} labelled articles.`));
  return h("details.reason", { open: each.chosen || at === 0 },
    h("summary", h("b", each.sector), each.chosen ? badge("chosen", "good") : badge("not chosen"),
      h("span.muted", `score ${each.score.toFixed(2)}, needs ${each.threshold.toFixed(2)}`)),
    h("ul.terms", each.terms.filter(({ weight }) => Math.abs(weight) >= 0.005).map((one) => term(one, largest))), counts);
}

export const companyLinks = (names) => names.map((company) => h("a.chip.company", { href: link("articles", { company }) }, company));

export function explanation({ model_version, sectors, companies }) {
  return h("div.explanation",
    h("h3", `How model ${model_version} reads it`),
    companies.length > 0 && h("p.chips", companyLinks(companies)),
    !sectors.some(({ chosen }) => chosen) && empty("It is in no sector."),
    sectors.map(reason));
}
