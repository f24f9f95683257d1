// What the two halves of this plugin say to each other.
import type { FileProblem, NoInput, Preset, Tools } from '#sdk'

export interface PresetOverview {
  folder: string
  builtIn: Preset[]
  own: Preset[]
  broken: { id: string; problems: FileProblem[] }[]
  tools: ReturnType<Tools['catalog']>
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** With `isNew`, an id that is taken is refused. */
    'presets.save'(input: { preset: Preset; isNew: boolean }): void
    'presets.delete'(input: { id: string }): void
  }
  interface RpcFeeds {
    'presets.overview'(input: NoInput): PresetOverview
  }
}
