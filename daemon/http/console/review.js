// The review queue, made for the keyboard.

import { get, post, session } from "./api.js";
import { badge, card, dotted, empty, h, number, put, readable, reporting, utc } from "./dom.js";
import { labelForm, sectorList, sectorNames } from "./labelling.js";

const PAGE = 20;
const REASONS = {
  random: "A random pick, which keeps the measured F1 honest",
  drifting: "Part of what is changing in the news",
  rare: "Perhaps in a sector that has few labels",
  uncertain: "The model is unsure",
};

export async function review(query, signal) {
  if (!session.may("editor")) return card("Review", empty("Labelling needs a token with the editor role."));
  const fetchQueue = () => post("review", { limit: PAGE });
  let [queue, sectors] = await Promise.all([fetchQueue(), get("sectors")]);
  const names = sectorNames(sectors);
  const root = h("div");
  let keys = {};
  let done = 0;

  async function advance(item) {
    if (queue.items[0] !== item) return;
    keys = {};
    queue.items.shift();
    done += 1;
    if (!queue.items.length) queue = await fetchQueue();
    draw();
  }

  function draw() {
    const [item] = queue.items;
    if (!item) {
      const why = queue.budget_left ? "No article waits for a label." : "Today's review budget is spent: `review_daily_budget` sets it.";
      put(root, card("Review", empty(why)));
      return;
    }
    const form = labelForm(item.id, item.suggestions, names, () => advance(item));
    const skip = async () => {
      await post("review/skip", { id: item.id });
      await advance(item);
    };
    keys = { enter: form.save, n: form.none, s: skip, "/": () => form.other.focus() };
    for (let digit = 1; digit <= 9; digit++) keys[digit] = () => form.toggle(digit - 1);
    put(root, sectorList(names), h("div.split.wide",
      card(null,
        h("p.row", badge(item.reason, "info"), h("span.muted", REASONS[item.reason])),
        h("h1", { dir: "auto" }, item.title || item.id),
        h("p.muted", dotted(item.source, item.published_at && utc(item.published_at), item.id)),
        h("p.body", { dir: "auto" }, readable(item.body))),
      card("Which sectors is it in?", form.node,
        h("p.row", h("button.quiet", { onclick: skip }, "Skip", h("kbd", "S"))),
        h("p.muted.keys", h("kbd", "1"), "–", h("kbd", "9"), " choose, ", h("kbd", "/"), " types another, ", h("kbd", "Esc"), " leaves the box."),
        h("p.muted", `${number(done)} done, ${number(queue.items.length)} waiting, ${number(queue.budget_left)} more in today's budget.`))));
  }

  addEventListener("keydown", reporting((event) => {
    if (event.key === "Escape") event.target.blur();
    const typing = event.target.matches("input") || (event.key === "Enter" && event.target.matches("button:not(.choice)"));
    const action = keys[event.key.toLowerCase()];
    if (!action || typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return undefined;
    event.preventDefault();
    return action();
  }), { signal });
  draw();
  return root;
}
