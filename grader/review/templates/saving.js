// Saving and undoing. Only changed fields are sent, with what this tab last saw of them.

const MOST_UNDOS = 200;
const NOT_POINTS = "Not saved. Points must be a number, -2 or #1. Esc clears this.";

let conflict = null; // The mark that somebody else saved first.

// The box holds points or a deduction, then any numbers of reusable comments: 7, -2, #1#3, 7#1.
function typedMark() {
  const [text, ...numbers] = points.value.split("#").map((part) => part.trim());
  const mark = { points: text === "" ? null : numberIn(text), comment: comment.value.trim() };
  if (/^[-−]/.test(text)) {
    mark.take_off = numberIn(text.slice(1));
    mark.points = Number.isNaN(mark.take_off) ? NaN : shown.mark.points;
  }
  if (numbers.length) {
    mark.toggle = numbers.map((number) => /^\d+$/.test(number) && shown.lines[number - 1]);
    if (!mark.toggle.every(Boolean)) mark.points = NaN;
    else if (text === "") mark.points = shown.mark.points;
  }
  return mark;
}

function editedFields() {
  const saved = { ...shown.mark, comment: shown.mark.comment.trim() };
  const fields = Object.fromEntries(Object.entries(typedMark()).filter(([name, value]) => value !== saved[name]));
  // Points typed beside a deduction are meant, even if they are the ones already given.
  if (fields.toggle && /^\s*[\d.,]/.test(points.value)) fields.points = typedMark().points;
  return fields;
}

const isEdited = () => Object.keys(editedFields()).length > 0;

function sayEdited() {
  if (conflict) return;
  if (Number.isNaN(typedMark().points)) return say(NOT_POINTS, "refused");
  const lines = typedMark().toggle?.map((line) => `${shown.mark.comment.split("\n").includes(line) ? "without" : "with"} “${line}”`);
  say(isEdited() ? `Not saved yet${lines ? `: ${lines.join(", ")}` : ""}` : "");
}

function discardEdits() {
  fill(shown.mark);
  conflict = commentFrom = questioned = null;
  byId("conflict").hidden = true;
  say("");
  selectPoints();
}

function inWords(fields) {
  const words = [];
  if ("points" in fields) words.push(fields.points === null ? "no points" : `${fields.points} of ${shown.most}`);
  if ("comment" in fields) words.push(fields.comment ? `“${fields.comment.slice(0, 300)}”` : "no comment");
  return words.join(", ");
}

const only = (mark, fields) => Object.fromEntries(Object.keys(fields).map((name) => [name, mark[name]]));

async function post(to, body) {
  say("Saving…");
  return ask(form.dataset[to], body).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
}

async function saveFields(fields) {
  if (Number.isNaN(fields.points)) throw new Error(NOT_POINTS);
  const { student, criterion, submission } = shown;
  const seen = conflict ?? shown.mark;
  const answer = await post("marks", { student, criterion, submission, ...fields, seen });
  if (answer.conflict) {
    conflict = answer.mark;
    byId("theirs").textContent = inWords(conflict);
    byId("conflict").hidden = false;
    throw new Error("Not saved. This mark was changed elsewhere.");
  }
  const touched = fields.toggle || "take_off" in fields ? answer.mark : fields;
  const [before, after] = [only(seen, touched), only(answer.mark, touched)];
  shown.mark = answer.mark;
  discardEdits();
  if (inWords(before) === inWords(after) && before.comment === after.comment) return;
  const what = `${shown.name}, ${shown.title}: ${inWords(after)} (was ${inWords(before)})`;
  rememberChange(what, "marks", { student, criterion, ...before, seen: answer.mark });
}

// It is saved before the rest of the screen follows, and even if that cannot.
async function showSaved() {
  say("✓ Saved", "saved");
  await showAgain().catch(() => {});
  discardEdits();
  say("✓ Saved", "saved");
}

// Enter, or a button. Saving the same points again confirms them for a resubmission.
async function save(overwrite = false) {
  if (conflict && !overwrite) throw new Error("Not saved. Choose which mark to keep.");
  questionComment(true);
  const fields = isEdited() ? editedFields() : { points: shown.mark.points };
  if (!isEdited() && fields.points === null) {
    selectPoints();
    return say("Nothing to save: no points are typed.", "refused");
  }
  await saveFields(fields);
  await showSaved();
}

async function saveBeforeLeaving() {
  if (conflict) throw new Error("Not saved. Choose which mark to keep.");
  if (editedFields().points === null) {
    throw new Error("Not saved. Enter removes these points; Esc puts them back.");
  }
  if (!isEdited()) return false;
  questionComment(false);
  await saveFields(editedFields());
  return true;
}

// A button that holds its own request. The fields around it fill in the rest.
async function postFrom(button) {
  const body = JSON.parse(button.dataset.body);
  const fields = "asGiven" in button.dataset ? [] : button.closest("[data-fields]")?.querySelectorAll("[name]");
  for (const { name, value } of fields ?? []) {
    const given = name === "text" ? value : numberIn(value.replace(/^[-−]/, ""));
    if (Number.isNaN(given)) throw new Error("Not saved. Points must be a number.");
    (body.changes?.[0] ?? body)[name] = given;
  }
  await saveBeforeLeaving();
  const answer = await post(button.dataset.post, body);
  if (answer.undo) rememberChange(button.dataset.what, button.dataset.post, answer.undo);
  await showSaved();
}

// This tab's changes, each with the request that reverses it. They outlast a reload.
const changesKey = form.dataset.marks;
const changes = JSON.parse(sessionStorage.getItem(changesKey) ?? "[]");

function rememberChange(what, to, body) {
  changes.push({ what, to, body, address: shown.address });
  changes.splice(0, changes.length - MOST_UNDOS);
  showLastChange();
}

function showLastChange() {
  byId("last-change").textContent = changes.at(-1)?.what ?? "";
  byId("undo").hidden = !changes.length;
  sessionStorage.setItem(changesKey, JSON.stringify(changes));
}

async function undo() {
  if (isEdited()) return discardEdits();
  const change = changes.at(-1);
  if (!change) return say("Nothing to undo.");
  const answer = await post(change.to, change.body);
  changes.pop();
  showLastChange();
  await show(new URL(change.address, location).href);
  if (answer.conflict) throw new Error("Not undone. This mark has since been changed elsewhere.");
  say("✓ Undone", "saved");
}
