import { File } from 'lucide-react'
import type { Context } from '#sdk'
import { defineMessages, matching, mentionOf, type PickItem, splitPath } from '#sdk/ui'
import { placeOfQuery } from './query.ts'

export const name = 'quick-open'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

const t = defineMessages({ open: 'Go to a file', hint: 'Search files by name (add :line to go to a line)' })

export function apply(ctx: Context): void {
  const { slots, actions, kernel, workbench } = ctx

  /** Each item's key is its path. With no query, the open files come first. */
  async function find(query: string): Promise<PickItem[]> {
    const { cwd, tabs } = workbench.state.getState()
    const open = query ? [] : tabs.flatMap(({ view, params }) => (view === 'file' ? [params?.path as string] : []))
    const found = cwd ? await kernel.call('files.find', { cwd, query }) : []
    return [...new Set([...open, ...found])].map((path) => {
      const item = { key: path, label: splitPath(path).name, description: splitPath(path).folder, icon: File }
      return matching(query, [item])[0] ?? item
    })
  }

  slots.add('quickPick', {
    id: 'files',
    prefix: '',
    placeholder: () => t('hint'),
    async search(text) {
      const place = placeOfQuery(text)
      const open = (path: string): void => actions.run('file.open', { ...place, path })
      return (await find(place.path)).map((item) => ({ ...item, run: () => open(item.key) }))
    },
  })
  slots.add('completion', {
    id: 'files',
    trigger: '@',
    search: async (query) => (await find(query)).map((item) => ({ ...item, insert: mentionOf(item.key) })),
  })
  actions.register({
    id: 'file.goTo',
    label: () => t('open'),
    shortcut: 'Mod+P',
    menu: 'go',
    run: () => actions.run('palette.open', { text: '' }),
  })
}
