// The guide, the declarations and the examples that ship with this Bridle, by topic.
import { readdirSync, readFileSync } from 'node:fs'
import { UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import { readFiles } from './draft-files.ts'

const MAX_CHARS = 45_000

function topicsIn(resources: string): Map<string, string> {
  const guide = readFileSync(join(resources, '../docs/writing-plugins.md'), 'utf8')
  const topics = new Map([['guide', guide]])
  for (const section of guide.split(/^(?=## )/m).slice(1)) {
    const heading = /^## (.*)/.exec(section)![1]!
    topics.set(`guide/${heading.trim().toLowerCase().replaceAll(/\W+/g, '-')}`, section)
  }
  const types = join(resources, '../out/types')
  for (const file of readdirSync(types).filter((name) => name.endsWith('.d.ts')))
    topics.set(`sdk/${file.replace('.d.ts', '')}`, readFileSync(join(types, file), 'utf8'))
  topics.set('sdk/events', readFileSync(join(types, 'events/conversation.d.ts'), 'utf8'))
  const examples = join(resources, 'examples')
  for (const name of readdirSync(examples).filter((each) => !each.startsWith('.'))) {
    const files = [...readFiles(join(examples, name))]
    topics.set(`example/${name}`, files.map(([path, bytes]) => `// ${path}\n${bytes.toString()}`).join('\n'))
  }
  return topics
}

function topicOf(topics: Map<string, string>, wanted: string): string | undefined {
  if (topics.has(wanted)) return wanted
  const declares = (text: string): boolean =>
    [...text.matchAll(/^export (?:declare )?\w+ (\w+)/gm)].some(([, name]) => name === wanted)
  return [...topics].find(
    ([name, text]) => name === `sdk/${wanted}` || (name.startsWith('sdk/') && declares(text)),
  )?.[0]
}

export function lookUp(resources: string, wanted: string[]): string {
  const topics = topicsIn(resources)
  const index = `The topics are the name of any type in the SDK, and: ${[...topics.keys()].join(', ')}.`
  if (wanted.length === 0)
    return `${index}\nStart with guide. It says which of the declared services a sandboxed plugin has.`
  const names = wanted.map((each) => topicOf(topics, each.trim()))
  if (names.includes(undefined))
    throw new UsageError(`There is no topic "${wanted[names.indexOf(undefined)]}". ${index}`)

  let room = MAX_CHARS
  const parts = [...new Set(names as string[])].map((name) => {
    const text = topics.get(name)!
    if (text.length > room) return `[${name} does not fit in this answer. Ask for it in another call.]`
    room -= text.length
    return `[${name}]\n${text}`
  })
  return parts.join('\n\n')
}
