import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { blankPng, noisePng } from './support/images.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { composer, editorOf, inspectThemes, openFile, send } from './support/window.ts'

const FENCE = '```'

/** A server that nothing should ask. */
async function startOutsider() {
  const asked: string[] = []
  const server = createServer((request, response) => (asked.push(request.url!), response.end()))
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return { asked, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
}

test('formulas and diagrams are drawn offline, once each while they stream, and copy as their source', async ({
  launch,
}) => {
  const outsider = await startOutsider()
  const app = await launch()
  const { page, model } = app
  const log = page.getByRole('log')
  const loaded: string[] = []
  page.on('request', (request) => loaded.push(request.url()))
  model.script('It costs $5 and $6.')
  await send(page, 'How much?')
  await expect(log).toContainText('It costs $5 and $6.')
  expect(loaded.filter((url) => /katex|mermaid/i.test(url))).toEqual([])

  const flips = await log.evaluateHandle((element) => {
    const seen: string[] = []
    new MutationObserver((changes) => {
      for (const node of changes.flatMap(({ removedNodes }) => [...removedNodes]))
        if (node instanceof Element && node.matches('.katex, :has(.katex, img)')) seen.push(node.textContent)
      if (/\$x|\$\$|\\\(/.test(element.textContent)) seen.push(element.textContent)
    }).observe(element, { childList: true, characterData: true, subtree: true })
    return seen
  })
  const text = String.raw`设$x_1 > 0$，and \( y_1 = 2 \).

$$
\begin{aligned} a &= \Bigg( \frac{b}{c} \Bigg) \\
&= \biggl[ d \biggr] \label{one} \end{aligned}
$$

${FENCE}mermaid
graph LR
  Cart --> Pay[付款] --> Done["<img src='${outsider.url}/label'> Done"]
  click Cart "${outsider.url}/click"
${FENCE}

Bad: $\nosuch{a}$, and $\includegraphics{${outsider.url}/tex}$.

${FENCE}mermaid
graph LR; A[-->
${FENCE}`
  model.script({ text, chunkDelayMs: 15 })
  await send(page, 'Explain')
  await expect(log.getByText('This diagram could not be drawn')).toBeVisible()
  await expect(log).toContainText('Unclosed node label')
  await expect(log).toContainText('graph LR; A[-->')
  await expect(log.getByText(String.raw`$\nosuch{a}$`)).toHaveAttribute('title', /Undefined control sequence/)
  await expect(log.locator('.katex')).toHaveCount(3)
  expect(await flips.jsonValue()).toEqual([])
  const fonts = await page.evaluate(async () => [...(await document.fonts.ready)].map(({ status }) => status))
  expect(fonts).toContain('loaded')
  expect(fonts).not.toContain('error')

  const diagram = log.getByRole('img', { name: 'Diagram' })
  await expect(diagram).not.toHaveJSProperty('naturalWidth', 0)
  const light = (await diagram.getAttribute('src'))!
  expect(decodeURIComponent(light)).toContain('付款')
  await page.emulateMedia({ colorScheme: 'dark' })
  await expect(diagram).not.toHaveAttribute('src', light)
  await inspectThemes(app, 'reading-formulas')
  await diagram.click()
  await log.getByRole('button', { name: 'Show the source' }).click()
  await expect(log).toContainText('Cart --> Pay[付款]')

  async function pasted() {
    await page.keyboard.press('ControlOrMeta+C')
    await composer(page).fill('')
    await page.keyboard.press('ControlOrMeta+V')
    return composer(page)
  }
  await log.locator('[data-tex]').first().click()
  await expect(await pasted()).toHaveValue('$x_1 > 0$')
  await log.getByText('，and').selectText()
  await expect(await pasted()).toHaveValue(String.raw`设$x_1 > 0$，and \( y_1 = 2 \).`)
  expect(outsider.asked).toEqual([])
})

test('images follow their files, and only paths are links', async ({ launch }) => {
  const outsider = await startOutsider()
  const files = {
    'out/图 1.png': noisePng(120, 60),
    'src/a.ts': 'a\nb\nc\n',
    '文档/周报.md': '周',
    'my notes.txt': 'n',
  }
  const app = await launch({ files })
  const { page, model, cwd } = app
  const log = page.getByRole('log')
  model.script(
    calling('read', { path: 'out/图 1.png' }),
    `![Sales](out/图%201.png) ![Far](${outsider.url}/a.png)\n\n` +
      'See src/a.ts:3, e.g. with Node.js v1.2.3 and/or example.com. 我改了文档/周报.md里的字。`my notes.txt`, `周报.docx`, `console.log`.',
  )
  await send(page, 'Show me')
  const image = log.getByRole('img', { name: 'Sales' })
  await expect(image).toHaveJSProperty('naturalWidth', 120)
  await expect(log.getByRole('link', { name: 'Far' })).toBeVisible()
  await expect(log.locator('p', { hasText: 'See' }).getByRole('button')).toHaveText([
    'src/a.ts:3',
    '文档/周报.md',
    'my notes.txt',
    '周报.docx',
  ])
  await log.getByRole('button', { name: /Read.*图 1/ }).click()
  await expect(log.locator('[data-row=call] img')).toHaveJSProperty('naturalWidth', 120)
  await inspectThemes(app, 'reading-images')

  writeFiles(cwd, { 'out/图 1.png': blankPng(80, 60) })
  await expect(image).toHaveJSProperty('naturalWidth', 80)
  rmSync(join(cwd, 'out'), { recursive: true })
  await expect(log).toContainText('There is no image out/图 1.png.')
  await log.getByRole('button', { name: 'src/a.ts:3' }).click()
  await expect(editorOf(page, 'src/a.ts')).toBeFocused()
  await page.keyboard.type('here ')
  await expect(page.locator('.view-line', { hasText: 'here' })).toHaveText(/here.c/)
  expect(outsider.asked).toEqual([])
})

test('a Markdown preview shows its images, and follows links from its own folder', async ({ launch }) => {
  const outsider = await startOutsider()
  const filler = 'Words\nthat wrap.\n\n'.repeat(60)
  const app = await launch({
    files: {
      'docs/guide.md': `<p align="center"><img src="img/logo.png" width="40" alt="Logo" onload="document.title = 'ran'">
<img src="${outsider.url}/badge.svg" alt="Badge"></p><script>document.title = 'ran'</script><!-- unseen -->
<link rel="stylesheet" href="${outsider.url}/a.css">

[Again](#whats-new-1), [Install](../中文/安装.md#%E7%AC%AC%E4%BA%8C%E6%AD%A5配置), [Folder](img), [Bad](javascript:alert(1)), $a_1$

## What's new?\n\n${filler}## What's new?\n\n${filler}`,
      'docs/img/logo.png': noisePng(80, 80),
      '中文/安装.md': `![Top](/docs/img/logo.png)\n\n${filler}## 第二步：配置\n\n${filler}`,
    },
  })
  const { page } = app
  await expect(composer(page)).toBeFocused()
  await openFile(page, 'guide.md')
  await page.getByRole('radio', { name: 'Preview' }).click()
  const guide = page.getByRole('article', { name: 'docs/guide.md' })
  await expect(guide.getByRole('img', { name: 'Logo' })).toHaveJSProperty('width', 40)
  await expect(guide.getByRole('link')).toHaveText(['Badge', 'Again', 'Install', 'Folder'])
  await expect(guide.locator('.katex')).toBeVisible()
  await expect(guide).not.toContainText(/unseen|document\.title/)

  await guide.getByRole('link', { name: 'Folder' }).click()
  await expect(page.getByRole('treeitem', { name: 'img' })).toBeVisible()
  await guide.getByRole('link', { name: 'Again' }).click()
  await expect(guide.getByRole('heading').last()).toBeInViewport()
  await guide.getByRole('link', { name: 'Install' }).click()
  await expect(page.getByRole('img', { name: 'Top' })).toHaveJSProperty('naturalWidth', 80)
  await expect(page.getByRole('heading', { name: '第二步：配置' })).toBeInViewport()
  expect(await page.title()).not.toBe('ran')
  expect(outsider.asked).toEqual([])
})

test('equations are numbered in order @browser', async ({ launch }) => {
  const { page, model } = await launch()
  model.script(String.raw`$$\begin{equation} a \end{equation}$$ $$\begin{align} c \\ e \end{align}$$ and $$x$$`)
  await send(page, 'Number them')
  await expect(page.locator('[data-tex="$$x$$"]')).toHaveAttribute('data-resting')
  // The numbers are CSS counters, which only the layout has.
  const devtools = await page.context().newCDPSession(page)
  const { documents, strings } = await devtools.send('DOMSnapshot.captureSnapshot', { computedStyles: [] })
  const drawn = documents[0].layout.text.map((index) => strings[index] ?? '').join('')
  expect(drawn.match(/\(\d\)/g)).toEqual(['(1)', '(2)', '(3)'])
})
