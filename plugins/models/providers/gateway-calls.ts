import { parseObject } from './history.ts'

interface Fragment {
  index?: number | null
  id?: string | null
  function?: { name?: string | null; arguments?: unknown }
}

interface Call {
  index?: number | null
  id: string
  name: string
  args: string
}

/**
 * Gateways stream OpenAI's tool calls in ways of their own: one index for all, none at all, one id for all, a new id
 * on each piece, arguments as an object, or the whole call once more at the end. The returned function rewrites each
 * chunk of one response into the standard form, in place.
 */
export function createCallRepair(): (chunk: unknown) => void {
  const calls: Call[] = []

  function continued({ index, id, name, args }: Call): Call | undefined {
    const inSlot = typeof index === 'number' ? calls.filter((call) => call.index === index) : calls
    const call = inSlot.findLast((each) => id && each.id === id) ?? inSlot.at(-1)
    if (!call) return name || id ? undefined : calls.at(-1)
    if (!name || !call.name) return call
    if (name !== call.name) return undefined

    const hasNewId = id !== '' && id !== call.id
    if (call.args === '') return hasNewId && args === '' ? undefined : call
    if (!call.args.trimEnd().endsWith('}') || !parseObject(call.args)) return call
    const isRepeat = id !== '' && args === call.args
    return hasNewId || (args.trim() !== '' && !isRepeat) ? undefined : call
  }

  function repair(fragment: Fragment): void {
    const given = fragment.function?.arguments ?? ''
    const name = fragment.function?.name ?? ''
    const args = typeof given === 'string' ? given : JSON.stringify(given)
    const piece = { index: fragment.index, id: fragment.id ?? '', name, args }
    const call = continued(piece)
    if (!call) {
      const isTaken = calls.some(({ id }) => id === piece.id)
      Object.assign(fragment, {
        index: calls.push(piece) - 1,
        id: isTaken ? '' : piece.id,
        function: { name, arguments: args },
      })
      return
    }
    const added = args === call.args && parseObject(args) ? '' : args
    call.name ||= name
    call.args += added
    Object.assign(fragment, { index: calls.indexOf(call), id: '', function: { name, arguments: added } })
  }

  return (chunk) => {
    const { choices } = (chunk ?? {}) as { choices?: { delta?: { tool_calls?: Fragment[] | null } }[] }
    choices?.[0]?.delta?.tool_calls?.forEach(repair)
  }
}
