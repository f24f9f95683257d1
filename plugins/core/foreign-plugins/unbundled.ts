// Which dependencies have to stay where they are, for Node to load.

const ADDON = /\.node["'`]|require\(["'](bindings|node-gyp-build[\w-]*|@mapbox\/node-pre-gyp)["']\)/
/** It finds files beside its own, or loads a module whose name it works out. */
const LOCATES = /\b__dirname\b|\b__filename\b|\brequire\.resolve\(|(?<![\w.$])require\((?!\s*(["'][^"']*["']\s*)?\))/

/** The folder of the dependency that a file belongs to. */
export function packageOf(place: string): string | undefined {
  return /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/.exec(place)?.[0]
}

export function loadsAddon(code: string): boolean {
  return ADDON.test(code)
}

export function needsItsFolder(code: string): boolean {
  return isCommonJs(code) && (LOCATES.test(code) || ADDON.test(code))
}

export function isCommonJs(code: string): boolean {
  return !/(^|[;}])\s*(import\s*[\w{*"'][^(]|export\s*(\{|\*|(default|const|let|var|function|class|async)\b))/m.test(
    code,
  )
}
