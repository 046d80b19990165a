// The sector mix over time, with drift events and model swaps marked.

import { link } from "./api.js";
import { h, number, percent, put, svg, utc } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [1200, 330, 44, 16, 42, 26];
const COLOURS = ["#2563c9", "#0d9488", "#9333ea", "#65a30d", "#db2777", "#0ea5e9", "#a16207", "#e5484d"];
const NO_SECTOR = "#8b93a1";

const shareOf = ({ sectors }, name) => (Object.hasOwn(sectors, name) ? sectors[name] : 0);
const wasBurst = (event) => event.end_reason === "returned" && !event.lasting_at;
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
      values: periods.map((period) => shareOf(period, name)),
    })),
    { name: "No sector", colour: NO_SECTOR, dashed: true, values: periods.map((period) => period.no_sector) },
  ];
}

function axes(x, y, top, step, times, hourly) {
  const levels = Array.from({ length: Math.round(top / step) + 1 }, (_, at) => at * step);
  const ticks = [...times.entries()].filter(([place]) => place % Math.ceil(times.length / 10) === 0);
  const format = { day: "numeric", month: "short", timeZone: "UTC", ...(hourly && { hour: "2-digit", minute: "2-digit" }) };
  return [
    levels.map((level) => [
      svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(level), y2: y(level) }),
      svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, `${Math.round(level * 100)}%`)]),
    ticks.map(([place, time]) => svg("text", { x: x(place), y: HEIGHT - 6, "text-anchor": x(place) > WIDTH - 60 ? "end" : "middle" },
      new Date(time).toLocaleString("en-GB", format))),
  ];
}

/** Lines with words above them, or a short tick for a burst. Words that would overlap the ones before are left to the tooltip. */
function marks(items, kind, line) {
  let free = 0;
  const drawn = items.sort((one, other) => one.at - other.at).map(({ at, words, faint }) => {
    const [width, y] = [words.length * 8, 12 + line * 16];
    const start = Math.min(at + 5, WIDTH - width);
    const fits = !faint && start >= free;
    if (fits) free = start + width + 8;
    return svg("g", { class: `mark ${kind}` }, svg("title", {}, words),
      svg("line", { x1: at, x2: at, y1: faint || start < at ? y + 4 : y - 10, y2: faint ? TOP - 16 : HEIGHT - BOTTOM }), fits && svg("text", { x: start, y }, words));
  });
  return drawn.reverse(); // so that no later line crosses a word
}

/** A period with far fewer stories than usual, such as a Sunday, joins the one before, since its shares are noise. */
function steadied(periods) {
  const least = periods.map(({ stories }) => stories).sort((one, other) => one - other)[Math.floor(periods.length * 0.7)] / 5;
  return periods.reduce((kept, next) => {
    const last = kept.at(-1);
    if (!last || (next.stories >= least && last.stories >= least)) return [...kept, next];
    const stories = last.stories + next.stories;
    const mean = (share) => (share(last) * last.stories + share(next) * next.stories) / stories;
    const sectors = Object.keys({ ...last.sectors, ...next.sectors }).map((name) => [name, mean((each) => shareOf(each, name))]);
    return [...kept.slice(0, -1), { ...last, stories, no_sector: mean((each) => each.no_sector), sectors: Object.fromEntries(sectors) }];
  }, []);
}

/** Periods are evenly spaced, so that time with no news takes no room. */
export function mixChart(all, events, swaps, hourly) {
  const periods = steadied(all);
  const times = periods.map(({ period }) => Date.parse(period));
  const [last, length] = [times.length - 1, hourly ? 3_600_000 : 86_400_000];
  const x = (place) => LEFT + (last ? Math.min(Math.max(place, 0), last) / last : 0.5) * (WIDTH - LEFT - RIGHT);
  const moment = (time) => {
    const place = times.findLastIndex((start) => start <= Date.parse(time));
    return x(place + Math.min((Date.parse(time) - times[place]) / length, 1) - 0.5); // a point is its period's middle
  };
  const within = (time) => Date.parse(time) >= times[0];
  const visible = events.filter((event) => within(event.news_time));
  const series = chosenSeries(periods, visible.filter((event) => !wasBurst(event)));
  const highest = Math.max(0.01, ...series.flatMap(({ values }) => values));
  const step = [0.01, 0.02, 0.05, 0.1, 0.2].find((each) => highest / each <= 6);
  const top = Math.ceil(highest / step) * step;
  const y = (share) => HEIGHT - BOTTOM - share / top * (HEIGHT - TOP - BOTTOM);

  const lines = series.map(({ values, colour, strong, dashed }) => svg("path", {
    class: "series", stroke: colour, "stroke-width": values.length === 1 ? 8 : strong ? 3 : 1.5, "stroke-dasharray": dashed && "4 4",
    d: `M${values.map((value, at) => `${x(at)},${y(value)}`).join("L")}l0,0`,
  }));
  const drifts = visible.map((event) => ({
    at: moment(event.news_time), words: `drift: ${subject(event)}`, faint: wasBurst(event),
  }));
  const changes = swaps.filter((swap) => !swap.news_time || within(swap.news_time)).map((swap) => ({
    at: swap.news_time ? moment(swap.news_time) : x(last), words: `model ${swap.model_version}`,
  }));

  const swatch = (colour) => h("span.swatch", { style: { background: colour } });
  const tip = h("div.tip", { hidden: true });
  const onpointermove = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    const gaps = times.map((_, place) => Math.abs(x(place) - across * WIDTH));
    const at = gaps.indexOf(Math.min(...gaps));
    put(tip, h("b", hourly ? utc(times[at]) : utc(times[at]).slice(0, 10)), h("p.muted", `${number(periods[at].stories)} stories`),
      series.map(({ name, colour, values }) => h("p", swatch(colour), name, h("span.number", percent(values[at])))));
    Object.assign(tip.style, { left: `${x(at) / WIDTH * 100}%`, translate: across > 0.5 ? "calc(-100% - 12px)" : "12px" });
    tip.hidden = false;
  };
  return h("div.chart",
    h("div.scroll", svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Each sector's share of the stories over time", onpointermove, onpointerleave: () => { tip.hidden = true; } },
      axes(x, y, top, step, times, hourly), lines, marks(drifts, "drift", 0), marks(changes, "swap", 1))),
    tip,
    h("p.legend", series.map(({ name, colour, dashed }) =>
      h(dashed ? "span" : "a", { href: !dashed && link("articles", { sector: name }) }, swatch(colour), name))));
}
