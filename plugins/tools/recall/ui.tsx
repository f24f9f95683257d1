import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context, textOf } from '#sdk'
import { type CallView, defineMessages, Output } from '#sdk/ui'

export const name = 'recall'
export const inject = ['slots']

const t = defineMessages({ en: { recall: 'Look up' }, zh: { recall: '查找' } })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: name,
    icon: History,
    verb: () => t('recall'),
    object: ({ args }) => (typeof args.query === 'string' ? args.query : ''),
    view: ({ call }: { call: CallView }): ReactNode => (
      <Output text={textOf(call.result?.content ?? [])} follow={false} />
    ),
  })
}
