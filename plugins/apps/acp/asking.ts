import type * as acp from '@agentclientprotocol/sdk'
import type { Decision, PendingApproval, PendingPlan, PendingQuestions } from '#sdk'
import type { Question } from '#sdk/shared'
import { describeEffect, type Link, type Request } from '#sdk/front-end'
import { approvalWords, confinementLabel, phraseOf, revealHidden } from '#sdk/ui/approval-words'
import { translate } from '#sdk/shared/labels'
import { diffsOf, headingOf, markdown, verbatim } from './updates.ts'

export interface Editor {
  client: acp.AgentContext
  /** Whether it can put a form to the user. */
  hasForms: boolean
}

export interface Asking extends Editor {
  link: Link
  sessionId: string
  /** Aborts when the request is answered elsewhere or withdrawn. */
  signal: AbortSignal
  update(update: acp.SessionUpdate): void
  cancelTurn(): Promise<void>
}

const UNSEEN = '[The editor could not show this to the user. Put it in your reply, and end your turn.]'
const DECISIONS = new Map<string | undefined, Decision>([
  ['once', { outcome: 'allowed-once', scope: 'once' }],
  ['session', { outcome: 'allowed-once', scope: 'session' }],
  [undefined, { outcome: 'rejected', feedback: UNSEEN }],
])

/** Puts a request to the editor and answers it. Whatever goes wrong there, the answer is no, so nothing hangs. */
export async function ask(request: Request, asking: Asking): Promise<void> {
  const { link } = asking
  const { id } = request
  switch (request.kind) {
    case 'approval':
      return void (await link.call('approvals.answer', { id, decision: await approve(request, asking) }))
    case 'plan':
      return void (await link.call('plans.answer', { id, ...(await review(request, asking)) }))
    case 'questions':
      return void (await link.call('questions.answer', { id, answers: await fillIn(request, asking) }))
  }
}

/** The id of the chosen option; `cancelled`; or nothing if the editor failed. */
async function choose(
  toolCall: acp.ToolCall,
  options: acp.PermissionOption[],
  asking: Asking,
): Promise<string | undefined> {
  const { client, sessionId, signal } = asking
  const reply = await client
    .request('session/request_permission', { sessionId, toolCall, options }, { cancellationSignal: signal })
    .catch(() => undefined)
  if (!reply?.outcome) return undefined
  const { outcome } = reply
  if (outcome.outcome === 'selected') return options.find(({ optionId }) => optionId === outcome.optionId)?.optionId
  if (!signal.aborted) await asking.cancelTurn()
  return 'cancelled'
}

/** For a request that has no call of its own in this session's conversation. */
async function chooseApart(
  toolCall: acp.ToolCall,
  options: acp.PermissionOption[],
  asking: Asking,
): Promise<string | undefined> {
  const { toolCallId } = toolCall
  const settle = (status: acp.ToolCallStatus): void =>
    asking.update({ sessionUpdate: 'tool_call_update', toolCallId, status })
  asking.update({ sessionUpdate: 'tool_call', ...toolCall, status: 'pending' })
  const chosen = await choose(toolCall, options, asking)
  const refused = !options.some(({ optionId, kind }) => optionId === chosen && kind.startsWith('allow'))
  settle(refused && !asking.signal.aborted ? 'failed' : 'completed')
  return chosen
}

async function approve(approval: PendingApproval, asking: Asking): Promise<Decision> {
  const { id, callId, toolName, askerName, root, preview, effects, rules, cause, reason } = approval
  const heading = headingOf({ callId, name: toolName, args: approval.arguments }, root)
  const saved = rules.map(phraseOf).map(({ verb, subject, caveat }) => `${verb} ${subject}${caveat}`)
  const confinement = confinementLabel(approval)
  const details = [
    ...effects.map((effect) =>
      effect.kind === 'run'
        ? `${effect.command}\n\n# ${translate(`${confinement}, in ${effect.cwd}`)}`
        : describeEffect(effect, approval),
    ),
    `# ${approvalWords(cause, { reason })}`,
    ...(approval.writesGuarded ? [`# ${approvalWords('guardHolds')}`, `# ${approvalWords('guardLeaves')}`] : []),
    ...saved.map((rule) => `# ${translate(`For this session: ${rule}`)}`),
  ]
  const toolCall = {
    ...heading,
    title: revealHidden(askerName ? `[${askerName}] ${heading.title}` : heading.title),
    content: [...(preview ? diffsOf(preview.path, preview.patch) : []), verbatim(revealHidden(details.join('\n')))],
  }
  const lasting: acp.PermissionOption = { optionId: 'session', name: approvalWords('session'), kind: 'allow_always' }
  const options: acp.PermissionOption[] = [
    { optionId: 'once', name: approvalWords('once'), kind: 'allow_once' },
    ...(rules.length > 0 ? [lasting] : []),
    { optionId: 'deny', name: approvalWords('deny'), kind: 'reject_once' },
  ]
  const chosen =
    approval.sessionId === asking.sessionId
      ? await choose(toolCall, options, asking)
      : await chooseApart({ ...toolCall, toolCallId: id }, options, asking)
  return DECISIONS.get(chosen) ?? { outcome: 'rejected' }
}

async function review({ id, plan }: PendingPlan, asking: Asking): Promise<{ accepted: boolean; feedback: string }> {
  const chosen = await chooseApart(
    { toolCallId: id, title: 'Carry out this plan?', kind: 'switch_mode', content: [markdown(plan)] },
    [
      { optionId: 'accept', name: translate('Accept the plan'), kind: 'allow_once' },
      { optionId: 'decline', name: translate('Keep planning'), kind: 'reject_once' },
    ],
    asking,
  )
  const accepted = chosen === 'accept'
  return { accepted, feedback: accepted ? '' : chosen ? 'Ask me what to change, and end your turn.' : UNSEEN }
}

function fieldOf({ question: title, options = [], multi_select }: Question): acp.ElicitationPropertySchema {
  if (options.length === 0) return { type: 'string', title, maxLength: 10_000 }
  const offered = options.map(({ label, description }) => ({ const: label, title: label, description }))
  return multi_select ? { type: 'array', title, items: { anyOf: offered } } : { type: 'string', title, oneOf: offered }
}

async function fillIn({ questions, askerName = 'Bridle' }: PendingQuestions, asking: Asking): Promise<string[][]> {
  const { client, hasForms, sessionId, signal } = asking
  const properties = Object.fromEntries(questions.map((question, index) => [`q${index}`, fieldOf(question)]))
  const form: acp.CreateElicitationRequest = {
    mode: 'form',
    sessionId,
    message: translate(`${askerName} asks`),
    requestedSchema: { properties },
  }
  const reply = hasForms
    ? await client.request('elicitation/create', form, { cancellationSignal: signal }).catch(() => undefined)
    : undefined
  if (!reply) return questions.map(() => [UNSEEN])
  const content = (reply.action === 'accept' && reply.content) || {}
  return questions.map((_, index) =>
    [(content as Record<string, unknown>)[`q${index}`] ?? []].flat().map((answer) => String(answer).slice(0, 10_000)),
  )
}
