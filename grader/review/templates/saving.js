// Saving and undoing. Only changed fields are sent, with what this tab last saw of them.

const NUMBER = /^(\d+[.,]?\d*|[.,]\d+)$/;
const MOST_UNDOS = 200;

let conflict = null; // The mark that somebody else saved first.

function typedMark() {
  const text = points.value.trim();
  const number = NUMBER.test(text) ? Number(text.replace(",", ".")) : NaN;
  return { points: text === "" ? null : number, comment: comment.value.trim() };
}

function editedFields() {
  const saved = { ...shown.mark, comment: shown.mark.comment.trim() };
  return Object.fromEntries(Object.entries(typedMark()).filter(([name, value]) => value !== saved[name]));
}

const isEdited = () => Object.keys(editedFields()).length > 0;

function sayEdited() {
  if (conflict) return;
  if (Number.isNaN(typedMark().points)) say("Not saved. Points must be a number. Esc clears this.", "refused");
  else say(isEdited() ? "Not saved yet" : "");
}

function discardEdits() {
  fill(shown.mark);
  conflict = null;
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
  if (Number.isNaN(fields.points)) throw new Error("Not saved. Points must be a number. Esc clears this.");
  const { student, criterion, submission } = shown;
  const seen = conflict ?? shown.mark;
  const answer = await post("marks", { student, criterion, submission, ...fields, seen });
  if (answer.conflict) {
    conflict = answer.mark;
    byId("theirs").textContent = inWords(conflict);
    byId("conflict").hidden = false;
    throw new Error("Not saved. This mark was changed elsewhere.");
  }
  const [before, after] = [only(seen, fields), only(answer.mark, fields)];
  shown.mark = answer.mark;
  discardEdits();
  if (inWords(before) === inWords(after) && before.comment === after.comment) return;
  const what = `${shown.name}, ${shown.title}: ${inWords(after)} (was ${inWords(before)})`;
  rememberChange(what, "marks", { student, criterion, ...before, seen: answer.mark });
}

async function showSaved(text = "✓ Saved") {
  // It is saved even if the screen cannot follow.
  await showAgain().catch(() => {});
  discardEdits();
  say(text, "saved");
}

// Enter, or a button. Saving the same points again confirms them for a resubmission.
async function save(overwrite = false) {
  if (conflict && !overwrite) throw new Error("Not saved. Choose which mark to keep.");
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
  await saveFields(editedFields());
  return true;
}

async function settle(button) {
  await saveBeforeLeaving();
  const flag = { student: shown.student, kind: button.dataset.flag };
  const settled = button.dataset.settle === "yes";
  await post("flags", { ...flag, settled });
  const what = `${shown.name}: “${button.dataset.label}” ${settled ? "settled" : "reopened"}`;
  rememberChange(what, "flags", { ...flag, settled: !settled });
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
