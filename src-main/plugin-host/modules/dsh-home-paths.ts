import { homePath } from '#sdk/author'

export const dshHomePath = homePath

export function resolveDshHome(): string {
  return homePath()
}
