// What stands beside the page: its records as a table, or its XML, and its embedded data.
"use strict";

const pointOf = (event) => ({ x: event.clientX, y: event.clientY });

function valueElement(value) {
  const element = tinted(make("span", { className: "value", title: value.text }, value.text), hueOf(value));
  value.shown.push(element);
  element.onmouseenter = () => $("menu").hidden && light(value);
  element.onclick = (event) => {
    reveal(value, frame.contentDocument);
    if (view.isDocument) elementMenu(pointOf(event), value.parent);
    else markMenu(pointOf(event), value);
  };
  return element;
}

function drawTable(items) {
  const isInside = (path) => samePath(path.slice(0, view.record.length), view.record);
  const records = items.filter((item) => samePath(item.path, view.record));
  const used = (field) => items.some((item) => samePath(item.path, field.path));
  const heading = (field) => {
    const remove = make("button", { className: "remove", title: `Remove every ${field.label} from this page` }, "×");
    remove.onclick = () => ask("remove_field", { path: field.path });
    return tinted(make("th", {}, field.label, used(field) && remove), hueOf(field));
  };
  // A value outside the record is that of the nearest element around it that has one.
  const cell = (holder, field) => {
    const own = valuesOf(holder).filter((value) => samePath(value.path, field.path));
    const isAround = !isInside(field.path) && !samePath(field.path.slice(0, holder.path.length), holder.path);
    return isAround && holder.parent ? cell(holder.parent, field) : make("td", {}, own.map(valueElement));
  };
  const isPageWide = (field) => !view.isList || field.path[1] !== view.record[1];
  const own = view.fields.filter(isPageWide), columns = view.fields.filter((field) => !isPageWide(field));
  const rows = records.map((record, number) => {
    const reject = make("button", { className: "remove", title: "Reject this record" }, "×");
    reject.onclick = () => ask("remove", { address: record.address });
    const count = make("td", { className: "count" }, String(number + 1), reject);
    count.onmouseenter = () => light(record);
    return make("tr", { className: record.isGiven ? "given" : "" }, count, columns.map((field) => cell(record, field)));
  });
  $("show-result").textContent = `${records.length} record${records.length === 1 ? "" : "s"}`;
  $("result").replaceChildren(
    make("table", { id: "own" }, own.map((field) => make("tr", {}, heading(field), cell(view.tree, field)))),
    make("table", { id: "records" }, columns.length && make("tr", {}, make("th"), columns.map(heading)), view.isList && rows),
  );
}

function drawXml() {
  const draw = (item, isInline) => {
    if (!item.children) return item.text.trim() ? valueElement(item) : item.text;
    const name = localName(item.name), isAttribute = (child) => child.name.startsWith("@");
    const attributes = item.children.filter(isAttribute).map((each) => ` ${localName(each.name.slice(1))}="${each.text}"`);
    const content = item.children.filter((child) => !isAttribute(child));
    const holdsText = isInline || content.some((child) => !child.children && child.text.trim());
    const tag = (text) => {
      const element = make("span", { className: "tag" }, text);
      element.onmouseenter = () => $("menu").hidden && light(item);
      element.onclick = (event) => {
        reveal(item, frame.contentDocument);
        elementMenu(pointOf(event), item);
      };
      return element;
    };
    const inside = content.map((child) => draw(child, holdsText));
    return make(isInline ? "span" : "div", {}, tag(`<${name}${attributes.join("")}>`), inside, tag(`</${name}>`));
  };
  $("show-result").textContent = "XML";
  $("result").replaceChildren(make("div", { id: "xml" }, draw(view.tree, false)));
}

let data = [];
function drawData() {
  const wanted = $("filter").value.toLowerCase();
  const rows = data.map(([key, text], datum) => {
    if (!`${key} ${text}`.toLowerCase().includes(wanted)) return null;
    const row = make("tr", {}, make("th", { title: key }, key), make("td", {}, text.slice(0, 300)));
    row.onclick = (event) => view.isDocument || fieldMenu(pointOf(event), { datum });
    return row;
  });
  $("data-rows").replaceChildren(...rows.filter(Boolean));
}

async function showData(isShown) {
  if (isShown) {
    data = (await ask("data"))?.data ?? [];
    drawData();
  }
  [$("data").hidden, $("result").hidden] = [!isShown, isShown];
  $("show-data").classList.toggle("on", isShown);
  $("show-result").classList.toggle("on", !isShown);
}
