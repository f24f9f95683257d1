export interface Figure {
  measure: string
  samples: number[]
  unit: string
  /** The median should stay under this. */
  target?: number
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

export function toRow({ measure, samples, unit, target }: Figure): string {
  const show = (value: number): string => value.toFixed(value < 2 ? 2 : value < 100 ? 1 : 0)
  const middle = median(samples)
  const verdict = target === undefined ? '' : `under ${target} ${unit}: ${middle < target ? 'met' : 'MISSED'}`
  return `| ${measure} | ${show(middle)} ${unit} | ${show(Math.min(...samples))}–${show(Math.max(...samples))} | ${verdict} |`
}
