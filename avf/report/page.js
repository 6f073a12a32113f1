// Fills each comparison of two methods from its data: see `Pairs` in page.py.
const number = (value) => (value === null ? "–" : value.toFixed(1).replace("-", "−"));
const negated = (value) => (value === null ? null : 0 - value);

function differences(pairs, first, second) {
  if (first < second) return pairs.differences[`${first} ${second}`];
  const reversed = pairs.differences[`${second} ${first}`] ?? [];
  return reversed.map(([value, low, high, clear]) => [...[value, high, low].map(negated), clear]);
}

for (const form of document.querySelectorAll(".pairs")) {
  const pairs = JSON.parse(form.querySelector("script").textContent);
  const menus = [...form.querySelectorAll("select")];
  const body = form.querySelector("tbody");

  function show() {
    const [first, second] = menus.map((menu) => menu.selectedIndex);
    form.querySelector("output").textContent =
      pairs.verdicts[`${first} ${second}`] ?? "Pick two different methods.";
    form.querySelectorAll("th.method").forEach((heading, side) => {
      heading.textContent = `${pairs.titles[menus[side].selectedIndex]} (%)`;
    });
    body.replaceChildren();
    differences(pairs, first, second).forEach(([value, low, high, clear], condition) => {
      const row = body.insertRow();
      const texts = [
        pairs.conditions[condition],
        number(value),
        `${number(low)} to ${number(high)}`,
        clear ? "yes" : "no",
        pairs.rates[first][condition],
        pairs.rates[second][condition],
      ];
      for (const text of texts) row.insertCell().textContent = text;
      row.cells[0].className = "text";
    });
  }

  form.addEventListener("change", show);
  window.addEventListener("pageshow", show); // by then, a browser has restored the menus
}

// For browsers in which the style sheet cannot unfold them on paper.
window.addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
