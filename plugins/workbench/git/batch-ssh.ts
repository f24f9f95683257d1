// On Windows, ssh would ask on a console that nobody sees, and wait there for ever. So it is told to ask nothing.
import type { Workspace } from '#sdk'
import { readGitConfig } from '#sdk/node/git-refs'
import { variableIn } from '#sdk/node/programs'

/** The user's own command for ssh, in git's order of precedence, with the flag added. Nothing for an unknown program. */
export async function batchSshCommand(workspace: Workspace): Promise<string | undefined> {
  const [env = {}, config] = await Promise.all([
    workspace.subprocess.environment?.(),
    readGitConfig(workspace, String.raw`^core\.sshcommand$`),
  ])
  const program = variableIn(env, 'GIT_SSH')
  const quoted = program && `'${program.replaceAll("'", String.raw`'\''`)}'`
  const command = variableIn(env, 'GIT_SSH_COMMAND') || config.get('core.sshcommand') || quoted || 'ssh'
  const kind = /(?:^|[\\/"'])(ssh|plink)(?:\.exe)?["']?(?:\s|$)/i.exec(command)?.[1]?.toLowerCase()
  return kind && `${command} ${kind === 'ssh' ? '-oBatchMode=yes' : '-batch'}`
}
