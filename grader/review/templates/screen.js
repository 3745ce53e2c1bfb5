// The screen: what is shown, and the order in which the marker's actions are carried out.

const byId = (id) => document.getElementById(id);
const [form, points, comment] = ["mark", "points", "comment"].map(byId);

// The student, the criterion and the saved mark, as this tab last saw them.
let shown = JSON.parse(byId("heading").dataset.shown);
let shownAddress = location.href;

function say(text, style = "") {
  byId("status").textContent = text;
  byId("status").className = style;
}

function selectPoints() {
  points.focus({ preventScroll: true });
  points.select();
}

function fill(mark) {
  points.value = mark.points ?? "";
  comment.value = mark.comment;
}

async function ask(address, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new Error("Is grader review still running?");
  });
  if (response.ok) return body ? response.json() : response.text();
  throw new Error(await response.text());
}

// The form and the status stay, so that no key is lost between two screens.
async function swapIn(address) {
  const page = new DOMParser().parseFromString(await ask(address), "text/html");
  if (!page.getElementById("mark")) {
    // The queue has ended, which the overview says.
    location.assign(document.querySelector("[data-key=o]").href);
    throw new Error("Nothing waits.");
  }
  for (const part of page.querySelectorAll("[data-swap]")) byId(part.id).replaceWith(part);
  document.title = page.title;
  points.placeholder = page.getElementById("points").placeholder;
  shown = JSON.parse(byId("heading").dataset.shown);
  document.querySelector("[aria-current]").scrollIntoView({ block: "nearest", container: "nearest" });
}

async function show(address, remember = true) {
  await swapIn(address);
  address = new URL(shown.address, location).href;
  if (remember && address !== shownAddress) history.pushState(null, "", address);
  shownAddress = location.href;
  discardEdits();
  scrollToStart();
}

// A written answer may be far down its notebook.
function scrollToStart() {
  scrollTo(0, 0);
  document.querySelector(".panel").scrollTo(0, 0);
  byId(byId("evidence").dataset.start)?.scrollIntoView();
}

// In a narrow window the work scrolls by itself, above the form.
function scrollEvidence(pixels) {
  const evidence = byId("evidence");
  (evidence.scrollHeight > evidence.clientHeight ? evidence : window).scrollBy(0, pixels);
}

// All but the evidence, in which the marker keeps their place.
async function showAgain() {
  const top = scrollY;
  await swapIn(`${shown.address}&evidence=no`);
  scrollTo(0, top);
}

// Actions run one at a time and in order, each on the screen that those before it left.
const waiting = [];
let busy = false;

function inTurn(action) {
  waiting.push(action);
  if (!busy) runWaiting();
}

async function runWaiting() {
  busy = true;
  while (waiting.length) {
    try {
      const running = waiting.shift()();
      if (running instanceof Promise) {
        form.ariaBusy = "true";
        await running;
      }
    } catch (error) {
      // What follows was meant for a screen that we never reached.
      if (waiting.splice(0).some((action) => action !== afterPause)) ignoreKeysUntilPause(true);
      say(error.message, "refused");
      if (!document.activeElement.closest("#comment, [data-fields]")) selectPoints();
    }
  }
  busy = false;
  form.ariaBusy = "false";
}
