// What the kernel half tells the views, in a result's `meta.report`.
import type { InstalledPlugin } from '#sdk'

type Status = { state: InstalledPlugin['status']['state']; detail?: string }

export type TrialReport = Status & {
  kind: 'trial'
  registrations: string[]
  calls: { tool: string; input: string; output: string; isError: boolean }[]
  log: string
}

export type ConsentReport =
  | (Status & { kind: 'loaded'; version: number; registrations: string[] })
  | { kind: 'refused' }
  | { kind: 'unasked'; command?: string }

export type Report = TrialReport | ConsentReport
