import { type ReactNode, useDeferredValue } from 'react'

/** Draws its children after the rest of the window, so that the open tab is first to ask the kernel, and to be of use. */
export function Later({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children
}
