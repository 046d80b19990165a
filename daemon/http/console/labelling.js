// The form that gives an article its true sectors.

import { post } from "./api.js";
import { h, put, toast } from "./dom.js";

export const sectorNames = (sectors) => sectors.filter(({ state }) => state === "active").map(({ sector }) => sector);
export const sectorList = (names) => h("datalist", { id: "sectors" }, names.map((value) => h("option", { value })));

/** `suggestions` are {sector, score, chosen}. `whenSaved` is called once the label is stored. */
export function labelForm(id, suggestions, names, whenSaved) {
  const options = suggestions.map((each) => ({ ...each }));
  const choices = h("div.choices");
  const other = h("input", { list: "sectors", placeholder: "Another sector", "aria-label": "Another sector" });
  let saving = false;

  function toggle(at) {
    if (options[at]) options[at].chosen = !options[at].chosen;
    draw();
  }

  function draw() {
    put(choices, options.map(({ sector, score, chosen }, at) =>
      h("button.choice", { type: "button", "aria-pressed": String(chosen), onclick: () => toggle(at) },
        at < 9 && h("kbd", String(at + 1)), h("span", sector), score != null && h("span.muted", score.toFixed(2)))));
  }

  /** Takes in what was typed. False if the person thought better of a new sector. */
  function addTyped() {
    const typed = other.value.trim();
    if (!typed) return true;
    const known = names.find((name) => name.toLowerCase() === typed.toLowerCase());
    if (!known && !confirm(`There is no sector “${typed}”. Make it a new one?`)) return false;
    const sector = known ?? typed;
    const option = options.find((each) => each.sector === sector);
    if (option) option.chosen = true;
    else options.push({ sector, chosen: true });
    other.value = "";
    other.blur();
    draw();
    return true;
  }

  async function store(sectors) {
    if (saving) return;
    saving = true;
    try {
      const given = await post("feedback", { labels: [{ id, sectors }], confirm_new: true });
      names.push(...given.new_sectors);
      toast(`Saved as ${sectors.join(", ") || "in no sector"}.`);
      await whenSaved();
    } finally {
      saving = false;
    }
  }

  function save() {
    if (!addTyped()) return undefined;
    const sectors = options.filter(({ chosen }) => chosen).map(({ sector }) => sector);
    return sectors.length ? store(sectors) : toast("Choose a sector first, or say that it has none.", "bad");
  }

  const none = () => store([]);
  const onsubmit = (event) => {
    event.preventDefault();
    addTyped();
  };
  draw();
  const node = h("div.stack", choices, h("form.row", { onsubmit }, other, h("button", "Add")),
    h("div.row", h("button.primary", { onclick: save }, "Save", h("kbd", "Enter")), h("button", { onclick: none }, "No sector", h("kbd", "N"))));
  return { node, toggle, save, none, other };
}
