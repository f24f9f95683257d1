// The files and folders of a drop, a paste or a dialog. A page is given their content, and never their paths.
import { UNATTACHED_FOLDERS } from '#sdk'
import type { FolderFile, OfferedFolder } from '#sdk/ui'

export type Offered = File | OfferedFolder

/** To be called during the event, as its items are gone afterwards. */
export function offeredIn({ items }: DataTransfer): Offered[] {
  return [...items].flatMap((item): Offered | [] => {
    const entry = item.webkitGetAsEntry()
    if (entry?.isDirectory) return { name: entry.name, files: walk(entry as FileSystemDirectoryEntry, '') }
    return item.getAsFile() ?? []
  })
}

async function* walk(folder: FileSystemDirectoryEntry, prefix: string): AsyncIterable<FolderFile> {
  const reader = folder.createReader()
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))
    if (entries.length === 0) return
    const wanted = entries.filter(({ name }) => !UNATTACHED_FOLDERS.includes(name))
    const files = wanted.filter(({ isFile }) => isFile) as FileSystemFileEntry[]
    yield* await Promise.all(
      files.map(async (entry) => ({
        path: prefix + entry.name,
        file: await new Promise<File>((resolve, reject) => entry.file(resolve, reject)),
      })),
    )
    for (const entry of wanted)
      if (entry.isDirectory) yield* walk(entry as FileSystemDirectoryEntry, `${prefix}${entry.name}/`)
  }
}

/** Shows the system's dialog. Nothing is called if it is cancelled. */
export function pickFolder(onPicked: (folder: OfferedFolder) => void): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', webkitdirectory: true })
  input.addEventListener('change', () => {
    const all = [...(input.files ?? [])].map((file) => ({ file, steps: file.webkitRelativePath.split('/') }))
    const files = all
      .filter(({ steps }) => !steps.slice(1).some((step) => UNATTACHED_FOLDERS.includes(step)))
      .map(({ file, steps }) => ({ file, path: steps.slice(1).join('/') }))
    if (all[0]) onPicked({ name: all[0].steps[0]!, files })
  })
  input.click()
}
