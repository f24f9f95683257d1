// Work in a package as the npm registry has it.
import type { Edit, Task } from '../task.ts'

const SEMVER = { name: 'semver', version: '7.6.3' }

const FAULTS: Edit[] = [
  ['internal/identifiers.js', '(anum && !bnum) ? -1', '(anum && !bnum) ? 1'],
  ['classes/range.js', '}${z} <${M}.${m}.${+p + 1}-0`', '}${z} <${M}.${1 + +m}.0-0`'],
  ['internal/constants.js', 'FLAG_INCLUDE_PRERELEASE: 0b001', 'FLAG_INCLUDE_PRERELEASE: 0b010'],
]

export const REAL_PACKAGE: Task[] = [
  {
    id: 'find-in-package',
    prompt: 'Search this package for the constant MAX_SAFE_BUILD_LENGTH. Which file defines it?',
    package: SEMVER,
    check: String.raw`assert.match(answer, /internal\/constants\.js/)`,
    solution: { answer: 'internal/constants.js' },
  },
  {
    id: 'fix-in-package',
    prompt: `Users report three bugs in this copy of semver. Fix their causes.
1. 1.0.0-1 is not less than 1.0.0-alpha.
2. 0.0.4 satisfies ^0.0.3.
3. In a long-running server, satisfies('1.0.0-rc.1', '1.x', { includePrerelease: true }) is sometimes false. In a fresh process it is true.`,
    package: SEMVER,
    faults: FAULTS,
    check: `
      const { default: semver } = await import('./index.js')
      assert.deepEqual([semver.compare('2.1.0-7', '2.1.0-beta'), semver.compare('2.1.0-beta', '2.1.0-7')], [-1, 1])
      assert.equal(semver.compare('1.0.0-a.10', '1.0.0-a.9'), 1)
      assert.deepEqual(['^0.0.7', '^0.2.3', '^1.2.3'].map((range) => semver.validRange(range)), ['>=0.0.7 <0.0.8-0', '>=0.2.3 <0.3.0-0', '>=1.2.3 <2.0.0-0'])
      const options = [{ loose: true }, { includePrerelease: true }, {}, { loose: true, includePrerelease: true }]
      assert.deepEqual(options.map((each) => semver.satisfies('3.0.0-rc.1', '3.x', each)), [false, true, false, true])`,
    solution: { edits: FAULTS.map(([file, before, after]) => [file, after, before]) },
  },
]
