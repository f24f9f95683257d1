import { expect, onTestFinished, test, vi } from 'vitest'
import { createFloodGate } from './plugin-host.ts'

test.each([
  ['messages', '', 20_000],
  ['characters', 'x'.repeat(4 * 1024 * 1024), 16],
])('a burst of %s is admitted up to its allowance, which fills up again in two seconds', (_, text, allowed) => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const admits = createFloodGate()
  const admitted = (count) => Array.from({ length: count }).filter(() => admits(text)).length

  expect(admitted(allowed - 1)).toBe(allowed - 1)
  vi.advanceTimersByTime(60_000)
  expect(admitted(allowed - 1)).toBe(allowed - 1)
  vi.advanceTimersByTime(1000)
  expect(admitted(allowed) / allowed).toBeCloseTo(0.5 + 1 / allowed, 3)
})
