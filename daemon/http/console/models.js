// The stored models with their gate results, and the operator's actions.

import { get, link, post, session } from "./api.js";
import { ago, badge, card, counted, dotted, empty, every, h, number, prose, put, table, toast } from "./dom.js";

const TONES = { serving: "good", promoted: "good", refused: "bad", failed: "bad", held: "warn", skipped: "warn", running: "info", requested: "info" };
const state = (word) => badge(word, TONES[word]);
const fixed = (value) => value?.toFixed(3) ?? "–";
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;
const verdict = (passed) => (passed ? badge("passed", "good") : badge("failed", "bad"));

function gateResult(gate) {
  if (!gate?.checks.length) return empty("The gate had nothing to compare this model with.");
  return [
    gate.reasons.map((reason) => h(`p.notice.${gate.passed ? "info" : "bad"}`, prose(reason))),
    table(["Labels", "Measure", "Articles#", "Before#", "This#", "Gain, 95% interval#", ""], gate.checks.map((check) => [
      check.labels, check.measure, number(check.articles), fixed(check.serving), fixed(check.candidate),
      `${signed(check.low)} to ${signed(check.high)}`, verdict(check.passed)])),
  ];
}

function shadowRun(shadow) {
  if (!shadow?.articles) return empty("There was no traffic to try it on.");
  return [
    h("p", `It changed the labels of ${number(shadow.changed)} of the latest ${counted(shadow.articles, "story", "stories")}.`),
    shadow.changed > 0 && table(["Sector", "Before#", "Gained#", "Lost#"],
      shadow.sectors.slice(0, 8).map(({ sector, before, gained, lost }) => [sector, number(before), number(gained), number(lost)])),
  ];
}

export async function models(query, signal) {
  const root = h("div.stack");
  let shown = "";

  function action(words, path, { body, question, disabled, kind = "plain" } = {}) {
    const onclick = async () => {
      if (question && !confirm(question)) return;
      const { model_version } = await post(path, body);
      toast(model_version ? `Model ${model_version} is serving.` : "A rebuild is on its way.");
      await draw();
    };
    const allowed = session.may("operator");
    return h(`button.${kind}`, { onclick, disabled: disabled || !allowed, title: !allowed && "This needs the operator role." }, words);
  }

  function modelRow({ version, created_at, manifest, rebuild, hold, state: word }) {
    const question = `Serve model ${version}${word === "refused" ? ", which the gate refused" : ""}?`;
    return [
      h("a", { href: link("models", { version }) }, `Model ${version}`), h("span.chips", state(word), hold && badge(hold, "warn")), ago(created_at),
      number(manifest.data.articles), number(manifest.data.sectors), fixed(manifest.scores?.micro_f1), fixed(manifest.scores?.macro_f1),
      rebuild?.gate ? verdict(rebuild.gate.passed) : "–",
      word !== "serving" && action("Promote", "models/promote", { body: { version }, question, kind: "quiet" }),
    ];
  }

  async function draw() {
    const [stored, rebuilds] = await Promise.all([get("models"), get("rebuilds", { limit: 10 })]);
    const now = JSON.stringify([stored, rebuilds]);
    if (shown === now) return;
    shown = now;
    const serving = stored.find((model) => model.state === "serving");
    const chosen = stored.find(({ version }) => String(version) === query.version) ?? stored[0];
    const busy = rebuilds.some(({ finished_at }) => !finished_at);
    put(root,
      card(["Models", h("span.tabs",
        action(busy ? "Rebuilding…" : "Retrain", "retrain", { disabled: busy, kind: "primary" }),
        action("Roll back", "models/rollback", { disabled: stored.length < 2, question: "Go back to the model that served before? Automatic rebuilds will not replace it." }),
        action(serving?.hold ? "Unpin" : "Pin", "models/pin", { disabled: !serving, body: { pinned: !serving?.hold } }))],
      stored.length ? table(["Version", "State", "Trained", "Articles#", "Sectors#", "Held-out micro-F1#", "Macro-F1#", "Gate", ""], stored.map(modelRow))
        : empty("There is no model yet: run `sectorwire import FILE`, then retrain.")),
      chosen && h("div.split.wide",
        card(`Model ${chosen.version} at the gate`, gateResult(chosen.rebuild?.gate)),
        card("On recent traffic", shadowRun(chosen.rebuild?.shadow))),
      rebuilds.length > 0 && card("Rebuilds", table(["Asked for", "Cause", "By", "Outcome", "Result"], rebuilds.map((each) => [
        ago(each.created_at), each.cause, each.actor, state(each.outcome),
        dotted(each.model_version && `Model ${each.model_version}`, each.reason && prose(each.reason))]))));
  }

  await draw();
  every(2, signal, draw);
  return root;
}
