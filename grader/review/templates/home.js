// Restoring marks that marks.csv dropped, or leaving them out for good.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-address]");
  if (!button) return;
  const response = await fetch(button.dataset.address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: button.dataset.choice,
  }).catch(() => null);
  if (response?.ok) return location.reload();
  const reason = response ? await response.text() : "Is grader review still running?";
  document.getElementById("status").textContent = `Not saved. ${reason}`;
});
