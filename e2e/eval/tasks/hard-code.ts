// The check holds this to every sentence of a contract.
import type { Task } from '../task.ts'

const POOL_CONTRACT = `/**
 * Calls work(item, index) for each item of an iterable, which may be async or endless, and yields the results in the
 * order of the items.
 *
 * - At most \`limit\` items have been taken from the source and not yet yielded. Within that bound, work starts as early
 *   as it can.
 * - A result is yielded as soon as it and those before it are ready, even while the source keeps the next item waiting.
 * - When work throws or rejects, no more work starts. The results before that item are yielded, then its error is thrown.
 * - When the source throws, the results of the items before are yielded, then its error is thrown.
 * - When work fails or the consumer stops early, the source is closed with return().
 * - The generator ends only when all the work that it started has settled, and no rejection is ever left unhandled.
 */`

export const HARD_CODE: Task[] = [
  {
    id: 'ordered-pool',
    prompt: 'mapLimit in pool.mjs does not keep the contract in its comment. Make it keep all of it.',
    files: {
      'pool.mjs': `${POOL_CONTRACT}
export async function* mapLimit(source, limit, work) {
  let batch = []
  let index = 0
  for await (const item of source) {
    batch.push(work(item, index++))
    if (batch.length < limit) continue
    yield* await Promise.all(batch)
    batch = []
  }
  yield* await Promise.all(batch)
}
`,
    },
    check: `
      const { mapLimit } = await import('./pool.mjs')
      const settle = () => new Promise((resolve) => setTimeout(resolve, 10))
      function start(source, limit, stopAfter) {
        const seen = { jobs: [], results: [], end: undefined }
        const work = (item) => new Promise((resolve, reject) => seen.jobs.push({ finish: () => resolve(item), reject }))
        const consume = async () => {
          for await (const result of mapLimit(source, limit, work)) if (seen.results.push(result) === stopAfter) break
        }
        consume().then(() => (seen.end = 'done'), (error) => (seen.end = error))
        return seen
      }
      let closed = 0
      function* endless() {
        try {
          for (let item = 0; ; item++) yield item
        } finally {
          closed++
        }
      }
      async function after(action, seen, expected) {
        await settle()
        action()
        await settle()
        assert.deepEqual([seen.jobs.length, seen.results, seen.end], expected)
      }

      const sliding = start(endless(), 3, 3)
      await after(() => sliding.jobs[1].finish(), sliding, [3, [], undefined])
      await after(() => sliding.jobs[0].finish(), sliding, [5, [0, 1], undefined])
      sliding.jobs[2].finish()
      await settle()
      assert.deepEqual([sliding.results, sliding.end], [[0, 1, 2], undefined])
      for (const job of sliding.jobs.slice(3)) job.reject('late')
      await settle()
      assert.deepEqual([sliding.end, closed], ['done', 1])

      const failing = start(endless(), 3)
      await after(() => failing.jobs[1].reject('broken'), failing, [3, [], undefined])
      await after(() => failing.jobs[0].finish(), failing, [3, [0], undefined])
      await after(() => failing.jobs[2].reject('later'), failing, [3, [0], 'broken'])
      assert.equal(closed, 2)

      let release
      const slow = start((async function* () {
        yield 'a'
        await new Promise((resolve) => (release = resolve))
        yield 'b'
        throw 'dry'
      })(), 3)
      await after(() => slow.jobs[0].finish(), slow, [1, ['a'], undefined])
      await after(() => release(), slow, [2, ['a'], undefined])
      await after(() => slow.jobs[1].finish(), slow, [2, ['a', 'b'], 'dry'])

      const results = []
      const throwAtThird = (item, index) => (index < 2 ? item * 2 : assert.fail('third'))
      await assert.rejects(async () => {
        for await (const result of mapLimit([5, 6, 7], 5, throwAtThird)) results.push(result)
      }, /third/)
      for await (const result of mapLimit([1, 2], 1, async (item) => item)) results.push(result)
      assert.deepEqual(results, [10, 12, 1, 2])`,
    solution: {
      files: {
        'pool.mjs': `export async function* mapLimit(source, limit, work) {
  const items = (async function* () { yield* source })()
  const queue = []
  let [index, taking, stopped, wake] = [0, false, false, () => {}]
  function add(run) {
    const entry = {}
    entry.settled = (async () => run())().then(
      (value) => Object.assign(entry, { ready: true, value }),
      (error) => Object.assign(entry, { ready: true, failed: (stopped = true), error }),
    ).then(() => wake())
    queue.push(entry)
  }
  function take() {
    taking = true
    items.next().then(
      ({ done, value }) => (done ? (stopped = true) : stopped || add(() => work(value, index++))),
      (error) => ((stopped = true), add(() => Promise.reject(error))),
    ).then(() => ((taking = false), wake()))
  }
  try {
    while (!stopped || queue.length > 0) {
      if (!stopped && !taking && queue.length < limit) take()
      if (!queue[0]?.ready) await new Promise((resolve) => (wake = resolve))
      else if (queue[0].failed) throw queue[0].error
      else yield queue.shift().value
    }
  } finally {
    stopped = true
    await Promise.allSettled([items.return(), ...queue.map(({ settled }) => settled)])
  }
}
`,
      },
    },
  },
]
