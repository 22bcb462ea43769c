// data-preview, on a form: show the mail that it would give, as it is typed.
const form = document.querySelector("form[data-preview]");
const pauseMilliseconds = 250;
let timer;
let latest = 0;

async function refresh() {
  const turn = ++latest;
  const typed = [...new FormData(form)].filter(([, value]) => typeof value === "string");
  const answer = await fetch(form.dataset.preview, { method: "POST", headers: { Accept: "application/json" }, body: new URLSearchParams(typed) })
    .then((response) => response.json())
    .catch(() => ({ message: document.getElementById("confirm").dataset.unreachable }));
  if (turn !== latest) return;

  const problem = document.getElementById("preview-problem");
  problem.hidden = !answer.message;
  problem.textContent = answer.message ?? "";
  if (answer.message) return;
  // The frame's document stays, and with it the policy that runs no script.
  document.getElementById("preview").contentDocument.documentElement.innerHTML = answer.html;
}

form?.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(refresh, pauseMilliseconds);
});
