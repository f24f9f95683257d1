import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { wholeText } from '#sdk'
import { toChatBody } from './chat-body.ts'

const model = { id: 'model', api: 'openai-completions', maxTokens: 0 }
const image = { type: 'image', mimeType: 'image/png', base64: { bytes: 4, read: () => ['AAAA'] } }
const text = fc.constantFrom('short', '很长的一段话😀'.repeat(3000))
const id = fc.constantFrom('a', 'b')
const parts = fc
  .tuple(text, fc.boolean())
  .map(([words, shows]) => [{ type: 'text', text: words }, ...(shows ? [image] : [])])
const message = fc.oneof(
  fc.record({ role: fc.constant('user'), content: fc.oneof(text, parts) }),
  fc.record({ role: fc.constant('toolResult'), toolCallId: id, content: parts }),
  fc.record({
    role: fc.constant('assistant'),
    content: fc
      .uniqueArray(id)
      .map((ids) => ids.map((each) => ({ type: 'toolCall', id: each, name: 'read', arguments: {} }))),
  }),
)

test.each([{}, { cacheControlFormat: 'anthropic' }])(
  'a body that goes on from earlier ones is as if made afresh: %j',
  (dialect) => {
    const bodyOf = (messages) => wholeText(toChatBody(model, dialect, { systemPrompt: 'Be brief.', messages }, {}))
    fc.assert(
      fc.property(
        fc.array(fc.tuple(message, fc.integer({ min: 0, max: 5 })), { maxLength: 14, size: 'max' }),
        (changes) => {
          const messages = []
          for (const [next, dice] of changes) {
            // As after a rewind.
            if (dice === 0) messages.pop()
            messages.push(next)
            const body = bodyOf(messages)
            expect(body).toBe(bodyOf(messages.map((each) => ({ ...each }))))
            const sent = JSON.parse(body).messages
            expect(sent.filter(({ role }) => role === 'assistant')).toHaveLength(
              messages.filter(({ role }) => role === 'assistant').length,
            )
          }
        },
      ),
      { seed: 1, numRuns: 30 },
    )
  },
)
