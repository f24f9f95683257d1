export interface Figure {
  measure: string
  samples: number[]
  unit: string
  /** The median should stay under this. */
  target?: number
  /** The same measure of something else, taken in turn with this one. `atMost` is the target for the ratio of medians. */
  beside?: { name: string; samples: number[]; atMost?: number }[]
}

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2
}

/** Repeats a measurement, after one run that warms the caches and is thrown away. */
export async function repeat<Sample>(times: number, measure: () => Promise<Sample>): Promise<Sample[]> {
  await measure()
  const samples: Sample[] = []
  while (samples.length < times) samples.push(await measure())
  return samples
}

/** Measures each subject once in every round, so that a slow spell of the machine falls on all of them. */
export async function inTurn<Name extends string, Sample>(
  rounds: number,
  names: readonly Name[],
  measure: (name: Name) => Promise<Sample>,
): Promise<Record<Name, Sample[]>> {
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>
  for (let round = 0; round < rounds; round++) for (const name of names) samples[name].push(await measure(name))
  return samples
}

export const TABLE_HEAD = '| Measure | Median | Range | Beside | Target |\n|---|---|---|---|---|'

export function toRow({ measure, samples, unit, target, beside = [] }: Figure): string {
  const show = (value: number): string => value.toFixed(value < 2 ? 2 : value < 100 ? 1 : 0)
  const verdict = (isMet: boolean): string => (isMet ? 'met' : 'MISSED')
  const middle = median(samples)
  const others = beside.map((other) => ({ ...other, ratio: middle / median(other.samples) }))
  const cells = [
    measure,
    `${show(middle)} ${unit}`,
    `${show(Math.min(...samples))}–${show(Math.max(...samples))}`,
    others.map((other) => `${other.name} ${show(median(other.samples))} (${other.ratio.toFixed(2)} ×)`).join(', '),
    [
      ...(target === undefined ? [] : [`under ${target} ${unit}: ${verdict(middle < target)}`]),
      ...others.flatMap(({ name, ratio, atMost }) =>
        atMost ? [`at most ${atMost} × ${name}: ${verdict(ratio <= atMost)}`] : [],
      ),
    ].join(', '),
  ]
  return `| ${cells.join(' | ')} |`
}
