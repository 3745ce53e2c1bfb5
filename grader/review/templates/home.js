// The overview.

let opening = false;

async function openMarking(address) {
  if (opening) return;
  opening = true;
  const typedAhead = [];
  const keep = (event) => {
    if (!event.ctrlKey && !event.metaKey) event.preventDefault();
    typedAhead.push(event);
  };
  document.addEventListener("keydown", keep);
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return location.assign(address); // The browser shows what is wrong.
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  document.removeEventListener("keydown", keep);
  history.pushState(null, "", address);
  startMarking(typedAhead);
}

// Restoring marks that marks.csv lost, or letting it stand.
async function endLosses(button) {
  const response = await fetch(button.dataset.address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: button.dataset.choice,
  }).catch(() => null);
  if (response?.ok) return location.reload();
  const reason = response ? await response.text() : "Is grader review still running?";
  document.getElementById("status").textContent = `Not saved. ${reason}`;
}

document.querySelector(".home")?.addEventListener("click", (event) => {
  const element = event.target.closest("a, button");
  if (!element || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (element.href) openMarking(element.href);
  else endLosses(element);
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
