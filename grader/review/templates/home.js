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
  if (!page.getElementById("mark")) return location.reload(); // Nothing waits any longer.
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  document.removeEventListener("keydown", keep);
  history.pushState(null, "", address);
  startMarking(typedAhead);
}

function sayAtHome(text, style) {
  Object.assign(document.getElementById("status"), { textContent: text, className: style });
}

// Sends a change, and shows the overview as it then is.
async function send(address, body, what) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(address, options).catch(() => null);
  if (!response?.ok) {
    const reason = response ? await response.text() : "Is grader review still running?";
    sayAtHome(`Not saved. ${reason}`, "refused");
    return document.getElementById("status").scrollIntoView({ block: "nearest" });
  }
  const { undo } = await response.json();
  sessionStorage.setItem("together", JSON.stringify(what ? { address, undo, what } : null));
  location.reload();
}

// One decision for all the ticked students of a cause.
function settleTogether(button) {
  const cause = button.closest(".cause");
  const how = button.dataset.together;
  const given = numberIn(cause.querySelector("[name=points]")?.value ?? "");
  const ticked = [...cause.querySelectorAll("li input:checked")].filter((box) => how !== "accept" || box.dataset.points);
  if (!ticked.length) return sayAtHome("Not saved. Nobody is ticked.", "refused");
  if (how === "give" && Number.isNaN(given)) return sayAtHome("Not saved. Points must be a number.", "refused");
  const changes = ticked.map((box) => ({
    student: box.value,
    criterion: cause.dataset.cause,
    ...(how === "settle"
      ? { comment: button.dataset.comment }
      : { points: how === "give" ? given : Number(box.dataset.points), seen: { points: null } }),
  }));
  const { together, grading } = document.getElementById("queue").dataset;
  const what = `✓ Saved for ${ticked.length}: ${cause.querySelector(".tag").textContent}`;
  return send(together, JSON.stringify({ changes, grading }), what);
}

const home = document.querySelector(".home");
const lastTogether = JSON.parse(sessionStorage.getItem("together"));
if (home && lastTogether?.address === document.getElementById("queue").dataset.together) {
  document.getElementById("undo-together").hidden = false;
  sayAtHome(lastTogether.what, "saved");
}

home?.addEventListener("click", (event) => {
  if (event.target.matches("[data-all]")) {
    for (const box of event.target.closest(".cause").querySelectorAll("li input")) box.checked = event.target.checked;
  }
  const element = event.target.closest("a, button");
  if (!element || "leaves" in element.dataset || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (element.href) openMarking(element.href);
  else if (element.dataset.together) settleTogether(element);
  else if (element.dataset.choice) send(element.dataset.address, element.dataset.choice);
  else send(lastTogether.address, JSON.stringify(lastTogether.undo));
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
