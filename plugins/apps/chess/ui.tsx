import { Crown } from 'lucide-react'
import type { Context } from '#sdk'
import { defineMessages } from '#sdk/ui'

export const name = 'chess'
export const inject = ['slots']

const t = defineMessages({ en: { chess: 'Chess' }, zh: { chess: '国际象棋' } })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: 'chess',
    icon: Crown,
    verb: () => t('chess'),
    object: ({ args: { move } }) => (typeof move === 'string' ? move : ''),
  })
}
