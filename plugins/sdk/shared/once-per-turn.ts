import type { Agent } from '../agent.ts'
import type { SessionProjections } from '../session.ts'

/** Gives what `read` gave when it was first asked in the agent's present turn. */
export function oncePerTurn<Value>(
  projections: SessionProjections,
  read: (agent: Agent) => Value,
): (agent: Agent) => Value {
  const known = new WeakMap<Agent, { turn: number; value: Value }>()
  return (agent) => {
    const { turn } = projections.stateOf(agent.session, 'progress')
    if (known.get(agent)?.turn !== turn) known.set(agent, { turn, value: read(agent) })
    return known.get(agent)!.value
  }
}
