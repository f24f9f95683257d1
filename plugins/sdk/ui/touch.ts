/** Whether typing brings up a keyboard on the screen, which covers half of it and has no Shift+Enter. */
export function typesOnScreen(): boolean {
  return matchMedia('(hover: none) and (pointer: coarse)').matches
}
