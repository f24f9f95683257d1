// The small project in the manual's pictures, and what the scripted model writes for it.
export const SHOP = {
  'package.json': '{\n  "name": "tea-shop",\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n',
  'README.md': '# Tea shop\n',
  'sales.csv': 'tea,last week,this week\nLongjing,128,150\nOolong,194,211\nPu-erh,86,97\nJasmine,142,160\n',
  'src/cart.js': `const SHIPPING = 500
const FREE_FROM = 5000

export function subtotal(items) {
  let cents = 0
  for (const item of items) {
    cents += item.price
  }
  return cents
}

export function shipping(items) {
  return subtotal(items) >= FREE_FROM ? 0 : SHIPPING
}

export function total(items) {
  return subtotal(items) + shipping(items)
}
`,
  'test/cart.test.js': `import assert from 'node:assert'
import test from 'node:test'
import { total } from '../src/cart.js'

test('three teas cost three times the price', () => {
  assert.equal(total([{ price: 350, quantity: 3 }]), 1550)
})
`,
}

/** Gives the first text in English pictures, and the second in Chinese ones. */
export type Say = (english: string, chinese: string) => string

const teas = (say: Say): string[] => say('Longjing,Oolong,Pu-erh,Jasmine', '龙井,乌龙,普洱,茉莉').split(',')

export function slides(say: Say): string {
  const sold = ['128 | 150', '194 | 211', '86 | 97', '142 | 160']
  return [
    say('## Every tea sold more than last week', '## 每种茶都比上周卖得多'),
    '```chart\ntype: column',
    say('title: Tins sold\n| Tea | Last week | This week |', 'title: 销量（罐）\n| 茶 | 上周 | 本周 |'),
    '|---|---|---|',
    ...teas(say).map((tea, at) => `| ${tea} | ${sold[at]} |`),
    '```',
    say('## The week in figures', '## 本周数据'),
    say(
      '- **618** Tins sold\n- **12.4%** Growth\n- **211** Oolong',
      '- **618** 总销量\n- **12.4%** 环比增长\n- **211** 乌龙',
    ),
  ].join('\n')
}

export function salesCard(say: Say): string {
  const datasets = [
    { label: say('Last week', '上周'), data: [128, 194, 86, 142] },
    { label: say('This week', '本周'), data: [150, 211, 97, 160] },
  ]
  const chart = { type: 'bar', data: { labels: teas(say), datasets }, options: { animation: false, aspectRatio: 2.6 } }
  return `<canvas id="sales"></canvas>
    <p><label>${say('Weeks of stock', '备货周数')} <input id="weeks" type="number" value="2"></label>
    <button onclick="card.send('Order for ' + weeks.value + ' weeks')">${say('Draft the order', '起草订单')}</button></p>
    <script>new Chart(sales, ${JSON.stringify(chart)})</script>`
}
