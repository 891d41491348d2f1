// Lights up everything that belongs to the chosen source line, and scrolls the other panes to it.
function choose(event) {
  const target = event.target.closest("[data-line]");
  if (!target || !target.dataset.line) return;
  const section = target.closest("section");
  const selector = `[data-line="${target.dataset.line}"]`;
  section.querySelectorAll(".chosen").forEach((element) => element.classList.remove("chosen"));
  section.querySelectorAll(selector).forEach((element) => element.classList.add("chosen"));
  for (const pane of section.querySelectorAll(".pane")) {
    if (pane.contains(target)) continue;
    let row = pane.querySelector(selector);
    if (target.tagName === "rect" && pane.classList.contains("assembly")) {
      row = pane.querySelectorAll("tbody tr:not(.label)")[Number(target.getAttribute("x"))];
    }
    pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  }
}
document.addEventListener("click", choose);
document.addEventListener("keydown", (event) => event.key === "Enter" && choose(event));
