"use strict";
// The page is whole without this. It only shows and hides, and never turns text into markup.
const byId = (id) => document.getElementById(id);

function setUpTheme() {
  const button = byId("theme"), root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : preferred.matches);
  const show = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    show();
  });
  preferred.addEventListener("change", show);
  button.hidden = false;
  show();
}

function setUpLessons() {
  const PAGE = 25;
  const [search, outcome, scope] = ["search", "outcome", "scope"].map(byId);
  const lessons = Array.from(document.querySelectorAll(".lesson"), (node) => ({
    node,
    text: node.textContent.toLowerCase(),
  }));
  let limit = PAGE;

  function show() {
    const words = search.value.toLowerCase().replaceAll("`", "").split(/\s+/);
    let matches = 0;
    for (const { node, text } of lessons) {
      const fits =
        ["", node.dataset.outcome].includes(outcome.value) &&
        ["", node.dataset.scope].includes(scope.value) &&
        words.every((word) => text.includes(word));
      node.hidden = !fits || ++matches > limit;
    }
    byId("matches").textContent = `${matches} of ${lessons.length}`;
    byId("nothing").hidden = matches > 0;
    byId("more").hidden = matches <= limit;
  }

  function reveal(hash) {
    const at = lessons.findIndex(({ node }) => `#${node.id}` === hash);
    if (at < 0) return;
    if (lessons[at].node.hidden) {
      search.value = outcome.value = scope.value = "";
      limit = Math.max(limit, at + 1);
      show();
    }
    lessons[at].node.open = true;
  }

  byId("filters").addEventListener("input", () => {
    limit = PAGE;
    show();
  });
  byId("more").addEventListener("click", () => {
    limit *= 4;
    show();
  });
  for (const link of document.querySelectorAll(".repeats a")) link.addEventListener("click", () => reveal(link.hash));
  byId("filters").hidden = false;
  show();
  reveal(location.hash);
}

document.documentElement.classList.add("loading");
document.addEventListener("DOMContentLoaded", () => {
  document.documentElement.classList.remove("loading");
  setUpTheme();
  if (byId("filters")) setUpLessons();
});
