// Loaded with the first formula.
import katex from 'katex'
import 'katex/contrib/mhchem'
import 'katex/dist/katex.min.css'
import { type Tex, withPercentSigns } from './markdown-formulas.ts'

/** In ems. A rule or a space may be no larger. */
const MAX_SIZE = 20
/** Commands of LaTeX documents that KaTeX lacks. */
const MACROS = { '\\label': '\\@firstoftwo{}{#1}', '\\eqref': '(\\text{#1})', '\\mbox': '\\text{#1}' }

function refuse({ command }: { command: string }): never {
  throw new Error(`${command} is not allowed in a formula.`)
}

/** Throws if the TeX is wrong. So does a command that links, loads or sets HTML. */
export function typeset({ tex, display }: Tex, element: HTMLElement): void {
  katex.render(withPercentSigns(tex), element, {
    displayMode: display,
    output: 'html',
    strict: 'ignore',
    trust: refuse,
    maxSize: MAX_SIZE,
    macros: { ...MACROS },
  })
}

function formulaAround(node: Node): Element | undefined {
  return (node instanceof Element ? node : node.parentElement)?.closest('[data-tex]') ?? undefined
}

/** Copies a selection with each formula in it as its source. */
function copySources(event: ClipboardEvent): void {
  const selection = getSelection()
  if (event.defaultPrevented || !selection || selection.isCollapsed) return
  const range = selection.getRangeAt(0).cloneRange()
  const [first, last] = [formulaAround(range.startContainer), formulaAround(range.endContainer)]
  if (first) range.setStartBefore(first)
  if (last) range.setEndAfter(last)
  const copy = document.createElement('div')
  copy.append(range.cloneContents())
  const formulas = copy.querySelectorAll<HTMLElement>('[data-tex]')
  if (formulas.length === 0) return
  for (const formula of formulas) {
    formula.textContent = formula.dataset.tex!
    formula.className = ''
    formula.style.whiteSpace = 'pre'
    if (formula.dataset.display) formula.style.display = 'block'
  }
  // Only text that is laid out has the line breaks of its paragraphs and lists.
  document.body.append(copy)
  event.clipboardData?.setData('text/plain', copy.innerText.trim())
  event.clipboardData?.setData('text/html', copy.innerHTML)
  copy.remove()
  event.preventDefault()
}

document.addEventListener('copy', copySources)
