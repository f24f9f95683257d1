import type { ReactNode } from 'react'
import type { GrantRule } from '../approvals.ts'
import { phraseOf } from './approval-words.ts'
import { Code } from './layout.tsx'

/** What a rule lets the agent do, as a phrase that starts with a verb. */
export function GrantRuleText({ rule }: { rule: GrantRule }): ReactNode {
  const { verb, subject, caveat } = phraseOf(rule)
  return (
    <span>
      {verb} {subject && <Code>{subject}</Code>}
      {caveat}
    </span>
  )
}
