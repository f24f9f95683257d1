import type { Agent, CardContent, Context, ToolDefinition } from '#sdk'
import { filesOf } from './card-pages.ts'
import { type CardService, MATERIAL } from './card-service.ts'

interface Args extends Partial<Omit<CardContent, 'kind'>> {
  id?: string
  old_string?: string
  new_string?: string
}

const MAX_NAMES = 100
/** They fail only once the user clicks, and the model should hear of it before that. */
const BROWSER_QUESTION = /(?:\bwindow\.|(?<![\w.$]|function\s))(confirm|prompt)\(/

const DESCRIPTION = `Show the user an interactive card of HTML and JavaScript, or change one by its id. It has no network. Plain elements are styled; use var(--bg), --surface, --fg, --muted, --border, --accent. Chart (Chart.js) and <pre class="mermaid"> work without a script tag.
<input id="n" type="number" oninput="card.save({n: this.value})"><button onclick="card.send('Check ' + n.value)">Check</button><p id="out"></p>
<script>n.value = card.state?.n ?? 1; card.onData(d => out.textContent = d.verdict)</script>
You see what it saves at your next step. send() wakes you, and works only after a click or key. Ask with await card.confirm(text) or card.prompt(text). To answer in the card, pass id and data: it does not reload.`

function pageOf(old: string | undefined, { html, old_string: from, new_string: to = '' }: Args): string | undefined {
  if (from === undefined) return html
  const parts = old?.split(from) ?? []
  if (parts.length !== 2)
    throw new Error(
      `old_string is in the card's html ${Math.max(parts.length - 1, 0)} times, and has to be there once.`,
    )
  return parts.join(to)
}

/** `shown` resolves once a window has run the card's scripts, or when it is clear that none will. */
export function cardTool(
  ctx: Context,
  cards: CardService,
  shown: (agent: Agent, id: string, signal: AbortSignal) => Promise<void>,
): ToolDefinition<Args, string> {
  const text = { type: 'string' }
  return {
    name: 'card',
    onDemand: 'show an interactive form, chart or diagram',
    description: DESCRIPTION,
    parameters: {
      type: 'object',
      properties: {
        id: text,
        title: { ...text, maxLength: 200 },
        html: text,
        data: { type: 'object' },
        files: {
          type: 'array',
          items: { ...text, minLength: 1 },
          maxItems: MAX_NAMES,
          description:
            'Files or folders that it may load (images, data, modules), by paths relative to the workspace. Give them again to reload',
        },
        old_string: { ...text, minLength: 1, description: 'Edits the html' },
        new_string: text,
      },
    },
    pathArguments: ['files'],
    effects: ({ files = [] }) => files.map((path) => ({ kind: 'read', path })),
    async execute(args, { agent, signal }) {
      const { session } = agent
      const { title, data } = args
      const old = args.id ? cards.get(session, args.id) : undefined
      if (old?.kind) throw new Error(`Card ${old.id} is a ${old.kind} card, which only its own tools change.`)
      const html = pageOf(old?.html, args)
      if (!old && !html) throw new Error('A new card needs html. To change one, give its id.')
      const { files, problems = [] } = args.files ? await (await filesOf(ctx, session, args.files)).check() : {}
      const id = old?.id ?? cards.create(session, { title: title || 'Card', html, data, files })
      if (old) cards.update(session, id, { title, html, data, files })
      if (html === undefined && !files) return `Card ${id} is updated.`

      await shown(agent, id, signal)
      const { errors } = cards.get(session, id)
      if (errors.length > 0) session.append('card/told', { id })
      const [, question] = BROWSER_QUESTION.exec(html ?? '') ?? []
      const lines = [
        errors.length === 0
          ? `Card ${id} is in the conversation.`
          : `Card ${id} is in the conversation, and reports errors. Mend it by its id. ${MATERIAL}\n${JSON.stringify(errors)}`,
        ...problems.map((problem) => `It cannot load ${problem}`),
        question && `The browser's ${question}() throws in a card. Change it to await card.${question}().`,
        ctx.tools.has(agent, 'browser') && `To look at it: browser {action:"open", url:"card:${id}"}`,
      ]
      return lines.filter(Boolean).join('\n')
    },
  }
}
