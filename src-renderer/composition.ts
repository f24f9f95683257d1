/** The key code of every key that an input method takes. Safari sends it after `isComposing` has gone false. */
const INPUT_METHOD_KEY = 229

/**
 * Keeps the keys that belong to an input method from every handler in the page, so that Enter or Escape on a pinyin
 * candidate never sends, submits or closes anything. The workbench installs it once; no input needs its own check.
 */
export function guardComposition(page: Window): void {
  page.addEventListener(
    'keydown',
    (event) => {
      if (!event.isComposing && event.keyCode !== INPUT_METHOD_KEY) return
      event.stopImmediatePropagation()
      if (event.key === 'Enter') event.preventDefault()
    },
    { capture: true },
  )
}
