export function isSkillName(name: string): boolean {
  return /^[a-z\d]+(-[a-z\d]+)*$/.test(name)
}
