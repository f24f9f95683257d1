/** An error whose message is written for a person. The code is stable and crosses the RPC boundary. */
export class BridleError extends Error {
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** Wrong arguments, settings or profile. The CLI exits 2. */
export class UsageError extends BridleError {
  constructor(message: string, options?: ErrorOptions) {
    super('USAGE', message, options)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a BridleError or of a system error such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code
  return typeof code === 'string' ? code : undefined
}
