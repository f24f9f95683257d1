// Makes one script of a plugin and all that it imports. Nothing of the plugin runs here.
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { extname } from 'node:path'
import { build, type BuildFailure, type Loader, type OutputFile, type Plugin, transform } from 'esbuild'
import { type PluginCode, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { join, relative } from '#sdk/node/paths'
import { FETCH_MARK, type Findings, inferPermissions, usesNodeGlobals } from './infer-permissions.ts'
import { type Manifest, readManifest } from './manifest.ts'
import { isOwnPackage, resolveRow } from './row-entry.ts'
import { isShareable, providedIn } from './service-names.ts'
import { isCommonJs, loadsAddon, needsItsFolder, packageOf } from './unbundled.ts'
import { findUnsupported } from './unsupported.ts'

const MAX_SCRIPT_CHARS = 16_000_000

interface Seen extends Findings {
  /** Those that its rows name. They count as its own code. */
  rowPackages: string[]
  /** The parts of dsh that its rows mount. */
  awaited: string[]
  /** The folders of the packages that bundling would break. */
  unbundled: Set<string>
}

const DSH_PACKAGE = /^@deepseek-ai\/dsh-/
/** These always mean a module of Bridle's, of the same name in the host's folder. */
const DSH_MODULES = [
  'dsh-tools',
  'dsh-llm',
  'dsh-agent',
  'dsh-subagent',
  'dsh-home-paths',
  'dsh-settings',
  'dsh-credentials',
  'dsh-skill',
  'dsh-timeout',
  'dsh-session',
  'dsh-sandbox',
  'dsh-storage-domain',
  'dsh-typert-protocol',
].map((name) => `@deepseek-ai/${name}`)
/** Libraries that Bridle brings for a plugin that has no copy of its own. */
const SPARE: Record<string, string> = {
  zod: 'zod',
  '@deepseek-ai/schemastery': 'schemastery',
  schemastery: 'schemastery',
}

/** Of a file that only Node can find, as it runs. */
const COMPUTED_IMPORT = /(?<![\w.])import\((?!["`]|__rewrite)/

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
  const find = (name) => __require_("node:module").createRequire(filename).resolve(name)
  return { filename, dirname: filename.slice(0, filename.lastIndexOf("/")), url, find }
};`

/** It throws when it is evaluated, so a library for which the module is optional goes on without it. */
function missingModule(name: string): string {
  const message = JSON.stringify(`Cannot find module '${name}'. It is not installed in the plugin's folder.`)
  return `throw Object.assign(new Error(${message}), { code: "MODULE_NOT_FOUND" })`
}

/** TypeScript wraps the name in an `import()`, which hides from the bundler the files that it may stand for. */
function bundlable(text: string): string {
  return text.replace(/^#!/, '//').replaceAll('import(__rewriteRelativeImportExtension(', 'import((')
}

function dshModule(name: string): string {
  const present = DSH_MODULES.includes(name) ? `require("bridle:${name.split('/')[1]}")` : '{}'
  return `module.exports = require("bridle:dsh-rest").withStandIns(${JSON.stringify(name)}, ${present})`
}

async function note(findings: Seen, place: string, text: string, loader: Loader): Promise<void> {
  let code = text
  const dependency = packageOf(place)
  if (!dependency || findings.rowPackages.some((name) => dependency.endsWith(`/${name}`))) {
    const define = { fetch: FETCH_MARK, 'globalThis.fetch': FETCH_MARK, 'global.fetch': FETCH_MARK }
    // The bundler reports a syntax error, with its place.
    const bare = await transform(text, { loader, define, minifyWhitespace: true, legalComments: 'none' }).catch(
      () => undefined,
    )
    findings.own.push((code = bare?.code ?? ''))
  }
  findings.nodeGlobals ||= usesNodeGlobals(code) || loadsAddon(code) || (!dependency && COMPUTED_IMPORT.test(code))
  if (dependency && needsItsFolder(text)) findings.unbundled.add(dependency)
}

/** Node loads the packages in `unbundled` from their folders. */
function confined(manifest: Manifest, modules: string, findings: Seen, unbundled: Set<string>): Plugin {
  const { root, onlyFile } = manifest
  const belongs = (path: string): boolean => (onlyFile ? path === onlyFile : isWithin(root, path))
  const placeOf = (path: string): string => relative(root, path).replaceAll('\\', '/')
  return {
    name: 'bridle',
    setup(bundler) {
      bundler.onResolve({ filter: /^row:/ }, async ({ path }) => {
        const found = await resolveRow(bundler, manifest, manifest.rows[Number(path.slice(4))]!.module)
        if (found.namespace !== 'dsh') return found
        findings.awaited.push(found.path!)
        return { namespace: 'awaited', path: found.path }
      })
      // A row that mounts a part of dsh waits for it, as for a service.
      bundler.onLoad({ filter: /./, namespace: 'awaited' }, ({ path }) => ({
        contents: `export const inject = [${JSON.stringify(path)}]; export function apply() {}`,
      }))
      bundler.onResolve({ filter: /^bridle(:dsh-[a-z-]+)?$/ }, ({ path }) => ({
        namespace: 'bridle',
        path: path.replace('bridle:', ''),
      }))
      bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (path === '@deepseek-ai/cordis' || path === 'cordis') return { namespace: 'given', path: '__cordis' }
        if (isBuiltin(path) || path.startsWith('node:')) {
          findings.builtins.add(path.replace('node:', ''))
          return { namespace: 'given', path: `require(${JSON.stringify(path)})` }
        }
        const ofDsh = DSH_PACKAGE.test(path)
        findings.dsh ||= ofDsh
        if (pluginData) return undefined
        if (isOwnPackage(manifest, path)) return resolveRow(bundler, manifest, path)
        if (!ofDsh && !Object.hasOwn(SPARE, path)) {
          // What is loaded late, or by a library, may be optional. Its own imports have to be there.
          if (kind === 'import-statement' && !packageOf(placeOf(importer))) return undefined
          const found = await bundler.resolve(path, { kind, importer, resolveDir, pluginData: true })
          const isThere = found.errors.length === 0 && (found.namespace !== 'file' || belongs(found.path))
          return isThere ? undefined : { namespace: 'missing', path }
        }
        const own = !DSH_MODULES.includes(path) && (await bundler.resolve(path, { kind, resolveDir, pluginData: true }))
        if (own && own.errors.length === 0 && belongs(own.path)) return own
        return ofDsh ? { namespace: 'dsh', path } : { namespace: 'bridle', path: SPARE[path] }
      })
      bundler.onLoad({ filter: /./, namespace: 'dsh' }, ({ path }) => ({ contents: dshModule(path) }))
      bundler.onLoad({ filter: /./, namespace: 'missing' }, ({ path }) => ({ contents: missingModule(path) }))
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
        const place = placeOf(path)
        const loadedByNode = { contents: `module.exports = __require_(__root + ${JSON.stringify(`/${place}`)})` }
        if (extname(path) === '.node') {
          findings.nodeGlobals = true
          return loadedByNode
        }
        const loader = LOADERS[extname(path)]
        if (!loader) return { errors: [{ text: `${place} is not TypeScript, JavaScript, JSON or text.` }] }
        const text = new TextDecoder().decode(await readFile(path))
        if (loader === 'json' || loader === 'text') return { contents: text, loader }
        if (unbundled.has(packageOf(place) ?? '') && loader === 'js' && isCommonJs(text)) return loadedByNode
        await note(findings, place, text, loader)
        const locating = /__dirname|__filename|import\.meta|require\.resolve/.test(text)
          ? `const __own = __locate(${JSON.stringify(place)});`
          : ''
        return { contents: locating + bundlable(text), loader }
      })
    },
  }
}

function describeFailure({ errors }: BuildFailure): string {
  return errors
    .slice(0, 5)
    .map(({ location, text }) => {
      const place = location && location.file !== '<stdin>' ? `${location.file}:${location.line}: ` : ''
      const missing = /^Could not resolve "[^.]/.test(text)
      return place + text + (missing ? '. Name it under "dependencies" in package.json, and install it there.' : '')
    })
    .join('\n')
}

async function bundle(
  manifest: Manifest,
  modules: string,
  findings: Seen,
  unbundled: Set<string>,
): Promise<OutputFile[]> {
  const { name, root, permissions: declared } = manifest
  const { outputFiles } = await build({
    stdin: { contents: `__provide([${manifest.rows.map((_, index) => `() => import("row:${index}")`).join()}])` },
    absWorkingDir: root,
    outfile: 'plugin.js',
    write: false,
    bundle: true,
    format: 'esm',
    target: 'es2022',
    // A script cannot import, so a name that is worked out as it runs goes to `require`.
    supported: { 'dynamic-import': false },
    // Libraries have a variant without Node's modules for browsers, which an isolate can run too.
    platform: declared && !declared.node ? 'browser' : 'node',
    tsconfigRaw: {},
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'silent',
    banner: { js: OPENING },
    footer: { js: '})())' },
    define: {
      'import.meta': '__own',
      __dirname: '__own.dirname',
      __filename: '__own.filename',
      'require.resolve': '__own.find',
    },
    plugins: [confined(manifest, modules, findings, unbundled)],
  }).catch((error: BuildFailure) => {
    throw error.errors ? new UsageError(`${name} does not compile.\n${describeFailure(error)}`) : error
  })
  return outputFiles
}

/** `modules` is the folder of the modules that Bridle brings. */
export async function compile(path: string, modules: string, builtInTools: string[]): Promise<PluginCode> {
  const manifest = readManifest(path)
  const { name, version, description, root, replaces, permissions: declared } = manifest
  const findings: Seen = {
    own: [],
    builtins: new Set(),
    nodeGlobals: false,
    dsh: Boolean(manifest.dsh),
    rowPackages: manifest.rows.map(({ module }) => /^(@[^/]+\/)?[^/]*/.exec(module)![0]),
    awaited: [],
    unbundled: new Set(),
  }
  let outputFiles = await bundle(manifest, modules, findings, new Set())
  const rows = manifest.rows.map(({ id, config }) => ({ id, config, ...(findings.dsh && { dsh: true }) }))
  const permissions = declared ?? inferPermissions(findings, rows, builtInTools)
  const unsupported = findings.dsh ? findUnsupported(manifest, findings.own, findings.awaited, permissions) : undefined
  // A provider uses no service of another, so that what a service can reach is all in its own permissions.
  const provides =
    permissions.services || unsupported?.desktop ? [] : providedIn(findings.own.join('\n')).filter(isShareable)
  if (permissions.node && findings.unbundled.size > 0)
    outputFiles = await bundle(manifest, modules, findings, new Set(findings.unbundled))

  const textOf = (ending: string): string => outputFiles.find((file) => file.path.endsWith(ending))!.text
  const script = textOf('.js')
  if (script.length > MAX_SCRIPT_CHARS)
    throw new UsageError(`${name} compiles to ${script.length} characters, and a plugin may have ${MAX_SCRIPT_CHARS}.`)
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
    ...(provides.length > 0 && { provides }),
    ...(unsupported && { unsupported }),
  }
}
