// The table of scores. Users' text only ever enters the page as text nodes.
"use strict";

const BATCH = 200;
const byId = (id) => document.getElementById(id);
const { digits, threshold, languages, runs } = JSON.parse(byId("data").textContent);
const body = byId("listing").tBodies[0];
const collator = new Intl.Collator("en");
const fixed = (number) => number.toFixed(digits);
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

let rows, shown, place;
let order = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function mark(className, from, to) {
  const made = element("span", className);
  made.style.left = `${place(from)}%`;
  if (to !== undefined) made.style.width = `${place(to) - place(from)}%`;
  return made;
}

function verdict(row) {
  const tone = { reached: "good", likely: "good", "test first": "open" }[row.verdict] ?? "poor";
  const percent = Math.min(Math.max(Math.round(100 * row.probability), 1), 99);
  const chance = row.kind === "measured" ? "" : ` ${percent}%`;
  return element("td", "", element("span", `grade ${tone}`, row.verdict), chance);
}

function tableRow(row) {
  const predicted = row.kind === "predicted";
  const track = element("div", "track", mark("dot", row.score));
  if (predicted) track.prepend(mark("span", row.lower, row.upper));
  if (threshold !== null) track.prepend(mark("line", threshold));
  return element(
    "tr",
    row.kind,
    element("td", "", row.name, " ", element("span", "soft", row.code === row.name ? "" : row.code)),
    element("td", "number score", fixed(row.score)),
    element("td", "", track),
    element("td", "number soft", predicted ? `${fixed(row.lower)} to ${fixed(row.upper)}` : ""),
    ...(threshold === null ? [] : [verdict(row)]),
    element("td", "soft", row.basis),
  );
}

// Rows are added as the reader scrolls, which keeps typing quick at thousands of languages.
function extend() {
  body.append(...shown.slice(body.rows.length, body.rows.length + BATCH).map(tableRow));
}

function compare(one, other) {
  const [a, b] = [one[order.column], other[order.column]];
  return order.sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

function refresh() {
  const words = plain(byId("search").value.trim());
  shown = rows.filter((row) => row.words.includes(words) && row.kind.startsWith(byId("kind").value));
  if (order) shown.sort(compare);
  body.replaceChildren();
  body.closest(".scrolls").scrollTop = 0;
  extend();
  const predicted = shown.filter((row) => row.kind === "predicted").length;
  const [all, guessed] = [shown.length, predicted].map((count) => count.toLocaleString("en"));
  byId("count").textContent = `${all} of ${rows.length.toLocaleString("en")} languages, ${guessed} predicted`;
}

function chooseRun() {
  const run = runs[byId("run").selectedIndex];
  rows = run.rows.map((row, number) => {
    const [name, code] = languages[number];
    return {
      name,
      code,
      words: plain(`${name} ${code}`),
      kind: "basis" in row ? "predicted" : "measured",
      basis: "measured",
      width: row.upper - row.lower || 0,
      chance: row.probability ?? Number(row.verdict === "reached"),
      ...row,
    };
  });
  const ends = rows.flatMap((row) => [row.lower ?? row.score, row.upper ?? row.score]);
  if (threshold !== null) ends.push(threshold);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  place = (value) => (100 * (value - low)) / (high - low || 1);
  const labels = [fixed(low), run.metric, fixed(high)].map((text) => element("span", "", text));
  byId("axis").replaceChildren(element("div", "", ...labels));
  refresh();
}

function sortBy(button) {
  const column = button.dataset.sort;
  const lowestBest = column === "score" && runs[byId("run").selectedIndex].higher === false;
  const first = lowestBest || typeof rows[0][column] === "string" ? 1 : -1;
  order = { column, sign: order?.column === column ? -order.sign : first };
  for (const heading of byId("listing").tHead.rows[0].cells) heading.ariaSort = null;
  button.parentElement.ariaSort = order.sign > 0 ? "ascending" : "descending";
  refresh();
}

byId("run").append(...runs.map((run) => new Option(run.title)));
byId("run").hidden = !runs[0].title;
byId("run").disabled = runs.length === 1;
byId("run").addEventListener("change", chooseRun);
byId("search").addEventListener("input", refresh);
byId("kind").addEventListener("change", refresh);
for (const button of document.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => sortBy(button));
}
body.closest(".scrolls").addEventListener("scroll", ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) extend();
});
window.addEventListener("beforeprint", () => {
  while (body.rows.length < shown.length) extend();
});
chooseRun();
