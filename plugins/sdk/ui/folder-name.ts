/** The last part of a path from any platform. */
export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}

/** A folder on another machine as it was typed, as the path of an address. A relative one starts at the home there. */
export function pathInAddress(folder: string): string {
  return /^[/~]/.test(folder) ? folder.replace(/^~/, '/~') : `/~/${folder}`
}
