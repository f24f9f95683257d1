// Makes one script of a plugin and all that it imports. Nothing of the plugin runs here.
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { extname, join, relative } from 'node:path'
import { build, type BuildFailure, type Loader, type OnResolveResult, type Plugin, type PluginBuild } from 'esbuild'
import { type PluginCode, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { inferPermissions } from './infer-permissions.ts'
import { type Manifest, readManifest } from './manifest.ts'

const MAX_SCRIPT_CHARS = 16_000_000

/** Names that always mean a module of Bridle's, by its file in the host's folder. */
const OURS: Record<string, string> = {
  bridle: 'bridle',
  '@deepseek-ai/dsh-tools': 'dsh-tools',
  '@deepseek-ai/dsh-llm': 'dsh-llm',
  '@deepseek-ai/dsh-home-paths': 'dsh-home-paths',
}
/** Libraries that Bridle brings for a plugin that has no copy of its own. */
const SPARE: Record<string, string> = {
  zod: 'zod',
  '@deepseek-ai/schemastery': 'schemastery',
  schemastery: 'schemastery',
}

const LOADERS: Record<string, Loader> = {
  '.ts': 'ts',
  '.mts': 'ts',
  '.cts': 'ts',
  '.js': 'js',
  '.mjs': 'js',
  '.cjs': 'js',
  '.json': 'json',
  '.md': 'text',
  '.txt': 'text',
}

/** Its parameters are a `ScriptScope`. */
const OPENING = `(({ __cordis, __root, __home, __provide, require, console, setTimeout, setInterval }) => (async () => { "use strict";
const __require_ = require;
const __locate = (path) => {
  const filename = __root + "/" + path
  const url = "file://" + encodeURI(filename.replaceAll("\\\\", "/").replace(/^(?!\\/)/, "/")).replace(/[?#]/g, encodeURIComponent)
  return { filename, dirname: filename.slice(0, filename.lastIndexOf("/")), url }
};`

interface Findings {
  own: string[]
  importsNode: boolean
}

/** A package that ships only its TypeScript names a built file that is not there. */
async function resolveRow(bundler: PluginBuild, { name, root }: Manifest, module: string): Promise<OnResolveResult> {
  const inside =
    module === name
      ? ''
      : module.startsWith(`${name}/`)
        ? module.slice(name.length + 1)
        : module.startsWith('./')
          ? module.slice(2)
          : undefined
  const source = inside?.replace(/^(lib|dist)\//, '')
  const guesses = inside === undefined ? [] : [`./${inside}`, `./src/${source || 'index'}`, `./${source || 'index'}`]
  for (const path of [module, ...guesses]) {
    const found = await bundler.resolve(path, { kind: 'import-statement', resolveDir: root })
    if (found.errors.length === 0 && (found.namespace !== 'file' || isWithin(root, found.path))) return found
  }
  return {
    errors: [
      { text: `The entry of ${module} was not found. Name it under "main" in package.json, or call it index.ts.` },
    ],
  }
}

function confined(manifest: Manifest, modules: string, findings: Findings): Plugin {
  const { root, onlyFile } = manifest
  const belongs = (path: string): boolean => (onlyFile ? path === onlyFile : isWithin(root, path))
  return {
    name: 'bridle',
    setup(bundler) {
      bundler.onResolve({ filter: /^row:/ }, ({ path }) =>
        resolveRow(bundler, manifest, manifest.rows[Number(path.slice(4))]!.module),
      )
      bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
        if (path === '@deepseek-ai/cordis' || path === 'cordis') return { namespace: 'given', path: '__cordis' }
        if (Object.hasOwn(OURS, path)) return { namespace: 'bridle', path: OURS[path] }
        if (isBuiltin(path)) {
          findings.importsNode = true
          return { namespace: 'given', path: `require(${JSON.stringify(path)})` }
        }
        if (!Object.hasOwn(SPARE, path) || pluginData) return undefined
        const own = await bundler.resolve(path, { kind, resolveDir, pluginData: true })
        return own.errors.length === 0 && belongs(own.path) ? own : { namespace: 'bridle', path: SPARE[path] }
      })
      // Named through an alias, because the bundler would take a plain `require` for one more import.
      bundler.onLoad({ filter: /./, namespace: 'given' }, ({ path }) => ({
        contents: `module.exports = ${path.replace(/^require/, '__require_')}`,
      }))
      bundler.onLoad({ filter: /./, namespace: 'bridle' }, async ({ path }) => ({
        contents: await readFile(join(modules, `${path}.js`)),
      }))
      bundler.onLoad({ filter: /./, namespace: 'file' }, async ({ path }) => {
        if (!belongs(path))
          return {
            errors: [
              {
                text: onlyFile
                  ? `A plugin of one file cannot import ${path}. Put both in a folder, and install that.`
                  : `${path} lies outside the plugin's folder. Install its dependencies inside it.`,
              },
            ],
          }
        const loader = LOADERS[extname(path)]
        if (!loader)
          return { errors: [{ text: `${relative(root, path)} is not TypeScript, JavaScript, JSON or text.` }] }
        const text = new TextDecoder().decode(await readFile(path))
        const place = relative(root, path).replaceAll('\\', '/')
        if (loader === 'json' || loader === 'text') return { contents: text, loader }
        if (!place.includes('node_modules/')) findings.own.push(text)
        const locating = /__dirname|__filename|import\.meta/.test(text)
          ? `const __own = __locate(${JSON.stringify(place)});`
          : ''
        return { contents: locating + text.replace(/^#!/, '//'), loader }
      })
    },
  }
}

function describeFailure({ errors }: BuildFailure): string {
  return errors
    .slice(0, 5)
    .map(({ location, text }) =>
      location && location.file !== '<stdin>' ? `${location.file}:${location.line}: ${text}` : text,
    )
    .join('\n')
}

/** `modules` is the folder of the modules that Bridle brings. */
export async function compile(path: string, modules: string): Promise<PluginCode> {
  const manifest = readManifest(path)
  const { name, version, description, root, replaces, permissions: declared } = manifest
  const findings: Findings = { own: [], importsNode: false }
  const imports = manifest.rows.map((_, index) => `import * as row${index} from "row:${index}";`)
  const { outputFiles } = await build({
    stdin: { contents: `${imports.join('')} __provide([${manifest.rows.map((_, index) => `row${index}`).join()}])` },
    absWorkingDir: root,
    outfile: 'plugin.js',
    write: false,
    bundle: true,
    format: 'esm',
    target: 'es2022',
    // Libraries have a variant without Node's modules for browsers, which an isolate can run too.
    platform: declared && !declared.node ? 'browser' : 'node',
    tsconfigRaw: {},
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'silent',
    banner: { js: OPENING },
    footer: { js: '})())' },
    define: { 'import.meta': '__own', __dirname: '__own.dirname', __filename: '__own.filename' },
    plugins: [confined(manifest, modules, findings)],
  }).catch((error: BuildFailure) => {
    throw error.errors ? new UsageError(`${name} does not compile.\n${describeFailure(error)}`) : error
  })

  const textOf = (ending: string): string => outputFiles.find((file) => file.path.endsWith(ending))!.text
  const script = textOf('.js')
  if (script.length > MAX_SCRIPT_CHARS)
    throw new UsageError(`${name} compiles to ${script.length} characters, and a plugin may have ${MAX_SCRIPT_CHARS}.`)
  const rows = manifest.rows.map(({ id, config }) => ({ id, config }))
  const permissions = declared ?? inferPermissions(findings.own.join('\n'), findings.importsNode)
  const hash = createHash('sha256')
    .update(JSON.stringify([script, rows, replaces]))
    .digest('hex')
  return {
    name,
    version,
    description,
    root,
    script,
    sourceMap: textOf('.map'),
    hash,
    rows,
    permissions,
    inferred: !declared,
    replaces,
  }
}
