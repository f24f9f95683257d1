import { defaultExclude, defineConfig, type Plugin } from 'vitest/config'
import { shippedProfiles } from './src-main/kernel/build-profiles.ts'
import { hasSsh, testsLackingBash } from './e2e/launch/machine.ts'
import { bundledScripts } from './src-main/kernel/build-scripts.ts'
import { ownSteps } from './src-main/kernel/build-steps.ts'
import { inlinedWasm } from './src-main/kernel/build-wasm.ts'

/** The tests of the tools, a second time, with each workspace behind sshd. */
const overSsh = {
  extends: true as const,
  test: {
    name: 'ssh',
    include: [
      'plugins/tools/{files,search,bash}/*.test.ts',
      'plugins/tools/documents/write-files.test.ts',
      'plugins/apps/cards/card-files.test.ts',
      'plugins/core/attached-files/*.test.ts',
    ],
    exclude: ['**/seatbelt-*'],
    env: { BRIDLE_TEST_OVER_SSH: '1' },
  },
}

/** Vitest knows a cached module by its own file, so a bundle would stay the same after a change to what it imports. */
const uncachedBundles: Plugin = {
  name: 'uncached-bundles',
  configureVitest: ({ defineCacheKeyGenerator }) =>
    defineCacheKeyGenerator(({ id }) => (/\?(script|thread)$/.test(id) ? false : undefined)),
}

export default defineConfig({
  plugins: [uncachedBundles, bundledScripts, inlinedWasm, shippedProfiles, ...ownSteps('forKernel')],
  test: {
    projects: [
      { extends: true, test: { name: 'local', include: ['{plugins,src-main,src-renderer,e2e}/**/*.test.{ts,tsx}'] } },
      ...(hasSsh() ? [overSsh] : []),
    ],
    exclude: [...defaultExclude, ...testsLackingBash()],
    server: { deps: { inline: ['chardetng-wasm'] } },
    testTimeout: 30_000,
    // Much of a test is waiting for a process, so three keep two cores busy.
    maxWorkers: 3,
    expect: { requireAssertions: true, poll: { timeout: 10_000, interval: 20 } },
  },
})
