// The list of what was learned, and forgetting.
import { SLOW_SECONDS } from "./api.js";
import { drawEach, make, setText } from "./dom.js";
import { $, lines, sentence } from "./page-common.js";
import { connection } from "./page-connection.js";
import { outbox } from "./page-outbox.js";

const PAGE = 50, MAX_PAGE = 1000;
let wanted = PAGE, turn = 0;

const call = (route, body) => connection.call(route, { body, seconds: SLOW_SECONDS });
const say = (message) => setText($("forget-status"), sentence(message));

async function newest(count) {
  const { total } = await call("v1/learned?limit=1"), phrases = [];
  for (let offset = Math.max(0, total - count); offset < total; offset += MAX_PAGE) {
    phrases.push(...(await call(`v1/learned?offset=${offset}&limit=${MAX_PAGE}`)).phrases);
  }
  return { total, phrases: phrases.reverse() };
}

/** The list is fetched only while it is open. */
async function showList() {
  const { isTrusted } = connection, mine = ++turn;
  for (const control of [...$("forget").elements, $("forget-all")]) control.disabled = !isTrusted;
  if (!$("learned").open) return;
  const { total = 0, phrases = [], problem } = isTrusted
    ? await newest(wanted).catch(({ message }) => ({ problem: sentence(message) }))
    : { problem: "This needs the token." };
  if (mine !== turn) return;
  setText($("learned-count"), problem ?? (total ? `${lines(total)}, newest first.` : "Nothing has been learned."));
  drawEach($("learned-list"), phrases, () => Object.assign(make("li"), { dir: "auto" }), setText);
  for (const spare of $("learned-list").querySelectorAll("[hidden]")) setText(spare, ""); // forgotten text leaves no copy
  $("learned-more").hidden = phrases.length >= total;
  $("forget-all").hidden = !total;
}

/** `onChange` is called when learned text has been added or erased. */
export function watchLearned(onChange) {
  async function forget(what) {
    say("");
    try {
      const { forgotten } = await call("v1/forget", what);
      say(forgotten ? `${what.all ? "Forgot" : "Erased from"} ${lines(forgotten)}.` : "That was not learned.");
      setText($("status"), "");
      $("forget").reset();
    } catch (error) {
      say(`${error.status ? "Nothing was forgotten" : "It may not be forgotten"}: ${error.message}.`);
    }
    onChange();
    showList();
  }

  $("forget").addEventListener("submit", (event) => {
    event.preventDefault();
    forget({ text: $("forget-text").value });
  });
  $("forget-all").addEventListener("click", () => {
    if (!confirm("Forget everything that was learned? This cannot be undone.")) return;
    outbox.discard();
    forget({ all: true });
  });
  $("learned-more").addEventListener("click", () => {
    wanted *= 2;
    showList();
  });
  $("learned").addEventListener("toggle", showList);
  connection.addEventListener("change", showList);
  outbox.addEventListener("learned", onChange);
  outbox.addEventListener("learned", showList);
}
