import { type Answer, type Frames, halves, namedFrame } from './wire.ts'

export function openAiResponses({ id, model, reasoning, text, calls, usage, cutOff }: Answer): Frames {
  const output: object[] = []

  function item(
    head: { id: string; [field: string]: unknown },
    type: string,
    pieces: string[],
    rest: object,
  ): string[] {
    const whole = { ...head, ...rest }
    const at = { output_index: output.push(whole) - 1, item_id: head.id }
    return [
      namedFrame('response.output_item.added', { ...at, item: head }),
      ...pieces.map((delta) => namedFrame(`response.${type}.delta`, { ...at, delta })),
      namedFrame('response.output_item.done', { ...at, item: whole }),
    ]
  }

  const thought = (): string[] =>
    item({ type: 'reasoning', id: `rs_${id}`, summary: [] }, 'reasoning_summary_text', reasoning, {
      summary: [{ type: 'summary_text', text: reasoning.join('') }],
      encrypted_content: `signature-${id}`,
    })
  const message = (): string[] =>
    item({ type: 'message', id: `msg_${id}`, role: 'assistant', content: [] }, 'output_text', text, {
      status: 'completed',
      content: [{ type: 'output_text', text: text.join(''), annotations: [] }],
    })
  const status = cutOff ? 'incomplete' : 'completed'
  const input = usage.inputTokens + usage.cacheReadTokens
  return {
    text: [
      namedFrame('response.created', { response: { id, model, status: 'in_progress', output: [] } }),
      ...(reasoning.length > 0 ? thought() : []),
      ...(text.length > 0 ? message() : []),
    ],
    calls: calls.flatMap((call) =>
      item(
        { type: 'function_call', id: `fc_${call.id}`, call_id: call.id, name: call.name, arguments: '' },
        'function_call_arguments',
        halves(call.args),
        { arguments: call.args, status: 'completed' },
      ),
    ),
    finish: [
      namedFrame(`response.${status}`, {
        response: {
          id,
          model,
          status,
          output,
          incomplete_details: cutOff ? { reason: 'max_output_tokens' } : null,
          usage: {
            input_tokens: input,
            output_tokens: usage.outputTokens,
            total_tokens: input + usage.outputTokens,
            input_tokens_details: { cached_tokens: usage.cacheReadTokens },
          },
        },
      }),
    ],
  }
}
