import { BridleError, type DeclaredEffect, type ResultBlock, type ToolDefinition } from '#sdk'
import { EDITOR_ALIASES } from './aliases.ts'
import { type Change, type Changer, reconcile } from './changing.ts'
import type { Reader } from './reading.ts'

interface EditorArgs {
  command: 'view' | 'create' | 'str_replace' | 'insert'
  path: string
  view_range?: number[]
  file_text?: string
  old_str?: string
  new_str?: string
  insert_line?: number
}

/** Reading and editing as one tool, in the shape that many models were trained on. */
export function editorTool(
  read: Reader,
  changer: Changer,
): ToolDefinition<EditorArgs, { content: ResultBlock[]; patch?: string }> {
  return {
    name: 'str_replace_editor',
    optIn: true,
    noMoreThan: ['read', 'write', 'edit'],
    description:
      'View a file or folder, create a file, replace text that occurs once, or insert lines. View a file before changing it.',
    parameters: {
      type: 'object',
      properties: {
        command: { type: 'string', enum: ['view', 'create', 'str_replace', 'insert'] },
        path: { type: 'string', minLength: 1 },
        view_range: {
          type: 'array',
          items: { type: 'integer' },
          minItems: 2,
          maxItems: 2,
          description: 'First and last line; -1 is the end',
        },
        file_text: { type: 'string', description: 'For create' },
        old_str: { type: 'string' },
        new_str: { type: 'string', description: 'For str_replace and insert' },
        insert_line: { type: 'integer', minimum: 0, description: 'Insert after this line' },
      },
      required: ['command', 'path'],
    },
    argumentAliases: EDITOR_ALIASES,
    pathArguments: ['path'],
    isConcurrencySafe: ({ command }) => command === 'view',
    effects: ({ command, path }): DeclaredEffect[] => [
      ...(command === 'create' ? [] : [{ kind: 'read', path } as const]),
      ...(command === 'view' ? [] : [{ kind: 'write', path } as const]),
    ],
    preview: async (args, exec) => (args.command === 'view' ? undefined : changer.preview(changeOf(args), exec)),
    evidence: async (args, exec) => (args.command === 'view' ? null : changer.evidence(changeOf(args), exec)),
    reconcile: (_, { agent, evidence }) => reconcile(agent.workspace, evidence),
    async execute(args, exec) {
      if (args.command !== 'view') {
        const { summary, patch } = await changer.commit(changeOf(args), exec)
        return { content: [{ type: 'text', text: summary }], patch }
      }
      const [first = 1, last = -1] = args.view_range ?? []
      if (last !== -1 && last < first) throw new BridleError('BAD_ARGUMENTS', 'view_range ends before it starts.')
      const limit = last === -1 ? undefined : last - Math.max(first, 1) + 1
      const { blocks } = await read(
        { path: args.path, first, limit, resumeAt: (line) => `view_range [${line}, -1]` },
        exec,
      )
      return { content: blocks }
    },
    output: { render: (_, { content }) => content, meta: (_, { patch }) => ({ patch }) },
  }
}

function changeOf(args: EditorArgs): Change {
  function required<Key extends keyof EditorArgs>(key: Key): NonNullable<EditorArgs[Key]> {
    const value = args[key]
    if (value === undefined) throw new BridleError('BAD_ARGUMENTS', `The ${args.command} command needs ${key}.`)
    return value
  }

  const { command, path } = args
  // A model that fills in every argument may leave file_text empty and put the text in new_str.
  if (command === 'create')
    return { kind: 'write', path, content: args.file_text || args.new_str || required('file_text') }
  if (command === 'insert')
    return { kind: 'insert', path, afterLine: required('insert_line'), text: required('new_str') }
  return { kind: 'edit', path, edit: { oldString: required('old_str'), newString: args.new_str ?? '' } }
}
