/** Whether the window has room for one view alone. The styles ask the same question. One that is still opening has no width. */
export function isPhoneSized(): boolean {
  return globalThis.matchMedia?.('(min-width: 1px) and (max-width: 600px)').matches ?? false
}
