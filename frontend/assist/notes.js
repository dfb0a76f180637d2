/** The insides of the tooltips. All of it is set as text. */

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** What a docstring has between backticks is code. */
export const prose = (doc) => element("p", "", ...doc.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", "", part) : part)));

export function note({ problem, heading, doc }) {
  const parts = [problem && element("p", "fault", problem), heading && element("p", "heading", heading), doc && prose(doc)];
  return element("div", "editor-note", ...parts.filter(Boolean));
}

export const spoken = ({ problem, heading, doc }) => [problem, heading && `${heading}.`, doc?.replaceAll("`", "")].filter(Boolean).join(" ");
