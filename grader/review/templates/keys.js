// Keys and clicks. Letters are shortcuts in the points box, and a word typed there at any speed
// must change no mark. So a letter that would change one waits for Enter, or for `j`.

const PAUSE_MS = 700;
const SHORTCUTS = /^[acdfhjklnorsuyz]$/;
const CHANGES = /^[adfuyz]$/;
const MISSING = { a: "mark of the grader's to accept", d: "flag to settle", y: "suggestion to accept" };
const LEAVES = /^[or]$/;
const PART_OF_A_WORD = /^([hklns][acdouy]| [^j ])$/;
// A comment that would be a word with the `c` that opened it in front.
// Its first word begins as the rest of one does, has no vowel ("cnn", "cv"), or is all there is.
const REST_OF_A_WORD = /^([aehiloruyz'’]|(?![a-z])\p{Ll}|[b-df-hj-np-tv-xz]+(?!\p{L})|\p{Ll}+\P{L}*$)/u;

let word = ""; // The shortcuts typed since the last pause, digit or save.
let wordAddress; // The screen on which they began.
let held = ""; // The shortcut that is waiting.
let justSaved = null; // What `j` saved, which may yet turn out to begin "fjord" or "2 jobs".
let commentFrom = null; // Where in the comment the text after `c` begins.
let questioned = null; // The comment of which the marker has been asked whether it is meant.
let pause;
let ignoring = false;

const control = (key) => document.querySelector(`[data-key="${key}"]`);
const holdsWords = () => /[^\d.,\s#−-]/.test(points.value) && points.selectionStart === points.selectionEnd;

function restartPause() {
  clearTimeout(pause);
  pause = setTimeout(() => {
    ignoring = false;
    inTurn(afterPause);
  }, PAUSE_MS);
}

function ignoreKeysUntilPause(someWereIgnored = false) {
  ignoring = true;
  word = held = "";
  if (someWereIgnored) byId("ignored").hidden = false;
  restartPause();
}

function afterPause() {
  if (!held || (LEAVES.test(held) && !isEdited())) return finishWord();
}

function finishWord() {
  const key = held;
  word = held = "";
  if (key) return runShortcut(key);
}

function type(text) {
  if (![points, comment].includes(document.activeElement)) selectPoints();
  const field = document.activeElement;
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  sayEdited();
}

async function moveTo(link) {
  try {
    const saved = await saveBeforeLeaving();
    if (!link.href) throw new Error(`${saved ? "Saved. " : ""}${link.dataset.end}`);
    if ("leaves" in link.dataset) return location.assign(link.href);
    await show(link.href);
  } catch (error) {
    ignoreKeysUntilPause();
    throw error;
  }
}

function use(element) {
  if (element.matches("a, [data-end]")) return moveTo(element);
  if (element.dataset.post) return postFrom(element);
  if (element.dataset.line) {
    points.value = `${"points" in editedFields() || "take_off" in editedFields() ? points.value : ""}#${element.dataset.line}`;
    return save();
  }
  if (element.dataset.mark) {
    const mark = { points: points.value, comment: comment.value, ...JSON.parse(element.dataset.mark) };
    fill(mark);
    return save();
  }
  return { undo, mine: () => save(true), theirs: escape, save }[element.dataset.action]();
}

// The text typed since `c`, if it may be the rest of a word that was not meant as a comment.
function doubtfulComment() {
  const typed = commentFrom === null ? "" : comment.value.slice(commentFrom);
  return REST_OF_A_WORD.test(typed) ? typed : "";
}

// Only a second Enter or Save, with nothing typed in between, says that it is meant.
function questionComment(confirming) {
  const typed = doubtfulComment();
  if (!typed || (confirming && typed === questioned)) return;
  questioned = typed;
  comment.focus();
  throw new Error(`Not saved. Is “${typed.slice(0, 30)}” meant as a comment? Enter saves it; Esc drops it.`);
}

function runShortcut(key) {
  if (key === "c") {
    comment.focus();
    // A line may be a deduction that others share, so more words do not join it.
    if (comment.value && comment.value === shown.mark.comment) comment.value += "\n";
    comment.selectionStart = commentFrom = comment.value.length;
  } else if (control(key)) {
    return use(control(key));
  } else {
    throw new Error(`There is no ${MISSING[key]} here.`);
  }
}

// What was taken for shortcuts was a word: it goes into the box, on the screen where it began.
async function showWord(text) {
  const address = word && wordAddress;
  const begun = /^[aou]/.test(text) && justSaved?.until > Date.now() && justSaved.change === changes.at(-1) && justSaved;
  word = held = "";
  justSaved = null;
  if (begun) await undo();
  else if (address && address !== shownAddress) await show(address);
  type((begun ? begun.letters : "") + text);
}

async function escape() {
  word = held = "";
  if (conflict) await showAgain();
  discardEdits();
}

// Whether a key carries out the shortcut that waits, and does not make a word of it.
function confirms(key) {
  if (!CHANGES.test(held)) return /^[\d#-]$/.test(key) && !LEAVES.test(held);
  if (!control(held)) return false; // Else the keys after it would go to the wrong student.
  return held === "z" ? key === "z" : key === "j" || (held === "f" && key === "c");
}

async function pressCharacter(key) {
  const isLetter = /^\p{L}$/u.test(key);
  const isStray = isLetter ? !SHORTCUTS.test(key) : !/^[\d., #−-]$/.test(key);
  const isWord = held ? !confirms(key) : PART_OF_A_WORD.test(word.slice(-1) + key);
  if (isStray || isWord) return showWord(word + key);
  const [letters, lastChange] = [(word === " " ? `${points.value} ` : held) + key, changes.at(-1)];
  if (held) await finishWord();
  if (key === " ") {
    // After a number, it may be the start of "2 small errors".
    [word, wordAddress] = ["points" in editedFields() ? " " : "", shownAddress];
    return scrollEvidence(Math.min(innerHeight, byId("evidence").clientHeight) * 0.8);
  }
  if (!isLetter) {
    word = "";
    return type(key);
  }
  if (!word) wordAddress = shownAddress;
  word += key;
  const saves = isEdited();
  if (CHANGES.test(key) || LEAVES.test(key) || (saves && !"cj".includes(key))) {
    held = key;
    if (!control(key)) return say(`There is no ${MISSING[key]} here.`);
    const what = control(key).dataset.announce ?? (key === "z" ? "Undoing" : saves && !CHANGES.test(key) && "Saving and moving on");
    return say(what ? `${what}: press Enter` : "");
  }
  await runShortcut(key);
  if (changes.at(-1) !== lastChange || saves) word = "";
  const change = /[af ]j$/.test(letters) && !word && changes.at(-1);
  justSaved = change ? { letters, change, until: Date.now() + 4 * PAUSE_MS } : null;
}

function erase() {
  const field = document.activeElement;
  if (field !== points && field !== comment) return;
  if (field.selectionStart && field.selectionStart === field.selectionEnd) field.selectionStart -= 1;
  type("");
}

function press(key) {
  if (key === "Backspace") return held ? escape() : erase();
  if (document.activeElement === comment) {
    if (key === "Shift+Enter") return type("\n");
    if (key !== "Enter" && key !== "Escape") return type(key);
    word = "";
    if (key === "Escape" && doubtfulComment()) return escape();
    selectPoints();
    return isEdited() ? save() : discardEdits();
  }
  if (key === "Escape") return escape();
  if (key.endsWith("Enter")) {
    if (held) return finishWord();
    word = "";
    return save();
  }
  return holdsWords() ? type(key) : pressCharacter(key);
}

function onKey(event) {
  const { key } = event;
  const target = document.activeElement;
  const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const isUndo = isCommand && !event.altKey && key === "z";
  if (target.closest("[data-fields]")) {
    if (key === "Enter" && target.matches("input")) target.closest("[data-fields]").querySelector("button").click();
    if (target.matches("input, textarea")) return;
  }
  if (event.isComposing || (isCommand && !isUndo)) return;
  if (!busy && !ignoring && !event.defaultPrevented) {
    // The browser does these better.
    if (target === comment && (isUndo || !["Enter", "Escape"].includes(key))) return;
    if (target.matches("a, button, summary") && ["Enter", " "].includes(key) && !held) return;
    if (key === "Backspace" && !held) return;
  }
  if (key === "ArrowDown" || key === "ArrowUp") {
    scrollEvidence(key === "ArrowDown" ? 160 : -160);
    return event.preventDefault();
  }
  if ([...key].length > 1 && !["Enter", "Escape", "Backspace"].includes(key)) return;
  event.preventDefault();
  restartPause();
  if (key === "Escape") ignoring = false;
  byId("ignored").hidden = !ignoring;
  // A key held down may move on, but must not give the whole class a mark.
  if (ignoring || (event.repeat && (busy || !/^[hjkln ]$/.test(key)))) return;
  inTurn(isUndo ? undo : () => press(event.shiftKey && key === "Enter" ? "Shift+Enter" : key));
}

document.addEventListener("keydown", onKey);

// Text that comes with no key of its own, as when it is pasted.
form.addEventListener("beforeinput", (event) => {
  if (!busy || !event.cancelable) return;
  event.preventDefault();
  if (event.data) inTurn(() => type(event.data));
});
comment.addEventListener("pointerdown", () => {
  // A save under way ends in the points box, where the comment would be taken for shortcuts.
  commentFrom = null;
  if (!busy && !held) return;
  inTurn(() => {
    word = held = "";
    comment.focus();
  });
});
form.addEventListener("input", sayEdited);
form.addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("click", (event) => {
  const element = event.target.closest("#items a, .panel a, .panel button");
  if (!element || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const clickedOn = shown.address;
  inTurn(() => {
    word = held = "";
    ignoring = false;
    if (element.matches("button") && shown.address !== clickedOn) {
      throw new Error("Not saved. The screen changed as you clicked.");
    }
    return use(element);
  });
});

addEventListener("popstate", () => {
  const address = location.href;
  if (address.split("#")[0] === shownAddress.split("#")[0]) return; // A link within the notebook.
  inTurn(async () => {
    word = held = "";
    try {
      await saveBeforeLeaving();
      if (new URL(address).pathname === "/") location.reload();
      else await show(address, false);
    } catch (error) {
      history.pushState(null, "", shownAddress);
      throw error;
    }
  });
});
addEventListener("beforeunload", (event) => {
  if (isEdited() || CHANGES.test(held)) event.preventDefault();
});

// With no student in it, the address would lead elsewhere once this one is marked.
history.replaceState(null, "", shown.address);
shownAddress = location.href;
document.querySelector("[aria-current]").scrollIntoView({ block: "center" });
scrollToStart();
discardEdits();
showLastChange();
typedAhead.forEach(onKey);
