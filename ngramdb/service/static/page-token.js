// Takes the token from the printed link, or from its field.
import { setText } from "./dom.js";
import { $, sentence } from "./page-common.js";
import { connection } from "./page-connection.js";

/** The link holds the token in its fragment, which is taken out of the address bar. */
export function connect() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) history.replaceState(null, "", location.pathname + location.search);
  return linked ? connection.useToken(linked) : connection.check();
}

addEventListener("hashchange", connect);
$("token").addEventListener("change", () => connection.useToken($("token").value.trim()));

connection.addEventListener("change", () => {
  const { health, isTrusted, refusal } = connection;
  // A field that the user is in stays, so that the focus is not lost.
  $("token-field").hidden = (!health || isTrusted) && document.activeElement !== $("token");
  const needed = refusal ? `${sentence(refusal)}.` : "It is in the link that ngramdb serve printed.";
  setText($("token-help"), isTrusted ? "Token accepted." : needed);
});
