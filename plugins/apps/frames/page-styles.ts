// Points a style sheet's `url()` and `@import` at the files that they name.
import { fileAddressOf, labelledUrlOfFile, loadFile, urlOfText } from './page-files.ts'

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
const URL_TOKEN = String.raw`url\(\s*(?:${STRING}|(?:[^)"'\\]|\\.)*)\s*\)`
/** Comments and other strings are matched so that nothing in them is taken for an address. */
const TOKENS = new RegExp(String.raw`/\*[^]*?\*/|@import\s*(${URL_TOKEN}|${STRING})|(${URL_TOKEN})|${STRING}`, 'gi')
/** Loads nothing. */
export const NOWHERE = 'data:,'

function unquoted(token: string): string {
  return token
    .replace(/^url\(\s*([^]*?)\s*\)$/i, '$1')
    .replace(/^(["'])([^]*)\1$/, '$2')
    .replaceAll(/\\(?:([\da-f]{1,6})\s?|(.))/gi, (_, hex?: string, plain?: string) =>
      hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : plain!,
    )
}

/** Loads the files that some CSS names. The result puts their addresses into that CSS, or into a later form of it. */
export async function loadFilesOfCss(
  css: string,
  base?: string,
  importers: string[] = [],
): Promise<(css: string) => string> {
  const replacements = new Map<string, string>()
  const loads = [...css.matchAll(TOKENS)].map(async ([token, sheet, file]) => {
    const address = fileAddressOf(unquoted(sheet ?? file ?? ''), base)
    if (!address) return
    const url = await (sheet ? urlOfSheet(address, importers) : labelledUrlOfFile(address)).catch(() => NOWHERE)
    replacements.set(token, `${sheet ? '@import ' : ''}url("${url}")`)
  })
  await Promise.all(loads)
  return (text) => text.replaceAll(TOKENS, (token) => replacements.get(token) ?? token)
}

export async function urlOfSheet(address: string, importers: string[] = []): Promise<string> {
  if (importers.includes(address)) return urlOfText('', 'text/css')
  const css = await (await loadFile(address)).text()
  const rewrite = await loadFilesOfCss(css, address, [...importers, address])
  return urlOfText(rewrite(css), 'text/css')
}
