// Runs one hook, in the sandbox, where undo can take back what it changes.
import { randomUUID } from 'node:crypto'
import {
  type Agent,
  type Confinement,
  type Context,
  type FsTarget,
  type JsonObject,
  maskDeep,
  maskFor,
  messageOf,
} from '#sdk'
import { pathsOf, scratchFolderOf } from '#sdk/node'
import { quoteFor } from '#sdk/shared'
import { type Answer, answerOf, type Ending } from './answer.ts'
import type { HookEvent } from './definitions.ts'
import type { FoundHook } from './sources.ts'
import { transcriptOf } from './transcript.ts'

const MAX_OUTPUT_CHARS = 1_000_000

async function collect(stream: AsyncIterable<string>): Promise<string> {
  let text = ''
  for await (const piece of stream) if (text.length < MAX_OUTPUT_CHARS) text += piece
  return text
}

async function confinementFor(
  ctx: Context,
  agent: Agent,
  hook: FoundHook,
  writes: boolean,
): Promise<Confinement | undefined> {
  if (!(await agent.workspace.sandbox?.status())?.available) {
    if (ctx.permissions.rightsOf(agent).mode === 'full') return undefined
    throw new Error('There is no sandbox here, so it runs only in the mode full.')
  }
  const usual = await ctx.permissions.sandboxFor(agent, writes ? 'write' : 'read')
  const data = hook.collection ? [hook.collection.data] : []
  return { ...usual, readable: [...usual.readable, ...hook.scripts], writable: [...usual.writable, ...data] }
}

async function start(
  agent: Agent,
  hook: FoundHook,
  input: string,
  confinement: Confinement | undefined,
  signal: AbortSignal,
): Promise<Ending> {
  const { root, shell } = agent.workspace
  const { collection, project = root, args } = hook
  const env: Record<string, string> = {
    CLAUDE_PROJECT_DIR: project,
    ...(collection && {
      CLAUDE_PLUGIN_ROOT: collection.root,
      PLUGIN_ROOT: collection.root,
      CLAUDE_PLUGIN_DATA: collection.data,
    }),
  }
  const quote = quoteFor(shell.dialect)
  const filled = (word: string): string => word.replaceAll(/\$\{(\w+)\}/g, (whole, name: string) => env[name] ?? whole)
  const command = args ? [hook.command, ...args].map((word) => quote(filled(word))).join(' ') : hook.command
  const line =
    shell.dialect === 'bash'
      ? `exec <${quote(input)}\n${command}`
      : `${Object.keys(env)
          .map((name) => `$${name} = $env:${name}; `)
          .join('')}Get-Content -Raw -Encoding UTF8 -LiteralPath ${quote(input)} | & ${command}`
  const running = await shell.start(line, {
    cwd: root,
    env,
    confinement,
    withholdsSecrets: true,
    keepsErrorsApart: true,
    signal,
  })
  const [stdout, stderr, { code }] = await Promise.all([
    collect(running.stdout),
    collect(running.stderr),
    running.exited,
  ])
  return { code, stdout, stderr }
}

/** It throws only when the turn is stopped. */
export async function runHook(
  ctx: Context,
  agent: Agent,
  hook: FoundHook,
  input: JsonObject,
  stopped: AbortSignal,
): Promise<Answer> {
  const { workspace } = agent
  const { fs, root } = workspace
  const path = pathsOf(workspace).join(scratchFolderOf(workspace, agent.id), `hook-${randomUUID()}.json`)
  // Writing it for every call would take ever longer.
  const transcript = hook.event.endsWith('Stop') ? `${path}l` : null
  const written: FsTarget[] = []

  async function write(to: string, text: string): Promise<void> {
    written.push(await fs.resolve(to, { cwd: root }))
    await fs.writeBytes(written.at(-1)!, Buffer.from(text))
  }

  async function run(writes: boolean): Promise<Answer> {
    const confinement = await confinementFor(ctx, agent, hook, writes)
    const timeout = AbortSignal.timeout(hook.seconds * 1000)
    const ending = await start(agent, hook, path, confinement, AbortSignal.any([stopped, timeout]))
    if (timeout.aborted) return { failure: `It was stopped after ${hook.seconds} s.` }
    return answerOf(hook.event as HookEvent, maskDeep(ending, maskFor(agent)))
  }

  try {
    await ctx.get('secrets')?.learnFile(agent, '.')
    await write(path, JSON.stringify({ ...maskDeep(input, maskFor(agent)), transcript_path: transcript }))
    if (transcript) await write(transcript, transcriptOf(agent))
    const checkpoints = ctx.permissions.rightsOf(agent).mode === 'read-only' ? undefined : ctx.get('checkpoints')
    return await (checkpoints ? checkpoints.cover(agent, hook.command, run) : run(false))
  } catch (error) {
    return { failure: messageOf(error) }
  } finally {
    for (const file of written) await fs.remove(file).catch(() => undefined)
    stopped.throwIfAborted()
  }
}
