import { BridleError, type Context } from '#sdk'
import { titleIfUntitled } from '#sdk/shared'
import { languageOf, translatorFor } from '#sdk/shared/labels'
import type { Side } from './game.ts'

export const name = 'chess'
export const inject = ['cards', 'commands', 'desktop', 'sessionProjections', 'settings', 'tools']

interface Args {
  user_plays?: Side
  move?: string
  explanation?: string
  game?: string
}

const MAX_EXPLANATION_CHARS = 2000

function sideIn(input: string): Side {
  if (/^(|w|white|执?白[棋方]?)$/i.test(input)) return 'white'
  if (/^(b|black|执?黑[棋方]?)$/i.test(input)) return 'black'
  throw new BridleError('USAGE', 'Type /chess to play White, or /chess black.')
}

export function apply(ctx: Context): void {
  ctx.cards.register({
    id: 'chess',
    opensBeside: true,
    html: async () => (await import('./html.ts')).html(),
    async call({ agent, card, name: action, args, attested }) {
      const { Table } = await import('./table.ts')
      const table = Table.find(ctx, agent, card.id)
      if (action === 'pgn') return table.pgn()
      if (action === 'is-thinking') return agent.status === 'running'

      if (!attested) throw new BridleError('NO_GESTURE', 'Only a click or a key in the card can change the game.')
      if (action === 'move') table.userMoves(String(args.move))
      else if (action === 'take-back') table.takeBack()
      else if (action === 'ask') table.askForMove()
      else throw new BridleError('USAGE', `A chess card cannot "${action}".`)
      return undefined
    },
  })

  ctx.tools.register<Args, string>({
    name: 'chess',
    onDemand: 'play chess with the user',
    description: 'Play chess with the user on a board. user_plays starts a game. Give your move in SAN, and say why.',
    parameters: {
      type: 'object',
      properties: {
        user_plays: { type: 'string', enum: ['white', 'black'] },
        move: { type: 'string' },
        explanation: { type: 'string', maxLength: MAX_EXPLANATION_CHARS },
        game: { type: 'string', description: 'Default: the latest' },
      },
    },
    direct: true,
    effects: () => [],
    async execute({ user_plays: user, move, explanation, game }, { agent }) {
      const { Table } = await import('./table.ts')
      // A model may repeat `user_plays` with each move, which is no wish for a new board.
      const goesOn = !user || (move && Table.awaitsModel(ctx, agent, user))
      const table = goesOn ? Table.find(ctx, agent, game) : Table.start(ctx, agent, user)
      if (!move) return table.describe()
      table.modelMoves(move, explanation)
      return `${table.describe()} The board shows your move and your explanation, so end your turn.`
    },
  })

  ctx.commands.register({
    name: 'chess',
    description: 'Start a game of chess. Add "black" to play Black.',
    async handler({ agent, rawInput }) {
      const user = sideIn(rawInput)
      const { Table } = await import('./table.ts')
      const { translate } = await translatorFor(
        languageOf(ctx.settings.appearance().language, await ctx.desktop.locale()),
      )
      titleIfUntitled(agent.session, translate('Chess'))
      Table.start(ctx, agent, user).askForMove()
      return { kind: 'success', text: `You play ${user}.` }
    },
  })
}
