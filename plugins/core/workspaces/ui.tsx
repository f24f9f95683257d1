import { type Context, messageOf } from '#sdk'

export const name = 'workspaces'
export const inject = ['kernel', 'workbench']

/** Opens the folder that `bridle FOLDER` names. */
export function apply(ctx: Context): void {
  const { kernel, workbench } = ctx
  ctx.effect(() =>
    kernel.watch('workspaces.requested', {}, (path) => {
      workbench.openWorkspace(path).catch((error: unknown) => workbench.notify(messageOf(error), 'error'))
    }),
  )
}
