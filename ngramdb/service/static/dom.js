// Drawing that never removes a node. Chromium ends the current undo step whenever any node leaves the
// document, so redrawing in the usual way after each key would make Ctrl-Z take back one letter at a time.

export function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** For an element that holds nothing but text. */
export function setText(element, text) {
  const node = element.firstChild ?? element.appendChild(new Text());
  if (node.data !== String(text)) node.data = text;
}

/** Draw each item in a child of its own. Children are made as needed, and the spare ones are hidden. */
export function drawEach(parent, items, makeChild, draw) {
  while (parent.children.length < items.length) parent.append(makeChild());
  [...parent.children].forEach((child, at) => {
    child.hidden = at >= items.length;
    if (!child.hidden) draw(child, items[at], at);
  });
}

/** A character store can suggest a space. */
export const label = (word) => (word.trim() ? word : "␣");

/** Put an absolutely positioned element under a field, whatever it is positioned against. */
export function floatBelow(element, field) {
  Object.assign(element.style, { left: "0", top: "0" });
  const origin = element.getBoundingClientRect(), place = field.getBoundingClientRect();
  Object.assign(element.style, { left: `${place.left - origin.left}px`, top: `${place.bottom - origin.top}px` });
}
