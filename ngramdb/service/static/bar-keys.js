// Which key takes which suggestion.

export const MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const WINDOWS = navigator.platform.startsWith("Win");

export const shortcut = (number) => `${MAC ? "Control" : "Alt"}+${number}`;

/** The number of the suggestion that a key asks for, or 0. */
export function numberOf({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  if (metaKey || shiftKey) return 0;
  if (key === "Tab") return altKey || ctrlKey ? 0 : 1;
  const [, row, digit] = /^(Digit|Numpad)(\d)$/.exec(code) ?? [];
  if (!digit || altKey === ctrlKey) return 0; // a bare digit is typed, and so is one with AltGr (Ctrl with Alt)
  if (ctrlKey) return row === "Digit" || key === digit ? Number(digit) : 0; // without Num Lock, the pad has arrows
  // Option types characters on a Mac, as Alt with the number pad does on Windows.
  return MAC || (WINDOWS && row === "Numpad") ? 0 : Number(digit);
}
