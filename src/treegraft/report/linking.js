// Pointing at a value lights it in both panes and explains it. Pointing at a tag lights all that is in it.
"use strict";

const numbers = (list) => list.split(" ").filter(Boolean).map(Number);
const spansOf = [];
for (const span of document.querySelectorAll("[data-values]")) {
  for (const value of numbers(span.dataset.values)) (spansOf[value] ??= []).push(span);
}
let lit = [];
let held = null;
let explained = document.querySelector("#why > div:not([hidden])");

function light(values, source) {
  for (const span of lit) span.classList.remove("lit");
  lit = values.flatMap((value) => spansOf[value] ?? []);
  for (const span of lit) span.classList.add("lit");
  for (const pane of document.querySelectorAll(".pane")) {
    if (!pane.contains(source)) reveal(pane, lit.find((span) => pane.contains(span)));
  }
}

function reveal(pane, span) {
  if (!span) return;
  const frame = pane.getBoundingClientRect();
  const box = span.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) pane.scrollTop += box.top - frame.top - frame.height / 3;
}

function point(span) {
  if (span.dataset.values) {
    const values = numbers(span.dataset.values);
    explained.hidden = true;
    explained = document.getElementById(`why-${values[0]}`);
    explained.hidden = false;
    light(values, span);
  } else if (span.dataset.within) {
    const [first, last] = numbers(span.dataset.within);
    light(Array.from({ length: last - first + 1 }, (_, offset) => first + offset), span);
  }
}

document.addEventListener("mouseover", (event) => held || point(event.target));
document.addEventListener("click", (event) => {
  if (!event.target.closest(".pane")) return;
  held = event.target.dataset.values && event.target !== held ? event.target : null;
  point(event.target);
});
if (explained) light([Number(explained.id.slice("why-".length))], null);
