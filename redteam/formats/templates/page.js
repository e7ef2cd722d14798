"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const cards = all(".card");
const filters = document.getElementById("filters");
const search = filters?.querySelector("input");

for (const control of all("button, #filters")) control.hidden = false;

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});

for (const button of all(".copy")) {
  button.addEventListener("click", async () => {
    const text = button.previousElementSibling;
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const choices = all("select", filters).filter((each) => each.value);
  const own = all(".card", filters.parentElement);
  for (const card of own) {
    // Not the advice, which would match on every card.
    const text = all(".name, .talk, .tags", card).map((each) => each.textContent).join(" ");
    card.hidden = !(
      words.every((word) => text.toLowerCase().includes(word)) &&
      choices.every((each) => card.dataset[each.name] === each.value)
    );
  }
  const shown = own.filter((card) => !card.hidden).length;
  filters.querySelector("output").value = shown < own.length ? `${shown} of ${own.length}` : "";
}
filters?.addEventListener("input", filter);

function move(step) {
  const shown = cards.filter((card) => !card.hidden);
  const place = shown.indexOf(document.activeElement.closest(".card"));
  shown[Math.max(0, Math.min(shown.length - 1, place + step))]?.firstElementChild.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && filters) {
    for (const control of all("input, select", filters)) control.value = "";
    filter();
    search.blur();
  } else if (event.target === search && event.key === "Enter") {
    move(1);
  } else if (event.target.matches("input, select")) {
    return;
  } else if (event.key === "/" && search) {
    search.focus();
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  } else {
    return;
  }
  event.preventDefault();
});

function openLinked() {
  const card = cards.find((each) => `#${each.id}` === location.hash);
  if (card) card.open = true;
}
addEventListener("hashchange", openLinked);
addEventListener("beforeprint", () => all(".card, .cause").forEach((each) => (each.open = true)));
openLinked();
