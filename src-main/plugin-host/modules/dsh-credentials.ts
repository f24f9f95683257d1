export function credentialRef(name: string): string {
  return name
}
