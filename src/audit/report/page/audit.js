/** With more matches than this, the tables stay folded. */
const MAX_UNFOLDED = 8;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
  return [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * @param {HTMLElement[]} elements
 * @returns {string}
 */
function textOf(elements) {
  const texts = elements.map((element) => element.textContent);
  return texts.join(" ").toLowerCase();
}

const tables = all(document, "#tables > details").map((element) => ({
  element,
  text: textOf(all(element, ".name")),
  about: textOf(all(element, ".about")),
  columns: all(element, "tr").map((row) => ({ row, text: textOf(all(row, "th, td")) })),
}));
const findings = all(document, "#findings > article").map((element) => ({
  element,
  text: textOf([element]),
}));

/**
 * @param {string} id
 * @param {{ element: HTMLElement }[]} items
 * @returns {number}
 */
function showCount(id, items) {
  const shown = items.filter(({ element }) => !element.hidden).length;
  const label = shown === items.length ? `${shown}` : `${shown} of ${items.length}`;
  document.getElementById(id)?.replaceChildren(label);
  return shown;
}

/** @param {string} query Words that must all be there; a dot parts them too. */
function search(query) {
  const words = query.toLowerCase().split(/[\s.]+/);
  const matches = (/** @type {string} */ text) => words.every((word) => text.includes(word));
  for (const { element, text, about, columns } of tables) {
    const isWhole = matches(`${text} ${about}`);
    for (const column of columns) {
      column.row.hidden = !isWhole && !matches(`${text} ${column.text}`);
    }
    element.hidden = !isWhole && columns.every(({ row }) => row.hidden);
  }
  for (const { element, text } of findings) {
    element.hidden = !matches(text);
  }
  showCount("findings-shown", findings);
  const unfolds = showCount("tables-shown", tables) <= MAX_UNFOLDED && query !== "";
  for (const { element } of tables) {
    element.toggleAttribute("open", unfolds);
  }
}

/** @param {string} key A `data-` attribute, whose highest number comes first. */
function sortTables(key) {
  const elements = tables.map(({ element }) => element);
  elements.sort((a, b) => Number(b.dataset[key]) - Number(a.dataset[key]));
  document.getElementById("tables")?.append(...elements);
}

const input = document.querySelector("input");
input?.addEventListener("input", () => search(input.value));
for (const button of all(document, "[data-sort]")) {
  button.addEventListener("click", () => sortTables(button.dataset.sort ?? "position"));
}
