import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import { type CallView, defineMessages, Output, resultText } from '#sdk/ui'

export const name = 'recall'
export const inject = ['slots']

const t = defineMessages({ recall: 'Look up' })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: name,
    icon: History,
    verb: () => t('recall'),
    object: ({ args }) => (typeof args.query === 'string' ? args.query : ''),
    view: ({ call }: { call: CallView }): ReactNode => <Output text={resultText(call.result)} follow={false} />,
  })
}
