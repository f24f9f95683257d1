import { createStore } from 'zustand'

/** `url` is opened if no page is, or with `goes` in any case. */
interface Wish {
  url: string
  goes?: true
}

/**
 * What the user has asked each session's tab to open, until the tab has done so. It is not stored with the tab, so one
 * that comes back after a restart, or in another window, starts no browser.
 */
export const wishes = createStore<Record<string, Wish | undefined>>(() => ({}))
