import type { Disposer, PolicyRule, Workspace } from '#sdk'

type RuleSource = (workspace: Workspace) => Promise<PolicyRule[]>

/** The rules that plugins add to a workspace. The old ones hold until the new ones are known. */
export class AddedRules {
  private readonly sources = new Set<RuleSource>()
  private readonly rules = new Map<string, PolicyRule[]>()
  private readonly learning = new Map<string, Promise<void>>()

  add(source: RuleSource): Disposer {
    this.sources.add(source)
    this.outdate()
    return () => {
      this.sources.delete(source)
      this.outdate()
    }
  }

  of(workspace: Workspace | undefined): PolicyRule[] {
    return (workspace && this.rules.get(workspace.address)) ?? []
  }

  outdate(): void {
    this.learning.clear()
  }

  learn(workspace: Workspace): Promise<void> {
    const { address } = workspace
    if (!this.learning.has(address)) {
      const asking = Promise.all([...this.sources].map((source) => source(workspace)))
      this.learning.set(
        address,
        asking.then((rules) => void this.rules.set(address, rules.flat())),
      )
      asking.catch(() => this.learning.delete(address))
    }
    return this.learning.get(address)!
  }
}
