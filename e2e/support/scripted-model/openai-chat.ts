import { type Answer, frame, type Frames, halves } from './wire.ts'

export function openAiChat({ id, model, reasoning, text, calls, usage, cutOff }: Answer): Frames {
  const envelope = { id, model, object: 'chat.completion.chunk', created: 0 }
  const delta = (content: object, reason: string | null = null): string =>
    frame({ ...envelope, choices: [{ index: 0, delta: content, finish_reason: reason }] })
  const prompt = usage.inputTokens + usage.cacheReadTokens
  return {
    text: [
      delta({ role: 'assistant' }),
      ...reasoning.map((piece) => delta({ reasoning_content: piece })),
      ...text.map((piece) => delta({ content: piece })),
    ],
    calls: calls.flatMap((call, index) => [
      delta({ tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.name, arguments: '' } }] }),
      ...halves(call.args).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
    finish: [
      delta({}, cutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
      frame({
        ...envelope,
        choices: [],
        usage: {
          prompt_tokens: prompt,
          completion_tokens: usage.outputTokens,
          total_tokens: prompt + usage.outputTokens,
          prompt_tokens_details: { cached_tokens: usage.cacheReadTokens },
        },
      }),
      'data: [DONE]\n\n',
    ],
  }
}
