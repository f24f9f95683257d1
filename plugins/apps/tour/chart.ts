import type { Call } from './beats.ts'
import type { Lines } from './lines.ts'

/** In cents, as in the sample's test. */
export const TEA_PRICE = 350

/** The card, written as a model would write it. */
export function chartCall(lines: Lines): Call {
  const html = `<div style="height: 200px"><canvas id="plot" role="img" aria-label="${lines.chartTitle}"></canvas></div>
<p style="display: flex; flex-wrap: wrap; gap: 8px; align-items: center">
  <label for="teas">${lines.chartTeas}</label><input id="teas" type="range" min="2" max="10"><output id="count"></output>
  <button onclick="card.send('teas=' + teas.value)">${lines.chartAsk}</button>
</p>
<p id="answer" aria-live="polite"></p>
<script>
const datasets = [
  { label: '${lines.chartBug}', backgroundColor: '#e8874a', data: [] },
  { label: '${lines.chartFix}', backgroundColor: '#5b7fe0', data: [] },
]
const bars = new Chart(plot, { type: 'bar', data: { datasets }, options: { maintainAspectRatio: false } })
function draw() {
  const quantities = Array.from({ length: teas.value }, (_, index) => index + 1)
  bars.data.labels = quantities
  datasets[0].data = quantities.map(() => ${TEA_PRICE})
  datasets[1].data = quantities.map((quantity) => ${TEA_PRICE} * quantity)
  bars.update()
  count.value = teas.value
}
teas.value = card.state?.teas ?? 3
teas.oninput = () => { draw(); card.save({ teas: Number(teas.value) }) }
card.onData((data) => answer.textContent = data.answer)
draw()
</script>`
  return { name: 'card', args: { title: lines.chartTitle, html } }
}
