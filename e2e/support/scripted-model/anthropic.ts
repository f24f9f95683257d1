import { type Answer, type Frames, halves, namedFrame } from './wire.ts'

export function anthropic({ id, model, reasoning, text, calls, usage, cutOff }: Answer): Frames {
  let blocks = 0

  function block(start: object, deltas: object[]): string[] {
    const index = blocks++
    return [
      namedFrame('content_block_start', { index, content_block: start }),
      ...deltas.map((delta) => namedFrame('content_block_delta', { index, delta })),
      namedFrame('content_block_stop', { index }),
    ]
  }

  const thought = (): string[] =>
    block({ type: 'thinking', thinking: '', signature: '' }, [
      ...reasoning.map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature: `signature-${id}` },
    ])
  const message = (): string[] =>
    block(
      { type: 'text', text: '' },
      text.map((piece) => ({ type: 'text_delta', text: piece })),
    )
  const input = { input_tokens: usage.inputTokens, cache_read_input_tokens: usage.cacheReadTokens, output_tokens: 0 }
  return {
    text: [
      namedFrame('message_start', {
        message: { id, model, type: 'message', role: 'assistant', content: [], stop_reason: null, usage: input },
      }),
      ...(reasoning.length > 0 ? thought() : []),
      ...(text.length > 0 ? message() : []),
    ],
    calls: calls.flatMap((call) =>
      block(
        { type: 'tool_use', id: call.id, name: call.name, input: {} },
        halves(call.args).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
      ),
    ),
    finish: [
      namedFrame('message_delta', {
        delta: { stop_reason: cutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: usage.outputTokens },
      }),
      namedFrame('message_stop'),
    ],
  }
}
