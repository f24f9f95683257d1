const SKILL_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,63}$/u

export function checkName(name: string): string {
  if (SKILL_NAME.test(name)) return name
  throw new Error(`"${name}" cannot name a skill. Use up to 64 letters, digits, "_", ".", ":" and "-".`)
}
