// What every part of the page uses.

export const $ = (id) => document.getElementById(id);
export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1);
export const count = new Intl.NumberFormat("en").format;
export const lines = (total) => `${count(total)} line${total === 1 ? "" : "s"}`;

/** What this tab keeps over a reload. The page works without it, as when storage is full or turned off. */
export const kept = {
  get(name) {
    try {
      return JSON.parse(sessionStorage.getItem(`ngramdb:${name}`));
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      sessionStorage.removeItem(`ngramdb:${name}`); // so that a failure leaves no older value
      sessionStorage.setItem(`ngramdb:${name}`, JSON.stringify(value));
    } catch {}
  },
};

/** Keep the value that the user gives each control, and put it back now. */
export function keepValues(controls) {
  for (const control of controls) {
    const name = control.id || control.name, property = control.type === "checkbox" ? "checked" : "value";
    control[property] = kept.get(name) ?? control[property];
    control.addEventListener("input", () => kept.set(name, control[property]));
  }
}
