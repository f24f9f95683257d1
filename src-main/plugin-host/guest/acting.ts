import type { Acting } from '#sdk/shared/plugin-guest'

/** For whom the running code works. An isolate cannot follow that across an `await`, so only Node replaces these. */
export const acting = {
  run: (_given: Acting | null, work: () => unknown): unknown => work(),
  current: (): Acting | null => null,
  /** A path as the kernel understands it. */
  locate: (path: string): string => path,
}
