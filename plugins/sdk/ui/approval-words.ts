// How an approval is worded. Nothing here needs React, so the terminal shares it.
import type { GrantRule } from '../approvals.ts'
import type { PendingApproval } from '../features/pending.ts'
import { PACKAGE_REGISTRIES } from '../sandbox.ts'
import { defineMessages } from '../shared/labels.ts'

export const approvalWords = defineMessages({
  titleRun: 'Run this command?',
  titleWrite: 'Change this file?',
  titleRead: 'Read this path?',
  titleNet: 'Connect to this host?',
  titleRegistries: 'Let this command download packages?',
  titleTool: 'Use {{name}}?',
  titleNamed: '“{{name}}” asks: {{question}}',
  edit: 'This mode asks before each edit.',
  'outside-workspace': 'It reaches outside the workspace.',
  'protected-file': 'Git’s own files and hooks can make it run commands.',
  'secret-file': 'This file holds secrets. The model gets placeholders for those that Bridle recognises.',
  'secret-variable': 'It asks for a secret from your environment.',
  'also.variable': 'It also gets the variable',
  command: 'This mode asks before a command that may change files.',
  unconfined: 'It asks to leave the sandbox, and would run with all your access.',
  confined: 'Sandboxed',
  notConfined: 'Not sandboxed',
  writesGuarded: 'Write guard only',
  'writes-only': 'Only its writes are guarded.',
  guardHolds: 'Guarded: it cannot make or change files outside the workspace, and gets no secret variables.',
  guardLeaves:
    'Not guarded: it can read and delete your other files, reach the network, and change Git’s hooks, .bridle and what the policy denies.',
  alsoRegistries: 'It may also connect to the package registries, and the mirrors in your own settings:',
  'also.net': 'It may also connect to',
  'also.read': 'It may also read',
  'also.write': 'It may also write to',
  'no-sandbox': 'There is no sandbox, so it runs with all your access.',
  'unparsed-command': 'Bridle cannot tell in advance all that it will run, so you can only allow it once.',
  network: 'It reaches the network.',
  registries: '{{reason}} If it gives up before you allow this, it is run again.',
  'unknown-effects': 'This tool does not say what it will do.',
  'undo-workspace': 'This folder is too large for Undo, so what commands do here is final. You are asked only once.',
  'undo-files': 'Undo cannot bring back {{reason}}: too large, or unreadable. You are asked only once.',
  'undo-names':
    'Undo cannot bring back {{reason}}: the name is not UTF-8. Rename it to cover it. You are asked only once.',
  'undo-failed': 'The checkpoint failed, so this cannot be undone. You are asked once in this session. {{reason}}',
  rule: 'From your set-up: {{reason}}',
  plugin: 'A plugin asks: {{reason}}',
  viaLink: 'Through the link',
  inFolder: 'In',
  lines: '{{count}} lines',
  background: 'Keeps running in the background',
  once: 'Allow once',
  session: 'Allow for this session',
  workspace: 'Always in this workspace',
  everywhere: 'In all folders',
  deny: 'Deny',
  feedback: 'Tell the agent why (optional)',
  saves: 'Allowing it more than once saves this rule:',
  more: '{{count}} more waiting',
})

const ruleWords = defineMessages({
  read: 'Read',
  write: 'Edit',
  exact: 'Run exactly',
  prefix: 'Run commands starting with',
  net: 'Connect to',
  tool: 'Use the tool',
  variable: 'Give commands the variable',
  registries: 'package registries',
  openFolder: 'the open folder',
  unconfined: ', even outside the sandbox',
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
  if (rule.kind === 'net') return rule.host === PACKAGE_REGISTRIES ? ruleWords('registries') : rule.host
  if ('name' in rule) return rule.name
  return rule.path === '.' ? ruleWords('openFolder') : rule.path
}

export function approvalTitle(approval: PendingApproval): string {
  const question = questionOf(approval)
  return approval.askerName
    ? approvalWords('titleNamed', { name: revealHidden(approval.askerName), question })
    : question
}

function questionOf({ effects, cause, toolName, toolLabel = toolName }: PendingApproval): string {
  if (cause === 'registries') return approvalWords('titleRegistries')
  const kinds = new Set(effects.map(({ kind }) => kind))
  if (kinds.has('run')) return approvalWords('titleRun')
  if (kinds.has('write')) return approvalWords('titleWrite')
  if (kinds.has('net')) return approvalWords('titleNet')
  return kinds.has('read') ? approvalWords('titleRead') : approvalWords('titleTool', { name: revealHidden(toolLabel) })
}

export function confinementLabel({ confined, writesGuarded }: PendingApproval): string {
  return approvalWords(confined ? 'confined' : writesGuarded ? 'writesGuarded' : 'notConfined')
}

/** What a rule lets the agent do, in three parts to be read as one phrase. */
export function phraseOf(rule: GrantRule): { verb: string; subject: string; caveat: string } {
  return {
    verb: rule.kind === 'run' ? ruleWords(rule.exact ? 'exact' : 'prefix') : ruleWords(rule.kind),
    subject: revealHidden(subjectOf(rule)),
    caveat: rule.kind === 'run' && !rule.sandboxed ? ruleWords('unconfined') : '',
  }
}
