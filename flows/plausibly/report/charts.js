// The spread of certainty, and the models' accuracies.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

{
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(`--${name.replace(" ", "-")}`);

  // Plotly reads some HTML in its texts.
  const asText = (text) => text.replace(/[&<>%]/g, (mark) => `&#${mark.charCodeAt(0)};`);

  const draw = (element, traces, { xaxis, yaxis, ...layout }) => {
    const axis = {
      fixedrange: true,
      automargin: true,
      zeroline: false,
      gridcolor: colour("line"),
      ticklabelstandoff: 6,
    };
    element.style.height = `${layout.height}px`;
    Plotly.react(
      element,
      traces,
      {
        font: { family: style.fontFamily, size: 13, color: colour("quiet") },
        margin: { t: 8, r: 24, b: 8, l: 8 },
        showlegend: true,
        legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
        xaxis: { ...axis, tickformat: ".0%", ...xaxis },
        yaxis: { ...axis, ...yaxis },
        ...layout,
      },
      { displayModeBar: false, responsive: true },
    );
  };

  const drawSpread = (element) => {
    const kind = element.dataset.spread;
    const bands = data.spread.filter((band) => band.kind === kind);
    const traces = ["clear", "in doubt", "read once"].flatMap((standing) => {
      const its = bands.filter((band) => band.standing === standing);
      const trace = {
        type: "bar",
        name: standing === "read once" ? "one reader only" : standing,
        x: its.map(({ band }) => (band + 0.5) / 20),
        y: its.map(({ n }) => n),
        width: 0.045,
        marker: { color: colour(standing) },
        customdata: its.map(({ band }) => `${5 * band}% to ${5 * band + 5}%`),
        hovertemplate: `%{y:,} ${kind} from %{customdata}<extra></extra>`,
      };
      return its.length ? [trace] : [];
    });
    const most = Math.max(...bands.map(({ n }) => n));
    draw(element, traces, {
      height: 240,
      barmode: "stack",
      xaxis: { range: [0, 1.005], dtick: 0.2, showgrid: false },
      yaxis: { tickformat: ",d", dtick: most < 6 ? 1 : undefined },
    });
  };

  const drawModels = (k) => {
    const models = data.models.filter((model) => model.k === k);
    const places = models.map((_, place) => place);
    // Versions of a model often differ only at the end of their names.
    const half = innerWidth < 620 ? 7 : 20;
    const short = ([...name]) =>
      (name.length > 2 * half ? [...name.slice(0, half), "…", ...name.slice(-half)] : name).join("");
    const accuracy = {
      name: "accuracy",
      x: models.map((model) => model.accuracy),
      marker: { color: colour("clear"), size: 11 },
      error_x: {
        array: models.map((model) => model.high - model.accuracy),
        arrayminus: models.map((model) => model.accuracy - model.low),
        color: colour("clear"),
        width: 5,
      },
    };
    const naive = {
      name: "naive",
      x: models.map((model) => model.naive_accuracy),
      marker: { color: colour("quiet"), size: 10, symbol: "diamond-open" },
    };
    const points = { mode: "markers", y: places, hovertemplate: "%{x:.1%}", cliponaxis: false };
    draw(document.getElementById("accuracies"), [accuracy, naive].map((t) => ({ ...points, ...t })), {
      height: 80 + 36 * models.length,
      xaxis: { tickformat: ".1~%" },
      yaxis: {
        tickvals: places,
        ticktext: models.map(({ model }) => asText(short(model))),
        range: [models.length - 0.5, -0.5],
      },
    });
    for (const button of document.querySelectorAll("button[data-k]")) {
      button.ariaPressed = button.dataset.k == k;
      button.onclick = () => drawModels(Number(button.dataset.k));
    }
    for (const rows of document.querySelectorAll("tbody[data-k]")) rows.hidden = rows.dataset.k != k;
  };

  document.querySelectorAll("[data-spread]").forEach(drawSpread);
  if (data.models.length) drawModels(1);
}
