const form = document.getElementById("mark");
if (form) {
  const { points, comment } = form.elements;
  const status = document.getElementById("status");
  const typed = () => JSON.stringify([points.value.trim(), comment.value.trim()]);
  let saved = typed();
  let saving = Promise.resolve(true);
  let pause;
  let leaving = false;

  function toPoints() {
    points.focus({ preventScroll: true });
    points.select();
  }

  function say(text, style = "") {
    status.textContent = text;
    status.className = style;
  }

  async function send() {
    const sent = typed();
    const number = points.value.trim().replace(",", ".");
    if (!/^(\d+\.?\d*|\.\d+)?$/.test(number)) throw new Error("Points must be a number.");
    const response = await fetch(form.dataset.address, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({
        student: form.dataset.student,
        criterion: form.dataset.criterion,
        points: number === "" ? null : Number(number),
        comment: comment.value,
      }),
    }).catch(() => { throw new Error("Is grader review still running?"); });
    if (!response.ok) throw new Error(await response.text());
    const answer = await response.json();
    saved = sent;
    document.getElementById("score").textContent = answer.score;
    for (const place of document.querySelectorAll(".live")) place.innerHTML = answer.standing;
    if (typed() === saved) say("✓ Saved", "saved");
  }

  // Saves take turns, so an older one never lands last. Resolves to whether all is saved.
  function save(evenUnchanged = false) {
    clearTimeout(pause);
    saving = saving.then(async () => {
      try {
        if (evenUnchanged || typed() !== saved) await send();
        return true;
      } catch (error) {
        say(`Not saved. ${error.message}`, "refused");
        return false;
      }
    });
    return saving;
  }

  form.addEventListener("submit", (event) => { event.preventDefault(); save(true); });
  form.addEventListener("change", () => save());
  form.addEventListener("input", (event) => {
    say(typed() === saved ? "" : "Not saved yet");
    clearTimeout(pause);
    if (event.target === comment) pause = setTimeout(save, 800);
  });
  addEventListener("pageshow", (event) => { if (event.persisted) location.reload(); });
  addEventListener("beforeunload", (event) => { if (typed() !== saved) event.preventDefault(); });

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("button[data-points]");
    const link = event.target.closest("nav a");
    if (button) {
      points.value = button.dataset.points;
      toPoints();
      save(true);
    } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      leaving = true;
      if (await save()) location.href = link.href;
      else leaving = false;
    }
  });

  // Points hold no letters, so the keys work while the cursor is in that field.
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    // What is typed for the next student must not land in this one's mark.
    if (leaving) return event.preventDefault();
    const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === event.key);
    if (event.target === comment) {
      if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
      toPoints();
      save();
    } else if (control) {
      control.click();
    } else if (event.key === "c") {
      comment.focus();
      comment.selectionStart = comment.value.length;
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      scrollBy(0, event.key === "ArrowDown" ? 160 : -160);
    } else if (!/^[a-z]$/.test(event.key)) {
      return;
    }
    event.preventDefault();
  });

  document.querySelector("[aria-current]").scrollIntoView({ block: "center" });
  scrollTo(0, 0);
  toPoints();
}
