import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { satisfies } from 'semver'
import { z } from 'zod'
import { codeOf, messageOf, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import { parseDependency } from './package-spec.ts'
import { type Fetching, fetchRemote } from './remote.ts'

/** Bridle gives a plugin its own modules under these names. */
const PROVIDED = /^@deepseek-ai\/(dsh-.*|cordis)$/

const FOR_THIS_MACHINE = new RegExp(`[/-]${process.platform}-${process.arch}(-gnu|-glibc|-msvc)?$`)

const Ranges = z.record(z.string(), z.string()).catch({})
const Manifest = z.object({ version: z.string().catch(''), dependencies: Ranges, optionalDependencies: Ranges })

interface Placed {
  folder: string
  parent?: Placed
  /** What its node_modules holds. */
  children: Map<string, { spec: string; version: string }>
}

async function manifestOf(folder: string): Promise<z.infer<typeof Manifest>> {
  try {
    return Manifest.parse(JSON.parse((await readFile(join(folder, 'package.json'), 'utf8')).trim()))
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Manifest.parse({})
    throw new UsageError(`Its package.json cannot be read: ${messageOf(error)}`)
  }
}

/** Of the optional ones, only the prebuilt addons for this machine. */
export async function dependenciesOf(folder: string): Promise<[name: string, spec: string][]> {
  const { dependencies, optionalDependencies } = await manifestOf(folder)
  const needed = Object.entries(dependencies).filter(
    ([name]) => !PROVIDED.test(name) && !(name in optionalDependencies),
  )
  return [...needed, ...Object.entries(optionalDependencies).filter(([name]) => FOR_THIS_MACHINE.test(name))]
}

function nearest(from: Placed | undefined, name: string): { spec: string; version: string } | undefined {
  return from && (from.children.get(name) ?? nearest(from.parent, name))
}

/** Lays out node_modules as Node looks through it: a package goes to the top unless another version is in the way. */
export async function installDependencies(folder: string, fetching: Fetching): Promise<void> {
  const top: Placed = { folder, children: new Map() }
  const queue = [top]
  for (const needy of queue) {
    const placing = (await dependenciesOf(needy.folder)).map(async ([name, spec]) => {
      const found = nearest(needy, name)
      const bundled = existsSync(join(needy.folder, 'node_modules', name))
      if (found && !bundled && (found.spec === spec || satisfies(found.version, spec))) return
      const parent = found || bundled ? needy : top
      try {
        const wanted = parseDependency(name, spec)
        const target = join(parent.folder, 'node_modules', name)
        fetching.budget.addPackage()
        if (!existsSync(target)) await fetchRemote(wanted, target, fetching)
        parent.children.set(name, { spec, version: (await manifestOf(target)).version })
        queue.push({ folder: target, parent, children: new Map() })
      } catch (error) {
        throw new UsageError(`Its dependency ${name} cannot be installed. ${messageOf(error)}`, { cause: error })
      }
    })
    // All of them end first, so that none is still writing when a failed install is cleared away.
    for (const result of await Promise.allSettled(placing)) if (result.status === 'rejected') throw result.reason
  }
}
