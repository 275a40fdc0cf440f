// The candidates as a bar chart. It is a table, so a screen reader can walk it.
const { make, label } = ngramdb;

const count = new Intl.NumberFormat("en").format;
const fraction = (value) => (value && value < 0.001 ? value.toExponential(1) : value.toFixed(3));
const list = (words) => words.map(({ word }) => `“${word}”`).join(", ");

/** With `refined`, those words are drawn, each marked with how it moved from its place in `plain`. */
export function drawChart(body, { plain, refined }) {
  const words = refined ?? plain;
  const top = Math.max(...words.map(({ score }) => score)) || 1;
  body.replaceChildren(...words.map((each, at) => {
    const name = make("th");
    name.scope = "row";
    name.append(make("bdi", "", label(each.word)));
    if (each.kind === "correction") name.append(" ", make("small", "quiet", "correction"));
    const was = plain.findIndex(({ word }) => word === each.word);
    if (was !== at) name.append(" ", movement(was, at));

    const bar = make("span", "bar");
    bar.style.setProperty("--share", each.score / top);
    const score = make("td", "score");
    score.append(bar, fraction(each.score));

    const row = make("tr");
    row.append(
      name,
      score,
      make("td", each.context ? "context" : "quiet", each.context || (each.count ? "none" : "not in the store")),
      make("td", "number", count(each.count)),
      make("td", "number", count(each.context_count)),
      make("td", "number ratio", fraction(each.ratio)),
    );
    return row;
  }));
  if (!words.length) Object.assign(body.insertRow().insertCell(), { colSpan: 6, textContent: "No word to suggest." });
}

function movement(was, now) {
  const [sign, said] = was < 0 ? ["✦ new", "new"]
    : was > now ? [`▲${was - now}`, `up ${was - now}`] : [`▼${now - was}`, `down ${now - was}`];
  const mark = make("small", "moved", sign);
  mark.setAttribute("role", "img");
  mark.setAttribute("aria-label", said);
  return mark;
}

export function describeChange({ plain, refined }) {
  if (!refined) return "";
  const without = (words, others) => words.filter(({ word }) => !others.some((each) => each.word === word));
  const added = without(refined, plain), dropped = without(plain, refined);
  if (added.length) return `Meaning brought in ${list(added)}${dropped.length ? `, in place of ${list(dropped)}` : ""}.`;
  return list(plain) === list(refined) ? "Meaning agrees with the counts." : "Meaning changed only the order.";
}
