// The sector mix over time, with drift events and model swaps marked.

import { link } from "./api.js";
import { h, number, percent, put, svg, utc } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [1200, 330, 44, 16, 42, 26];
const COLOURS = ["#2563c9", "#0d9488", "#9333ea", "#65a30d", "#db2777", "#0ea5e9", "#a16207", "#e5484d"];
const NO_SECTOR = "#8b93a1";

const subject = ({ sectors, words, kind }) =>
  sectors.slice(0, 2).join(", ") || (words.length ? `“${words[0].name}”` : kind.replace("_", " "));

/** The sectors in the latest drift events, any large one that is new, and then the largest. */
function chosenSeries(periods, events) {
  const sizes = new Map();
  for (const { sectors, stories } of periods) {
    for (const [name, share] of Object.entries(sectors)) sizes.set(name, (sizes.get(name) ?? 0) + share * stories);
  }
  const largest = [...sizes.keys()].sort((one, other) => sizes.get(other) - sizes.get(one));
  const early = periods.slice(0, periods.length / 2);
  const isNew = (name) => early.length > 0 && !early.some(({ sectors }) => Object.hasOwn(sectors, name));
  const drifting = [...events.flatMap(({ sectors }) => sectors), ...largest.slice(0, COLOURS.length).filter(isNew)]
    .filter((name) => sizes.has(name)).slice(-4);
  const shown = [...new Set([...drifting, ...largest])].slice(0, COLOURS.length);
  return [
    ...largest.filter((name) => shown.includes(name)).map((name, at) => ({
      name, colour: COLOURS[at], strong: drifting.includes(name),
      values: periods.map(({ sectors }) => (Object.hasOwn(sectors, name) ? sectors[name] : 0)),
    })),
    { name: "No sector", colour: NO_SECTOR, dashed: true, values: periods.map((period) => period.no_sector) },
  ];
}

function axes(x, y, top, step, times, hourly) {
  const levels = Array.from({ length: Math.round(top / step) + 1 }, (_, at) => at * step);
  const ticks = times.reduce((kept, time) => (kept.length && x(time) - x(kept.at(-1)) < 100 ? kept : [...kept, time]), []);
  const format = { day: "numeric", month: "short", timeZone: "UTC", ...(hourly && { hour: "2-digit", minute: "2-digit" }) };
  return [
    levels.map((level) => [
      svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(level), y2: y(level) }),
      svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, `${Math.round(level * 100)}%`)]),
    ticks.map((time) => svg("text", { x: x(time), y: HEIGHT - 6, "text-anchor": x(time) > WIDTH - 60 ? "end" : "middle" },
      new Date(time).toLocaleString("en-GB", format))),
  ];
}

/** Lines with words above them. Words that would overlap the ones before are left to the tooltip. */
function marks(items, kind, line) {
  let free = 0;
  const drawn = items.sort((one, other) => one.at - other.at).map(({ at, words }) => {
    const [width, y] = [words.length * 7, 12 + line * 16];
    const start = Math.min(at + 5, WIDTH - width);
    const fits = start >= free;
    if (fits) free = start + width + 8;
    return svg("g", { class: `mark ${kind}` }, svg("title", {}, words),
      svg("line", { x1: at, x2: at, y1: start < at ? y + 4 : y - 10, y2: HEIGHT - BOTTOM }), fits && svg("text", { x: start, y }, words));
  });
  return drawn.reverse(); // so that no later line crosses a word
}

export function mixChart(periods, events, swaps, hourly) {
  const times = periods.map(({ period }) => Date.parse(period));
  const [first, last, length] = [times[0], times.at(-1), hourly ? 3_600_000 : 86_400_000];
  const x = (time) => LEFT + (last > first ? (Math.min(time, last) - first) / (last - first) : 0.5) * (WIDTH - LEFT - RIGHT);
  const moment = (time) => x(Math.max(Date.parse(time) - length / 2, first)); // a point stands for its period's middle
  const within = (time) => Date.parse(time) >= first && Date.parse(time) <= last + length;
  const visible = events.filter((event) => within(event.news_time));
  const series = chosenSeries(periods, visible);
  const highest = Math.max(0.01, ...series.flatMap(({ values }) => values));
  const step = [0.01, 0.02, 0.05, 0.1, 0.2].find((each) => highest / each <= 6);
  const top = Math.ceil(highest / step) * step;
  const y = (share) => HEIGHT - BOTTOM - share / top * (HEIGHT - TOP - BOTTOM);

  const lines = series.map(({ values, colour, strong, dashed }) => svg("path", {
    class: "series", stroke: colour, "stroke-width": values.length === 1 ? 8 : strong ? 3 : 1.5, "stroke-dasharray": dashed && "4 4",
    d: `M${values.map((value, at) => `${x(times[at])},${y(value)}`).join("L")}l0,0`,
  }));
  const drifts = visible.map((event) => ({
    at: moment(event.news_time), words: `drift: ${subject(event)}`,
  }));
  const changes = swaps.filter((swap) => !swap.news_time || within(swap.news_time)).map((swap) => ({
    at: swap.news_time ? moment(swap.news_time) : x(last), words: `model ${swap.model_version}`,
  }));

  const swatch = (colour) => h("span.swatch", { style: { background: colour } });
  const tip = h("div.tip", { hidden: true });
  const onpointermove = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    const gaps = times.map((time) => Math.abs(x(time) - across * WIDTH));
    const at = gaps.indexOf(Math.min(...gaps));
    put(tip, h("b", hourly ? utc(times[at]) : utc(times[at]).slice(0, 10)), h("p.muted", `${number(periods[at].stories)} stories`),
      series.map(({ name, colour, values }) => h("p", swatch(colour), name, h("span.number", percent(values[at])))));
    Object.assign(tip.style, { left: `${x(times[at]) / WIDTH * 100}%`, translate: across > 0.5 ? "calc(-100% - 12px)" : "12px" });
    tip.hidden = false;
  };
  return h("div.chart",
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Each sector's share of the stories over time", onpointermove, onpointerleave: () => { tip.hidden = true; } },
      axes(x, y, top, step, times, hourly), lines, marks(drifts, "drift", 0), marks(changes, "swap", 1)),
    tip,
    h("p.legend", series.map(({ name, colour, dashed }) =>
      h(dashed ? "span" : "a", { href: !dashed && link("articles", { sector: name }) }, swatch(colour), name))));
}
