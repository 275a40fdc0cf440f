// The candidates as a bar chart. It is a table, so a screen reader can walk it.
import { drawEach, label, setText } from "./dom.js";
import { $, count } from "./page-common.js";
import { hasLines, showLinesOf } from "./page-search.js";

const fraction = (value) => (value && value < 0.001 ? value.toExponential(1) : value.toFixed(3));
const list = (words) => words.map(({ word }) => `“${word}”`).join(", ");
const makeRow = () => $("evidence-row").content.firstElementChild.cloneNode(true);

/** With `refined`, those words are drawn, each marked with how it moved from its place in `plain`. */
export function drawChart({ plain, refined }, method) {
  const words = refined ?? plain;
  const top = Math.max(...words.map(({ score }) => score)) || 1;
  drawEach($("evidence"), words, makeRow, (row, each, at) => {
    const part = (name) => row.querySelector(`.${name}`);
    const [sign, said] = movement(plain.findIndex(({ word }) => word === each.word), at);
    const texts = {
      word: label(each.word),
      kind: [each.kind === "word" ? "" : each.kind, each.store && `from ${each.store}`].filter(Boolean).join(" "),
      moved: sign,
      value: fraction(each.score),
      context: each.context || (each.count ? "none" : "not in the store"),
      times: count(each.count),
      total: count(each.context_count),
      ratio: fraction(each.ratio),
    };
    for (const [name, text] of Object.entries(texts)) setText(part(name), text);
    part("moved").hidden = !sign;
    part("moved").setAttribute("aria-label", said);
    Object.assign(part("times"), { disabled: !hasLines(each), onclick: () => showLinesOf(each) });
    part("times").setAttribute("aria-label", `${texts.times}: show the lines of ${each.context} ${texts.word}`);
    part("context").classList.toggle("quiet", !each.context);
    part("bar").style.setProperty("--share", each.score / top);
  });
  setText($("ranking"), words.length ? `Ranked by ${method}${refined ? " and meaning" : ""}` : "No word to suggest");
  setText($("changed"), describeChange(plain, refined));
}

/** For when what is drawn is no longer about the text. */
export function clearChart() {
  drawEach($("evidence"), []);
  setText($("ranking"), "");
  setText($("changed"), "");
}

function movement(was, now) {
  if (was === now) return ["", ""];
  if (was < 0) return ["✦ new", "new"];
  return was > now ? [`▲${was - now}`, `up ${was - now}`] : [`▼${now - was}`, `down ${now - was}`];
}

function describeChange(plain, refined) {
  if (!refined) return "";
  const without = (words, others) => words.filter(({ word }) => !others.some((each) => each.word === word));
  const added = without(refined, plain), dropped = without(plain, refined);
  if (added.length) return `Meaning brought in ${list(added)}${dropped.length ? `, in place of ${list(dropped)}` : ""}.`;
  return list(plain) === list(refined) ? "Meaning agrees with the counts." : "Meaning changed only the order.";
}
