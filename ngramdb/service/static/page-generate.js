// The Generate tab.
import { SLOW_SECONDS } from "./api.js";
import { make, setText } from "./dom.js";
import { $, keepValues, sentence } from "./page-common.js";
import { connection } from "./page-connection.js";

const form = $("generate"), output = $("generated"), inputs = [...form.querySelectorAll("input")];
let running = null;

/** The service's remedies name command-line flags. These name the page's controls, by the cause that they mend. */
const REMEDIES = [
  [/never seen/, "give “Containing” a word of the corpus"],
  [/filter blocks/, "choose another word for “Containing”, or a weaker “Filter”"],
  [/^order/, "lower “Order”, or leave it empty"],
  [/^length/, "raise “Length”"],
  [/no word to go on with/, "choose a weaker “Filter”"],
  [/took over/, "lower “Length” or “Texts”"],
  [/token$/, "enter it under “Settings”"],
];

function inOwnWords({ message, status }) {
  const [, name, fault] = /^(\w+): (?:input )?(.*)/.exec(message) ?? [];
  const label = form.elements[name]?.labels[0].textContent.trim();
  if (label) return `“${label}” ${fault}`;
  if (![401, 409, 422].includes(status)) return message;
  const cause = message.slice(0, Math.max(0, message.lastIndexOf("; "))) || message;
  return `${cause}; ${REMEDIES.find(([pattern]) => pattern.test(cause))?.[1] ?? "change the settings above"}`;
}

function valueOf(input) {
  if (input.name === "seed") return BigInt(input.value); // a Number is exact only up to 2^53
  return { number: input.valueAsNumber, checkbox: input.checked }[input.type] ?? input.value;
}

function show(state, texts = []) {
  if (!running && document.activeElement === $("cancel")) form.querySelector(".primary").focus();
  $("cancel").hidden = !running;
  output.setAttribute("aria-busy", Boolean(running));
  output.replaceChildren(...texts.map((each) => Object.assign(make("li", "", each), { dir: "auto" })));
  setText($("generate-status"), state);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  running?.abort();
  const { signal } = (running = new AbortController());
  const given = inputs.filter(({ value }) => value).map((input) => [input.name, valueOf(input)]);
  const body = { ...Object.fromEntries(given), filter: $("filter").value };
  show("Generating…");
  const { texts, error } = await connection.call("v1/generate", { body, signal, seconds: SLOW_SECONDS }).catch((error) => ({ error }));
  if (signal.aborted) return;
  running = null;
  show(error ? `${sentence(inOwnWords(error))}.` : "", texts);
});

$("cancel").addEventListener("click", () => {
  running.abort();
  running = null;
  show("Cancelled.");
});

connection.addEventListener("change", () => (form.elements.order.max = connection.health?.order ?? ""));
keepValues(inputs);
