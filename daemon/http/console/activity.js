import { get } from "./api.js";
import { card, empty, table, utc } from "./dom.js";

const details = (detail) => Object.entries(detail)
  .filter(([, value]) => value !== null).map(([name, value]) => `${name}: ${value}`).join(", ");

export async function activity() {
  const entries = await get("audit", { limit: 200 });
  const rows = entries.map((entry) => [utc(entry.created_at), entry.actor, entry.action, details(entry.detail)]);
  return card("Who did what", rows.length ? table(["Time", "Actor", "Action", "Detail"], rows) : empty("Nothing yet."));
}
