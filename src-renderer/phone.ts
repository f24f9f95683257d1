/** Whether the window has room for one view alone. The styles ask the same question. */
export function isPhoneSized(): boolean {
  return globalThis.matchMedia?.('(max-width: 600px)').matches ?? false
}
