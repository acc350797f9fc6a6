// The menus that a click opens. Each choice has a key, and typing narrows them.
"use strict";

let menuKeys = {};

function closeMenu() {
  $("menu").hidden = true;
  menuKeys = {};
  document.activeElement?.closest("#menu") && document.activeElement.blur();
  light(null);
}

function openMenu({ x, y }, ...content) {
  const menu = $("menu");
  menu.replaceChildren(...content.flat().filter(Boolean));
  menu.hidden = false;
  const fitsBelow = y + 18 + menu.offsetHeight < innerHeight;
  menu.style.left = `${Math.max(8, Math.min(x - 24, innerWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${fitsBelow ? y + 18 : Math.max(8, y - 18 - menu.offsetHeight)}px`;
  (menu.querySelector("#name") ?? menu.querySelector("button"))?.focus();
}

function choice(label, key, act) {
  if (key) menuKeys[key] = act;
  return make("button", { onclick: act }, label, key && make("kbd", {}, key === "Delete" ? "Del" : key));
}

function change(action, order) {
  closeMenu();
  frame.contentDocument.getSelection().removeAllRanges();
  return ask(action, order);
}

// A box to type a name in, and the choices that it leaves. Enter takes the name typed, or else the first.
function chooser(placeholder, choices, create) {
  const input = make("input", { id: "name", placeholder, autocomplete: "off", spellcheck: false });
  const buttons = choices.map(({ label, hue, act }, at) => {
    const button = choice(label, at < 9 && String(at + 1), act);
    return hue === undefined ? button : tinted(Object.assign(button, { className: "field" }), hue);
  });
  const typed = () => input.value.trim().toLowerCase();
  input.oninput = () => buttons.forEach((button, at) => (button.hidden = !choices[at].label.toLowerCase().includes(typed())));
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || !typed()) return;
    const exact = choices.find(({ label }) => label.toLowerCase() === typed());
    if (exact || !create) (exact ?? choices[buttons.findIndex((button) => !button.hidden)])?.act();
    else create(input.value);
  };
  return [input, make("div", { className: "choices" }, buttons)];
}

function removals(value) {
  const record = view.isList && recordOf(value);
  return make(
    "div",
    { className: "choices apart" },
    choice(`Remove this ${fieldOf(value)?.label ?? "mark"}`, "Delete", () => change("remove", { address: value.address })),
    record && choice("Reject the record", "-", () => change("remove", { address: record.address })),
  );
}

function markMenu(point, value) {
  closeMenu();
  openMenu(point, removals(value));
  light(value);
}

async function fieldMenu(point, click, mark) {
  closeMenu();
  const offers = (await ask("offers", click))?.offers;
  if (!offers?.length) return;
  const order = { ...click };
  const value = make("input", { id: "value", value: offers[0].text, ariaLabel: "The value", spellcheck: false });
  value.oninput = () => Object.assign(order, { text: value.value, offer: order.offer ?? 0 });
  const kinds = offers.map(({ kind, text }, offer) => {
    const button = make("button", { className: offer ? "kind" : "kind on", title: text }, kind);
    button.onclick = () => {
      kinds.forEach((each) => each.classList.toggle("on", each === button));
      Object.assign(order, { offer, text: "" });
      value.value = text;
      $("name").focus();
    };
    return button;
  });
  const send = async (field, label) => {
    if (!(await change("mark", { ...order, ...field }))?.isOccupied) return;
    const how = (text, key, how) => choice(text, key, () => send({ ...field, how }));
    openMenu(
      point,
      make("p", {}, `The nearest record has its ${label} already.`),
      make(
        "div",
        { className: "choices" },
        how("Move it here", "1", "move"),
        view.isOpen && how("Add another", "2", "add"),
        view.isList && how("Start a record", "3", "new"),
      ),
    );
  };
  const fields = view.fields.map((field) => ({ ...field, hue: hueOf(field), act: () => send({ path: field.path }, field.label) }));
  const prompt = view.isOpen ? "Name the field, and press Enter" : "Choose a field";
  openMenu(
    point,
    value,
    kinds.length > 1 && make("div", { className: "choices" }, make("span", { className: "quiet" }, "take as"), kinds),
    chooser(prompt, fields, view.isOpen && ((name) => send({ name }, name))),
    mark && removals(mark),
  );
  light(mark);
}

// For an element, or with none for a phrase.
async function elementMenu(point, element, click) {
  closeMenu();
  if (element ? !element.parent : click.start >= click.end) return;
  const order = element ? { address: element.address } : click;
  const answer = await ask("elements", order);
  if (!answer) return;
  const all = make("input", { id: "alike", type: "checkbox", checked: true });
  const names = answer.names.map((name) => ({ label: name, act: () => change("retag", { ...order, name, flag: all.checked }) }));
  const trail = [];
  for (let each = element; each?.parent; each = each.parent) {
    const onclick = () => elementMenu(point, each);
    trail.unshift(make("button", { className: each === element ? "kind on" : "kind", onclick }, localName(each.name)));
  }
  openMenu(
    point,
    element && make("div", { className: "choices" }, trail.slice(-5)),
    names.length ? chooser("Choose an element", names) : make("p", {}, "The schema allows no other element here."),
    answer.nAlike && make("label", {}, all, ` and ${answer.nAlike} more like it`),
  );
  light(element);
}
