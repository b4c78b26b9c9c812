export const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A phrase of editor.toml with its {fields} filled in.
export const fill = (phrase, fields) => phrase.replace(/\{(\w+)\}/g, (_, name) => fields[name]);
