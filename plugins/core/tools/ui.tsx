import { Wrench } from 'lucide-react'
import type { Context } from '#sdk'
import { defineMessages } from '#sdk/ui'

export const name = 'tools'
export const inject = ['slots']

const t = defineMessages({ load: 'Load tools' })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: 'load_tools',
    icon: Wrench,
    verb: () => t('load'),
    object: ({ args }) =>
      [args.names]
        .flat()
        .filter((each) => typeof each === 'string')
        .join(', '),
  })
}
