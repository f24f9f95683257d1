import { BridleError, type GitJob } from '#sdk'
import { withoutCredentials } from '#sdk/node'
import { clip } from '#sdk/shared'
import { headOf } from './hosts.ts'
import type { Request } from './index.ts'
import { runProgram } from './program.ts'
import type { Proposal } from './proposal.ts'

export interface Created {
  url: string
  /** The branch already had this request. */
  existed: boolean
}

const NEEDS_SIGN_IN = 4
const MAX_COMPLAINT_CHARS = 2000

export async function createWithGh(
  { workspace, signal }: GitJob,
  proposal: Proposal,
  request: Request,
): Promise<Created> {
  if (proposal.branch !== request.branch)
    throw new BridleError('GIT_MOVED', `${request.branch} is not checked out any more. Try again.`)
  const { origin, path } = proposal.parent ?? proposal.project
  const flags = [
    `--repo=${new URL(origin).host}/${path}`,
    `--head=${headOf(proposal)}`,
    `--base=${request.base}`,
    `--title=${request.title}`,
    `--body=${request.body}`,
    ...(request.draft ? ['--draft'] : []),
  ]
  const { code, output, complaint } = await runProgram(workspace, ['gh', 'pr', 'create', ...flags], signal)
  signal.throwIfAborted()
  const existed = code !== 0 && complaint.includes('already exists')
  const url = (existed ? complaint : output).match(/^https?:\/\/\S+/gm)?.at(-1)
  if (url && (code === 0 || existed)) return { url: withoutCredentials(url), existed }
  if (code === NEEDS_SIGN_IN)
    throw new BridleError(
      'GIT_AUTH',
      'You are not signed in to gh. Run gh auth login in the terminal, or use the browser.',
    )
  const reason = clip(withoutCredentials(complaint.trim() || output.trim()), MAX_COMPLAINT_CHARS)
  throw new BridleError('GH_FAILED', `No pull request came back from gh. ${reason}`)
}
