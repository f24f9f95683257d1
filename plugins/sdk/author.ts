// The module `bridle`, as a foreign plugin imports it: the public contracts as types, and these few values.
export type * from './public.ts'
export { Service } from '@deepseek-ai/cordis'
export { createUserMessage, textOf } from './messages.ts'

/** In the scope of every plugin's script. */
declare const __home: string

/** A path in the plugin's private home, which it may read and write without a permission. */
export function homePath(...parts: string[]): string {
  return [__home, ...parts].join('/')
}
