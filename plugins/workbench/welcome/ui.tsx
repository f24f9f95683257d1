import type { Context } from '#sdk'
import { FolderStep, SetupStep } from './steps.tsx'

export const name = 'welcome'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('welcome', { id: 'welcome', view: FolderStep })
  // A gate and not a page of the welcome, so that it also meets a folder that was opened in any other way.
  ctx.slots.add('chatGate', { id: 'setup', needed: ({ model }) => !model, view: SetupStep })
}
