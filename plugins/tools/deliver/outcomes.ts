import type { Placed } from './lines.ts'

/** What the checks have said of a figure of the deliverable. */
export type Outcome =
  /** `source` is the figure that it was found as. */
  | { kind: 'passed'; source?: Placed }
  /** It follows from figures that have not passed themselves. */
  | { kind: 'consistent' }
  | { kind: 'failed' }
  | { kind: 'unchecked'; reason: string }

const WEIGHTS = { unchecked: 0, consistent: 1, passed: 2, failed: 3 }

export class Outcomes {
  private readonly outcomes = new Map<Placed, Outcome>()

  /** Every figure at a cited place. */
  readonly sources = new Set<Placed>()

  of(figure: Placed): Outcome | undefined {
    return this.outcomes.get(figure)
  }

  /** A second check cannot take back a failure. */
  add(figure: Placed, outcome: Outcome): void {
    const old = this.outcomes.get(figure)
    if (!old || WEIGHTS[outcome.kind] > WEIGHTS[old.kind]) this.outcomes.set(figure, outcome)
  }

  passed(): Placed[] {
    return [...this.outcomes].flatMap(([figure, { kind }]) => (kind === 'passed' ? figure : []))
  }

  /** Those at a cited place that the deliverable does not repeat. */
  unusedSources(): Placed[] {
    const used = new Set(this.passed().map((figure) => this.sourceOf(figure)))
    return [...this.sources].filter((figure) => !used.has(figure) && !figure.doubt)
  }

  /** The figure in its source, which may have more digits. */
  sourceOf(figure: Placed): Placed {
    const outcome = this.outcomes.get(figure)
    return (outcome?.kind === 'passed' && outcome.source) || figure
  }
}
