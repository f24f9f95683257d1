import type { Events } from '@deepseek-ai/cordis'
import type { z } from 'zod'
import type { Awaitable } from './messages.ts'
import type { Disposer } from './registry.ts'

/** Requests, as `'namespace.name'(input): output`. Each plugin adds its own by declaration merging. */
export interface RpcMethods {}

/** Subscriptions, as `'namespace.name'(input): value`. A feed starts with the present state, so it can be reopened. */
export interface RpcFeeds {}

type Namespace = keyof (RpcMethods & RpcFeeds) extends `${infer First}.${string}` ? First : never

export type NoInput = Record<string, never>
export type InputOf<Signature> = Signature extends (input: infer Input) => unknown ? Input : never
export type OutputOf<Signature> = Signature extends (input: never) => infer Output ? Output : never

export interface FeedSink<Value> {
  push(value: Value): void
  /** Tells the client. The feed stays open, and a later value clears the failure. */
  fail(error: unknown): void
  /** Aborts when the client stops watching or goes away. */
  signal: AbortSignal
}

/** A channel of JSON messages: a MessagePort or a WebSocket. */
export interface RpcChannel {
  post(message: unknown): void
  listen(receive: (message: unknown) => void): void
}

export interface RpcFailure {
  message: string
  code?: string
}

/** The wire: what a client may call. */
export interface KernelFunctions {
  call(name: string, input: unknown): Promise<{ value: unknown } | { failure: RpcFailure }>
  watch(id: number, name: string, input: unknown): void
  unwatch(id: number): void
}

/** The wire: what the kernel calls back. */
export interface ClientFunctions {
  push(id: number, value: unknown): void
  fail(id: number, failure: RpcFailure): void
}

/** An event that only tells of something: its listeners have no say, and no `next` to call. */
type Announcement = {
  [Name in keyof Events]: Events[Name] extends (...args: never[]) => void | undefined ? Name : never
}[keyof Events]

/** An event, or a function that calls `refresh` on each change until the disposer runs. */
export type ChangeSource<Input> = Announcement | ((refresh: () => void, input: Input) => Disposer | Disposer[])

export interface Rpc {
  method<Name extends keyof RpcMethods>(
    name: Name,
    input: z.ZodType<InputOf<RpcMethods[Name]>>,
    handle: (input: InputOf<RpcMethods[Name]>) => Awaitable<OutputOf<RpcMethods[Name]>>,
  ): Disposer
  /** A feed that pushes whatever it likes. */
  feed<Name extends keyof RpcFeeds>(
    name: Name,
    input: z.ZodType<InputOf<RpcFeeds[Name]>>,
    open: (input: InputOf<RpcFeeds[Name]>, sink: FeedSink<OutputOf<RpcFeeds[Name]>>) => Disposer | Disposer[],
  ): Disposer
  /** A feed of one value: read at once and after each change, and pushed when it differs. */
  state<Name extends keyof RpcFeeds>(
    name: Name,
    input: z.ZodType<InputOf<RpcFeeds[Name]>>,
    read: (input: InputOf<RpcFeeds[Name]>) => Awaitable<OutputOf<RpcFeeds[Name]>>,
    ...changes: ChangeSource<InputOf<RpcFeeds[Name]>>[]
  ): Disposer
  /** `register` runs before a client first uses a name of this namespace, so that a start need not load it. */
  onDemand(namespace: Namespace, register: () => Promise<void>): Disposer
  /** Serves one client until the disposer runs. */
  accept(channel: RpcChannel): Disposer
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    rpc: Rpc
  }
}
