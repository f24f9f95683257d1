import type { ReactNode } from 'react'
import type { GrantRule } from '../approvals.ts'
import { Code } from './layout.tsx'
import { defineMessages } from './messages.ts'

const t = defineMessages({
  en: {
    read: 'Read',
    write: 'Edit',
    exact: 'Run exactly',
    prefix: 'Run commands starting with',
    net: 'Connect to',
    tool: 'Use the tool',
    unconfined: ', even outside the sandbox',
  },
  zh: {
    read: '读取',
    write: '编辑',
    exact: '原样运行',
    prefix: '运行以此开头的命令',
    net: '连接',
    tool: '使用工具',
    unconfined: '（沙箱之外也允许）',
  },
})

/** Spells out the characters that would hide, reorder or fake part of a text. Line feeds and tabs stay. */
export function revealHidden(text: string): string {
  return text.replaceAll(
    /(?![\n\t \u3000])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  )
}

function subjectOf(rule: GrantRule): string {
  if (rule.kind === 'run')
    return rule.words.map((word) => (/^[^\s'";|&<>]+$/.test(word) ? word : JSON.stringify(word))).join(' ')
  if (rule.kind === 'net') return rule.host
  return rule.kind === 'tool' ? rule.name : rule.path
}

/** What a rule lets the agent do, as a phrase that starts with a verb. */
export function GrantRuleText({ rule }: { rule: GrantRule }): ReactNode {
  const verb = rule.kind === 'run' ? t(rule.exact ? 'exact' : 'prefix') : t(rule.kind)
  return (
    <span>
      {verb} <Code>{revealHidden(subjectOf(rule))}</Code>
      {rule.kind === 'run' && !rule.sandboxed && t('unconfined')}
    </span>
  )
}
