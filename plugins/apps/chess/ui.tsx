import { Crown } from 'lucide-react'
import type { Context } from '#sdk'
import { defineMessages } from '#sdk/ui'

export const name = 'chess'
export const inject = ['slots']

const t = defineMessages({ chess: 'Chess' })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: 'chess',
    icon: Crown,
    verb: () => t('chess'),
    object: ({ args: { move } }) => (typeof move === 'string' ? move : ''),
  })
}
