import { MessageSquare, Search } from 'lucide-react'
import { type Context } from '#sdk'
import { defineMessages, folderName } from '#sdk/ui'

export const name = 'session-search'
export const inject = ['slots', 'actions', 'kernel']

const t = defineMessages({ search: 'Search all sessions' })

const PREFIX = '#'

function placesOf(query: string, text: string): number[] {
  return query.split(/\s+/).flatMap((word) => {
    const start = text.toLowerCase().indexOf(word.toLowerCase())
    return start < 0 ? [] : Array.from({ length: word.length }, (_, offset) => start + offset)
  })
}

export function apply(ctx: Context): void {
  const { slots, actions, kernel } = ctx

  slots.add('quickPick', {
    id: 'sessions',
    prefix: PREFIX,
    placeholder: () => t('search'),
    search: async (query) =>
      (await kernel.call('search.sessions', { query })).map((found) => ({
        key: `${found.sessionId}:${found.seq}`,
        label: found.snippet,
        matches: placesOf(query, found.snippet),
        description: `${found.title} · ${folderName(found.cwd)}`,
        icon: MessageSquare,
        run: () => actions.run('chat.open', found),
      })),
  })
  slots.add('sessionListAction', {
    id: 'search',
    icon: Search,
    label: () => t('search'),
    run: () => actions.run('sessions.search', {}),
  })
  actions.register({
    id: 'sessions.search',
    label: () => t('search'),
    shortcut: 'Mod+Shift+H',
    menu: 'edit',
    run: () => actions.run('palette.open', { text: PREFIX }),
  })
}
