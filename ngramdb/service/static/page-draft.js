// The text: kept over a reload, with the keystrokes that picks saved in it, and its finished lines.
import { setText } from "./dom.js";
import { $, kept } from "./page-common.js";
import { difference, follow } from "./page-spans.js";

const field = $("text");

/** A pick counts for as long as its word is in the text, so one that is undone or erased does not. */
export function watchDraft() {
  let { text, picks } = kept.get("draft") ?? { text: "", picks: [] };
  field.value ||= text;

  function update(pick) {
    picks = follow(picks, difference(text, field.value, field.selectionEnd));
    if (pick) picks = [...picks.filter(({ start, end }) => end <= pick.start || start >= pick.end), pick];
    text = field.value;
    kept.set("draft", { text, picks });
    const saved = picks.reduce((sum, each) => sum + each.saved, 0);
    setText($("saved"), saved);
    setText($("saved-share"), saved ? `(${Math.round((100 * saved) / [...text].length)}%)` : "");
  }

  field.addEventListener("input", () => update());
  field.addEventListener("ngramdb:pick", ({ detail: { start, end, saved } }) => update({ start, end, saved }));
  update();
}

/**
 * Hand each line to `take` when a line break is typed or pasted at its end. One that `take` accepts is not
 * handed over again unless it changes. A break inside a line finishes nothing, and neither does an undo.
 */
export function watchLines(bar, take) {
  let text = field.value, taken = kept.get("taken") ?? [];

  function update({ inputType }) {
    if (!bar.isSettled) return; // a pick may yet change the line
    const edit = difference(text, field.value, field.selectionEnd);
    text = field.value;
    taken = follow(taken, edit);
    for (const { start, end } of inputType?.startsWith("history") ? [] : finishedLines(text, edit)) {
      const isTaken = taken.some((each) => each.start === start && each.end === end);
      if (!isTaken && take(text.slice(start, end))) taken.push({ start, end });
    }
    kept.set("taken", taken);
  }

  field.addEventListener("input", update);
  field.addEventListener("ngramdb:settled", update);
}

/** The spans of the lines that an edit's own breaks end, without the white space around them. */
function finishedLines(text, { start, inserted }) {
  const end = start + inserted.length, from = text.slice(0, start).lastIndexOf("\n") + 1;
  if (!inserted.includes("\n")) return [];
  const splitsLine = text.slice(from, start).trim() && /^[^\n]*\S/.test(text.slice(end));
  const ended = text.slice(from, text.lastIndexOf("\n", end - 1));
  const spans = [...ended.matchAll(/\S(?:[^\n]*\S)?/g)].map(({ 0: line, index }) => ({ start: from + index, end: from + index + line.length }));
  return spans.slice(splitsLine ? 1 : 0);
}
