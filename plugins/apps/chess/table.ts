import { type Agent, BridleError, type Context, createPluginMessage, type InboxEntry, textOf } from '#sdk'
import { type Game, isModelsTurn, lastMoveOf, type Side } from './game.ts'
import { describe, gameAfter, pgnOf, play, takeBack } from './rules.ts'

/** One game between the user and an agent. It keeps nothing itself: the game is its card's data, in the log. */
export class Table {
  private constructor(
    private readonly ctx: Context,
    private readonly agent: Agent,
    readonly id: string,
  ) {}

  static start(ctx: Context, agent: Agent, user: Side): Table {
    const id = ctx.cards.create(agent.session, { kind: 'chess', title: 'Chess', data: gameAfter([], user) })
    return new Table(ctx, agent, id)
  }

  /** Without an id, the latest game. */
  static find(ctx: Context, agent: Agent, id?: string): Table {
    const ids = ctx.cards.list(agent.session).flatMap((card) => (card.kind === 'chess' ? card.id : []))
    const found = ids.findLast((each) => !id || each === id)
    if (found) return new Table(ctx, agent, found)
    throw new BridleError(
      'NO_GAME',
      ids.length > 0 ? `The games are: ${ids.join(', ')}.` : 'There is no game. Start one with user_plays.',
    )
  }

  /** Whether a game in which the user has this side waits for the model's move. */
  static awaitsModel(ctx: Context, agent: Agent, user: Side): boolean {
    const games = ctx.cards.list(agent.session).flatMap(({ kind, data }) => (kind === 'chess' ? [data as Game] : []))
    return games.some((game) => game.user === user && isModelsTurn(game))
  }

  get game(): Game {
    return this.ctx.cards.list(this.agent.session).find(({ id }) => id === this.id)!.data as Game
  }

  describe(): string {
    return this.heading + describe(this.game)
  }

  pgn(): string {
    return pgnOf(this.game)
  }

  userMoves(move: string): void {
    const { explanation } = this.game
    this.save({ ...play(this.game, 'user', move), explanation })
    this.wake(`The user played ${lastMoveOf(this.game)}.`, lastMoveOf(this.game))
  }

  modelMoves(move: string, explanation?: string): void {
    // The user took back and moved again while it thought, so this answers a position that is gone.
    if (this.withdrawNews().some(({ wakes }) => wakes))
      throw new BridleError('STALE', `Not played: the user has moved since you looked. ${this.describe()}`)
    this.save({ ...play(this.game, 'model', move), explanation })
  }

  askForMove(): void {
    if (isModelsTurn(this.game))
      this.wake('The user is waiting for your move.', lastMoveOf({ moves: [...this.game.moves, '?'] }))
  }

  /** The agent is not stopped, as it may have other work in hand. A move that it still makes is refused. */
  takeBack(): void {
    this.save(takeBack(this.game))
    this.withdrawNews()
    this.agent.inject(createPluginMessage('chess', `${this.heading}The user took back a move. ${describe(this.game)}`))
  }

  private get heading(): string {
    return `Chess game ${this.id}: `
  }

  private save(data: Game): void {
    this.ctx.cards.update(this.agent.session, this.id, { data })
  }

  private wake(news: string, summary: string): void {
    const request = isModelsTurn(this.game) ? '. Reply with the chess tool.' : ''
    this.withdrawNews()
    this.ctx.cards.act(this.agent, this.id, `${this.heading}${news} ${describe(this.game)}${request}`, summary)
  }

  /** Removes what the model has yet to read about this game, and returns it. */
  private withdrawNews(): InboxEntry[] {
    const { session } = this.agent
    const unread = this.ctx.sessionProjections
      .stateOf(session, 'inbox')
      .filter(({ message }) => message.source.kind === 'plugin' && textOf(message.content).includes(this.heading))
    for (const { message } of unread) session.append('inbox/remove', { id: message.id })
    return unread
  }
}
