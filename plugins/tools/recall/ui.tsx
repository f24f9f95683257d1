import { History } from 'lucide-react'
import { type Context } from '#sdk'
import { CallOutput, defineMessages } from '#sdk/ui'

export const name = 'recall'
export const inject = ['slots']

const t = defineMessages({ recall: 'Look up' })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: name,
    icon: History,
    verb: () => t('recall'),
    object: ({ args }) => (typeof args.query === 'string' ? args.query : ''),
    view: CallOutput,
  })
}
