import type { z } from 'zod'
import type { Json } from './messages.ts'
import type { Disposer } from './registry.ts'

export interface SettingDefinition<Value> {
  /** A top-level key of settings.yaml. */
  key: string
  /** Parses `undefined` into the default. */
  schema: z.ZodType<Value>
  /** Whether a trusted workspace may set it. */
  workspace?: boolean
}

export interface Setting<Value> {
  /** The value as the files stand now. Throws a UsageError, naming file, line and key, while it is broken. */
  get(cwd?: string): Value
  /** The value given on the command line, if one was. */
  flag(): Value | undefined
}

/** Something wrong in a file that the user wrote. */
export interface FileProblem {
  severity: 'error' | 'warning'
  file: string
  line: number
  key?: string
  message: string
}

export function describeProblem({ file, line, key, message }: FileProblem): string {
  return `${file}:${line}: ${key ? `${key}: ` : ''}${message}`
}

export interface Appearance {
  theme: 'system' | 'light' | 'dark'
  language: 'system' | 'en' | 'zh'
}

export interface Settings {
  /** The user's settings.yaml. */
  readonly file: string
  define<Value>(definition: SettingDefinition<Value>): Setting<Value>
  /** Changes one value in the user's file, keeping its comments. `undefined` removes it. A broken file is left alone. */
  set(path: string[], value: Json | undefined): void
  /** Never throws: the window has to draw itself even to say that the settings are broken. */
  appearance(): Appearance
  problems(cwd?: string): FileProblem[]
  /** Whether the workspace's own settings apply. Trust is pinned to their content. */
  trustOf(cwd: string): WorkspaceTrust
  setTrust(cwd: string, hash: string, trusted: boolean): void
}

export type WorkspaceTrust =
  | { state: 'nothing-to-trust' }
  | { state: 'undecided' | 'trusted' | 'declined'; file: string; text: string; hash: string }

export type CredentialSource = 'environment' | 'keychain' | 'memory'
export type KeychainStatus = { available: true } | { available: false; reason: string }

/** Secrets by name. No RPC method returns one. */
export interface Credentials {
  /** From the environment, then memory, then the OS keychain. */
  get(name: string): Promise<string | undefined>
  sourceOf(name: string): Promise<CredentialSource | undefined>
  /** `memory` keeps it until the kernel stops. Throws NO_KEYCHAIN rather than store it anywhere else. */
  set(name: string, secret: string, store?: 'keychain' | 'memory'): Promise<void>
  /** Whether there was one to remove. */
  remove(name: string): Promise<boolean>
  keychain(): Promise<KeychainStatus>
  /** Names the environment variables that hold secrets. */
  declare(names: () => Iterable<string> | Promise<Iterable<string>>): Disposer
  /** The variables to keep from any child process. */
  secretNames(): Promise<Set<string>>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    settings: Settings
    credentials: Credentials
  }
  interface Events {
    'settings/changed'(): void
    'credentials/changed'(name: string): void
  }
}
