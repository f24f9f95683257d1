import type { Tab } from '../window/window.ts'

/** The paths of the file tabs that hold unsaved text. */
export function unsavedFiles(tabs: readonly Tab[]): string[] {
  return tabs.flatMap(({ view, dirty, params }) => (view === 'file' && dirty ? [params?.path as string] : []))
}
