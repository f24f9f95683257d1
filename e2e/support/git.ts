// Repositories and remotes for the tests of the Git view.
import { execSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'

/** Keeps the developer's own settings and credentials out. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Lin',
  GIT_AUTHOR_EMAIL: 'lin@example.test',
  GIT_COMMITTER_NAME: 'Lin',
  GIT_COMMITTER_EMAIL: 'lin@example.test',
}

/** Commits the folder, and gives it the bare remote `../remote.git` and a colleague's clone, `../other`. */
export const WITH_REMOTE = `git init -qb main; save Start; git init -q --bare -b main ../remote.git
  git remote add origin "$PWD/../remote.git"; git push -qu origin main; git clone -q ../remote.git ../other`

/** Runs shell scripts in a folder. In them, `save MESSAGE` commits everything. */
export function shellIn(cwd: string): (script: string) => string {
  const prelude =
    'save() { git add -A; git commit -q --allow-empty -m "$1"; }; git() { command git -c core.quotePath=false "$@"; }'
  const env = { ...process.env, ...GIT_ENV }
  return (script) => execSync(`${prelude}\n${script}`, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd()
}

/** Serves the bare repositories in a folder on loopback, to `user:password` alone. */
export async function startGitServer(
  folder: string,
  login: string,
): Promise<{ host: string; close(this: void): void }> {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${Buffer.from(login).toString('base64')}`)
      return void response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end()
    const [PATH_INFO, QUERY_STRING] = request.url!.split('?')
    const env = {
      ...GIT_ENV,
      PATH: process.env.PATH,
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      REMOTE_USER: 'user',
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
    }
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] })
    request.pipe(backend.stdin.on('error', () => {}))
    const answer = await buffer(backend.stdout)
    const split = answer.indexOf('\r\n\r\n')
    const headers = Object.fromEntries(
      String(answer.subarray(0, split))
        .split('\r\n')
        .map((line) => line.split(': ')),
    )
    response.writeHead(Number.parseInt(headers.Status ?? '200'), headers).end(answer.subarray(split + 4))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}
