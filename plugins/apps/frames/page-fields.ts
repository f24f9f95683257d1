// What the user typed or chose is copied out as it happens, because a frame can be reloaded at any moment.
import type { Draft } from './wire.ts'

const FIELDS = 'input:not([type=password], [type=file], [type=hidden]), textarea, select, [contenteditable]'
const COPY_DELAY_MS = 50
/** Fields that scripts draw this soon after the start are filled in too. */
const LATE_FIELDS_MS = 1500
const MAX_LABEL_CHARS = 200

type Field = HTMLInputElement & HTMLElement

function fields(): [key: string, field: Field][] {
  return [...document.querySelectorAll<Field>(FIELDS)].map((field, index) => [
    field.id ? `#${field.id}` : `${field.tagName}:${field.name ?? ''}:${index}`,
    field,
  ])
}

function propertyOf({ type, isContentEditable }: Field): 'checked' | 'value' | 'innerText' {
  if (isContentEditable) return 'innerText'
  return type === 'checkbox' || type === 'radio' ? 'checked' : 'value'
}

/** Beside a field's value, a draft holds how the page had drawn that field. */
const originKey = (key: string): string => `origin of ${key}`

/** The same only for the same item with the same value. A tick also depends on the data, which may have taken it in. */
function originOf(field: Field, data: unknown): string {
  const property = propertyOf(field)
  const item = field.closest('li, tr') ?? field.labels?.[0] ?? (property === 'checked' ? field.parentElement : null)
  const label = (item?.textContent ?? '').replace(field.textContent, '').trim().slice(0, MAX_LABEL_CHARS)
  const told = property === 'checked' ? [field.value, JSON.stringify(data ?? null)] : []
  let hash = 0
  for (const character of JSON.stringify([field.tagName, field.name, label, field[property], ...told]))
    hash = (Math.imul(hash, 31) + character.codePointAt(0)!) | 0
  return String(hash)
}

/** The fields that hold something of the user's, each with its origin. One that the page draws anew holds nothing. */
const edited = new WeakMap<Field, string>()

/** It fires no event, as a handler would take that for the user's act. A field that the page draws otherwise now is left as it is. */
export function restoreFields(draft: Draft, data: () => unknown): void {
  const waiting = new Set(Object.keys(draft).filter((key) => !key.startsWith(originKey(''))))

  function restore(): void {
    const free = fields().flatMap(([key, field]) =>
      edited.has(field) ? [] : { key, field, origin: originOf(field, data()) },
    )
    for (const key of waiting) {
      const wanted = draft[originKey(key)]
      const alike = free.filter(({ origin }) =>
        wanted === undefined ? typeof draft[key] === 'string' : origin === wanted,
      )
      const moved = wanted !== undefined && !key.startsWith('#') && alike.length === 1 ? alike[0] : undefined
      const found = alike.find((each) => each.key === key) ?? moved
      if (!found || edited.has(found.field)) continue
      waiting.delete(key)
      edited.set(found.field, found.origin)
      Reflect.set(found.field, propertyOf(found.field), draft[key])
    }
    if (waiting.size === 0) observer.disconnect()
  }
  const observer = new MutationObserver(restore)
  observer.observe(document.body, { childList: true, subtree: true })
  setTimeout(() => observer.disconnect(), LATE_FIELDS_MS)
  restore()
}

export function followFields(data: () => unknown, copy: (draft: Draft) => void): void {
  const beforeEdit = new WeakMap<Field, string>()
  let timer: ReturnType<typeof setTimeout> | undefined
  let copied = false

  function snapshot(): void {
    timer = undefined
    const entries = fields().flatMap(([key, field]) =>
      edited.has(field)
        ? [
            [key, field[propertyOf(field)]],
            [originKey(key), edited.get(field)],
          ]
        : [],
    )
    if (copied || entries.length > 0) copy(Object.fromEntries(entries))
    copied ||= entries.length > 0
  }

  const groupOf = (target: Field): Field[] =>
    fields().flatMap(([, field]) =>
      field === target || (field.type === 'radio' && field.name === target.name) ? field : [],
    )

  function noteOrigins({ target }: Event): void {
    const element = target as Element
    const field = (element.closest?.('label')?.control ?? element) as Field
    for (const each of groupOf(field)) if (!edited.has(each)) beforeEdit.set(each, originOf(each, data()))
  }

  function onEdit({ type, target }: Event): void {
    for (const field of type === 'input' ? groupOf(target as Field) : [])
      if (!edited.has(field)) edited.set(field, beforeEdit.get(field) ?? '')
    timer ??= setTimeout(snapshot, COPY_DELAY_MS)
  }

  for (const type of ['pointerdown', 'focusin', 'keydown', 'beforeinput']) addEventListener(type, noteOrigins, true)
  // A click or a key may make the page clear a field, which fires no event.
  for (const type of ['input', 'click', 'keyup']) addEventListener(type, onEdit, true)
}
