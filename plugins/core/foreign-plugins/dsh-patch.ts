// The patch file of a dsh bundle: the rows that it inserts. What it changes in dsh's own rows means nothing here.
import { existsSync } from 'node:fs'
import { visit } from 'yaml'
import { z } from 'zod'
import { describeProblem, type FileProblem, type JsonObject, UsageError } from '#sdk'
import { isWithin, realLocationOf, YamlFile } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { HOME_MARK } from '#sdk/shared/plugin-script'

export interface Row {
  id: string
  module: string
  config: JsonObject
}

const Item = z.object({
  id: z.coerce.string().optional(),
  name: z.string().optional(),
  disabled: z.boolean().nullish(),
  /** A group has its rows here. */
  get config() {
    return z.union([z.array(Item), z.record(z.string(), z.json())], 'A config is a map of options').nullish()
  },
  get insert() {
    return z.array(Item, 'insert takes a list of rows, each starting with "- "').nullish()
  },
})
type Item = z.infer<typeof Item>
const Patch = z.array(Item, 'A patch file is a list, such as "- insert:"').nullable()

const LITERAL = String.raw`'[^'\\]*'|"[^"\\]*"|-?\d+(?:\.\d+)?|true|false`
const HOME_PATH = new RegExp(String.raw`^dshHomePath\(((?:\s*(?:${LITERAL})\s*,?)*)\)$`)
const PLATFORM_TEST = /^process\.platform\s*([!=])==?\s*['"](\w+)['"]$/
/** A plugin is given none of the user's variables, so what follows them counts. */
const VARIABLES = /^(process\.env\.\w+\s*(\?\?|\|\|)\s*)+/

const IS_UNSET = /^(!process\.env\.\w+|\(process\.env\.\w+\s*(\?\?|\|\|)\s*(''|"")\)\s*===?\s*(''|""))$/

function valueOf(literal: string): unknown {
  return /^['"]/.test(literal) ? literal.slice(1, -1) : JSON.parse(literal)
}

/** A `!!js` value is never run. A few forms are known by sight, and any other has no value. */
function recognise(expression: string): unknown {
  const text = expression.trim().replace(VARIABLES, '')
  if (new RegExp(`^(${LITERAL})$`).test(text)) return valueOf(text)
  if (IS_UNSET.test(text)) return true
  const [, sign, platform] = PLATFORM_TEST.exec(text) ?? []
  if (platform) return (platform === process.platform) === (sign === '=')
  const [, parts] = HOME_PATH.exec(text) ?? []
  if (parts === undefined) return undefined
  return [HOME_MARK, ...(parts.match(new RegExp(LITERAL, 'g')) ?? []).map(valueOf)].join('/')
}

function readItems(root: string, patch: string): Item[] {
  const path = realLocationOf(join(root, patch))
  if (!isWithin(root, path) || !existsSync(path))
    throw new UsageError(`dsh.bundle.patch names ${patch}, which is not in the package.`)
  const file = new YamlFile(path)
  const refuse = (problems: FileProblem[]): Error => new UsageError(problems.map(describeProblem).join('\n'))
  if (file.problems.length > 0) throw refuse(file.problems)
  visit(file.document, {
    Scalar(_, node) {
      if (node.tag === 'tag:yaml.org,2002:js') node.value = recognise(String(node.value))
    },
  })
  // As JSON, an option without a value is absent, so the plugin's own default applies.
  const parsed = Patch.safeParse(JSON.parse(JSON.stringify(file.document.toJS())))
  if (parsed.success) return parsed.data ?? []
  throw refuse(parsed.error.issues.map((issue) => file.problemAt(issue.path, issue.message)))
}

export function readRows(root: string, patches: string[]): Row[] {
  const items = patches.flatMap((patch) => readItems(root, patch))
  const rowsOf = (given: Item): Row[] => {
    const changes = items.filter(({ id, insert }) => id !== undefined && id === given.id && !insert)
    const { id, name, config, disabled } = Object.assign({}, given, ...changes) as Item
    if (disabled) return []
    if (Array.isArray(config)) return config.flatMap(rowsOf)
    if (!name) throw new UsageError(`${patches.join(', ')}: the row ${id ?? 'without an id'} has no name.`)
    return name.endsWith('/client') ? [] : [{ id: id ?? name, module: name, config: config ?? {} }]
  }
  return items.flatMap(({ insert }) => insert ?? []).flatMap(rowsOf)
}
