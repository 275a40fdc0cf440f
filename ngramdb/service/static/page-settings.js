// The settings: what the user chose, as far as the service that is running now can give it.
import { setText } from "./dom.js";
import { $, keepValues, kept } from "./page-common.js";
import { connection } from "./page-connection.js";

const method = $("method"), filter = $("filter"), semantic = $("semantic"), learning = $("learning");
keepValues([method, filter, semantic, learning]);

/** Bring the controls in line with the service, and return the options for suggestions. */
export function applySettings() {
  const { health, isTrusted, token } = connection;
  // Mixing, meaning and learned text all build on Kneser-Ney alone.
  method.disabled = Object.keys(health?.shares ?? {}).length > 0;
  if (method.disabled) method.value = "kneser-ney";
  const isKneserNey = method.value === "kneser-ney";

  semantic.disabled = !health?.semantic || !isKneserNey;
  semantic.checked = !semantic.disabled && (kept.get("semantic") ?? true);
  const meaningHelp = isKneserNey ? "A language model reads the whole text." : "Works with Kneser-Ney.";
  setText($("semantic-help"), health?.semantic ? meaningHelp : "Needs a service that was started with --semantic.");

  learning.disabled = !isTrusted && !learning.checked;
  setText($("learning-help"), isKneserNey
    ? "Keeps each line that you finish."
    : "Lines are still kept, but this method ignores them. Only Kneser-Ney suggests learned text.");

  if (health) {
    // The strictest level is first, and one weaker than the service's needs the token.
    const levels = [...filter.options], weakest = levels.findIndex(({ value }) => value === health.filter);
    for (const level of levels) level.disabled = !isTrusted && level.index > weakest;
    const chosen = levels.find(({ value, disabled }) => value === kept.get("filter") && !disabled);
    filter.value = chosen?.value ?? health.filter;
  }
  return { token, method: method.value, filter: health ? filter.value : undefined, semantic: semantic.checked };
}
