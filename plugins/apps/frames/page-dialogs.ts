// A sandboxed page has no dialogs, and none drawn in it can make a script wait. So a question is awaited.
import type { PageStart } from './wire.ts'

const ROOM_PX = 180

export interface Questions {
  confirm(text: string): Promise<boolean>
  /** Null if it is cancelled. */
  prompt(text: string, typed?: string): Promise<string | null>
}

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties)
}

/** Resolves to what was typed, or to null if it is cancelled. */
function show(text: string, labels: { ok: string; cancel?: string }, typed?: string): Promise<string | null> {
  const root = document.documentElement
  const dialog = make('dialog', { className: 'card-dialog', ariaLabel: text })
  const field = make('input', { value: typed ?? '', ariaLabel: text })
  const buttons = make('div', {})
  if (labels.cancel) buttons.append(make('button', { textContent: labels.cancel, onclick: () => dialog.close() }))
  const ok = make('button', { textContent: labels.ok, className: 'primary', onclick: () => dialog.close('ok') })
  buttons.append(ok)
  field.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.isComposing) return
    event.preventDefault()
    ok.click()
  }
  dialog.append(make('p', { textContent: text }), ...(typed === undefined ? [] : [field]), buttons)
  for (const type of ['click', 'keydown', 'keyup', 'input', 'change'])
    dialog.addEventListener(type, (event) => event.stopPropagation())
  root.append(dialog)
  root.style.minHeight = `${ROOM_PX}px`
  dialog.showModal()
  if (typed === undefined) ok.focus()
  else field.select()
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove()
      if (!root.querySelector('.card-dialog')) root.style.minHeight = ''
      resolve(dialog.returnValue === 'ok' ? field.value : null)
    }
  })
}

export function questionsIn({ words }: PageStart): Questions {
  return {
    confirm: async (text = '') => (await show(String(text), words)) !== null,
    prompt: (text = '', typed = '') => show(String(text), words, String(typed)),
  }
}

/** The browser's own would answer no without asking. */
export function replaceDialogs({ words }: PageStart): void {
  window.alert = (text = '') => void show(String(text), { ok: words.ok })
  for (const name of ['confirm', 'prompt'] as const)
    window[name] = () => {
      throw new Error(`${name}() cannot wait for an answer here. Use await card.${name}() in an async function.`)
    }
}
