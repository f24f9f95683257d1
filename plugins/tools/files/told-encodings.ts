import type { Context, FsActor, FsTarget, Projection } from '#sdk'

declare module '#sdk/session' {
  interface ProjectionStates {
    toldEncodings: Record<string, string | undefined>
  }
}

export const toldEncodings: Projection<'toldEncodings'> = {
  key: 'toldEncodings',
  onCopy: 'keep',
  init: () => ({}),
  apply: (told, { type, data }) => (type === 'file/encoding' ? { ...told, [data.path]: data.encoding } : told),
}

/** A file is changed in the encoding that it was last read in. */
export function asLastRead({ sessionProjections }: Context, target: FsTarget, { agent }: FsActor): FsTarget {
  return { ...target, encoding: sessionProjections.stateOf(agent.session, 'toldEncodings')[target.targetKey] }
}

export function noteEncoding(ctx: Context, target: FsTarget, actor: FsActor): void {
  const { targetKey: path, encoding } = target
  if (asLastRead(ctx, target, actor).encoding !== encoding)
    actor.agent.session.append('file/encoding', { path, encoding })
}
