// The Search tab: a pattern's counts, and its lines aligned on the match.
import { SLOW_SECONDS } from "./api.js";
import { label, make, setText } from "./dom.js";
import { $, count, keepValues, sentence } from "./page-common.js";
import { connection } from "./page-connection.js";
import { openTab } from "./page-tabs.js";

const LINES = 100, FILLS = 12, CONTEXT = 12;
const pattern = $("pattern"), source = $("source"), sort = $("sort");
const NEEDS_TOKEN = "The corpus's text needs the service's token. Open the link that ngramdb serve printed, or enter it under “Settings”.";
let running = null;
let wantsToken = false;

/** Of mixed stores, only the first is searched. */
export const hasLines = ({ count: times, store }) => times > 0 && (!store || store === Object.keys(connection.health?.shares ?? {})[0]);

/** Show the lines behind a suggestion's count. */
export function showLinesOf({ context, word }) {
  const joiner = connection.health?.tokens === "char" ? "" : " ";
  const literal = word.replace(/\\*<\/?s>/g, "\\$&"); // the context comes escaped
  pattern.value = (context ? context + joiner + literal : literal).replaceAll("*", "\\*");
  pattern.dispatchEvent(new Event("input"));
  source.value = "";
  openTab($("search-tab"));
  pattern.focus();
  search();
}

async function search() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const body = { pattern: pattern.value, source: source.value || undefined, sort: sort.value, k: LINES, context: CONTEXT };
  show("Searching… The first search after an ingest sorts the text, which takes a while.");
  $("matches").setAttribute("aria-busy", true);
  const found = await connection.call("v1/search", { body, signal, seconds: SLOW_SECONDS }).catch((error) => ({ error }));
  if (signal.aborted) return;
  const { error } = found;
  wantsToken = error?.status === 401;
  if (error?.status === 503 && /being built/.test(error.message)) return search(); // the service has waited already
  if (error) {
    source.value = ""; // it may have been removed
    show(wantsToken ? NEEDS_TOKEN : `${sentence(error.message)}.`);
    return;
  }
  if (!body.source) source.replaceChildren(source.options[0], ...Object.keys(found.sources).map((name) => new Option(name, name)));
  source.value = body.source ?? "";
  show(summary(found), found);
}

function summary({ count: total, lines, unsearched }) {
  const shown = lines.reduce((sum, line) => sum + line.count, 0);
  return [
    total ? `${count(total)} match${total === 1 ? "" : "es"}.` : "No match.",
    shown < total ? `The first ${lines.length} lines are shown.` : "",
    unsearched.length ? `Lists of n-grams hold no text, so these were left out: ${unsearched.join(", ")}.` : "",
  ].join(" ").trim();
}

function show(status, { lines = [], fills = [], sources = {} } = {}) {
  setText($("search-status"), status);
  $("matches").setAttribute("aria-busy", false);
  $("matches").hidden = !lines.length;
  const counts = Object.entries(sources);
  tally($("by-source"), counts.length > 1 ? counts : []);
  tally($("fills"), fills.slice(0, FILLS).map((each) => [each.words.map(label).join(" … "), each.count]));
  $("lines").replaceChildren(...lines.map(makeLine));
}

function tally(group, counts) {
  group.hidden = !counts.length;
  const items = counts.map(([name, times]) => make("li", "", make("bdi", "", name), " ", make("span", "quiet", count(times))));
  group.querySelector("ul").replaceChildren(...items);
}

function makeLine({ before, match, after, source, count: times }) {
  const origin = make("small", "quiet", make("bdi", "", source), times > 1 ? ` × ${count(times)}` : "");
  const rest = make("span", "after", make("mark", "", match), isSpaced() && !/^[.,;:!?)]/.test(after) ? " " : "", after);
  const line = make("li", "", make("span", "before", make("span", "", before, isSpaced() ? " " : "")), rest, " ", origin);
  return Object.assign(line, { dir: "auto" });
}

const isSpaced = () => connection.health?.tokens !== "char";

$("search").addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
for (const control of [source, sort]) control.addEventListener("change", () => pattern.value && search());
connection.addEventListener("change", () => wantsToken && connection.isTrusted && search());
keepValues([pattern, sort]);
