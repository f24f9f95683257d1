import { PACKAGE_REGISTRIES } from '#sdk/sandbox'
import type { Link, Request } from '#sdk/front-end'
import type { Decision, Effect, PendingApproval, PendingPlan, PendingQuestions } from '#sdk'
import { approvalTitle, approvalWords as words, phraseOf } from '#sdk/ui/approval-words'
import type { Choice, Menu } from './dialog.ts'
import { t } from './messages.ts'
import { bold, diffLines, dim, exact, hanging, markdownLines, inertLine, yellow } from './style.ts'

/** `answering` takes each answer on its way to the kernel. */
export function menuOf(request: Request, link: Link, answering: (call: Promise<unknown>) => void): Menu {
  const { id } = request
  switch (request.kind) {
    case 'approval':
      return approvalMenu(request, (decision) => answering(link.call('approvals.answer', { id, decision })))
    case 'plan':
      return planMenu(request, (accepted, feedback) => answering(link.call('plans.answer', { id, accepted, feedback })))
    case 'questions':
      return questionMenu(request, [], [], (answers) => answering(link.call('questions.answer', { id, answers })))
  }
}

function approvalMenu(approval: PendingApproval, decide: (decision: Decision) => void): Menu {
  const { effects, preview, rules, cause, reason } = approval
  const written = effects.flatMap((effect) => (effect.kind === 'write' ? [effect.path] : []))
  const shown = effects.filter((effect) => effect.kind !== 'read' || !written.includes(effect.path))
  const lasting: Choice = {
    label: words('session'),
    note: rules
      .map(phraseOf)
      .map(({ verb, subject, caveat }) => inertLine(`${verb} ${subject}${caveat}`))
      .join('; '),
    pick: () => decide({ outcome: 'allowed-once', scope: 'session' }),
  }
  return {
    title: inertLine(approvalTitle(approval)),
    body: (width) => [
      ...shown.flatMap((effect) => effectLines(effect, approval, width)),
      ...(effects.length === 0 ? argumentLines(approval, width) : []),
      ...(preview ? diffLines(preview.patch, width) : []),
      ...hanging('', dim(inertLine(words(cause, { reason }))), width),
    ],
    choices: [
      { label: words('once'), pick: () => decide({ outcome: 'allowed-once', scope: 'once' }) },
      ...(rules.length > 0 ? [lasting] : []),
      { label: words('deny'), pick: () => decide({ outcome: 'rejected' }) },
      { label: t('denyWithReason'), submit: (text) => decide({ outcome: 'rejected', feedback: text || undefined }) },
    ],
  }
}

function argumentLines(approval: PendingApproval, width: number): string[] {
  return exact(JSON.stringify(approval.arguments, null, 2), width)
}

function effectLines(effect: Effect, approval: PendingApproval, width: number): string[] {
  const { confined } = approval
  const labelled = (label: string, text: string): string[] => [dim(label), ...exact(text, width)]
  switch (effect.kind) {
    case 'run': {
      const facts = [
        confined ? dim(words('confined')) : yellow(words('notConfined')),
        dim(`${words('inFolder')} ${inertLine(effect.cwd)}`),
        ...(approval.arguments.run_in_background === true ? [dim(words('background'))] : []),
      ]
      return [...exact(effect.command, width, bold), ...hanging('', facts.join(dim(' · ')), width)]
    }
    case 'net':
      if (effect.host === PACKAGE_REGISTRIES && approval.registries)
        return labelled(words('alsoRegistries'), approval.registries.join(', '))
      if (confined !== undefined) return labelled(words('also.net'), effect.host)
      return [...exact(effect.host, width, bold), ...argumentLines(approval, width)]
    case 'variable':
      return labelled(words('also.variable'), effect.name)
    case 'unknown':
      return argumentLines(approval, width)
    default:
      if (confined !== undefined) return labelled(words(`also.${effect.kind}`), effect.path)
      return [
        ...exact(effect.path, width, bold),
        ...(effect.requested ? labelled(words('viaLink'), effect.requested) : []),
      ]
  }
}

function planMenu({ plan }: PendingPlan, answer: (accepted: boolean, feedback: string) => void): Menu {
  return {
    title: t('planTitle'),
    body: (width) => markdownLines(plan, width - 2).map((line) => dim('│ ') + line),
    choices: [
      { label: t('accept'), pick: () => answer(true, '') },
      { label: t('revise'), submit: (text) => answer(false, text) },
    ],
  }
}

/** The question after those that have `answers`. */
function questionMenu(
  request: PendingQuestions,
  answers: string[][],
  ticked: string[],
  finish: (answers: string[][]) => void,
): Menu {
  const { questions, askerName } = request
  const { question, options = [], multi_select: takesSeveral, optionsOnly } = questions[answers.length]!
  const next = (answer: string[]): Menu | void =>
    answers.length + 1 < questions.length
      ? questionMenu(request, [...answers, answer], [], finish)
      : finish([...answers, answer])

  const offered = options.map(({ label, description: note }, selected): Choice => {
    if (!takesSeveral) return { label, note, pick: () => next([label]) }
    const isTicked = ticked.includes(label)
    const toggled = isTicked ? ticked.filter((each) => each !== label) : [...ticked, label]
    const pick = (): Menu => ({ ...questionMenu(request, answers, toggled, finish), selected })
    return { label: `[${isTicked ? 'x' : ' '}] ${label}`, note, pick }
  })
  const own: Choice = { label: t('ownAnswer'), submit: (text) => next(text ? [...ticked, text] : ticked) }
  const title = questions.length > 1 ? `(${answers.length + 1}/${questions.length}) ${question}` : question
  return {
    title: askerName ? words('titleNamed', { name: askerName, question: title }) : title,
    body: () => [],
    choices: [
      ...offered,
      ...(optionsOnly && offered.length > 0 ? [] : [own]),
      { label: t(ticked.length > 0 ? 'finish' : 'skip'), pick: () => next(ticked) },
    ],
  }
}
