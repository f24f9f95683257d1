// What is installed without code of its own: a collection of skills and the like, or a marketplace of collections.
import { holdsEveryWord } from '../shared/word-search.ts'

/** What a collection has, as the user is told. */
export interface CollectionFacts {
  skills: string[]
  commands: string[]
  agents: string[]
  /** A line for each, with all that it would run. */
  hooks: string[]
  servers: string[]
  /** Its parts that Bridle does not use. */
  unused: string[]
}

export interface MarketplaceEntry {
  name: string
  /** `NAME@MARKETPLACE`, which installs it. */
  source: string
  description?: string
  version?: string
  category?: string
  keywords: string[]
  /** Why it cannot be installed. */
  fault?: string
  /** The id of the plugin that was installed from it. */
  installed?: string
}

/** Neither is present for a plugin that has code. */
export interface Contents {
  collection?: CollectionFacts
  /** Its id is `@` and its name. Its `links` were left out of its copy. */
  marketplace?: { size: number; links: string[] }
}

/** Those that have every word, the ones that have it in their name first. */
export function searchEntries(entries: MarketplaceEntry[], query: string): MarketplaceEntry[] {
  return entries
    .filter(({ name, description, category, keywords }) =>
      holdsEveryWord(query, name, description, category, ...keywords),
    )
    .sort((a, b) => Number(holdsEveryWord(query, b.name)) - Number(holdsEveryWord(query, a.name)))
}

/** The English for what a collection has, for the terminal and the window alike. */
export const COLLECTION_WORDS = {
  has_skills: 'Skills ({{count}})',
  has_commands: 'Commands ({{count}})',
  has_agents: 'Subagents ({{count}})',
  runs_hooks: 'It runs these hooks, in the sandbox, without asking',
  runs_servers: 'It starts or connects to these MCP servers',
  runsNothing: 'It runs nothing by itself. The agent runs its scripts like any other command.',
  runsChanged: 'Its hooks or MCP servers have changed.',
  unusedParts: 'Bridle does not use: {{parts}}',
  marketplaceOf: 'A marketplace. Plugins in it: {{count}}. Adding it installs none of them.',
} as const
