import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { stringify } from 'yaml'
import { type ScriptedModel, startScriptedModel } from './scripted-model.ts'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

export interface SceneOptions {
  files?: Record<string, string | Uint8Array>
  /** Merged over settings that point `scripted/model` at the scripted server. `null` writes no settings at all. */
  settings?: Record<string, unknown> | null
  /** The scripted provider's models, each merged over the usual one. */
  models?: Record<string, unknown>[]
  policy?: string
  patch?: unknown[]
  env?: Record<string, string | undefined>
}

/** A throwaway home, a workspace and a scripted model server. */
export interface Scene {
  home: string
  cwd: string
  env: Record<string, string | undefined>
  model: ScriptedModel
  close(): Promise<void>
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

export async function createScene({
  files = {},
  settings = {},
  models = [{}],
  policy,
  patch,
  env,
}: SceneOptions = {}): Promise<Scene> {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'bridle-')))
  const home = join(base, 'home')
  const cwd = join(base, 'project')
  const model = await startScriptedModel()
  for (const folder of [home, cwd]) mkdirSync(folder)
  writeFiles(cwd, files)

  const usual = { id: 'model', contextWindow: 128_000, input: ['text', 'image'] }
  const scripted = {
    api: 'openai-completions',
    baseURL: model.url,
    models: models.map((each) => ({ ...usual, ...each })),
  }
  if (settings) {
    const providers = { scripted, ...(settings.providers as object | undefined) }
    writeFiles(home, { 'settings.yaml': stringify({ model: 'scripted/model', ...settings, providers }) })
  }
  if (policy !== undefined) writeFiles(home, { 'policy.yaml': policy })
  if (patch) writeFiles(home, { 'patch.yaml': stringify(patch) })

  // The developer's own keys, proxy and set-up must not reach a test.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/_(API_KEY|TOKEN)$|_PROXY$|^AWS_|^(CODEX|DSH)_HOME$|^CLAUDE_CONFIG_DIR$|^FORCE_COLOR$/i.test(name),
  )
  return {
    home,
    cwd,
    model,
    env: { ...Object.fromEntries(inherited), BRIDLE_HOME: home, BRIDLE_SETUP_HOME: join(base, 'user'), ...env },
    async close() {
      await model.close()
      rmSync(base, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
