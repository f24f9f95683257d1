import type { Context } from '#sdk'

export const name = 'project-instructions'
export const inject = ['actions', 'kernel']

export function apply({ actions, kernel }: Context): void {
  actions.register({ id: 'instructions.bring', run: ({ file }) => kernel.call('instructions.bring', { file }) })
}
