import { currentLanguage } from '#sdk/ui'

const UNITS = ['B', 'KB', 'MB']

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), UNITS.length - 1)
  const maximumFractionDigits = power === 2 ? 1 : 0
  return `${(bytes / 1024 ** power).toLocaleString(currentLanguage(), { maximumFractionDigits })} ${UNITS[power]}`
}
