// The live parts of the pages of contacts and segments. The server writes all
// their HTML; this only fetches it.

async function fetchText(url, signal) {
  const response = await fetch(url, { headers: { "X-Requested-With": "fetch" }, signal });
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

// latest wraps a task so that starting it again drops the run before.
function latest(task) {
  let controller;
  return (...args) => {
    controller?.abort();
    controller = new AbortController();
    return task(controller.signal, ...args).catch(() => {}); // The next change asks again.
  };
}

function enliven(form) {
  const count = form.querySelector("#count");
  // FormData leaves out disabled controls, and a viewer's are all disabled.
  const controls = () => [...form.querySelectorAll(":is(input, select)[name]")];
  const query = (...more) => new URLSearchParams([...controls().map(({ name, value }) => [name, value]), ...more]);

  const recount = latest(async (signal) => {
    count.ariaBusy = "true";
    await new Promise((resolve) => setTimeout(resolve, 200)); // Typing may go on.
    count.innerHTML = await fetchText(`${count.dataset.url}?${query()}`, signal);
    count.ariaBusy = null;
  });

  const redraw = latest(async (signal, ...more) => {
    // An answer shows the form as it was sent, so ask again if anything was typed meanwhile.
    let html, sent;
    while (sent !== String(query(...more))) {
      sent = String(query(...more));
      html = await fetchText(`${form.action}?${sent}`, signal);
    }
    const fresh = new DOMParser().parseFromString(html, "text/html");
    const focused = document.activeElement;
    const twin = fresh.getElementById(focused.id);
    // The input that is being typed in stays, with its caret and any half-typed date.
    const keeps = focused.name === "value" && twin?.tagName === "INPUT" && twin.type === focused.type && twin.value === focused.value;
    form.querySelector("#rule").replaceWith(fresh.getElementById("rule"));
    if (keeps) twin.replaceWith(focused);
    document.getElementById(focused.id || "add-0")?.focus();
    recount();
  });

  form.addEventListener("input", ({ target }) => {
    if (target.matches("#match-0, [name=subject], [name=operator]")) redraw();
    else if (target.name !== "name") recount();
  });
  form.addEventListener("submit", (event) => {
    if (event.submitter?.name !== "edit") return;
    event.preventDefault();
    redraw(["edit", event.submitter.value]);
  });
  recount();
}

const segmentForm = document.querySelector("form#segment");
if (segmentForm) enliven(segmentForm);

// Enter on a tick goes to the bulk actions, which Tab reaches only after the last row.
document.querySelector(".pickable table")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.type !== "checkbox") return;
  event.preventDefault();
  document.getElementById("change").focus();
});

// The question before a deletion says so when it reaches beyond the page.
document.querySelector("[name=everyone]")?.addEventListener("change", ({ target }) => {
  const { dataset } = target.form.querySelector("[name=delete]");
  dataset.confirmTicked ??= dataset.confirm;
  dataset.confirm = target.checked ? dataset.confirmEveryone : dataset.confirmTicked;
});

// One count at a time, since each may scan all contacts.
for (const link of document.querySelectorAll("[data-count-url]")) {
  link.textContent = await fetchText(link.dataset.countUrl).catch(() => link.textContent);
}
