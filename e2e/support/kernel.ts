import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { z } from 'zod'
import { createStore } from 'zustand'
import {
  type Agent,
  type ApprovalAnswer,
  type ApprovalRequest,
  type Context,
  createUserMessage,
  type InputOf,
  type JsonObject,
  type OutputOf,
  type RpcFeeds,
  type SessionChoices,
  type SessionEventMap,
  type SessionEventType,
  type ToolResult,
  type TurnEndReason,
} from '#sdk'
import type { RpcClient } from '#sdk/shared/rpc-client'
import type { KernelClient } from '#sdk/ui'
import { boot, type BootOptions } from '../../src-main/kernel/boot.ts'
import { EVENT_DEFINITIONS } from '../../src-main/kernel/event-definitions.ts'
import { connectTo } from '../../src-main/kernel/residence.ts'
import { createScene, ROOT, type Scene, type SceneOptions } from './scene.ts'

type KernelOptions = Partial<Pick<BootOptions, 'flags' | 'desktop' | 'profile'>>

export interface TestClient extends Pick<RpcClient, 'call'> {
  /** An array that fills with the feed's values. */
  watch<Name extends keyof RpcFeeds>(name: Name, input: InputOf<RpcFeeds[Name]>): OutputOf<RpcFeeds[Name]>[]
  close(): void
}

/** The real kernel in a throwaway scene. It stops when the test ends. */
export interface TestKernel extends Omit<Scene, 'close'> {
  ctx: Context
  agent(choices?: SessionChoices): Promise<Agent>
  /** One call through the whole pipeline. */
  call(agent: Agent, name: string, args: JsonObject, signal?: AbortSignal): Promise<ToolResult>
  turn(agent: Agent, text: string): Promise<TurnEndReason>
  /** Answers approvals from now on. Returns an array that fills with the requests. */
  answer(answer: ApprovalAnswer | ((request: ApprovalRequest) => ApprovalAnswer)): ApprovalRequest[]
  client(): TestClient
  /** As the window's own code has it. */
  windowClient(): KernelClient
  /** A second kernel on the same home, as another process would have. */
  another(options?: KernelOptions): Promise<TestKernel>
  stop(): Promise<void>
}

/** The data of a session's events of one type. */
export function logged<Type extends SessionEventType>(agent: Agent, type: Type): SessionEventMap[Type][] {
  return agent.session.events.filter((event) => event.type === type).map(({ data }) => data as SessionEventMap[Type])
}

export async function startKernel(options: SceneOptions & KernelOptions = {}): Promise<TestKernel> {
  const scene = await createScene(options)
  onTestFinished(scene.close)
  if (!process.env.BRIDLE_TEST_OVER_SSH) return bootIn(scene, options)

  // The same folder, reached through sshd. The scene's environment is that of the account there too.
  const server = await (await import('./ssh.ts')).startSshServer({ env: options.env })
  onTestFinished(server.close)
  const kernel = await bootIn({ ...scene, env: { ...scene.env, BRIDLE_SSH_CONFIG: server.config } }, options)
  return { ...kernel, agent: (choices) => kernel.ctx.agents.create({ cwd: `ssh://box${scene.cwd}`, choices }) }
}

/** For a window's errors. A write may still be on its way when the kernel is stopped, which fails no test. */
export function failWhileRunning(): (error: unknown) => void {
  let isOver = false
  onTestFinished(() => void (isOver = true))
  return (error) => {
    if (!isOver) throw error
  }
}

const schemas = new Map<string, z.ZodType | undefined>()

/** Whatever a kernel logs must pass its own import. */
function checkEvents(ctx: Context): void {
  const faults: string[] = []
  ctx.on('session/event', (_, { type, data }) => {
    if (!schemas.has(type)) schemas.set(type, EVENT_DEFINITIONS.get(type)?.schema())
    const error = schemas.get(type)?.safeParse(data).error
    if (error) faults.push(`${type}: ${error.message}`)
  })
  onTestFinished(() => {
    if (faults.length > 0) throw new Error(`An event does not fit its definition. ${faults[0]}`)
  })
}

export async function bootIn(
  scene: Scene,
  { flags, desktop, profile = 'headless' }: KernelOptions,
): Promise<TestKernel> {
  const { ctx, stop } = await boot({ resources: join(ROOT, 'resources'), profile, env: scene.env, flags, desktop })
  onTestFinished(stop)
  checkEvents(ctx)
  return {
    ...scene,
    ctx,
    stop,
    another: (options = {}) => bootIn(scene, options),
    agent: (choices) => ctx.agents.create({ cwd: scene.cwd, choices }),
    call: (agent, name, args, signal = new AbortController().signal) =>
      ctx.tools.execute({ agent, name, arguments: JSON.stringify(args), callId: randomUUID(), signal }),
    async turn(agent, text) {
      agent.followup(createUserMessage({ content: text }))
      await agent.whenIdle()
      return logged(agent, 'turn/end').at(-1)!.reason
    },
    answer(answer) {
      const requests: ApprovalRequest[] = []
      const listener = (request: ApprovalRequest): ApprovalAnswer => {
        requests.push(request)
        return typeof answer === 'function' ? answer(request) : answer
      }
      ctx.on('approval/request', listener, { prepend: true })
      return requests
    },
    client: () => connect(ctx),
    windowClient: () => ({ ...connectTo(ctx.rpc), connection: createStore(() => ({ state: 'connected' })) }),
  }
}

function connect(ctx: Context): TestClient {
  const client = connectTo(ctx.rpc)
  return {
    call: client.call,
    watch(name, input) {
      const values: OutputOf<RpcFeeds[typeof name]>[] = []
      client.watch(name, input, (value) => values.push(value))
      return values
    },
    close: client.close,
  }
}
