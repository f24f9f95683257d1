// A sandboxed page has no dialogs, and none drawn in it can make a script wait. So `confirm` and `prompt` break off the
// handler that calls them, and its event is fired again with the user's answer.
import type { PageStart } from './wire.ts'

const ROOM_PX = 180

/** Ends a handler until the user has answered. It is no failure. */
export class AwaitsAnswer extends Error {}

/** While an event is fired again: the answers so far, and how many of them the handler has had. */
let replay: { answers: (string | null)[]; given: number } | undefined

/** What the handler does until it has its answers, it has done once already. */
export function isRepeating(): boolean {
  return replay !== undefined && replay.given < replay.answers.length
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

export function lendDialogs({ words }: PageStart): void {
  function ask(name: string, text: unknown, typed?: string): string | null {
    if (replay && isRepeating()) return replay.answers[replay.given++]!
    const { event } = window
    const target = event?.composedPath()[0]
    if (!event || !(target instanceof Element))
      throw new Error(`In a card, ${name}() works only directly in the handler of a click, a key or a form.`)
    const earlier = replay?.answers ?? []
    event.preventDefault()
    event.stopImmediatePropagation()
    void show(String(text), words, typed).then((answer) => {
      replay = { answers: [...earlier, answer], given: 0 }
      target.dispatchEvent(new (event.constructor as typeof Event)(event.type, event))
      replay = undefined
    })
    throw new AwaitsAnswer()
  }

  window.alert = (text = '') => void (isRepeating() || show(String(text), { ok: words.ok }))
  window.confirm = (text = '') => ask('confirm', text) !== null
  window.prompt = (text = '', typed = '') => ask('prompt', text, String(typed))
}
