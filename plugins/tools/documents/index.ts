import type { Context, Documents } from '#sdk'
import { formatOf } from './formats.ts'

export const name = 'documents'
export const inject = ['tools', 'agentEvents']

export function apply(ctx: Context): void {
  const documents: Documents = {
    formatOf,
    read: async (...args) => (await import('./reading.ts')).readDocument(...args),
  }
  ctx.provide('documents', documents)
}
