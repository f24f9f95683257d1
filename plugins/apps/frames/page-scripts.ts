// The policy blocks a page's own script elements. Made again from here, they run.
import { report } from './page-channel.ts'
import { fileAddressOf, loadFile, LoadError, noNetwork } from './page-files.ts'
import { addImportMap } from './page-import-map.ts'
import { classicScript, fileModule, inlineModule, link, type Module, withImports } from './page-modules.ts'
import type { PageStart } from './wire.ts'

const BUNDLED = /chart(\.umd|\.min)*(\.js|@)|mermaid/i

function run(text: string, before?: HTMLScriptElement): void {
  const script = Object.assign(document.createElement('script'), { text })
  // A bundle finds its other files by `document.currentScript.src`.
  Object.defineProperty(script, 'src', { value: fileAddressOf(before?.getAttribute('src') ?? '') ?? '' })
  if (before?.isConnected) before.replaceWith(script)
  else document.head.appendChild(script).remove()
}

function runModule({ url }: Module): Promise<unknown> {
  const script = Object.assign(document.createElement('script'), { type: 'module', src: url, async: false })
  return new Promise((resolve) => {
    script.onload = resolve
    script.onerror = () => resolve(report('A module could not be run.'))
    document.head.append(script)
  })
}

/** The text of a classic script, or a module with all that it imports. */
async function codeOf(script: HTMLScriptElement, inline: string): Promise<string | Module | undefined> {
  const src = script.getAttribute('src')
  const isModule = script.type === 'module'
  if (!src) return isModule ? withImports(inlineModule(inline)) : classicScript(inline)
  const address = fileAddressOf(src)
  if (!address) return void (BUNDLED.test(src) || report(noNetwork(src)))
  return isModule
    ? withImports(await fileModule(address))
    : classicScript(await (await loadFile(address)).text(), address)
}

function onFailure(error: unknown): undefined {
  if (!(error instanceof LoadError)) report(String(error))
}

/** In the order in which a browser would. */
export async function runScripts({ html, libraries }: PageStart, onLibraries: () => void): Promise<void> {
  const all = [...document.querySelectorAll('script')]
  for (const { type, text } of all) {
    try {
      if (type === 'importmap') addImportMap(text)
    } catch (error) {
      report(`The import map cannot be read. ${String(error)}`)
    }
  }

  const source = html.replaceAll('\r\n', '\n')
  let from = 0
  const loads = all
    .filter(({ type, noModule }) => /^(|module|\w+\/javascript)$/.test(type) && !noModule)
    .map(async (script) => {
      // Padded, so that an error gives the line in the card's own source.
      from = Math.max(source.indexOf(script.text, from), from)
      const code = await codeOf(script, source.slice(0, from).replaceAll(/[^\n]/g, '') + script.text).catch(onFailure)
      return { script, code, isLate: typeof code === 'object' || (script.defer && script.hasAttribute('src')) }
    })
  const scripts = await Promise.all(loads)
  link(scripts.flatMap(({ code }) => (typeof code === 'object' ? code : [])))

  for (const library of libraries) run(library)
  onLibraries()
  for (const { script, code } of scripts.toSorted((a, b) => Number(a.isLate) - Number(b.isLate))) {
    if (typeof code === 'string') run(code, script)
    else if (code) await runModule(code)
  }
  // As in a page that is parsed, what they queued comes first.
  await new Promise((resolve) => setTimeout(resolve))
}
