// The table of scores. Users' text only ever enters the page as text nodes.
"use strict";

const BATCH = 200;
const MOST_PRINTED = 2000;
const TONES = ["good", "open", "poor"];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { threshold, verdicts, columns } = data;
const body = byId("listing").tBodies[0];
const collator = new Intl.Collator("en");
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();

const tasks = new Map(data.tasks);
const choices = {
  model: [...new Set(data.runs.map(([model]) => model))],
  task: [...new Set(data.runs.map(([, task]) => task))],
};
const varied = Object.keys(choices).filter((what) => choices[what].length > 1);
const severalMixes = new Set(data.runs.map(([, , mix]) => mix)).size > 1;
const runs = data.runs.map(([model, task, mix]) => {
  const run = { model, task, mix };
  return { ...run, words: plain(varied.map((what) => run[what]).join(" ")) };
});
const languages = data.languages.map(([name, code, tags, names]) => {
  const called = [name, code, ...names].map(plain);
  return { name, code, exact: new Set([...called, ...tags.map(plain)]), words: called.join("|") };
});

// A language's rows stand together: task by task, and the best model first.
const rows = languages.flatMap((language, place) =>
  runs
    .map((run, number) => {
      const at = (column) => columns[column]?.[number * languages.length + place];
      return {
        language,
        run,
        name: language.name,
        model: run.model,
        task: run.task,
        kind: at("measured") ? "measured" : "predicted",
        score: at("score"),
        merit: at("score") * tasks.get(run.task).sign,
        lower: at("lower"),
        upper: at("upper"),
        width: at("upper") - at("lower"),
        probability: at("probability"),
        verdict: verdicts[at("verdict")],
        basis: data.bases[at("basis")],
      };
    })
    .sort((a, b) => (a.task === b.task ? b.merit - a.merit : collator.compare(a.task, b.task))),
);

let shown = [];
let order = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function track(row) {
  const { low, high } = tasks.get(row.task);
  const place = (value) => (100 * (value - low)) / (high - low || 1);
  const mark = (className, from, to = null) => {
    const made = element("span", className);
    made.style.left = `${place(from)}%`;
    if (to !== null) made.style.width = `${place(to) - place(from)}%`;
    return made;
  };
  const made = element("div", "track", mark("dot", row.score));
  if (row.kind === "predicted") made.prepend(mark("span", row.lower, row.upper));
  if (threshold !== null) made.prepend(mark("line", threshold));
  return made;
}

function verdict(row) {
  const percent = Math.min(Math.max(Math.round(100 * row.probability), 1), 99);
  const chance = row.probability !== null && row.width > 0 ? ` ${percent}%` : "";
  const tone = TONES[verdicts.indexOf(row.verdict)];
  return element("td", "verdict", element("span", `grade ${tone}`, row.verdict), chance);
}

function tableRow(row) {
  const fixed = (number) => number.toFixed(tasks.get(row.task).digits);
  const { name, code } = row.language;
  const mix = severalMixes ? `; fine-tuned on ${row.run.mix.replaceAll(",", ", ")}` : "";
  return element(
    "tr",
    row.kind,
    element("td", "name", name, " ", element("span", "soft", code === name ? "" : code)),
    ...varied.map((what) => element("td", `run ${what}`, row[what])),
    element("td", "number score", fixed(row.score)),
    ...(threshold === null ? [] : [verdict(row)]),
    element("td", "", track(row)),
    element("td", "number soft", row.width > 0 ? `${fixed(row.lower)} to ${fixed(row.upper)}` : ""),
    element("td", "soft", row.basis + mix),
  );
}

// Rows are added as the reader scrolls, which keeps typing quick at thousands of languages.
function extend() {
  body.append(...shown.slice(body.rows.length, body.rows.length + BATCH).map(tableRow));
}

// A whole spelling finds that language alone, so `yo` is Yoruba and not every name with a "yo".
function matcher(phrase) {
  const exact = languages.filter((language) => language.exact.has(phrase));
  const found = new Set(exact.length ? exact : languages.filter(({ words }) => words.includes(phrase)));
  const needle = exact.length ? ` ${phrase} ` : phrase;
  const named = new Set(runs.filter(({ words }) => ` ${words} `.includes(needle)));
  return found.size + named.size ? (row) => found.has(row.language) || named.has(row.run) : null;
}

// The query is cut into the longest phrases that find something, and a row must fit them all.
function matchers(words) {
  for (let count = words.length; count > 0; count--) {
    const fits = matcher(plain(words.slice(0, count).join(" ")));
    if (fits) return [fits, ...matchers(words.slice(count))];
  }
  if (!words.length) return [];
  // A region that the table does not tell apart, as in `de-CH`, still finds the language.
  const code = words[0].match(/^([a-z]{2,3})[-_]\w+$/i)?.[1].toLowerCase();
  return [(row) => row.language.exact.has(code), ...matchers(words.slice(1))];
}

function compare(one, other) {
  const [a, b] = [one[order.column], other[order.column]];
  return order.sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

// All that is shown follows from the controls, whatever the browser has put back into them.
function refresh() {
  const tests = matchers(byId("search").value.split(/\s+/).filter(plain));
  for (const [what, names] of Object.entries(choices)) {
    const chosen = byId(what).selectedIndex;
    if (chosen > 0) tests.push((row) => row[what] === names[chosen - 1]);
  }
  const kind = byId("kind").value;
  if (kind) tests.push((row) => row.kind === kind || row.verdict === kind);
  shown = rows.filter((row) => tests.every((fits) => fits(row)));
  if (order) shown.sort(compare);
  body.replaceChildren();
  body.closest(".scrolls").scrollTop = 0;
  extend();

  const axes = [...new Set(shown.map((row) => row.task))].map((task) => {
    const { low, high, digits, metric } = tasks.get(task);
    return [low.toFixed(digits), metric, high.toFixed(digits)];
  });
  const labels = new Set(axes.map(String)).size > 1 ? ["each on its task's scale"] : (axes[0] ?? []);
  byId("axis").replaceChildren(element("div", "", ...labels.map((text) => element("span", "", text))));
  const count = (test) => shown.filter(test).length.toLocaleString("en");
  const parts = [`${count(Boolean)} of ${rows.length.toLocaleString("en")} scores`];
  for (const words of ["predicted", ...(threshold === null ? [] : verdicts)]) {
    parts.push(`${count((row) => row.kind === words || row.verdict === words)} ${words}`);
  }
  byId("count").textContent = parts.join(" · ");
}

function sortBy(button) {
  const column = button?.dataset.sort;
  const first = typeof rows[0][column] === "string" ? 1 : -1;
  order = button && { column, sign: order?.column === column ? -order.sign : first };
  for (const heading of byId("listing").tHead.rows[0].cells) heading.ariaSort = null;
  if (button) {
    const sign = column === "merit" ? tasks.get((shown[0] ?? rows[0]).task).sign : 1;
    button.parentElement.ariaSort = order.sign * sign > 0 ? "ascending" : "descending";
  }
  refresh();
}

function compareModels(event) {
  const { language, task } = event.currentTarget.dataset;
  byId("search").value = language;
  byId("model").selectedIndex = byId("kind").selectedIndex = 0;
  byId("task").selectedIndex = choices.task.indexOf(task) + 1;
  sortBy(null);
}

document.querySelector(".controls").addEventListener("input", refresh);
for (const button of document.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => sortBy(button));
}
for (const link of document.querySelectorAll("[data-language]")) {
  link.addEventListener("click", compareModels);
}
body.closest(".scrolls").addEventListener("scroll", ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) extend();
});
window.addEventListener("beforeprint", () => {
  while (body.rows.length < Math.min(shown.length, MOST_PRINTED)) extend();
  if (shown.length > body.rows.length) byId("count").append(` · the first ${body.rows.length} are printed`);
});
window.addEventListener("afterprint", refresh);
for (const box of document.querySelectorAll(".sideways")) {
  new ResizeObserver(() => box.classList.toggle("overflows", box.scrollWidth > box.clientWidth)).observe(box);
}
window.addEventListener("pageshow", refresh);
refresh();
