import { isName } from '#sdk/shared'

export function checkName(name: string): string {
  if (isName(name, '_.:-', 64)) return name
  throw new Error(`"${name}" cannot name a skill. Use up to 64 letters, digits, "_", ".", ":" and "-".`)
}
