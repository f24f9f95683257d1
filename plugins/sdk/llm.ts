import type { ContentBlock, Json, JsonObject, Message } from './messages.ts'
import type { Disposer } from './registry.ts'

export const REASONING_EFFORTS = ['off', 'low', 'medium', 'high', 'max'] as const
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number]

/** Where one step goes. */
export interface ModelRoute {
  provider: string
  model: string
  reasoningEffort?: ReasoningEffort
  temperature?: number
  maxTokens?: number
}

export interface ToolSchema {
  name: string
  description: string
  parameters: JsonObject
}

/** All of a request but its messages. */
export interface RequestHeader extends ModelRoute {
  system: string
  tools: ToolSchema[]
}

export interface ModelRequest extends RequestHeader {
  messages: readonly Message[]
}

export interface GenerateOptions extends ModelRequest {
  signal: AbortSignal
  sessionId?: string
  /** Set on a request that is not a step of the conversation, such as a summary. */
  purpose?: string
}

export interface TokenUsage {
  /** Input that was neither read from nor written to the provider's cache. */
  inputTokens: number
  outputTokens: number
  cacheReadTokens?: number
  cacheWriteTokens?: number
  /** In US dollars, where the model's prices are known. */
  cost?: number
}

/** Failures that may pass by themselves, so that trying again makes sense. */
export const PASSING_FAILURES = ['RATE_LIMIT', 'SERVER', 'NETWORK', 'TIMEOUT', 'INCOMPLETE'] as const

export type FailureCode =
  | (typeof PASSING_FAILURES)[number]
  | 'AUTH'
  | 'QUOTA'
  | 'REFUSED'
  | 'CONTEXT_WINDOW_EXCEEDED'
  | 'IMAGE_REJECTED'
  | 'EMPTY_ANSWER'
  | 'BAD_REQUEST'
  | 'BAD_ENDPOINT'
  | 'NO_ADAPTER'
  | 'UNKNOWN'

export interface LlmFailure {
  code: FailureCode
  /** What happened and what to do next. Never holds a secret. */
  message: string
  /** What happened, alone: for when Bridle goes on by itself, and the advice is of no use. */
  cause?: string
  status?: number
  providerRetryAfterMs?: number
}

export type FinishReason =
  | { kind: 'stop' | 'tool-calls' | 'max-tokens' | 'aborted' }
  | { kind: 'error'; failure: LlmFailure }

/** Deltas are for display. The message is made of the `block-end` blocks, in the order of their index. */
export type StreamChunk =
  | { type: 'block-start'; index: number; blockType: ContentBlock['type'] }
  | { type: 'text-delta'; index: number; text: string }
  | { type: 'reasoning-delta'; index: number; text: string }
  | { type: 'tool-call-delta'; index: number; id: string; name?: string; argumentsDelta: string }
  | { type: 'block-end'; index: number; block: ContentBlock }
  /** The server has the request in a queue, and keeps the connection alive. */
  | { type: 'queued' }
  | { type: 'usage'; usage: TokenUsage }
  | { type: 'finish'; reason: FinishReason; replayState?: Json }

/** The servers that people run themselves, whose window is a setting of theirs. */
export const HOW_TO_RAISE = {
  ollama: 'Raise the context length in Ollama’s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000.',
  lmstudio: 'Load the model again in LM Studio, with a larger context length.',
  llamacpp: 'Start llama-server with a larger --ctx-size.',
  vllm: 'Start vLLM with a larger --max-model-len.',
}
export type LocalServer = keyof typeof HOW_TO_RAISE

/** What to do about a request that is too long. */
export function widenAdvice(server: LocalServer | undefined): string {
  return server ? HOW_TO_RAISE[server] : 'Choose a model with a larger window, or send less.'
}

export interface ModelInfo {
  id: string
  name?: string
  contextWindow: number
  maxTokens?: number
  input: ('text' | 'image')[]
  reasoning?: boolean
  /** The server that set the window. */
  server?: LocalServer
  /** The server drops part of a prompt that is too long, where others refuse it. */
  cutsSilently?: boolean
}

export interface LlmAdapter {
  /** Ends with one `finish` chunk, and never retries by itself. */
  stream(options: GenerateOptions): AsyncIterable<StreamChunk>
  describe?(provider: string, model: string, signal?: AbortSignal): Promise<ModelInfo | undefined>
}

export interface Llm {
  /** `providerIds` may be a test, for an adapter whose providers come from settings. A listed id wins over a test. */
  registerAdapter(providerIds: string[] | ((id: string) => boolean), adapter: LlmAdapter): Disposer
  /** Passes through `llm/stream`. It never throws: a failure is a `finish` chunk. */
  stream(options: GenerateOptions): AsyncIterable<StreamChunk>
  /** With the `signal` of a request that is to follow, a local server may load the model to tell its window. */
  describe(provider: string, model: string, signal?: AbortSignal): Promise<ModelInfo | undefined>
}

/** Splits `provider/model`. A model id may hold slashes of its own. */
export function parseModelName(name: string): Pick<ModelRoute, 'provider' | 'model'> | undefined {
  const [, provider, model] = /^([^/\s]+)\/(\S.*)$/.exec(name) ?? []
  return provider && model ? { provider, model } : undefined
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    llm: Llm
  }
  interface Events {
    'llm/stream'(options: GenerateOptions, next: () => AsyncIterable<StreamChunk>): AsyncIterable<StreamChunk>
  }
}
