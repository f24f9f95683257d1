// A model cannot see, and so cannot type, the difference between some file names.
import { basename } from 'node:path'
import { type Agent, isObject, type Json, type JsonObject, type ToolDefinition } from '#sdk'
import { resolveFor } from '#sdk/shared/call-target'

const MAX_NAMED = 5

/** The same for names that look the same. */
function looksOf(name: string): string {
  return name
    .normalize('NFC')
    .replaceAll(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .replaceAll(/\p{Zs}/gu, ' ')
    .replaceAll(/[\u2018\u2019\u02bc]/g, "'")
    .replaceAll(/[\u201c\u201d]/g, '"')
    .replaceAll(/[\u2010-\u2013\u2212]/g, '-')
    .replaceAll(/[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g, '')
}

/** As a JSON string in which what deceives the eye is written out. */
function spelledOut(path: string): string {
  return JSON.stringify(path).replaceAll(/[\u0080-\ud7ff\ue000-\uffff]/g, (character) =>
    looksOf(character) !== character || /\p{M}/u.test(character)
      ? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
      : character,
  )
}

/** What a path may mean: itself, unless a name in it is missing and others look like it. */
async function meaningsOf(path: string, agent: Agent): Promise<string[]> {
  const { fs } = agent.workspace
  const exists = async (each: string): Promise<boolean> => Boolean(await fs.inspect(await resolveFor(agent, each)))
  const name = basename(path)
  if (!name || (await exists(path))) return [path]

  const written = path.slice(0, path.lastIndexOf(name))
  const folders = await meaningsOf(written, agent)
  if (folders.length > 1) return folders.map((each) => each + name)
  const folder = folders[0]!
  const ending = path.slice(written.length + name.length)
  const target = await resolveFor(agent, folder || '.')
  const entries = (await fs.stat(target))?.type === 'directory' ? await fs.listDir(target) : []
  const looks = looksOf(name)
  const alike = entries.map((entry) => entry.name).filter((each) => looksOf(each) === looks)
  return (alike.length === 0 || alike.includes(name) ? [name] : alike).map((each) => folder + each + ending)
}

/** The arguments with each path as it is spelled on the disk, and what to tell the model of that. */
export async function findLookAlikes(
  { pathArguments = [], pathsWithin = {} }: ToolDefinition,
  given: JsonObject,
  agent: Agent,
): Promise<{ args: JsonObject; notices: string[] }> {
  const found = new Map<string, string>()
  const notices: string[] = []

  async function find(path: string): Promise<string> {
    // A path that cannot be examined is for the tool to report.
    const meanings = await meaningsOf(path, agent).catch(() => [path])
    const shown = meanings.slice(0, MAX_NAMED).map(spelledOut).join(', ')
    if (meanings.length > 1) notices.push(`Several paths only look like ${spelledOut(path)}. None was used: ${shown}`)
    else if (meanings[0] !== path) notices.push(`${spelledOut(path)} was taken for ${shown}, which looks the same.`)
    return meanings.length > 1 ? path : meanings[0]!
  }

  async function respell(value: Json, [key, ...deeper]: string[]): Promise<Json> {
    if (Array.isArray(value) && key !== undefined) {
      const items: Json[] = []
      for (const item of value) items.push(await respell(item, [key, ...deeper]))
      return items
    }
    if (key !== undefined)
      return isObject(value) && value[key] ? { ...value, [key]: await respell(value[key], deeper) } : value
    if (typeof value !== 'string') return value
    if (!found.has(value)) found.set(value, await find(value))
    return found.get(value)!
  }

  let args = given
  for (const place of pathArguments) args = (await respell(args, place.split('.'))) as JsonObject
  for (const [key, respellText] of Object.entries(pathsWithin)) {
    const text = args[key]
    if (typeof text === 'string') args = { ...args, [key]: await respellText(text, find) }
  }
  return { args, notices }
}
