import ignore, { type Ignore } from 'ignore'
import type { FsNode } from '#sdk'
import { readGit } from '#sdk/node'
import { join } from '#sdk/node/paths'
import type { Disk } from './disk.ts'
import { foldersAbove } from './states.ts'

/** Left out even where no .gitignore says so. */
const INSTALLED = 'node_modules/\n.venv/\n__pycache__/\n.DS_Store'
/** What installing or a tool's next run makes again. These are left out only where they are ignored. */
const REBUILT_FOLDERS = new Set(
  `node_modules bower_components Pods .pnpm-store .venv venv __pycache__ .tox .nox .mypy_cache .pytest_cache .ruff_cache
  .hypothesis .nyc_output .next .nuxt .svelte-kit .astro .angular .vite .turbo .nx .parcel-cache .docusaurus .gradle
  .dart_tool .stack-work .zig-cache`.split(/\s+/),
)
/** Only tools make folders of these names. */
const TOOL_OUTPUT = new Set(
  `.yarn _build .build DerivedData htmlcov .cache .output storybook-static dist-newstyle zig-out
  playwright-report`.split(/\s+/),
)
const DOTNET = /\.(cs|fs|vb)proj$/
/** People use these names too. Such a folder is a build's only beside the file of a tool that writes to it. */
const BUILT_BY = new Map([
  ['dist', /^(package\.json|deno\.jsonc?|pyproject\.toml|setup\.py)$/],
  ['build', /^(package\.json|build\.gradle(\.kts)?|CMakeLists\.txt|meson\.build|setup\.py|pubspec\.yaml)$/],
  ['out', /^(tsconfig\.json|(next|forge|electron\.vite)\.config\.\w+|foundry\.toml|BUILD\.gn)$/],
  ['target', /^(Cargo\.toml|pom\.xml|build\.sbt|project\.clj|dbt_project\.yml)$/],
  ['vendor', /^(composer\.json|go\.mod|Gemfile|Cargo\.toml)$/],
  ['coverage', /^(package\.json|Gemfile)$/],
  ['test-results', /^playwright\.config\.\w+$/],
  ['bin', DOTNET],
  ['obj', DOTNET],
])
/** Nearly every project of its kind has one, so it must also name the folder. */
const BUILDS_NOTHING_ITSELF = /^(package|tsconfig|deno)\.json/
const PYTHON_ENVIRONMENT =
  /^(pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock|bin|scripts|lib|lib64|include|share|etc|man)$/i
const REBUILT_FILES = /\.(pyc|pyo|o|class|tsbuildinfo|eslintcache|DS_Store)$/
const GIT_TIMEOUT_MS = 5000

/** One folder's rules, and those above it. Paths are relative to the workspace and use `/`; a prefix ends in one. */
export interface Rules {
  prefix: string
  patterns: Ignore
  /** What the repository tracks although a pattern matches it, with the folders above. */
  tracked: ReadonlySet<string>
  outer?: Rules
}

function compile(text: string): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(text)
}

export function isIgnored(rules: Rules, prefix: string, name: string, { type }: FsNode): boolean {
  if (rules.tracked.size > 0 && rules.tracked.has(prefix + name)) return false
  const path = type === 'directory' ? `${prefix}${name}/` : prefix + name
  for (let layer: Rules | undefined = rules; layer; layer = layer.outer) {
    const { ignored, unignored } = layer.patterns.test(path.slice(layer.prefix.length))
    if (ignored || unignored) return ignored
  }
  return false
}

export function isRebuildable(name: string, { type }: FsNode): boolean {
  if (type !== 'directory') return REBUILT_FILES.test(name)
  return REBUILT_FOLDERS.has(name) || name.endsWith('.egg-info')
}

/** Tools mark their folders. A mark alone proves nothing: people build among their own files, and mark data for backups to skip. */
export function holdsOnlyRebuildable(name: string, entries: ReadonlyMap<string, FsNode>): boolean {
  if (entries.has('pyvenv.cfg')) return [...entries.keys()].every((entry) => PYTHON_ENVIRONMENT.test(entry))
  if (entries.has('CMakeCache.txt')) return !entries.has('CMakeLists.txt')
  return entries.has('CACHEDIR.TAG') && (/cache/i.test(name) || BUILT_BY.has(name) || TOOL_OUTPUT.has(name))
}

/** Reads a workspace's rules, and each file of them again only once it has changed. */
export class RuleBook {
  private readonly defaults = compile(INSTALLED)
  private readonly files = new Map<string, { version: string; patterns: Ignore }>()
  private readonly manifests = new Map<string, { version: string; words: Set<string> }>()
  private index?: { version?: string; tracked: Set<string> }

  async outermost(disk: Disk): Promise<Rules> {
    const { fs, root } = disk.workspace
    const version = (await fs.inspect(disk.at(join(root, '.git', 'index'))))?.version
    if (!this.index || this.index.version !== version) {
      const paths = version ? await trackedButIgnored(disk) : []
      this.index = { version, tracked: new Set([...paths, ...foldersAbove(paths)]) }
    }
    return { prefix: '', patterns: this.defaults, tracked: this.index.tracked }
  }

  /** Whether a build writes to an ignored folder. `prefix` and `siblings` are those of the folder above it. */
  async isOutput(disk: Disk, prefix: string, name: string, siblings: ReadonlyMap<string, FsNode>): Promise<boolean> {
    const builder = BUILT_BY.get(name)
    if (!builder) return TOOL_OUTPUT.has(name) || name.startsWith('cmake-build-')
    for (const [sibling, { version }] of siblings) {
      if (!builder.test(sibling)) continue
      if (!BUILDS_NOTHING_ITSELF.test(sibling)) return true
      const path = join(disk.workspace.root, prefix, sibling)
      if (this.manifests.get(path)?.version !== version)
        this.manifests.set(path, { version, words: new Set((await disk.textAt(path)).split(/\W+/)) })
      const { words } = this.manifests.get(path)!
      // Bundlers write to `dist` without being told.
      if (words.has(name) || (name === 'dist' && words.has('build'))) return true
    }
    return false
  }

  async within(disk: Disk, outer: Rules, prefix: string, file: FsNode | undefined): Promise<Rules> {
    if (file?.type !== 'file') return outer
    const { fs, root } = disk.workspace
    if (this.files.get(prefix)?.version !== file.version) {
      const text = await fs.readText(disk.at(join(root, prefix, '.gitignore'))).catch(() => '')
      this.files.set(prefix, { version: file.version, patterns: compile(text) })
    }
    return { prefix, patterns: this.files.get(prefix)!.patterns, tracked: outer.tracked, outer }
  }
}

/** Without a working git they count as ignored. */
async function trackedButIgnored({ workspace }: Disk): Promise<string[]> {
  const patterns = INSTALLED.split('\n').map((pattern) => `--exclude=${pattern}`)
  const args = ['-z', '--cached', '--ignored', '--exclude-per-directory=.gitignore', ...patterns]
  const output = await readGit(workspace, 'ls-files', args, AbortSignal.timeout(GIT_TIMEOUT_MS)).catch(() => '')
  return output.split('\0').filter(Boolean)
}
