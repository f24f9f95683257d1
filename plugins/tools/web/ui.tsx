import { Globe, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import { type CallView, defineMessages, Markdown, Output, outputOf, ScrollBox } from '#sdk/ui'

export const name = 'web'
export const inject = ['slots']

const t = defineMessages({ fetch: 'Fetch', search: 'Search the web' })

export function apply({ slots }: Context): void {
  const words = (value: unknown): string =>
    [value]
      .flat()
      .filter((each) => typeof each === 'string')
      .join(' · ')
  slots.add('toolView', {
    id: 'web_fetch',
    icon: Globe,
    verb: () => t('fetch'),
    object: ({ args }) => words(args.url),
    view: Found,
  })
  slots.add('toolView', {
    id: 'web_search',
    icon: Search,
    verb: () => t('search'),
    object: ({ args }) => words(args.queries),
    view: Found,
  })
}

function Found({ call: { result } }: { call: CallView }): ReactNode {
  if (!result) return null
  const text = outputOf({ result })
  return result.isError ? (
    <Output text={text} follow={false} />
  ) : (
    <ScrollBox style={{ maxHeight: 360, overflow: 'auto' }}>
      <Markdown text={text} />
    </ScrollBox>
  )
}
