// Claude Code's permission rules, as rules of the policy.
import { type PolicyRule, toolsNamed } from '#sdk'

type Rule = Pick<PolicyRule, 'kind' | 'pattern'>

const READERS = ['Read', 'Glob', 'Grep']
const WRITERS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit']
const MAX_CHARS = 1000

/** `//` starts at the top of the disk, and `/` at `base`. A name without a slash matches at any depth. */
function pathsOf(written: string, base: string): string[] {
  if (written.startsWith('//'))
    return [written.slice(1).replace(/^\/([a-z])\//i, (whole, drive) => (/^[a-z]:/i.test(base) ? `${drive}:/` : whole))]
  if (written.startsWith('~')) return [written]
  // People often mean the top of the disk by one slash too.
  if (written.startsWith('/')) return [base + written, ...(/^\/[^/*]+\/./.test(written) ? [written] : [])]
  const isBare = !/\/./.test(written) || written.startsWith('**/')
  return [isBare ? written : `${base}/${written.replace(/^\.\//, '')}`]
}

/** Throws why it cannot be applied. */
export function rulesOf(written: string, base: string): Rule[] {
  const [, tool = '', inside = ''] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(written.trim()) ?? []
  const detail = inside.trim() === '*' && !READERS.includes(tool) ? '' : inside.trim()
  if (!tool || written.length > MAX_CHARS) throw new Error('It is not of the form Tool or Tool(pattern).')
  if (tool.startsWith('mcp__') || tool === '*')
    return [tool, ...(tool.split('__').length === 2 ? [`${tool}__*`] : [])].map((pattern) => ({
      kind: 'tool',
      pattern,
    }))
  const tools = toolsNamed(tool)
  if (detail.startsWith('!')) throw new Error('Bridle makes no exceptions to a rule.')
  if (detail && (READERS.includes(tool) || WRITERS.includes(tool))) {
    const kinds = READERS.includes(tool) ? (['read', 'write'] as const) : (['write'] as const)
    return pathsOf(detail, base).flatMap((pattern) => kinds.map((kind) => ({ kind, pattern })))
  }
  if (tools.length === 0) throw new Error('Bridle has no such tool.')
  if (!detail) return (tool === 'Edit' ? ['edit', 'write'] : tools).map((pattern) => ({ kind: 'tool', pattern }))
  if (tool === 'WebFetch' && detail.startsWith('domain:')) return [{ kind: 'host', pattern: detail.slice(7).trim() }]
  if (!tools.includes('bash')) throw new Error('Bridle can deny this tool only as a whole.')
  if (/[|;&<>]/.test(detail)) throw new Error('A rule names one simple command, without pipes, lists or redirections.')
  return [{ kind: 'command', pattern: detail.replace(/:\*$/, '') }]
}
