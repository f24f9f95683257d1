import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { homedir, release, tmpdir, type } from 'node:os'
import { join } from 'node:path'
import { type Host, messageOf } from '#sdk'
import { forStdout, labelsForStdout, onStopSignal, print, printable } from '#sdk/front-end'
import { within } from '#sdk/shared'
import { defineMessages } from '#sdk/shared/labels'
import manifest from '../../../package.json'
import { boot } from '../../kernel/boot.ts'
import { shipped } from '../../kernel/places.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { redacted } from './redaction.ts'
import { type Outcome, runChecks } from './run-checks.ts'

/** The three states are eight columns wide. */
const t = defineMessages({
  ok: 'ok      ',
  absent: 'absent  ',
  failed: 'FAILED  ',
  title: 'Bridle self-test. A built-in script stands in for the model, in a throwaway home and workspace.',
  system: 'System: {{system}}',
  shell: 'Shell: {{shell}}',
  total: '{{ok}} passed, {{failed}} failed, {{absent}} not on this machine.',
  stopped: 'The self-test was stopped before its end.',
})

const KERNEL_SECONDS = 60
const MAX_DETAIL_CHARS = 600
/** Each would lead a program back to the user's own files. */
const USER_PLACES = /^(XDG_(CONFIG|DATA|STATE|CACHE)_HOME|ZDOTDIR|HISTFILE|CLAUDE_CONFIG_DIR|CODEX_HOME|DSH_HOME)$/

export async function selfTest(): Promise<ExitCode> {
  const counts = { ok: 0, absent: 0, failed: 0 }
  const stop = new AbortController()
  onStopSignal(() => stop.abort())

  function report({ topic, status, detail }: Outcome): void {
    counts[status]++
    const text = printable(redacted(forStdout(detail), homedir(), process.env)).trim()
    const cut = text.length > MAX_DETAIL_CHARS ? `${text.slice(0, MAX_DETAIL_CHARS)}…` : text
    print(`${labelsForStdout(() => t(status))}${forStdout(topic)}: ${cut.replaceAll('\n', '\n        ')}`)
  }

  const { node, electron } = process.versions
  print(labelsForStdout(() => t('title')))
  print([`Bridle ${manifest.version}`, `Node ${node}`, ...(electron ? [`Electron ${electron}`] : [])].join(', '))
  print(labelsForStdout(() => t('system', { system: `${type()} ${release()} ${process.arch}` })))
  await inThrowawayFolder((folder) => testIn(folder, stop.signal, report)).catch((error: unknown) =>
    report({ topic: 'Kernel', status: 'failed', detail: messageOf(error) }),
  )
  print(labelsForStdout(() => (stop.signal.aborted ? t('stopped') : t('total', counts))))
  return counts.failed > 0 || stop.signal.aborted ? EXIT.failed : EXIT.done
}

async function inThrowawayFolder(work: (folder: string) => Promise<void>): Promise<void> {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'bridle-test-')))
  // Windows keeps a folder for a moment after its last process has ended.
  await work(folder).finally(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }))
}

async function testIn(folder: string, stop: AbortSignal, report: (outcome: Outcome) => void): Promise<void> {
  const inTime = <Result>(work: Promise<Result>): Promise<Result> =>
    within(KERNEL_SECONDS * 1000, work, () => new Error(`It did not finish in ${KERNEL_SECONDS} s.`))
  const env = environmentIn(folder)
  const kernel = await inTime(
    boot({ profile: 'headless', resources: shipped('resources'), env, flags: { unattended: true } }),
  )
  try {
    const { host, shell } = kernel.ctx
    print(labelsForStdout(() => t('shell', { shell: shell.name ?? shell.dialect })))
    for (const { id, state, detail } of host.plugins())
      if (state !== 'active') report({ topic: 'Plugins', status: 'failed', detail: `${id}: ${detail}` })
    for await (const outcome of runChecks(kernel.ctx, folder, stop)) report(outcome)
  } finally {
    await inTime(kernel.stop())
  }
}

function environmentIn(folder: string): Host['env'] {
  const user = join(folder, 'user')
  mkdirSync(user)
  // Without this file, zsh opens with a questionnaire.
  writeFileSync(join(user, '.zshrc'), '')
  // Windows' own object finds `Path` under any spelling, and a copy would not.
  const kept = Object.entries(process.env)
    .map(([name, value]) => [process.platform === 'win32' ? name.toUpperCase() : name, value] as const)
    .filter(([name]) => !USER_PLACES.test(name))
  return { ...Object.fromEntries(kept), HOME: user, BRIDLE_SETUP_HOME: user, BRIDLE_HOME: join(folder, 'home') }
}
