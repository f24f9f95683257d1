// What the user typed or chose is copied out as it happens, because a frame can be reloaded at any moment.
import type { Draft } from './wire.ts'

const FIELDS = 'input:not([type=password], [type=file], [type=hidden]), textarea, select, [contenteditable]'
const COPY_DELAY_MS = 50
/** Fields that scripts draw this soon after the start are filled in too. */
const LATE_FIELDS_MS = 1500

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

const touched = new Set<string>()

/** Each restored field gets the events of an edit, so that what the page derives from it follows. */
export function restoreFields(draft: Draft): void {
  function restore(): void {
    for (const [key, field] of fields()) {
      if (!(key in draft) || touched.has(key)) continue
      touched.add(key)
      const property = propertyOf(field)
      if (field[property] === draft[key]) continue
      // Past the field's own property, which a framework may have replaced to notice only the user's changes.
      Reflect.set(Object.getPrototypeOf(field), property, draft[key], field)
      for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, { bubbles: true }))
    }
  }
  const observer = new MutationObserver(restore)
  observer.observe(document.body, { childList: true, subtree: true })
  setTimeout(() => observer.disconnect(), LATE_FIELDS_MS)
  restore()
}

export function followFields(copy: (draft: Draft) => void): void {
  let timer: ReturnType<typeof setTimeout> | undefined

  function snapshot(): void {
    timer = undefined
    copy(
      Object.fromEntries(
        fields().flatMap(([key, field]) => (touched.has(key) ? [[key, field[propertyOf(field)]]] : [])),
      ),
    )
  }

  function onEdit({ type, target }: Event): void {
    const edited = target as Field
    if (type === 'input')
      for (const [key, field] of fields())
        if (field === edited || (field.type === 'radio' && field.name === edited.name)) touched.add(key)
    if (touched.size > 0) timer ??= setTimeout(snapshot, COPY_DELAY_MS)
  }

  // A click or a key may make the page clear a field, which fires no event.
  for (const type of ['input', 'click', 'keyup']) addEventListener(type, onEdit, true)
}
