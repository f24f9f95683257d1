import { UsageError } from '#sdk'

const MAX_MIB = 200
const MAX_FILES = 20_000
const MAX_PACKAGES = 300

/** What one plugin may take on disk, with its dependencies. Each method throws as soon as a limit is passed. */
export class Budget {
  static readonly maxBytes = MAX_MIB * 1024 * 1024
  /** The links that were left out. */
  readonly links: string[] = []
  private bytes = 0
  private files = 0
  private packages = 0

  static tooLarge(): UsageError {
    return new UsageError(`With its dependencies it is larger than ${MAX_MIB} MiB, the most that a plugin may be.`)
  }

  addFile(size: number): void {
    this.bytes += size
    if (this.bytes > Budget.maxBytes) throw Budget.tooLarge()
    if (++this.files > MAX_FILES)
      throw new UsageError(
        `With its dependencies it has more than ${MAX_FILES} files, the most that a plugin may have.`,
      )
  }

  addPackage(): void {
    if (++this.packages > MAX_PACKAGES)
      throw new UsageError(`It needs more than ${MAX_PACKAGES} npm packages, the most that a plugin may have.`)
  }
}
