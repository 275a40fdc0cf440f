// Stretches of the text that are followed through edits. One that an edit touches is dropped.

/** The one edit that turns `old` into `now`. The caret ends it, which settles where a repeated character went. */
export function difference(old, now, caret) {
  let start = 0, kept = 0;
  while (kept < Math.min(old.length, now.length - caret) && old.at(-1 - kept) === now.at(-1 - kept)) kept += 1;
  while (start < Math.min(old.length, now.length) - kept && old[start] === now[start]) start += 1;
  return { start, end: old.length - kept, inserted: now.slice(start, now.length - kept) };
}

/** The spans, each with a `start` and an `end`, that outlast an edit, at their new places. */
export function follow(spans, { start, end, inserted }) {
  const shift = inserted.length - (end - start);
  if (!inserted && !shift) return spans;
  return spans
    .filter((span) => span.end <= start || span.start >= end)
    .map((span) => (span.end <= start ? span : { ...span, start: span.start + shift, end: span.end + shift }));
}
