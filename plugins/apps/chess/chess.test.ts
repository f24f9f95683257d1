import { Chess } from 'chess.js'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { gameAfter, pgnOf, play } from './rules.ts'

async function sitDown(command = '/chess') {
  const k = await startKernel({ profile: 'app' })
  const agent = await k.agent()
  const client = k.client()
  k.model.otherwise('Hm.')
  await k.ctx.commands.run(agent, command)
  const call = (name, args = {}, more = {}) =>
    client.call('cards.call', { sessionId: agent.id, id: 'c1', name, args, attested: true, ...more })
  return {
    ...k,
    agent,
    call,
    game: () => k.ctx.cards.list(agent.session)[0].data,
    tool: async (args) => textOf((await k.call(agent, 'chess', args)).content),
    results: () => logged(agent, 'tool/result').map(({ message }) => textOf(message.content)),
    async exchange(move, ...replies) {
      k.model.script(...replies.map((reply) => calling('chess', { move: reply, explanation: `Because ${reply}` })))
      await call('move', { move })
      await agent.whenIdle()
    },
  }
}

test('an illegal move from either side is refused with the legal ones, and a move needs a gesture and the turn', async () => {
  const { call, exchange, game, model, results, tool } = await sitDown()
  await expect(call('move', { move: 'e2e5' })).rejects.toThrow(/not legal. Legal moves: a3 a4 .* Nh3$/)
  await expect(call('move', { move: 'e4' }, { attested: false })).rejects.toThrow('Only a click or a key')
  expect(await tool({ move: 'e4' })).toContain("white's turn")
  expect([game().moves, model.requests]).toEqual([[], []])

  await exchange('e2e4', 'Ke7', '--', 'e5')
  expect(JSON.stringify(model.requests[0])).toMatch(/The user played 1\. e4.*as black. Legal moves: Nc6/)
  expect(results().map((text) => text.includes('not legal. Legal moves: Nc6'))).toEqual([true, true, false])
  expect(game()).toMatchObject({ moves: ['e4', 'e5'], explanation: 'Because e5', turn: 'white' })
})

test('a game goes on in another kernel and in a fork, each by itself, and ends in mate', async () => {
  const { exchange, agent, another, stop } = await sitDown()
  await exchange('f3', 'e5')
  await exchange('g4')
  await stop()

  const k = await another({ profile: 'app' })
  const fork = await k.ctx.agents.fork(agent.id, agent.session.events.length)
  const resumed = await k.ctx.agents.resume(agent.id)
  expect(textOf((await k.call(resumed, 'chess', { move: 'Qh4' })).content)).toContain('Checkmate: you win')
  expect(textOf((await k.call(resumed, 'chess', { move: 'a6' })).content)).toContain('The game is over')
  expect(k.ctx.cards.list(fork.session)[0].data).toMatchObject({ moves: ['f3', 'e5', 'g4'], turn: 'black' })

  const pgn = await k
    .client()
    .call('cards.call', { sessionId: agent.id, id: 'c1', name: 'pgn', args: {}, attested: false })
  const read = new Chess()
  read.loadPgn(pgn)
  expect([read.isCheckmate(), read.getHeaders()]).toMatchObject([true, { White: 'User', Result: '0-1' }])
})

test('a model that ends its turn without moving can be asked again', async () => {
  const { agent, call, game, model } = await sitDown('/chess 黑')
  await agent.whenIdle()
  expect([await call('is-thinking'), model.requests.length]).toEqual([false, 1])
  await expect(call('move', { move: 'e4' })).rejects.toThrow("white's turn")

  model.script(calling('chess', { user_plays: 'black', move: 'd4' }))
  await call('ask')
  await agent.whenIdle()
  expect(game().moves).toEqual(['d4'])
  await expect(call('take-back')).rejects.toThrow('no move to take back')
})

test('a reply to a move that was taken back is not played, even where it is still legal', async () => {
  const { agent, call, game, model, results } = await sitDown()
  const thought = Promise.withResolvers()
  model.script(() => thought.promise, calling('chess', { move: 'd5' }))
  await call('move', { move: 'e4' })
  await expect.poll(() => model.requests).toHaveLength(1)
  expect(await call('is-thinking')).toBe(true)
  for (const move of ['a3', 'b3', 'c3', 'd4']) {
    await call('take-back')
    await call('move', { move })
  }
  thought.resolve(calling('chess', { move: 'e5' }))
  await agent.whenIdle()

  expect(results()[0]).toMatch(/Not played.*3P4/)
  expect(game().moves).toEqual(['d4', 'd5'])
  expect(logged(agent, 'turn/start')).toHaveLength(1)

  await call('take-back')
  expect([game().moves, agent.status]).toEqual([[], 'idle'])
})

test('the model starts games, and tells them apart', async () => {
  const { agent, ctx, exchange, game, tool } = await sitDown('/chess sideways')
  expect(logged(agent, 'command/end')).toMatchObject([{ kind: 'error' }])
  expect(await tool({ move: 'e4' })).toContain('There is no game')
  expect(await tool({ user_plays: 'white' })).toContain('game c1')
  expect(await tool({ user_plays: 'black', move: 'c4' })).toContain('game c2')
  await exchange('e4')
  expect(await tool({ game: 'c7', move: 'e5' })).toContain('c1, c2')
  await tool({ game: 'c1', move: 'e5' })
  expect([game().moves, ctx.cards.list(agent.session)[1].data.moves]).toEqual([['e4', 'e5'], ['c4']])
})

const READY = 'e4 f5 exf5 g6 fxg6 Nf6 g7 a6 Nf3 a5 Bc4 a4'.split(' ')

test.for([
  ['0-0', 'O-O'],
  ['e1g1', 'O-O'],
  ['7. Nf3-e5!?', 'Ne5'],
  ['Bf7', 'Bf7+'],
  ['g7h8n', 'gxh8=N'],
  ['gxh8Q', 'gxh8=Q'],
])('the move %s is read as %s', ([written, san]) => {
  expect(play(gameAfter(READY, 'black'), 'model', written).moves.at(-1)).toBe(san)
})

test('a promotion has to name its piece', () => {
  expect(() => play(gameAfter(READY, 'black'), 'model', 'g7h8')).toThrow('gxh8=Q')
})

test.for([
  ['repetition', 'Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8'],
  ['stalemate', 'e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7+ Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 Kg6 Qe6'],
])('%s is a draw', ([ending, moves]) => {
  const game = gameAfter(moves.split(' '), 'white')
  expect(game).toMatchObject({ ending, legal: [] })
  expect(pgnOf(game)).toMatch(/1\/2-1\/2\n$/)
})
