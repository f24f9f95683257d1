import { type Answer, frame, type Frames } from './wire.ts'

export function gemini({ id, model, reasoning, text, calls, usage, cutOff }: Answer): Frames {
  const part = (content: object): string =>
    frame({ responseId: id, modelVersion: model, candidates: [{ content: { role: 'model', parts: [content] } }] })
  const prompt = usage.inputTokens + usage.cacheReadTokens
  return {
    text: [
      ...reasoning.map((piece) => part({ text: piece, thought: true })),
      ...text.map((piece) => part({ text: piece })),
    ],
    // This protocol sends a call whole, without an id, and signs the first one.
    calls: calls.map((call, index) =>
      part({
        functionCall: { name: call.name, args: JSON.parse(call.args) as unknown },
        thoughtSignature: index === 0 ? btoa(`signature-${id}`) : undefined,
      }),
    ),
    finish: [
      frame({
        responseId: id,
        candidates: [{ content: { role: 'model', parts: [] }, finishReason: cutOff ? 'MAX_TOKENS' : 'STOP' }],
        usageMetadata: {
          promptTokenCount: prompt,
          cachedContentTokenCount: usage.cacheReadTokens,
          candidatesTokenCount: usage.outputTokens,
          totalTokenCount: prompt + usage.outputTokens,
        },
      }),
    ],
  }
}
