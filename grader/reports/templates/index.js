const table = document.getElementById("class");
if (table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headers = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = rows.map((row) => {
      const cell = row.cells[column];
      return { row, number: Number(cell.dataset.value ?? 0), text: cell.textContent.trim() };
    });
    keyed.sort((a, b) => sign * (a.number - b.number || collator.compare(a.text, b.text)));
    body.replaceChildren(...keyed.map(({ row }) => row));
  }));

  // "jose" finds "José".
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const texts = rows.map((row) => plain(row.textContent));
  const search = document.getElementById("search");
  search.hidden = false;
  search.addEventListener("input", () => {
    const words = plain(search.value).split(/\s+/);
    rows.forEach((row, i) => { row.hidden = !words.every((word) => texts[i].includes(word)); });
    const found = rows.filter((row) => !row.hidden).length;
    document.getElementById("found").textContent = `${found} of ${rows.length} shown`;
  });
}
