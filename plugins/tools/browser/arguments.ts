import type { Access } from '#sdk/shared/access'

export const ACTIONS = ['open', 'snapshot', 'screenshot', 'click', 'type', 'press', 'scroll', 'eval', 'close'] as const

export type BrowserArgs = {
  action: (typeof ACTIONS)[number]
  url?: string
  ref?: string
  text?: string
  offset?: number
  access?: Pick<Access, 'hosts' | 'read'>
}
