import type { Context, ToolDefinition } from '#sdk'
import { EDIT_ALIASES, READ_ALIASES, WRITE_ALIASES } from './aliases.ts'
import { type Change, type Changed, type Changer, createChanger, reconcile } from './changing.ts'
import { editorTool } from './editor-tool.ts'
import { KnownTexts } from './known-texts.ts'
import { createReader, type Reader, type Reading } from './reading.ts'
import { toldEncodings } from './told-encodings.ts'

export const name = 'files'
export const inject = ['tools', 'agentEvents', 'attachments', 'policy', 'sessionProjections']

export function apply(ctx: Context): void {
  ctx.sessionProjections.register(toldEncodings)
  const known = new KnownTexts()
  const read = createReader(ctx, known)
  const changer = createChanger(ctx, known)
  ctx.tools.register(readTool(read))
  ctx.tools.register(writeTool(changer))
  ctx.tools.register(editTool(changer))
  ctx.tools.register(editorTool(read, changer))
}

const filePath = { type: 'string', minLength: 1 }

interface ReadArgs {
  file_path: string
  offset?: number
  limit?: number
  part?: string
  encoding?: string
}

function readTool(read: Reader): ToolDefinition<ReadArgs, Reading> {
  return {
    name: 'read',
    description:
      'Read a text file as numbered lines (up to 2000 at a time) or a PDF or Office file, look at an image, or list a folder.',
    parameters: {
      type: 'object',
      properties: {
        file_path: filePath,
        offset: { type: 'integer', minimum: 0, description: 'First line, from 1' },
        limit: { type: 'integer', minimum: 1 },
        part: { type: 'string', description: 'page 3-5, slide 2, paragraph 9-, Sheet!A1:F9' },
        encoding: { type: 'string' },
      },
      required: ['file_path'],
    },
    argumentAliases: READ_ALIASES,
    pathArguments: ['file_path'],
    isConcurrencySafe: () => true,
    effects: ({ file_path }) => [{ kind: 'read', path: file_path }],
    execute: ({ file_path, offset, limit, part, encoding }, exec) =>
      read({ path: file_path, first: offset, limit, part, encoding, resumeAt: (line) => `offset ${line}` }, exec),
    output: { render: (_, { blocks }) => blocks, whole: ({ whole }) => whole },
  }
}

function writeTool(changer: Changer): ToolDefinition<{ file_path: string; content: string }, Changed> {
  return {
    name: 'write',
    description: 'Create a file, with its folders, or replace all of a file that you have read.',
    parameters: {
      type: 'object',
      properties: { file_path: filePath, content: { type: 'string' } },
      required: ['file_path', 'content'],
    },
    argumentAliases: WRITE_ALIASES,
    pathArguments: ['file_path'],
    effects: ({ file_path }) => [{ kind: 'write', path: file_path }],
    ...changing(changer, ({ file_path, content }) => ({ kind: 'write', path: file_path, content })),
  }
}

interface EditArgs {
  file_path: string
  old_string: string
  new_string: string
  replace_all?: boolean
}

function editTool(changer: Changer): ToolDefinition<EditArgs, Changed> {
  return {
    name: 'edit',
    description:
      'Replace exact text that you have seen in a file. old_string must occur once, unless replace_all is set. Leave out the line numbers that read shows.',
    parameters: {
      type: 'object',
      properties: {
        file_path: filePath,
        old_string: { type: 'string' },
        new_string: { type: 'string' },
        replace_all: { type: 'boolean' },
      },
      required: ['file_path', 'old_string', 'new_string'],
    },
    argumentAliases: EDIT_ALIASES,
    pathArguments: ['file_path'],
    // A failed edit quotes the nearest match, so it reads too.
    effects: ({ file_path }) => [
      { kind: 'read', path: file_path },
      { kind: 'write', path: file_path },
    ],
    ...changing(changer, (args: EditArgs) => ({
      kind: 'edit',
      path: args.file_path,
      edit: { oldString: args.old_string, newString: args.new_string, replaceAll: args.replace_all },
    })),
  }
}

function changing<Args>(
  changer: Changer,
  changeOf: (args: Args) => Change,
): Pick<ToolDefinition<Args, Changed>, 'preview' | 'evidence' | 'reconcile' | 'execute' | 'output'> {
  return {
    preview: (args, exec) => changer.preview(changeOf(args), exec),
    evidence: (args, exec) => changer.evidence(changeOf(args), exec),
    reconcile: (_, { agent, evidence }) => reconcile(agent.workspace, evidence),
    execute: (args, exec) => changer.commit(changeOf(args), exec),
    output: { render: (_, { summary }) => [{ type: 'text', text: summary }], meta: (_, { patch }) => ({ patch }) },
  }
}
