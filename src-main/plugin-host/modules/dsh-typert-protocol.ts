// Services whose marked methods dsh's web page can call. Here nothing calls them, and the rest of the service works.
export { Service as TypertRemoteService } from '@deepseek-ai/cordis'

/** A decorator, or given a name, a function that makes one. */
export function Remote(first: unknown): unknown {
  return typeof first === 'string' ? () => {} : undefined
}

export function RemoteScope(): unknown {
  return () => {}
}
