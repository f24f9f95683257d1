import type { Disposer } from './registry.ts'

/** Instructions that the model loads when it needs them. Only the name and the description sit in the prompt. */
export interface Skill {
  name: string
  description: string
  content: string
}

export interface Skills {
  /** A message that starts with `/name` loads it too. A second registration of one name is an error. */
  register(skill: Skill): Disposer
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    skills: Skills
  }
}
