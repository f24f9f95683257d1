import type { AskCause, GrantRule, PermissionMode, Verdict } from '#sdk'
import { covers, distinct, suggestRule } from './grant-rules.ts'
import type { Need } from './needs.ts'

type Access =
  | 'read'
  | 'read-outside'
  | 'read-secret'
  | 'variable'
  | 'edit'
  | 'edit-protected'
  | 'edit-outside'
  | 'command'
  | 'unconfined'
  | 'no-sandbox'
  | 'writes-only'
  | 'opaque'
  | 'network'
  | 'unknown'
type Ruling = 'allow' | 'ask' | 'deny'

const MODES: Record<Access, Record<PermissionMode, Ruling>> = {
  read: { 'read-only': 'allow', ask: 'allow', auto: 'allow', full: 'allow' },
  'read-outside': { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  'read-secret': { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  variable: { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  edit: { 'read-only': 'deny', ask: 'ask', auto: 'allow', full: 'allow' },
  'edit-protected': { 'read-only': 'deny', ask: 'ask', auto: 'ask', full: 'allow' },
  'edit-outside': { 'read-only': 'deny', ask: 'ask', auto: 'ask', full: 'allow' },
  command: { 'read-only': 'allow', ask: 'ask', auto: 'allow', full: 'allow' },
  unconfined: { 'read-only': 'deny', ask: 'ask', auto: 'ask', full: 'allow' },
  'no-sandbox': { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  'writes-only': { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  opaque: { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  network: { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
  unknown: { 'read-only': 'ask', ask: 'ask', auto: 'ask', full: 'allow' },
}

/** When a call asks on several counts, the first of these is the one that is named. */
const QUESTIONS: [Access, AskCause, string][] = [
  ['unconfined', 'unconfined', 'This command asks to run outside the sandbox.'],
  ['opaque', 'unparsed-command', 'Part of this command cannot be known without running it.'],
  ['read-secret', 'secret-file', 'This reads a file that holds secrets.'],
  ['variable', 'secret-variable', 'This gives a command a secret from the environment.'],
  ['edit-protected', 'protected-file', 'This changes Git’s own files or hooks, which can make Git run commands.'],
  ['edit-outside', 'outside-workspace', 'This changes a file outside the workspace.'],
  ['read-outside', 'outside-workspace', 'This reads outside the workspace.'],
  ['unknown', 'unknown-effects', 'This tool does not say what it will do.'],
  ['network', 'network', 'This reaches the network.'],
  ['no-sandbox', 'no-sandbox', 'This command would run without a sandbox.'],
  [
    'writes-only',
    'writes-only',
    'This command cannot make or change files outside the workspace. It can still read and delete them, and reach the network.',
  ],
  ['command', 'command', 'This command may change files in the workspace.'],
  ['edit', 'edit', 'This changes a file in the workspace.'],
]

function accessOf(need: Need): Access {
  switch (need.kind) {
    case 'read':
      if (need.protected) return 'read-secret'
      return need.inside ? 'read' : 'read-outside'
    case 'write':
      if (need.protected) return 'edit-protected'
      return need.inside ? 'edit' : 'edit-outside'
    case 'run':
      return need.place === 'sandbox' ? 'command' : need.place
    case 'opaque':
      return need.place === 'unconfined' ? 'unconfined' : 'opaque'
    case 'net':
      return 'network'
    case 'variable':
      return 'variable'
    case 'tool':
      return 'unknown'
  }
}

function rulingOn(need: Need, mode: PermissionMode): Ruling {
  if (need.kind === 'run' && need.edits && MODES.edit[mode] === 'deny') return 'deny'
  return MODES[accessOf(need)][mode]
}

/** Deny beats ask beats allow. A grant answers a question and never lifts a denial. */
export function verdictOn(needs: Need[], mode: PermissionMode, root: string, grants: () => GrantRule[]): Verdict {
  if (needs.some((need) => rulingOn(need, mode) === 'deny')) {
    return {
      kind: 'deny',
      reason: 'The session is read-only, so files cannot be changed. The user can switch the mode.',
    }
  }
  const asking = needs.filter((need) => rulingOn(need, mode) === 'ask')
  const granted = asking.length > 0 ? grants() : []
  const open = asking.filter((need) => !granted.some((rule) => covers(rule, need)))
  const question = QUESTIONS.find(([access]) => open.some((need) => accessOf(need) === access))
  if (!question) return { kind: 'allow' }

  const [, cause, reason] = question
  const writes = open.flatMap((need) => (need.kind === 'write' ? [need.path] : []))
  const rules = open
    .filter((need) => need.kind !== 'read' || need.protected || !writes.includes(need.path))
    .map((need) => suggestRule(need, root))
  return { kind: 'ask', cause, reason, rules: rules.every((rule) => rule !== undefined) ? distinct(rules) : [] }
}
