// Marks the matches in the rows that are drawn, without touching their elements.
import type { Disposer } from '#sdk'

const MAX_MARKS_IN_A_ROW = 2000
const MARGIN_PX = 40

function rangesIn(row: Element, pattern: RegExp): Range[] {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT)
  const nodes: { node: Node; end: number }[] = []
  let text = ''
  for (let node; (node = walker.nextNode());) nodes.push({ node, end: (text += node.nodeValue).length })

  const ranges: Range[] = []
  let at = 0
  function pointOf(offset: number, isEnd: boolean): [Node, number] {
    while (nodes[at]!.end < offset + (isEnd ? 0 : 1)) at++
    return [nodes[at]!.node, offset - (nodes[at - 1]?.end ?? 0)]
  }
  for (const { index, 0: found } of text.matchAll(pattern)) {
    const range = new Range()
    range.setStart(...pointOf(index, false))
    range.setEnd(...pointOf(index + found.length, true))
    if (ranges.push(range) === MAX_MARKS_IN_A_ROW) break
  }
  return ranges
}

/** Scrolls whatever hides it: the box of an output, and then the list. */
function reveal(range: Range, list: HTMLElement): void {
  for (let box = range.startContainer.parentElement; box && list.contains(box); box = box.parentElement) {
    if (!/auto|scroll/.test(getComputedStyle(box).overflow)) continue
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()]
    if (inner.top < outer.top || inner.bottom > outer.bottom - (box === list ? MARGIN_PX : 0))
      box.scrollTop += inner.top - outer.top - outer.height / 2
    if (inner.left < outer.left || inner.right > outer.right) box.scrollLeft += inner.left - outer.left - MARGIN_PX
  }
}

/**
 * Keeps the marks true as rows come and go. `current.nth` counts among the matches that its row shows. That match is
 * held in view while the rows around it are measured, until the user scrolls or clicks.
 */
export function highlight(list: HTMLElement, pattern: RegExp, current?: { rowKey: string; nth: number }): Disposer {
  const listening = new AbortController()
  let holding = true
  let frame = 0

  function draw(): void {
    const all: Range[] = []
    let chosen: Range | undefined
    for (const row of list.querySelectorAll<HTMLElement>('[data-row-key]')) {
      const ranges = rangesIn(row, pattern)
      all.push(...ranges)
      if (current && row.dataset.rowKey === current.rowKey) chosen = ranges[current.nth] ?? ranges.at(-1)
    }
    CSS.highlights?.set('chat-match', new Highlight(...all))
    CSS.highlights?.set(
      'chat-current-match',
      Object.assign(new Highlight(...(chosen ? [chosen] : [])), { priority: 1 }),
    )
    if (chosen && holding) reveal(chosen, list)
  }

  function schedule(): void {
    cancelAnimationFrame(frame)
    frame = requestAnimationFrame(draw)
  }

  const changes = new MutationObserver(schedule)
  changes.observe(list, { childList: true, subtree: true, characterData: true, attributeFilter: ['style'] })
  for (const type of ['wheel', 'pointerdown', 'keydown', 'click'])
    list.parentElement?.addEventListener(type, () => (holding = false), { signal: listening.signal, passive: true })
  schedule()
  return () => {
    listening.abort()
    changes.disconnect()
    cancelAnimationFrame(frame)
    for (const name of ['chat-match', 'chat-current-match']) CSS.highlights?.delete(name)
  }
}
