import type { Json } from '../messages.ts'
import { orUndefined } from './or-undefined.ts'

/** Nothing if the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  return orUndefined(() => JSON.parse(text) as Json)
}
