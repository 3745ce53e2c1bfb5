const byId = (id) => document.getElementById(id);
const pairs = [...document.querySelectorAll("details[id]")];

// What the reader has chosen. It is kept for the tab, so that Back from a report finds it.
const state = { search: "", show: "", column: null, sign: 1, all: false, open: [] };
try {
  Object.assign(state, JSON.parse(sessionStorage.getItem(location.pathname)));
} catch {} // Some browsers keep nothing for a file.

function remember(change) {
  Object.assign(state, change);
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify(state));
  } catch {}
}

for (const pair of pairs) {
  pair.open = state.open.includes(pair.id);
  pair.addEventListener("toggle", () => remember({ open: pairs.filter((each) => each.open).map((each) => each.id) }));
}
for (const link of document.querySelectorAll('a[href^="#pair-"]')) {
  link.addEventListener("click", () => byId(link.hash.slice(1))?.setAttribute("open", ""));
}

// A course's own template may have no table, or one without filters.
if (byId("class") && byId("filters")) {
  const FIRST_ROWS = {{ FIRST_ROWS }};
  const body = byId("class").tBodies[0];
  const headers = [...byId("class").tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = [...body.rows].map((row) => ({ row, name: plain(row.dataset.name), tags: row.dataset.tags.split("|") }));

  function sort() {
    const { column, sign } = state;
    if (!headers[column]) return;
    headers.forEach((header, at) => { header.ariaSort = at !== column ? null : sign > 0 ? "ascending" : "descending"; });
    for (const each of rows) {
      each.text = each.row.cells[column].textContent.trim();
      each.number = [0, 2].includes(column) ? 0 : Number.isNaN(Number(each.text)) ? -1 : Number(each.text);
    }
    rows.sort((a, b) => sign * (a.number - b.number || collator.compare(a.text, b.text)));
    body.replaceChildren(...rows.map(({ row }) => row));
  }

  function filter(change) {
    remember(change);
    byId("search").value = state.search;
    byId("show").value = state.show;
    const [words, tag] = [plain(state.search).split(/\s+/), byId("show").value];
    let found = 0;
    for (const { row, name, tags } of rows) {
      row.hidden = !(words.every((word) => name.includes(word)) && (!tag || tags.includes(tag)));
      found += !row.hidden;
      row.classList.toggle("beyond-first", found > FIRST_ROWS && !state.all);
    }
    byId("all").hidden = state.all || found <= FIRST_ROWS;
    byId("found").textContent = `${found} of ${rows.length}${byId("all").hidden ? "" : `; the first ${FIRST_ROWS} are shown`}`;
  }

  headers.forEach((header, column) => header.addEventListener("click", () => {
    remember({ column, sign: state.column === column ? -state.sign : 1 });
    sort();
    filter();
  }));
  byId("search").addEventListener("input", (event) => filter({ search: event.target.value }));
  byId("show").addEventListener("change", (event) => filter({ show: event.target.value }));
  byId("all").addEventListener("click", () => filter({ all: true }));
  for (const link of document.querySelectorAll("[data-show]")) {
    link.addEventListener("click", () => filter({ show: link.dataset.show, search: "" }));
  }
  byId("filters").hidden = false;
  sort();
  filter();
}
