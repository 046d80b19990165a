import { post } from "./api.js";
import { card, empty, h, put } from "./dom.js";
import { explanation } from "./explanation.js";

export async function tryText() {
  const title = h("input", { dir: "auto" });
  const body = h("textarea", { rows: 14, dir: "auto" });
  const result = card(null, empty("The sectors, and the words behind them, appear here. Nothing is stored."));
  const onsubmit = async (event) => {
    event.preventDefault();
    put(result, explanation(await post("explain", { title: title.value, body: body.value })));
  };
  const form = h("form.stack", { onsubmit },
    h("label", "Headline", title), h("label", "Body", body), h("div", h("button.primary", "Classify")));
  return h("div.split", card("Try a text", form), result);
}
