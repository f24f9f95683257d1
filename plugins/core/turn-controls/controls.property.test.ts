import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createUserMessage, textOf, TURN_CONTROLS } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, failing, FOREVER } from '#test/script.ts'

/** How a turn is made to end, and the one control that takes it up. */
const ENDINGS = {
  answered: undefined,
  stoppedInAnswer: 'agent.continue',
  stoppedInCall: 'agent.continue',
  stoppedAtOnce: 'agent.continue',
  failed: 'agent.retry',
  paused: 'agent.resume',
}
const moves = fc.array(
  fc.record({
    action: fc.constantFrom('followup', 'steer', 'agent.sendNow', 'agent.withdraw', 'undo', ...TURN_CONTROLS),
    pick: fc.nat(5),
    ending: fc.constantFrom(...Object.keys(ENDINGS)),
    queues: fc.nat(2),
  }),
  { minLength: 6, maxLength: 12 },
)

test('over any stops, queues and undos, each control starts what it names, and no message is lost or sent twice', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  const client = k.client()
  const met = new Set()
  let count = 0

  async function check(plan) {
    const agent = await k.agent()
    const sessionId = agent.id
    // What a user would expect: the queue, the messages that the model has had, and the work that a control takes up.
    const want = { queue: [], heard: [], control: undefined, untaken: undefined }
    const heardIn = (messages) => JSON.stringify(messages).match(/msg-\d+/g) ?? []
    let now

    agent.ctx.on('agent/pre-step', ({ step }, next) => {
      if (!now || step > 1) return next()
      for (const id of now.queued.splice(0)) agent.followup(createUserMessage({ id, content: id }))
      if (now.ending === 'stoppedAtOnce') agent.cancel()
      return next()
    })
    agent.ctx.on('session/event', (_, { type }) => {
      if (type === 'assistant/chunk' && now?.ending === 'stoppedInAnswer') agent.cancel()
      if (type === 'tool/start' && now?.ending === 'stoppedInCall') agent.cancel()
      if (type === 'tool/start' && now?.ending === 'paused') agent.pause()
      if (type === 'turn/end') now = undefined
    })
    k.model.otherwise(() => {
      if (!now || now.ending === 'answered') return 'Done'
      if (now.ending === 'failed') return failing(401, 'Wrong key')
      if (now.ending === 'stoppedInAnswer') return { text: 'Half an ans', hold: FOREVER }
      return calling('write', { file_path: `${count++}.txt`, content: 'x' })
    })

    for (const { action, pick, ending, queues } of [{ ...plan[0], action: 'followup' }, ...plan]) {
      const before = k.model.requests.length
      const picked = want.queue[pick % want.queue.length]
      const queued = Array.from({ length: queues }, () => `msg-${count++}`)
      let [starts, opener, withdrawn, refusal] = [false, undefined, false, undefined]
      now = { ending, queued: [...queued] }

      if (action === 'followup' || action === 'steer') {
        ;[starts, opener] = [true, `msg-${count++}`]
        // Steering that no step took would join the next turn, which is another promise than the queue's.
        const delivery = ending === 'stoppedAtOnce' ? 'followup' : action
        await client.call('agent.send', { sessionId, id: opener, text: opener, delivery })
        want.queue.push(opener)
      } else if (action === 'undo') {
        const changed = k.ctx.checkpoints.changes(agent.session).at(-1)
        if (changed) await k.ctx.checkpoints.revert(agent, { direction: 'undo', turn: changed.turn })
        if (changed) met.add(`undo with ${want.queue.length > 0 ? 'a' : 'no'} queue`)
      } else if (action === 'agent.sendNow' || action === 'agent.withdraw') {
        await client.call(action, { sessionId, id: picked ?? 'none' })
        if (action === 'agent.withdraw') want.queue = want.queue.filter((id) => id !== picked)
        else [starts, opener] = [picked !== undefined, picked]
      } else {
        refusal = await client.call(action, { sessionId }).catch(({ code }) => code)
        withdrawn = action === want.control && want.untaken !== undefined && !want.queue.includes(want.untaken)
        ;[starts, opener] = [action === want.control && !withdrawn, want.untaken]
      }
      await agent.whenIdle()
      expect(refusal === 'NOTHING_TO_CONTINUE').toBe(withdrawn)

      const requests = k.model.requests.slice(before).map(({ body }) => body.messages)
      const expected = []
      if (starts) {
        if (want.queue.some((id) => id !== opener)) met.add(`${action} past a queue`)
        want.queue.push(...queued)
        want.control = ENDINGS[ending]
        want.untaken = ending === 'stoppedAtOnce' ? opener : undefined
        const turns = ending === 'stoppedAtOnce' ? [] : [opener]
        if (ending === 'answered') turns.push(...want.queue.filter((id) => id !== opener))
        for (const id of turns) expected.push((want.heard = id ? [...want.heard, id] : want.heard))
        want.queue = want.queue.filter((id) => !turns.includes(id))
      }
      expect(requests.map(heardIn)).toEqual(expected)
      for (const messages of requests) expect(messages.at(-1).role).not.toBe('assistant')
      const inbox = k.ctx.sessionProjections.stateOf(agent.session, 'inbox').map(({ message }) => message)
      expect(inbox.filter(({ source }) => source.kind === 'user').map(({ id }) => id)).toEqual(want.queue)
      expect(inbox.map(({ content }) => textOf(content)).join()).not.toContain('Continue from')
    }
    expect(logged(agent, 'turn/end')).toHaveLength(logged(agent, 'turn/start').length)
  }

  await fc.assert(fc.asyncProperty(moves, check), { seed: 20_261_231, numRuns: 30 })
  const starters = ['followup', 'steer', 'agent.sendNow', ...TURN_CONTROLS]
  expect([...met]).toEqual(
    expect.arrayContaining(['undo with a queue', ...starters.map((each) => `${each} past a queue`)]),
  )
}, 120_000)
