import { type Context, type Replay, UsageError } from '#sdk'
import type { Player } from './player.ts'

export const name = 'replay'
export const inject = ['agents', 'attachments', 'host', 'llm', 'presets', 'sessionOptions']

const OVER = 'This session is a replay, and its recording has been played. Choose a model to go on with it.'

export function apply(ctx: Context): void {
  const { agents, attachments, host, llm, presets, sessionOptions } = ctx
  const players = new Map<string | undefined, Player>()

  llm.registerAdapter(['replay'], {
    async *stream({ sessionId, purpose }) {
      const player = purpose === undefined && players.get(sessionId)
      if (player) yield* player.answer()
      else yield { type: 'finish', reason: { kind: 'error', failure: { code: 'NO_ADAPTER', message: OVER } } }
    },
  })

  ctx.provide('replay', {
    async prepare(recording, cwd) {
      const [{ Player }, { readScript }] = await Promise.all([import('./player.ts'), import('./script.ts')])
      const contents = [...recording.contents]
      const events = contents.flatMap((item) => (item instanceof Uint8Array ? [] : item))
      const script = readScript(events, recording.cwd)
      if (!script.turns.some(({ steps }) => steps.some(({ answer }) => answer)))
        throw new UsageError('No model answered in this recording, so there is nothing to replay.')
      // A recording must not gain a mode by naming a preset, and a flag's mode must not outlast its run.
      const bringsMode = script.turns.map(({ preset }) => presets.get(preset).mode).some(Boolean)
      const unflagged = host.flags.mode ? 'ask' : sessionOptions.defaults(cwd).mode
      const mode = bringsMode ? unflagged : undefined

      const agent = await agents.create({ cwd, choices: { model: 'replay/recording', mode } })
      for (const item of contents) if (item instanceof Uint8Array) attachments.restoreImage(agent.id, item)
      async function play(): ReturnType<Player['play']> {
        const player = new Player(ctx, agent, script)
        players.set(agent.id, player)
        return player.play().finally(() => players.delete(agent.id))
      }
      return { agent, play }
    },
  } satisfies Replay)
}
