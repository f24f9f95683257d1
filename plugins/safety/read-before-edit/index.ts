import type { Context, FsActor, FsTarget, Projection, WriteIntent } from '#sdk'

declare module '#sdk/session' {
  interface ProjectionStates {
    seenFiles: Record<string, string | undefined>
  }
}

export const name = 'read-before-edit'
export const inject = ['sessionProjections']

const seenFiles: Projection<'seenFiles'> = {
  key: 'seenFiles',
  onCopy: 'reset-on-import',
  init: () => ({}),
  // In place, because a copy would make each read slower than the last.
  apply: (seen, { type, data }) => (type === 'file/seen' ? Object.assign(seen, { [data.path]: data.version }) : seen),
}

export function apply(ctx: Context): void {
  const { sessionProjections } = ctx
  sessionProjections.register(seenFiles)

  function versionSeen({ targetKey }: FsTarget, { agent }: FsActor): string | undefined {
    return sessionProjections.stateOf(agent.session, 'seenFiles')[targetKey]
  }

  /** The file system checks the intent at the moment of writing, so a change during an approval is noticed too. */
  async function onlyWhatWasSeen(
    target: FsTarget,
    actor: FsActor,
    next: () => Promise<WriteIntent>,
  ): Promise<WriteIntent> {
    const intent = await next()
    if (intent.kind !== 'any') return intent
    const version = versionSeen(target, actor)
    return version === undefined ? { kind: 'create' } : { kind: 'replace', version }
  }

  ctx.on('fs/write-intent', onlyWhatWasSeen)
  ctx.on('fs/edit-intent', onlyWhatWasSeen)
  ctx.on('fs/observed', (target, observation, actor) => {
    const version = observation.kind === 'present' ? observation.version : undefined
    if (version !== versionSeen(target, actor))
      actor.agent.session.append('file/seen', { path: target.targetKey, version })
  })
}
