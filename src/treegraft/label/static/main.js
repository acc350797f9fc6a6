// Show each view, and tie the buttons and keys to their actions.
"use strict";

function advice() {
  if (view.isDocument) return view.problem || "Click a block or select a phrase to give it another element.";
  if (!view.tree.children.length) return "Click a value on the page, or select a part of one, and name its field.";
  return view.problem || "Mark more fields, or click a wrong mark. When all is right, accept the page.";
}

async function show(next) {
  const isOtherPage = view?.page !== next.page;
  view = next;
  if (view.commands) {
    $("command").textContent = view.commands[0];
    return $("end").showModal();
  }
  if (isOtherPage) await Promise.all([loadPage(), showData(false)]);
  if (isOtherPage && !$("plain").checked && isBlank()) {
    $("plain").checked = true;
    await loadPage();
  }
  const items = itemsOf(view.tree);
  drawMarks(items);
  (view.isDocument ? drawXml : drawTable)(items);
  if (isOtherPage) {
    $("result").scrollTop = 0;
    showContent();
    reveal(view.tree, frame.contentDocument);
  }
  const group = (label, entries, flag) => {
    const option = ({ name, isCurrent }, number) => make("option", { selected: isCurrent, order: { flag, number } }, name);
    return make("optgroup", { label }, entries.map(option));
  };
  $("pages").replaceChildren(group("Examples", view.examples, true), group("Other pages", view.pages, false));
  $("progress").textContent = view.progress;
  [$("undo").disabled, $("redo").disabled, $("accept").disabled] = [!view.canUndo, !view.canRedo, Boolean(view.problem)];
  $("list").checked = view.isList;
  $("list-switch").hidden = view.isDocument || !view.isOpen || view.record.length !== 2;
  say(view.note || advice());
}

const mayLeave = () => !view.canUndo || confirm("This page has changes that you have not accepted. Leave them?");

$("undo").onclick = () => change("undo");
$("redo").onclick = () => change("redo");
$("accept").onclick = () => change("accept");
$("next").onclick = () => mayLeave() && change("next");
$("finish").onclick = () => mayLeave() && change("finish");
$("pages").onchange = () => {
  $("pages").blur();
  return mayLeave() ? change("open", $("pages").selectedOptions[0].order) : ask("view");
};
$("list").onchange = () => change("switch", { flag: $("list").checked });
$("plain").onchange = () => loadPage().then(() => ask("view"));
$("show-result").onclick = () => showData(false);
$("show-data").onclick = () => showData($("data").hidden);
$("filter").oninput = drawData;
$("end").oncancel = (event) => event.preventDefault();

const KEYS = { z: "undo", Z: "redo", y: "redo", s: "next", a: "accept", f: "finish", d: "show-data" };

// In a menu, a key chooses only while nothing has been typed.
function pressed(event) {
  const isTyping = event.target.matches("#value, #filter") || (event.target.id === "name" && event.target.value);
  const hasModifier = event.altKey || ((event.ctrlKey || event.metaKey) && !"zZy".includes(event.key));
  if (event.key === "Escape") return closeMenu();
  if (isTyping || hasModifier || $("end").open || document.body.classList.contains("busy")) return;
  const act = $("menu").hidden ? KEYS[event.key] && (() => $(KEYS[event.key]).click()) : menuKeys[event.key];
  if (act && !event.repeat) {
    event.preventDefault();
    act();
  }
}

document.addEventListener("keydown", pressed);
document.addEventListener("mousedown", (event) => event.target.closest("#menu") || closeMenu());
ask("view");
